"""A deforming mesh as sub-shapes: the parts that its bones or shape keys move together."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from ...blend.convert.geometry import Geometry
from ...blend.convert.vertex_motion import VertexMotion
from ...core.arrays import Floats, Ints
from ...core.maths.matrices import split_rotation
from .sub_shapes import (
    RIGID,
    Parts,
    SubShapes,
    bare_mesh,
    fit_rigid_moves,
    loose_parts,
)

EVERYWHERE = np.array([[-1e15] * 3, [1e15] * 3])
# Metres, or a share of the size of a part that is smaller than one. A part that has bent by less
# keeps its collider, and with that its contacts.
_UNBENT = 1e-3
_LAX = 0.5  # So does one that has bent by less than this share of its distance from any body.
_PATCHES = 4  # Along a mesh's longest side. More follow its speed better, but each is a body.


@dataclass(eq=False, slots=True)
class Partition:
    """The parts of a mesh, which hold for each of its poses."""

    mesh: Geometry
    parts: Parts | None
    is_guess: bool = False  # They are its loose parts, which may yet prove to bend.
    # By part: a scale, and the shape that its body starts with. So a large part is built only once.
    first_shapes: dict[int, tuple[Floats, Geometry]] = field(default_factory=dict)

    @classmethod
    def whole(cls, mesh: Geometry) -> Partition:
        return cls(mesh, _labelled(mesh, np.zeros(len(mesh.triangles), np.intp)))

    @classmethod
    def by_motion(cls, mesh: Geometry, motion: VertexMotion | None) -> Partition:
        """A part for what moves alike, and one for what bends with each bone or shape key.

        If modifiers have changed the vertices, which then have no known motion: its loose parts.
        """
        if motion is None or len(motion.movers) != len(mesh.vertices):
            return cls(mesh, loose_parts(mesh), is_guess=True)
        kinds, movers = motion.kinds[mesh.triangles], np.sort(motion.movers[mesh.triangles])
        is_rigid = (kinds == kinds[:, :1]).all(axis=1)
        return cls(mesh, _labelled(mesh, np.where(is_rigid, kinds[:, 0], -2 - movers[:, 1])))

    def in_patches(self) -> Partition:
        """Each part cut up by place and by the way it faces, since neighbours move much alike."""
        assert self.parts
        mesh, parts = self.mesh, self.parts
        numbers = np.arange(len(parts.vertex_ends) - 1).repeat(np.diff(parts.triangle_ends))
        triangles = parts.vertices[parts.triangles + parts.vertex_ends[numbers, None]]
        first, second, third = np.nan_to_num(mesh.vertices[triangles.T])
        normals = np.cross(second - first, third - first)
        sides = np.concatenate((normals, -normals), axis=1).argmax(axis=1)
        size = np.ptp(mesh.bounds, axis=0).max() / _PATCHES or 1.0
        cells = ((first + second + third) / 3 - mesh.bounds[0]) // size
        labels = np.unique(np.column_stack((numbers, sides, cells)), axis=0, return_inverse=True)[1]
        return Partition(mesh, _labelled(mesh._replace(triangles=triangles), labels.ravel()))

    def fits(self, mesh: Geometry) -> bool:
        """Whether that has the same faces, though a pose may have split some in another way."""
        own, count = self.mesh, len(mesh.vertices)
        if count != len(own.vertices) or not np.array_equal(mesh.faces, own.faces):
            return False
        if mesh.triangles is own.triangles:
            return True
        rows = np.flatnonzero((mesh.triangles != own.triangles).any(axis=1))
        firsts = own.faces[rows, None].astype(np.int64) * count
        ours, its = (np.unique(firsts + each.triangles[rows]) for each in (own, mesh))
        return np.array_equal(ours, its)


class DeformedParts(SubShapes):
    """Each part's body makes the rigid move nearest to the part's, so that it pushes and carries.

    Only what is left of the deformation changes its collider. That has the object's scale built in,
    since a bone's move is rigid only in the world.
    """

    def __init__(self, mesh: Geometry, partition: Partition, fitted: Geometry | None) -> None:
        """A primitive has the size that it has for `fitted`, while the mesh is just that moved."""
        self.partition = partition
        self.bodies: Floats = np.empty((0, 2, 3))  # The boxes of those that are near, in the world.
        self.has_bent = False
        self.is_exact = True  # No collider was kept just because nothing is close to it.
        self._fitted = fitted if fitted and len(fitted.vertices) == len(mesh.vertices) else mesh
        super().__init__(mesh, fitted is not None, None)
        if not np.isfinite(mesh.vertices).all():
            self._order = self._order[:0]
            self._lows = self._highs = self._lows[:0]
        if fitted:  # A primitive reaches beyond the mesh.
            self.bounds = EVERYWHERE

    def near(self, box: Floats) -> Ints:
        return self._order if self.is_one_shape else super().near(box)

    def placed(
        self, rows: Sequence[int], previous: Sequence[Geometry | None], world: Floats
    ) -> tuple[list[Geometry], Floats]:
        assert self.parts
        parts, axes = self.parts, world[:3, :3]
        vertices = [parts.vertices_of(row) for row in rows]
        counts = np.array([len(each) for each in vertices])
        starts = counts.cumsum() - counts
        points = self.mesh.vertices[np.concatenate(vertices)] @ axes.T + world[:3, 3]
        (rotation,), (scale,) = split_rotation(axes[None])
        pairs = zip(rows, previous, strict=True)
        shapes = [shape or self._first_shape(parts, row, scale) for row, shape in pairs]
        before = np.concatenate([each.vertices for each in shapes], dtype=np.float64)
        moves, errors = fit_rigid_moves(before, points, starts)
        lows, highs = np.minimum.reduceat(points, starts), np.maximum.reduceat(points, starts)
        rounding = RIGID * np.abs(self.mesh.bounds @ axes.T).max()
        is_bent = errors > np.maximum(_UNBENT * (highs - lows).max(axis=1).clip(max=1.0), rounding)
        gaps = np.maximum(lows[:, None] - self.bodies[:, 1], self.bodies[:, 0] - highs[:, None])
        is_lax = (errors < _LAX * gaps.max(axis=2).min(axis=1)) & (not self.is_one_shape)
        self.has_bent |= bool(is_bent.any())
        self.is_exact &= not (is_bent & is_lax).any()
        for at in np.flatnonzero(is_bent & ~is_lax):
            if self.is_one_shape:
                moves[at, :3, :3] = rotation
            local = (points[starts[at] :][: counts[at]] - moves[at, :3, 3]) @ moves[at, :3, :3]
            shapes[at] = bare_mesh(local, shapes[at].triangles)
        return shapes, moves

    def _parts_after(self, before: SubShapes | None) -> Parts | None:
        return self.partition.parts

    def _first_shape(self, parts: Parts, row: int, scale: Floats) -> Geometry:
        """A part in the object's axes and about its own middle, round which Rapier rotates it."""
        known = {} if self.is_one_shape else self.partition.first_shapes
        if row not in known or np.abs(known[row][0] - scale).max() > RIGID * np.abs(scale).max():
            points = np.nan_to_num(self._fitted.vertices[parts.vertices_of(row)]) @ scale.T
            known[row] = scale, bare_mesh(points - points.mean(axis=0), parts.triangles_of(row))
        return known[row][1]


def _labelled(mesh: Geometry, labels: Ints) -> Parts | None:
    """A part for the triangles of each label. Neighbours each have the vertices between them."""
    if not len(labels):
        return None
    order, count = np.argsort(labels, kind="stable"), len(mesh.vertices)
    numbers = np.unique(labels[order], return_inverse=True)[1].astype(np.int64)
    keys, corners = np.unique(numbers[:, None] * count + mesh.triangles[order], return_inverse=True)
    ends = np.arange(numbers[-1] + 2)
    vertex_ends = keys.searchsorted(ends * count)
    triangles = corners.reshape(-1, 3) - vertex_ends[numbers, None]
    return Parts(keys % count, vertex_ends, triangles, numbers.searchsorted(ends))
