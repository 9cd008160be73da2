"""Rapier itself, and the plain values that go to it and come back."""

from __future__ import annotations

import contextlib
from collections.abc import Collection, Iterable
from functools import cached_property
from math import copysign, hypot
from typing import Any, NamedTuple

import numpy as np

from ....core.arrays import Floats, Floats32, Ints
from ....core.maths.scalar_rotation import NO_ROTATION, Quat, Triple
from .cores import core_of_hull, core_of_round
from .faces import Faces, Planes

try:
    import rapier3d as _library

    MISSING = ""
except ImportError as error:
    _library, MISSING = None, str(error) or type(error).__name__
rapier: Any = _library

Pose = tuple[Triple, Quat]
IDENTITY: Pose = (0.0, 0.0, 0.0), NO_ROTATION
_THIN = 0.2  # Metres, on average: what a body that has fallen 7 m covers in a tick.
# Metres that a moving mesh keeps from others. Between triangles that touch exactly, Rapier's normal
# may point anywhere.
_MESH_SKIN = 0.001
_WIDE = 50.0  # Metres from its middle. Rapier's sweeps are a millimetre out on a face that large.
_WIDEST_HULL = 400.0
_SLAB, _PLATE = 1e-3, 0.005  # Thicknesses: as a share of the width, and in metres.


class ShapeDesc(NamedTuple):
    """`size` holds the arguments of that kind of shape. Cylinders and cones stand on Y."""

    kind: str
    size: tuple[Any, ...]
    pose: Pose = IDENTITY


class Contact(NamedTuple):
    other: int  # Its key.
    point: Triple
    normal: Triple  # From the other towards this one.
    impulse: float = 0.0
    body: Any = None  # Rapier's handle, from a sweep. The pieces of an object share its key.
    when: float = 0.0  # Of a crossing: in ticks from the end of the step.


class Shape:
    """A part, made ready. Any number of bodies can share it."""

    def __init__(self, part: ShapeDesc) -> None:
        """Raises ValueError if Rapier can make nothing of it."""
        self.desc, size = part, part.size
        self.core: Any = None
        self.skin = 0.0
        try:
            if part.kind == "trimesh":
                size = *size, rapier.TriMeshFlags.FIX_INTERNAL_EDGES_TWO_SIDED
            is_hull = part.kind == "convex_hull"
            self.shape = (_convex_hull if is_hull else getattr(rapier.SharedShape, part.kind))(
                *size
            )
        except rapier.RapierError as error:
            raise ValueError(str(error)) from None

    def as_body(self) -> Shape:
        """Itself, with a core or a skin if it needs one."""
        self.skin = _MESH_SKIN * (self.desc.kind == "trimesh")
        if (corners := self._core_corners()) is not None:
            with contextlib.suppress(rapier.RapierError):  # Too small to matter.
                self.core = rapier.SharedShape.convex_hull(corners.astype(np.float32))
        return self

    def as_ground(self) -> Shape:
        """Some hulls become triangles.

        A core would leave most of a round table unsteady, and rays miss a hull that is very wide.
        """
        is_hull = self.desc.kind == "convex_hull"
        if is_hull and (self._halves[2] > _WIDEST_HULL or self._core_corners() is not None):
            vertices, triangles = self.hull()
            return Shape(ShapeDesc("trimesh", (np.float32(vertices), np.uint32(triangles))))
        return self

    @cached_property
    def _halves(self) -> list[float]:
        """Of its size along its own axes, the least first."""
        return sorted(self.shape.compute_aabb(isometry(IDENTITY)).half_extents.to_tuple())

    @property
    def half_width(self) -> float:
        """Where it is narrowest."""
        return self._halves[0]

    @property
    def is_wide(self) -> bool:
        return self._halves[2] > _WIDE

    def farthest(self, direction: Triple) -> Triple:
        """Its point that is farthest in that direction, of length 1. A mesh counts as its hull."""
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
        _, middle, most = self._halves
        return bool(self.shape.mass_properties(1.0).mass < _THIN * 4.0 * middle * most)

    @cached_property
    def faces(self) -> Faces | None:
        """Of a convex solid, if it has flat ones."""
        if (kind := self.desc.kind) == "convex_hull":
            return Faces.of_hull(*self.hull())
        if kind in ("cylinder", "round_cylinder"):
            return Faces.of_cylinder(*self.desc.size)
        return Faces.of_box(self.desc.size) if kind == "cuboid" else None

    @cached_property
    def planes(self) -> Planes | None:
        """Of a mesh."""
        if self.desc.kind != "trimesh":
            return None
        vertices, triangles = self.desc.size
        return Planes(vertices.astype(float), triangles.astype(np.intp))

    def hull(self) -> tuple[Floats, Ints]:
        """The vertices and triangles of a convex hull."""
        hull = self.shape.as_convex_polyhedron()
        return np.array(hull.points, float), np.array(hull.indices, np.intp)

    def _core_corners(self) -> Floats | None:
        if (kind := self.desc.kind) == "convex_hull":
            return core_of_hull(*self.hull())
        if kind.endswith(("cylinder", "cone")) and self.is_thin():
            half_height, radius, *margin = self.desc.size
            return core_of_round(half_height + sum(margin), radius, kind.endswith("cone"))
        return None


def _convex_hull(points: Floats32) -> Any:
    """Rapier would keep only one side of a wide slab, so that is thickened while it is wrapped."""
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


def isometry(pose: Pose) -> Any:
    return rapier.Isometry3(tuple(pose[0]), rapier.Rotation3(*pose[1]))


def bounds_of_colliders(colliders: Iterable[tuple[Shape, Pose]]) -> Floats:
    """The lowest and the highest corner."""
    boxes = [solid.shape.compute_aabb(isometry(pose)) for solid, pose in colliders]
    corners = np.array([triple(corner) for each in boxes for corner in (each.mins, each.maxs)])
    return np.array([corners.min(axis=0), corners.max(axis=0)])


def pose_of(body: Any) -> Pose:
    x, y, z, w = body.rotation.to_tuple()
    return body.translation.to_tuple(), (w, x, y, z)


def interaction(groups: tuple[int, int]) -> Any:
    return rapier.InteractionGroups(*map(rapier.Group, groups))


def solids_filter(groups: Any, ignored: Collection[int], own: Any = None) -> Any:
    """What that `interaction` meets, but for sensors, `ignored` keys and the body `own`."""
    passes = (lambda _, collider: key_of(collider) not in ignored) if ignored else None
    return rapier.QueryFilter(rapier.QueryFilterFlags.EXCLUDE_SENSORS, groups, None, own, passes)


def key_of(body_or_collider: Any) -> int:
    return int(body_or_collider.user_data) - 1


def triple(point: Any) -> Triple:
    return point.x, point.y, point.z
