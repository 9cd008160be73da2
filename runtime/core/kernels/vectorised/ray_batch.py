"""Many rays at once: each step opens one node for every pair of a ray and a node that it meets.

Vectors are (3, N), so that NumPy's inner loop runs over the rays.
"""

from collections.abc import Iterator

import numpy as np

from ...arrays import Floats, Floats32, Ints
from ...maths.vectors import cross, dot
from ..spatial import (
    EXIT_STRETCH,
    FACE,
    MESH,
    NO_TRIANGLES,
    NOTHING,
    OBJECT,
    READY,
    RETRY,
    STATE,
    TINY_COMPONENT,
    TRIANGLE,
    WANTED,
    WIDTH,
    RayHits,
    Rays,
    RayScene,
)

# Rays per pass and pairs per step. More would hide NumPy's call cost better, but leave the cache.
# The second also bounds memory when every ray meets thousands of boxes.
_RAYS_PER_PASS = 2048
_PAIRS_PER_STEP = 8192
_AXES = np.arange(3)[:, None]


def cast_rays(scene: RayScene, rays: Rays, any_of: int, all_of: int, hits: RayHits) -> None:
    origins, directions, limits = rays
    for column, miss in zip(hits, (False, NOTHING, np.inf, NOTHING, 0.0, 0.0), strict=True):
        column[...] = miss
    with np.errstate(all="ignore"):
        for start in range(0, len(origins), _RAYS_PER_PASS):
            rows = slice(start, start + _RAYS_PER_PASS)
            search = _Search(scene, origins[rows].T.copy(), directions[rows].T.copy(), limits[rows])
            search.run(any_of, all_of)
            search.report(hits, start)


class _Search:
    """The nearest hit so far of each ray."""

    def __init__(self, scene: RayScene, origins: Floats, directions: Floats, limits: Floats):
        self.scene, self.origins, self.directions = scene, origins, directions
        self.distance = limits.copy()
        self.id = np.full(len(limits), NOTHING)
        self.row = np.zeros(len(limits), np.int64)
        self.retry = np.zeros(len(limits), np.bool_)

    def run(self, any_of: int, all_of: int) -> None:
        scene = self.scene
        roots = np.zeros(len(self.id), np.int64)
        trees = scene.object_nodes, roots, roots + scene.first_leaf
        for rays, slots, entry in _items_met(trees, self.origins, self.directions, self.distance):
            tags = scene.tags[scene.occupants[slots, OBJECT]]
            passing = np.flatnonzero((tags & any_of != 0) & (tags & all_of == all_of))
            # Each ray tries its nearest objects first, as a hit rules out those behind it.
            order = passing[np.lexsort((entry[passing], rays[passing]))]
            rays, slots, entry = rays[order], slots[order], entry[order]
            rank = np.arange(len(rays)) - np.searchsorted(rays, rays)
            tried = 0
            while len(rays):
                tried = 2 * tried + 1
                now = rank < tried
                self._enter_objects(rays[now], slots[now])
                later = ~now & (entry <= self.distance[rays] * EXIT_STRETCH)
                rays, slots, entry, rank = rays[later], slots[later], entry[later], rank[later]

    def report(self, hits: RayHits, start: int) -> None:
        rays = np.flatnonzero(self.id != NOTHING)
        ids, rows, distance = self.id[rays], self.row[rays], self.distance[rays]
        a, b, c = _corners(self.scene, rows)
        normal = dot(self.scene.frames[ids].transpose(1, 2, 0), cross(b - a, c - a))
        out = start + rays
        hits.hit[out], hits.id[out], hits.distance[out] = True, ids, distance
        hits.face_index[out] = self.scene.labels[rows, FACE]
        hits.position[out] = (self.origins[:, rays] + distance * self.directions[:, rays]).T
        hits.normal[out] = (normal / np.sqrt(dot(normal, normal))).T
        hits.id[start + np.flatnonzero(self.retry)] = RETRY

    def _enter_objects(self, rays: Ints, slots: Ints) -> None:
        scene = self.scene
        ids, meshes = scene.occupants[slots, OBJECT], scene.occupants[slots, MESH]
        state = np.where(meshes == NOTHING, NO_TRIANGLES, scene.mesh_table[meshes, STATE])
        stale = state > READY
        scene.mesh_table[meshes[stale], STATE] = WANTED
        self.retry[rays[stale]] = True

        ready = (state == READY) & scene.frames[ids, :3].any((1, 2))
        rays, ids = rays[ready], ids[ready]
        _, roots, first_leaves, first_rows = scene.mesh_table[meshes[ready]].T.copy()
        frames = scene.frames.take(ids, 0).transpose(2, 1, 0).copy()
        # The direction keeps its new length, so distances along it stay in world units.
        origins = dot(frames[:, :3], self.origins.take(rays, 1) - frames[:, 3])
        directions = dot(frames[:, :3], self.directions.take(rays, 1))
        trees = scene.mesh_nodes, roots, first_leaves
        for pairs, mesh_slots, _ in _items_met(trees, origins, directions, self.distance[rays]):
            rows = first_rows[pairs] + mesh_slots
            distance = _triangle_distances(
                _corners(scene, rows), origins.take(pairs, 1), directions.take(pairs, 1)
            )
            near = (distance >= 0.0) & (distance <= self.distance[rays[pairs]])
            pairs = pairs[near]
            self._keep_nearest(rays[pairs], distance[near], ids[pairs], rows[near])

    def _keep_nearest(self, rays: Ints, distance: Floats, ids: Ints, rows: Ints) -> None:
        holders = rays[self.id[rays] != NOTHING]
        rays, distance = np.append(rays, holders), np.append(distance, self.distance[holders])
        ids, rows = np.append(ids, self.id[holders]), np.append(rows, self.row[holders])
        order = np.lexsort((self.scene.labels[rows, TRIANGLE], ids, distance, rays))
        best = order[np.diff(rays[order], prepend=-1) != 0]
        rays = rays[best]
        self.distance[rays], self.id[rays], self.row[rays] = distance[best], ids[best], rows[best]


def _items_met(
    trees: tuple[Floats32, Ints, Ints], origins: Floats, directions: Floats, limits: Floats
) -> Iterator[tuple[Ints, Ints, Floats]]:
    """Batches of ray, slot and entry distance. Each ray has its own tree; `limits` may shrink."""
    nodes, roots, first_leaves = trees
    inverses = 1.0 / np.where(np.abs(directions) < TINY_COMPONENT, TINY_COMPONENT, directions)
    backwards = 3 * (inverses < 0.0)
    side_rows = np.array([_AXES + backwards, _AXES + 3 - backwards]) + 6 * roots
    sides = nodes.reshape(-1, WIDTH)

    pending: list[tuple[Ints, Ints]] = [(np.arange(len(roots)), np.zeros_like(roots))]
    while pending:
        rays, opened = pending.pop()
        if len(rays) > _PAIRS_PER_STEP:
            half = len(rays) // 2
            pending += [(rays[half:], opened[half:]), (rays[:half], opened[:half])]
            continue
        planes = sides.take(side_rows.take(rays, 2) + 6 * opened, 0)
        times = planes.transpose(3, 0, 1, 2).astype(np.float64, order="C")
        times -= origins.take(rays, 1)
        times *= inverses.take(rays, 1)
        entry = times[:, 0].max(1, initial=0.0)
        leaving = np.minimum(times[:, 1].min(1), limits.take(rays))
        pairs, lanes = np.divmod(np.flatnonzero((entry <= leaving * EXIT_STRETCH).T), WIDTH)

        rays, opened = rays.take(pairs), opened.take(pairs)
        slots = WIDTH * (opened - first_leaves.take(rays)) + lanes
        at_item = slots >= 0
        if at_item.any():
            yield rays[at_item], slots[at_item], entry[lanes[at_item], pairs[at_item]]
            rays, opened, lanes = rays[~at_item], opened[~at_item], lanes[~at_item]
        if len(rays):
            pending.append((rays, WIDTH * opened + 1 + lanes))


def _corners(scene: RayScene, rows: Ints) -> Floats:
    return scene.corners.take(rows, 0).transpose(1, 2, 0).astype(np.float64, order="C")


def _triangle_distances(corners: Floats, origins: Floats, directions: Floats) -> Floats:
    """Distances, NaN for a miss (Woop et al., "Watertight Ray/Triangle Intersection")."""
    axes = (np.abs(directions).argmax(0) + 1 + _AXES) % 3
    pairs = np.arange(directions.shape[1])
    dx, dy, dz = directions[axes, pairs]
    x, y, z = (corners - origins).transpose(1, 2, 0)[axes, pairs].transpose(0, 2, 1)
    weights = np.array(cross(y - (dy / dz) * z, x - (dx / dz) * z))
    total = weights[0] + weights[1] + weights[2]
    within = ((weights >= 0.0).all(0) | (weights <= 0.0).all(0)) & (total * dz != 0.0)
    return np.where(within, dot(weights, z) / (total * dz), np.nan)
