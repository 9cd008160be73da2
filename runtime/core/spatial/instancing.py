"""A third level of the BVH, for meshes with too many instances to hold a copy of each.

Such a mesh has an index of its own, in which every instance is an object. A ray that meets the box
of an object with that mesh is taken into the object's space, and cast there.
"""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..kernels import Kernels
from ..kernels.spatial import ALL, ANY, EXIT_STRETCH, MESH, NEAREST, TINY_COMPONENT, Hit, RayHits
from ..maths.matrices import transformed_boxes
from .index import SpatialIndex, distinct_crossings
from .query_filter import EVERYTHING, QueryFilter
from .rays import checked_ray, checked_rays

# A hit on an instance has as its triangle this times one more than its row, plus the shape's own.
TRIANGLES_PER_INSTANCE = 1 << 32
# Of a box's size. Its corners were worked out in other numbers than its triangles are.
_BOX_SLACK = 1e-5


class InstanceTree:
    """The index of one mesh's instances, built or refitted by the first ray that needs it."""

    def __init__(self, kernels: Kernels) -> None:
        self._kernels, self._index = kernels, SpatialIndex(kernels)
        self._shapes: Sequence[Any] = ()
        self._which: Ints = np.empty(0, np.intp)
        self._due: tuple[Sequence[Any], Ints, Floats] | None = None

    def place(self, shapes: Sequence[Any], which: Ints, matrices: Floats) -> None:
        """Set the instances. Each shape starts with its vertices, triangles, faces and bounds."""
        self._due = shapes, which, matrices

    def index(self) -> SpatialIndex:
        if self._due:
            (shapes, which, matrices), self._due = self._due, None
            rows = np.arange(len(which))
            are_same = list(map(id, shapes)) == list(map(id, self._shapes))
            if not (are_same and np.array_equal(which, self._which)):
                self._index, self._shapes, self._which = SpatialIndex(self._kernels), shapes, which
                meshes = np.array([self._index.add_mesh(*each[:3]) for each in shapes])
                self._index.insert(rows, meshes[which])
            self._index.refit(rows, matrices, np.array([each[3] for each in shapes])[which])
        return self._index


class InstancingIndex(SpatialIndex):
    """An index whose meshes can have instances."""

    def __init__(self, kernels: Kernels) -> None:
        super().__init__(kernels)
        self._back_end = kernels
        self._trees: dict[int, InstanceTree] = {}  # By mesh.
        self._instancers: tuple[Ints, list[InstanceTree], Floats] | None = None

    def set_instances(self, mesh: int, *instances: Any) -> None:
        """Give a mesh instances as for `InstanceTree.place`, or none, within its users' bounds."""
        self._instancers = None
        if not instances:
            self._trees.pop(mesh, None)
            return
        if mesh not in self._trees:
            self._trees[mesh] = InstanceTree(self._back_end)
        self._trees[mesh].place(*instances)

    def remove_mesh(self, mesh: int) -> None:
        self.set_instances(mesh)
        super().remove_mesh(mesh)

    def refit(self, moved: Ints, world: Floats, bounds: Floats) -> None:
        self._instancers = None
        super().refit(moved, world, bounds)

    def ray_cast(
        self,
        origin: Any,
        direction: Any,
        max_distance: float = math.inf,
        query_filter: QueryFilter = EVERYTHING,
        goal: int = NEAREST,
    ) -> Hit | None:
        hit = SpatialIndex.ray_cast(self, origin, direction, max_distance, query_filter, goal)
        if not self._trees or (hit and goal == ANY):
            return hit
        ray = checked_ray(origin, direction, hit[1] if hit else max_distance)
        hits = [*filter(None, [hit]), *self._instance_hits(ray, query_filter, goal)]
        return min(hits, key=lambda each: (each[1], each[0], each[5]), default=None)

    def ray_cast_all(
        self,
        origin: Any,
        direction: Any,
        max_distance: float = math.inf,
        query_filter: QueryFilter = EVERYTHING,
    ) -> list[Hit]:
        hits = super().ray_cast_all(origin, direction, max_distance, query_filter)
        if not self._trees:
            return hits
        ray = checked_ray(origin, direction, max_distance)
        return distinct_crossings([*hits, *self._instance_hits(ray, query_filter, ALL)])

    def ray_cast_many(
        self,
        origins: Any,
        directions: Any,
        max_distance: Any = math.inf,
        query_filter: QueryFilter = EVERYTHING,
        threads: int | None = None,
    ) -> RayHits:
        hits = super().ray_cast_many(origins, directions, max_distance, query_filter, threads)
        if not self._trees:
            return hits
        origins, directions, limits = checked_rays(origins, directions, max_distance)
        ids, trees, boxes = self._users()
        for place in np.flatnonzero(self.passes(ids, query_filter)).tolist():
            limits = np.minimum(limits, hits.distance)
            rows = np.flatnonzero(_meet(origins, directions, limits, boxes[place]))
            if not (len(rows) and (inverse := self.objects.frames[ids[place], :3]).any()):
                continue
            starts = (origins[rows] - self.objects.frames[ids[place], 3]) @ inverse.T
            scales = np.linalg.norm(headings := directions[rows] @ inverse.T, axis=1)
            index, reach = trees[place].index(), limits[rows] * scales
            found = index.ray_cast_many(starts, headings, reach, threads=threads)
            distances = found.distance / scales
            is_tied = (distances == hits.distance[rows]) & (ids[place] < hits.id[rows])
            wins = found.hit & ((distances < hits.distance[rows]) | is_tied)
            rows, distances, normals = rows[wins], distances[wins], found.normal[wins] @ inverse
            hits.hit[rows], hits.id[rows], hits.distance[rows] = True, ids[place], distances
            hits.face_index[rows] = found.face_index[wins]
            hits.position[rows] = origins[rows] + distances[:, None] * directions[rows]
            hits.normal[rows] = normals / np.linalg.norm(normals, axis=1, keepdims=True)
        return hits

    def _instance_hits(
        self, ray: list[float], query_filter: QueryFilter, goal: int
    ) -> Iterator[Hit]:
        (ids, trees, boxes), limit = self._users(), ray[6]
        origin, direction = np.array(ray[:3]), np.array(ray[3:6])
        places = np.flatnonzero(_meet(origin, direction, limit, boxes))
        for place in places[self.passes(ids[places], query_filter)].tolist():
            frame, index = self.objects.frames[ids[place]], trees[place].index()
            start, heading = frame[:3] @ (origin - frame[3]), frame[:3] @ direction
            if not (scale := math.hypot(*heading)):
                continue
            local = start.tolist(), heading.tolist(), limit * scale
            found = (
                index.ray_cast_all(*local) if goal == ALL else [index.ray_cast(*local, goal=goal)]
            )
            for row, distance, face, _, normal, triangle, point in filter(None, found):
                x, y, z = (origin + distance / scale * direction).tolist()
                u, v, w = ((in_world := normal @ frame[:3]) / math.hypot(*in_world)).tolist()
                triangle += (row + 1) * TRIANGLES_PER_INSTANCE
                yield ids.item(place), distance / scale, face, (x, y, z), (u, v, w), triangle, point

    def _users(self) -> tuple[Ints, list[InstanceTree], Floats]:
        """The objects whose mesh has instances, with those and with their boxes in the world."""
        if self._instancers is None:
            occupants = self.objects.occupants
            ids, meshes = occupants[np.isin(occupants[:, MESH], list(self._trees))].T
            boxes = transformed_boxes(self._world[ids], self._bounds[ids])
            boxes += np.abs(boxes).max(axis=(1, 2), keepdims=True) * [[-_BOX_SLACK], [_BOX_SLACK]]
            self._instancers = ids, [self._trees[each] for each in meshes.tolist()], boxes
        return self._instancers


def _meet(origins: Floats, directions: Floats, limits: Any, boxes: Floats) -> Bools:
    """The slab test, for many rays and one box or for one ray and many."""
    inverse = 1.0 / np.where(np.abs(directions) < TINY_COMPONENT, TINY_COMPONENT, directions)
    low, high = (boxes[..., 0, :] - origins) * inverse, (boxes[..., 1, :] - origins) * inverse
    entry, leave = np.minimum(low, high).max(axis=-1), np.maximum(low, high).min(axis=-1)
    return np.asarray(np.maximum(entry, 0.0) <= np.minimum(leave, limits) * EXIT_STRETCH)
