"""A shape as sub-shapes that can move apart: its instances, and the loose parts of its mesh."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ...blend.convert.geometry import Geometry, bounds_of
from ...blend.convert.instanced import merged
from ...blend.convert.surface import Surface
from ...core.arrays import Floats, Ints

_IDENTITY = np.eye(4)
# Of a part's size or its distance from the origin: what float32 leaves of a rigid move.
RIGID = 1e-5


class Parts(NamedTuple):
    """The parts of a mesh. Part n has the rows from `ends[n]` to `ends[n + 1]`."""

    vertices: Ints  # Of the mesh.
    vertex_ends: Ints
    triangles: Ints  # Into their own part's vertices.
    triangle_ends: Ints

    def vertices_of(self, part: int) -> Ints:
        return self.vertices[self.vertex_ends[part] : self.vertex_ends[part + 1]]

    def triangles_of(self, part: int) -> Ints:
        return self.triangles[self.triangle_ends[part] : self.triangle_ends[part + 1]]


class SubShapes:
    """The sub-shapes of a geometry, in the object's space and numbered with the instances first."""

    def __init__(self, geometry: Geometry, is_one_shape: bool, before: SubShapes | None) -> None:
        self.geometry, self.is_one_shape = geometry, is_one_shape  # As for a box or hull round all.
        self._instances = None if is_one_shape else geometry.instances
        self.mesh = self._instances.own if self._instances else as_one_mesh(geometry)
        own, boxes = self.mesh, [np.empty((0, 2, 3))]
        if self._instances:
            boxes.append(self._instances.boxes())
        self._first_part = len(boxes[-1])
        self.bounds, self.parts = geometry.bounds, self._parts_after(before)
        if parts := self.parts:
            points, starts = own.vertices[parts.vertices], parts.vertex_ends[:-1]
            boxes.append(np.stack([e.reduceat(points, starts) for e in (np.fmin, np.fmax)], axis=1))
        elif len(own.triangles):
            boxes.append(own.bounds[None])
        self.boxes: Floats = np.concatenate(boxes)
        self._sort()

    def near(self, box: Floats) -> Ints:
        """The rows whose own box overlaps that one."""
        low, high = box[:, self._axis]
        rows = self._order[self._highs.searchsorted(low) : self._lows.searchsorted(high, "right")]
        boxes = self.boxes[rows]
        return rows.compress(((boxes[:, 0] <= box[1]) & (boxes[:, 1] >= box[0])).all(axis=1))

    def placed(
        self, rows: Sequence[int], previous: Sequence[Geometry | None], world: Floats
    ) -> tuple[list[Geometry], Floats]:
        """Those sub-shapes, which last were `previous`, and their matrices in the world."""
        shapes, matrices = zip(*map(self._shape_at, rows, previous), strict=True)
        return list(shapes), world @ np.array(matrices)

    def _parts_after(self, before: SubShapes | None) -> Parts | None:
        """A mesh that has never changed is one sub-shape."""
        if not before or self.is_one_shape or not (before.parts or before.mesh is not self.mesh):
            return None
        is_alike = before.parts and np.array_equal(before.mesh.triangles, self.mesh.triangles)
        return before.parts if is_alike else loose_parts(self.mesh)

    def _shape_at(self, row: int, previous: Geometry | None) -> tuple[Geometry, Floats]:
        """A sub-shape and its matrix. A part that is only `previous` moved is given as that."""
        if self._instances and row < self._first_part:
            instances = self._instances
            return instances.shapes[instances.which[row]], instances.matrices[row]
        part = self.mesh
        if parts := self.parts:
            at = row - self._first_part
            part = bare_mesh(part.vertices[parts.vertices_of(at)], parts.triangles_of(at))
        if previous and previous is not part and (move := _rigid_move(previous, part)) is not None:
            return previous, move
        return part, _IDENTITY

    def _sort(self) -> None:
        """Sort along the longest side, so that a search looks at one slice: sweep and prune."""
        is_collidable = np.asarray(np.isfinite(self.boxes).all(axis=(1, 2)))
        if self._instances:
            is_collidable[: self._first_part] &= self._instances.triangle_counts() > 0
        rows = np.flatnonzero(is_collidable)
        self._axis = int(np.argmax(self.geometry.bounds[1] - self.geometry.bounds[0]))
        self._order = rows[np.argsort(self.boxes[rows, 0, self._axis], kind="stable")]
        self._lows = self.boxes[self._order, 0, self._axis]
        self._highs = np.maximum.accumulate(self.boxes[self._order, 1, self._axis])


def as_one_mesh(geometry: Geometry) -> Geometry:
    """A geometry merged with its instances, or with rough hulls of them if they are too many."""
    geometry = merged(geometry)
    if not (instances := geometry.unmerged):
        return geometry
    shapes = tuple(map(_rough_hull, instances.shapes))
    return merged(geometry._replace(instances=instances._replace(shapes=shapes)), np.inf)


def triangles_near(shape: Geometry, boxes: Floats) -> Ints:
    """The triangles whose own box overlaps any of these."""
    first, second, third = (shape.vertices.T[:, each] for each in shape.triangles.T)
    lows, highs = (each(each(first, second), third) for each in (np.minimum, np.maximum))
    is_near = np.zeros(len(shape.triangles), bool)
    for low, high in boxes[..., None]:
        is_near |= ((lows <= high) & (highs >= low)).all(axis=0)
    return np.flatnonzero(is_near)


def cropped(shape: Geometry, triangles: Ints) -> Geometry:
    used, corners = np.unique(shape.triangles[triangles], return_inverse=True)
    return bare_mesh(shape.vertices[used], corners.reshape(-1, 3))


def _rough_hull(shape: Geometry) -> Geometry:
    """The octahedron of its farthest vertex each way along each axis."""
    if not len(shape.triangles):
        return shape
    corners = shape.vertices[[*shape.vertices.argmin(axis=0), *shape.vertices.argmax(axis=0)]]
    return bare_mesh(corners, np.array(list(itertools.product((0, 3), (1, 4), (2, 5)))))


def bare_mesh(vertices: Any, triangles: Ints) -> Geometry:
    faces = np.zeros(len(triangles), np.int32)
    return Geometry(vertices, triangles, faces, bounds_of(vertices), Surface())


def loose_parts(geometry: Geometry) -> Parts | None:
    """Its connected parts, by hooking and pointer jumping (Shiloach and Vishkin, 1982)."""
    if not len(triangles := geometry.triangles):
        return None
    roots = np.arange(len(geometry.vertices))
    while ((corners := roots[triangles]) != corners[:, :1]).any():
        np.minimum.at(roots, corners.ravel(), corners.min(axis=1).repeat(3))
        while not np.array_equal(above := roots[roots], roots):
            roots = above
    used = np.unique(triangles)
    vertices = used[np.argsort(roots[used], kind="stable")]
    triangles = triangles[np.argsort(corners[:, 0], kind="stable")]
    vertex_ends, triangle_ends = (
        np.append(np.flatnonzero(np.diff(roots[each], prepend=-1)), len(each))
        for each in (vertices, triangles[:, 0])
    )
    places = np.empty(len(roots), np.intp)
    places[vertices] = np.arange(len(vertices)) - vertex_ends[:-1].repeat(np.diff(vertex_ends))
    return Parts(vertices, vertex_ends, places[triangles], triangle_ends)


def _rigid_move(before: Geometry, now: Geometry) -> Floats | None:
    """The rotation and shift that take one to the other, if there are any."""
    if before.vertices.shape != now.vertices.shape:
        return None
    if not (np.array_equal(before.triangles, now.triangles) and np.isfinite(now.vertices).all()):
        return None
    old, new = before.vertices.astype(np.float64), now.vertices.astype(np.float64)
    (move,), (error,) = fit_rigid_moves(old, new, np.zeros(1, np.intp))
    return move if error <= RIGID * max(np.abs(new).max(), np.abs(old).max()) else None


def fit_rigid_moves(old: Floats, new: Floats, starts: Ints) -> tuple[Floats, Floats]:
    """For each run of points, the rigid move that best takes the old to the new (Kabsch, 1976).

    Also returns the greatest distance, along any axis, by which each misses a point.
    """
    counts = np.diff(starts, append=len(old))
    old_middles, new_middles = (np.add.reduceat(e, starts) / counts[:, None] for e in (old, new))
    old, new = old - old_middles.repeat(counts, 0), new - new_middles.repeat(counts, 0)
    products = np.add.reduceat(new[:, :, None] * old[:, None], starts)
    left, _, right = np.linalg.svd(np.where(np.isfinite(products), products, 0.0))
    left[:, :, 2] *= np.sign(np.linalg.det(left @ right))[:, None]
    moves = np.tile(_IDENTITY, (len(starts), 1, 1))
    moves[:, :3, :3] = rotations = left @ right
    moves[:, :3, 3] = new_middles - np.einsum("nij,nj->ni", rotations, old_middles)
    gaps = np.abs(np.einsum("nij,nj->ni", rotations.repeat(counts, 0), old) - new)
    return moves, np.maximum.reduceat(gaps.ravel(), 3 * starts)
