"""The sweeps that a character is moved by."""

from __future__ import annotations

import math
from collections.abc import Collection
from typing import Any

from mathutils import Quaternion, Vector

from ....core.maths.scalar_rotation import Triple
from .library import (
    Contact,
    Pose,
    Shape,
    interaction,
    isometry,
    key_of,
    rapier,
    solids_filter,
    triple,
)
from .world import RigidBody

_IN_FACE, _PARALLEL = 0.002, 0.9999  # Metres, and a cosine.
_SIGHT = 20.0  # In radii: far enough ahead to see a face that is met at a glancing angle.
_RUN_UP = 0.02  # Metres by which a ray starts early, in case the solid already touches.


class Sweeper:
    """Moves one solid through the world, against what its groups meet, but for `ignored` keys."""

    def __init__(
        self, rigid: RigidBody, solid: Shape, groups: tuple[int, int], ignored: Collection[int]
    ) -> None:
        self._world, self._shape = rigid._world, solid.shape
        self._solid, self._wide = solid, rigid._simulation.wide
        self._groups, self._ignored, self._own = interaction(groups), ignored, rigid.handle

    def cast(
        self, pose: Pose, way: Triple, also: int | None = None
    ) -> tuple[float, Contact] | None:
        """The share of `way` that is free, and what ends it. It passes what it is leaving."""
        options, place = rapier.ShapeCastOptions(1.0, 0.0, False), isometry(pose)
        only = self._filter(also)
        found = self._world.query_pipeline.cast_shape(place, way, self._shape, options, only)
        swept = found and (found[1].time_of_impact, self._touch(*found))
        if not (self._wide and (exact := self._cast_at_face(pose, way, only))):
            return swept
        if swept and swept[0] < exact[0]:
            off_face = (Vector(swept[1].point) - Vector(exact[1].point)).dot(exact[1].normal)
            if abs(off_face) > _IN_FACE or swept[1].other != exact[1].other:
                return swept
        return exact

    def _cast_at_face(self, pose: Pose, way: Triple, only: Any) -> tuple[float, Contact] | None:
        """As `cast`, for a flat face of a wide solid, straight ahead of its middle.

        A sweep is found by iteration, and can miss a wide face altogether. Rays are exact.
        """
        middle, turn, ahead = Vector(pose[0]), Quaternion(pose[1]), Vector(way).normalized()
        length, ray = math.hypot(*way), self._world.query_pipeline.cast_ray_and_get_normal
        sphere = self._shape.compute_bounding_sphere(isometry(pose))
        reach = length + _SIGHT * sphere.radius
        if not (length and (seen := ray(rapier.Ray(sphere.center, ahead[:]), reach, True, only))):
            return None
        normal = Vector(seen[1].normal.to_tuple())
        if seen[0] not in self._wide or not seen[1].time_of_impact or normal.dot(ahead) >= 0.0:
            return None
        tip = middle + turn @ Vector(self._solid.farthest(triple(turn.conjugated() @ -normal)))
        start = tip - ahead * _RUN_UP
        met = ray(rapier.Ray(start[:], ahead[:]), length + _RUN_UP, True, only)
        if not met or met[0] != seen[0] or normal.dot(met[1].normal.to_tuple()) < _PARALLEL:
            return None
        other, point = self._world.colliders[met[0]], start + ahead * met[1].time_of_impact
        share = max(met[1].time_of_impact - _RUN_UP, 0.0) / length
        return share, Contact(key_of(other), triple(point), triple(normal), 0.0, other.parent)

    def overlap(self, pose: Pose) -> tuple[float, Contact] | None:
        """How deep it is in something."""
        place = isometry(pose)
        found = self._world.query_pipeline.cast_shape(
            place, (0.0, 0.0, 1e-6), self._shape, rapier.ShapeCastOptions(1.0), self._filter()
        )
        if not found:
            return None
        hit = found[1]
        inside = rapier.Vec3(*triple(hit.witness1)) - triple(place.transform_point(hit.witness2))
        return inside.dot(hit.normal1), self._touch(*found)

    def extent(self, pose: Pose, up: Triple) -> tuple[Triple, float]:
        """Its middle, and half its height."""
        bounds = self._shape.compute_aabb(isometry(pose))
        half = sum(abs(a * b) for a, b in zip(bounds.half_extents.to_tuple(), up, strict=True))
        return triple(bounds.center), half

    def depth_in_ground(self, pose: Pose, up: Triple) -> float:
        """How far below a surface its sole is, looking down from its chest. 0 if it is not."""
        (middle, half), upward = self.extent(pose, up), rapier.Vec3(*up)
        chest, reach = upward * (half / 2) + middle, 1.5 * half
        found = self._world.query_pipeline.cast_ray(
            rapier.Ray(chest, -upward), reach, True, self._filter()
        )
        return float(reach - found[1]) if found and found[1] else 0.0

    def surface_normal(self, origin: Triple, way: Triple) -> Triple | None:
        found = self._world.query_pipeline.cast_ray_and_get_normal(
            rapier.Ray(origin, way), 1.0, True, self._filter()
        )
        return found and found[1].normal.to_tuple()  # type: ignore[no-any-return]

    def slide(
        self, pose: Pose, way: Triple, up: Triple, gap: float, slope: float
    ) -> tuple[Triple, list[Contact]]:
        """How far it gets, along what it meets."""
        controller = rapier.KinematicCharacterController(
            up=up, offset=rapier.CharacterLength.absolute(gap), autostep=None, snap_to_ground=None,
            max_slope_climb_angle=slope, min_slope_slide_angle=slope,
        )  # fmt: skip
        met, queries = list[Any](), self._world.query_pipeline
        # With no time, Rapier does not carry it along with a platform, which the caller does.
        moved = controller.move_shape(
            0.0, None, None, queries, self._shape, isometry(pose), way, self._filter(), met.append
        )
        step, touches = moved.translation.to_tuple(), [self._touch(e.handle, e.hit) for e in met]
        if self._wide and (missed := self._cast_at_face(pose, step, self._filter())):
            normal = Vector(missed[1].normal)
            back = normal * (gap - normal.dot(step) * (1.0 - missed[0]))
            return triple(Vector(step) + back), [*touches, missed[1]]
        return step, touches

    def _filter(self, also: int | None = None) -> Any:
        ignored = self._ignored if also is None else {*self._ignored, also}
        return solids_filter(self._groups, ignored, self._own)

    def _touch(self, handle: Any, hit: Any) -> Contact:
        other = self._world.colliders[handle]
        return Contact(
            key_of(other), triple(hit.witness1), hit.normal1.to_tuple(), 0.0, other.parent
        )
