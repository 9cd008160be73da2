"""Shape casts: what a body's colliders would hit along a straight line."""

import math
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from mathutils import Quaternion, Vector

from ....core.maths.scalar_rotation import Triple
from .library import Contact, Pose, isometry, key_of, rapier, solid_filter, triple
from .shape import Collider, Shape
from .world import RigidBody

_IN_FACE, _PARALLEL = 0.002, 0.9999  # Metres, and a cosine.
_LOOKAHEAD = 20.0  # In radii: far enough ahead to see a face that is met at a glancing angle.
_BACK_OFF = 0.02  # Metres by which a ray starts early, in case the shape already touches.
_NO_MOVE = 0.0, 0.0, 1e-6
_Hit = tuple[float, Contact]


class ShapeCaster:
    """Casts one shape of a body at the solid colliders of its groups, but for `ignored` keys."""

    def __init__(self, body: RigidBody, shape: Shape, ignored: Collection[int]) -> None:
        self._world, self._shape, self._support = body.world, shape.native, shape.support
        self._body, self._ignored, self._wide = body, ignored, body.simulation.wide

    def cast(self, pose: Pose, move: Triple, also: int | None = None) -> _Hit | None:
        """The fraction of `move` that is free, and the hit. It passes what it is leaving."""
        options, place = rapier.ShapeCastOptions(1.0, 0.0, False), isometry(pose)
        only = self._filter(also)
        found = self._world.query_pipeline.cast_shape(place, move, self._shape, options, only)
        swept = found and (found[1].time_of_impact, self._contact(*found))
        if not (self._wide and (exact := self._cast_at_face(pose, move, only))):
            return swept
        if swept and swept[0] < exact[0]:
            off_face = (Vector(swept[1].point) - Vector(exact[1].point)).dot(exact[1].normal)
            if abs(off_face) > _IN_FACE or swept[1].other != exact[1].other:
                return swept
        return exact

    def _cast_at_face(self, pose: Pose, move: Triple, only: Any) -> _Hit | None:
        """As `cast`, for a flat face of a wide shape, straight ahead of its middle.

        A shape cast is found by iteration, and can miss a wide face altogether. Rays are exact.
        """
        middle, rotation, ahead = Vector(pose[0]), Quaternion(pose[1]), Vector(move).normalized()
        length, ray = math.hypot(*move), self._world.query_pipeline.cast_ray_and_get_normal
        sphere = self._shape.compute_bounding_sphere(isometry(pose))
        reach = length + _LOOKAHEAD * sphere.radius
        if not (length and (seen := ray(rapier.Ray(sphere.center, ahead[:]), reach, True, only))):
            return None
        normal = Vector(seen[1].normal.to_tuple())
        if seen[0] not in self._wide or not seen[1].time_of_impact or normal.dot(ahead) >= 0.0:
            return None
        tip = middle + rotation @ Vector(self._support(triple(rotation.conjugated() @ -normal)))
        start = tip - ahead * _BACK_OFF
        hit = ray(rapier.Ray(start[:], ahead[:]), length + _BACK_OFF, True, only)
        if not hit or hit[0] != seen[0] or normal.dot(hit[1].normal.to_tuple()) < _PARALLEL:
            return None
        other, point = self._world.colliders[hit[0]], start + ahead * hit[1].time_of_impact
        fraction = max(hit[1].time_of_impact - _BACK_OFF, 0.0) / length
        return fraction, Contact(key_of(other), triple(point), triple(normal), 0.0, other.parent)

    def overlap(self, pose: Pose) -> _Hit | None:
        """How deep it is in something, and the contact."""
        place, options, only = isometry(pose), rapier.ShapeCastOptions(1.0), self._filter()
        found = self._world.query_pipeline.cast_shape(place, _NO_MOVE, self._shape, options, only)
        if not found:
            return None
        hit = found[1]
        inside = rapier.Vec3(*triple(hit.witness1)) - triple(place.transform_point(hit.witness2))
        return inside.dot(hit.normal1), self._contact(*found)

    def extent(self, pose: Pose, up: Triple) -> tuple[Triple, float]:
        """Its middle, and half its height."""
        bounds = self._shape.compute_aabb(isometry(pose))
        half = sum(abs(a * b) for a, b in zip(bounds.half_extents.to_tuple(), up, strict=True))
        return triple(bounds.center), half

    def depth_in_ground(self, pose: Pose, up: Triple) -> float:
        """How far its feet are below a surface, looking down from its chest. 0 if they are not."""
        (middle, half), upward = self.extent(pose, up), rapier.Vec3(*up)
        chest, reach = upward * (half / 2) + middle, 1.5 * half
        ray = rapier.Ray(chest, -upward)
        found = self._world.query_pipeline.cast_ray(ray, reach, True, self._filter())
        return float(reach - found[1]) if found and found[1] else 0.0

    def ray(self, origin: Triple, move: Triple) -> Contact | None:
        ray = rapier.Ray(origin, move)
        found = self._world.query_pipeline.cast_ray_and_get_normal(ray, 1.0, True, self._filter())
        if not found:
            return None
        point = Vector(origin) + Vector(move) * found[1].time_of_impact
        key = key_of(self._world.colliders[found[0]])
        return Contact(key, triple(point), found[1].normal.to_tuple())

    def slide(
        self, pose: Pose, move: Triple, up: Triple, gap: float, slope: float
    ) -> tuple[Triple, list[Contact]]:
        """Move and slide. Returns how far it gets, and what it hit."""
        controller = rapier.KinematicCharacterController(
            up=up, offset=rapier.CharacterLength.absolute(gap), autostep=None, snap_to_ground=None,
            max_slope_climb_angle=slope, min_slope_slide_angle=slope,
        )  # fmt: skip
        hits, queries = list[Any](), self._world.query_pipeline
        # With no time, Rapier does not carry it along with a platform, which the caller does.
        moved = controller.move_shape(
            0.0, None, None, queries, self._shape, isometry(pose), move, self._filter(), hits.append
        )
        step, found = moved.translation.to_tuple(), [self._contact(e.handle, e.hit) for e in hits]
        if self._wide and (missed := self._cast_at_face(pose, step, self._filter())):
            normal = Vector(missed[1].normal)
            back = normal * (gap - normal.dot(step) * (1.0 - missed[0]))
            return triple(Vector(step) + back), [*found, missed[1]]
        return step, found

    def _filter(self, also: int | None = None) -> Any:
        ignored = self._ignored if also is None else {*self._ignored, also}
        return solid_filter(self._body.groups, ignored, self._body.handle)

    def _contact(self, handle: Any, hit: Any) -> Contact:
        other, normal = self._world.colliders[handle], hit.normal1.to_tuple()
        return Contact(key_of(other), triple(hit.witness1), normal, 0.0, other.parent)


class PathCaster:
    """Casts a body's colliders through all that is on a path, which is relative to the body.

    A contact's `time` is the fraction of the path. Only a trigger hits solid colliders.
    """

    def __init__(self, body: RigidBody, colliders: Sequence[Collider], is_trigger: bool) -> None:
        self._world, self._own, self._groups = body.world, body.handle, body.groups
        place, flags = body.native.position, rapier.QueryFilterFlags
        self._shapes = [(shape.native, place * isometry(pose)) for shape, pose in colliders]
        self._flags = flags.empty() if is_trigger else flags.EXCLUDE_SOLIDS

    def all(self, start: Triple, move: Triple, ignored: Collection[int]) -> Iterator[Contact]:
        """The first contact with each key, in the order in which they come."""
        passed: set[int] = set()

        def is_new(_: Any, collider: Any) -> bool:
            return (key := key_of(collider)) not in passed and key not in ignored

        while contact := self._first(start, move, is_new):
            passed.add(contact.other)
            yield contact

    def one(self, start: Triple, move: Triple, key: int) -> Contact | None:
        return self._first(start, move, lambda _, collider: key_of(collider) == key)

    def _first(self, start: Triple, move: Triple, accepts: Any) -> Contact | None:
        only = rapier.QueryFilter(self._flags, self._groups, None, self._own, accepts)
        cast, options = self._world.query_pipeline.cast_shape, rapier.ShapeCastOptions(1.0)
        hits = [
            cast(rapier.Isometry3(at.translation + start, at.rotation), move, shape, options, only)
            for shape, at in self._shapes
        ]
        if not any(hits):
            return None
        handle, hit = min(filter(None, hits), key=lambda each: each[1].time_of_impact)
        key, normal = key_of(self._world.colliders[handle]), hit.normal1.to_tuple()
        return Contact(key, triple(hit.witness1), normal, time=hit.time_of_impact)
