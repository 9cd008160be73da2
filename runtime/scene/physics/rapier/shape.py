"""Collision shapes as Rapier holds them."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable
from functools import cached_property
from math import copysign, hypot
from typing import Any, NamedTuple

import numpy as np

from ....core.arrays import Floats, Floats32, Ints
from ....core.maths.scalar_rotation import Triple
from .faces import Faces, Planes
from .inner_hulls import inner_hull_of_convex, inner_hull_of_round
from .library import IDENTITY, Pose, isometry, rapier, triple

_THIN = 0.2  # Metres, on average: what a body that has fallen 7 m covers in a tick.
# Metres that a moving mesh keeps from others. Between triangles that touch exactly, Rapier's normal
# may point anywhere.
_MESH_SKIN = 0.001
_WIDE = 50.0  # Metres from its middle. Rapier's sweeps are a millimetre out on a face that large.
_WIDEST_HULL = 400.0
_SLAB, _PLATE = 1e-3, 0.005  # Thicknesses: as a share of the width, and in metres.


class ShapeDesc(NamedTuple):
    """A shape's kind, and Rapier's arguments for that kind. Cylinders and cones stand on Y."""

    kind: str
    size: tuple[Any, ...]
    pose: Pose = IDENTITY


class Shape:
    """A shape that Rapier has built. Any number of bodies can share it."""

    def __init__(self, desc: ShapeDesc) -> None:
        """Build it, or raise ValueError if Rapier can make nothing of it."""
        self.desc, size = desc, desc.size
        self.inner_hull: Any = None
        self.skin = 0.0
        try:
            if desc.kind == "trimesh":
                size = *size, rapier.TriMeshFlags.FIX_INTERNAL_EDGES_TWO_SIDED
            is_hull = desc.kind == "convex_hull"
            build = _convex_hull if is_hull else getattr(rapier.SharedShape, desc.kind)
            self.native = build(*size)
        except rapier.RapierError as error:
            raise ValueError(str(error)) from None

    def for_dynamic(self) -> Shape:
        """Itself, with an inner hull or a skin if it needs one."""
        self.skin = _MESH_SKIN * (self.desc.kind == "trimesh")
        if (corners := self._inner_corners()) is not None:
            with contextlib.suppress(rapier.RapierError):  # Too small to matter.
                self.inner_hull = rapier.SharedShape.convex_hull(corners.astype(np.float32))
        return self

    def for_static(self) -> Shape:
        """The shape for a body with no mass, for which some hulls become triangle meshes.

        An inner hull would leave most of a round table unsteady, and rays miss a very wide hull.
        """
        is_hull = self.desc.kind == "convex_hull"
        if is_hull and (self.half_extents[2] > _WIDEST_HULL or self._inner_corners() is not None):
            vertices, triangles = self.hull()
            return Shape(ShapeDesc("trimesh", (np.float32(vertices), np.uint32(triangles))))
        return self

    @cached_property
    def half_extents(self) -> list[float]:
        """Its half extents along its own axes, the least first."""
        return sorted(self.native.compute_aabb(isometry(IDENTITY)).half_extents.to_tuple())

    @property
    def is_wide(self) -> bool:
        return self.half_extents[2] > _WIDE

    def support(self, direction: Triple) -> Triple:
        """Its farthest point in a direction of length 1. A mesh counts as its hull."""
        (x, y, z), kind, size = direction, self.desc.kind, self.desc.size
        if kind == "cuboid":
            return copysign(size[0], x), copysign(size[1], y), copysign(size[2], z)
        if kind in ("ball", "capsule_z"):
            return x * size[-1], y * size[-1], z * size[-1] + copysign(sum(size[:-1]), z)
        if kind in ("convex_hull", "trimesh"):
            x, y, z = size[0][size[0].dot(direction).argmax()].tolist()
            return x, y, z
        half, radius, margin = size[0], size[1], sum(size[2:])
        is_top = 2.0 * half * y > radius * hypot(x, z) * (is_cone := kind.endswith("cone"))
        out = margin + (0.0 if is_top and is_cone else radius / max(hypot(x, z), 1e-9))
        return x * out, y * margin + (half if is_top else -half), z * out

    def is_thin(self) -> bool:
        _, middle, most = self.half_extents
        return bool(self.native.mass_properties(1.0).mass < _THIN * 4.0 * middle * most)

    @cached_property
    def faces(self) -> Faces | None:
        """The flat faces of a convex shape, if it has any."""
        if (kind := self.desc.kind) == "convex_hull":
            return Faces.of_hull(*self.hull())
        if kind in ("cylinder", "round_cylinder"):
            return Faces.of_cylinder(*self.desc.size)
        return Faces.of_box(self.desc.size) if kind == "cuboid" else None

    @cached_property
    def planes(self) -> Planes | None:
        """The planes of a mesh's triangles."""
        if self.desc.kind != "trimesh":
            return None
        vertices, triangles = self.desc.size
        return Planes(vertices.astype(float), triangles.astype(np.intp))

    def hull(self) -> tuple[Floats, Ints]:
        """The vertices and triangles of a convex hull."""
        hull = self.native.as_convex_polyhedron()
        return np.array(hull.points, float), np.array(hull.indices, np.intp)

    def _inner_corners(self) -> Floats | None:
        if (kind := self.desc.kind) == "convex_hull":
            return inner_hull_of_convex(*self.hull())
        if kind.endswith(("cylinder", "cone")) and self.is_thin():
            half_height, radius, *margin = self.desc.size
            return inner_hull_of_round(half_height + sum(margin), radius, kind.endswith("cone"))
        return None


Collider = tuple[Shape, Pose]  # A shape, and its pose on a body.


def _convex_hull(points: Floats32) -> Any:
    """The hull of those points. A wide slab is thickened meanwhile, or Rapier drops one side."""
    if (widest := float(np.ptp(points, axis=0).max())) > _PLATE / _SLAB:
        centred = points - points.mean(axis=0, dtype=float)
        axes = np.linalg.eigh(centred.T @ centred)[1]
        spans = np.ptp(centred @ axes, axis=0)
        if _PLATE < spans.min() < widest * _SLAB:
            even = np.float32(centred @ axes / spans * (np.sign(np.linalg.det(axes)), 1.0, 1.0))
            hull = rapier.SharedShape.convex_hull(even).as_convex_polyhedron()
            rows = [np.abs(even - each).sum(axis=1).argmin() for each in np.array(hull.points)]
            return rapier.SharedShape.convex_mesh(points[rows], np.array(hull.indices, np.uint32))
    return rapier.SharedShape.convex_hull(points)


def bounds_of_colliders(colliders: Iterable[Collider]) -> Floats:
    """The lowest and the highest corner of their bounding box."""
    boxes = [shape.native.compute_aabb(isometry(pose)) for shape, pose in colliders]
    corners = np.array([triple(corner) for each in boxes for corner in (each.mins, each.maxs)])
    return np.array([corners.min(axis=0), corners.max(axis=0)])
