"""Exact contacts for the curved side of a cylinder, a cone or a capsule.

Rapier finds these by iteration, to about a thousandth, and keeps each until it has moved by a
millimetre. A body that is held beside its lowest line is always toppling, so it drives itself
along. A ball needs no help, since its contacts are worked out afresh from its centre.
"""

from __future__ import annotations

import math
from collections import deque
from typing import Any

from mathutils import Quaternion, Vector

from .faces import Faces, Planes
from .library import pose_of, rapier
from .shape import Shape

_ROLLERS = ("round_cylinder", "round_cone", "capsule_z")
# Cosines between normal and axis, from which Rapier uses a cylinder's end, and an end is level.
_END, _FLAT = 0.5, 0.99
_ON_AXIS = 1e-3  # The sine below which a normal leans to no side.
_SAME_NORMAL = 1e-6
_ROUNDING, _MISMATCH = 1e-5, 5e-4  # Metres.
_PAUSE = 8  # Steps. Longer is cheaper, but what has just fallen over is left to Rapier meanwhile.
_TUMBLING = 2.0  # Radians a second, end over end.
_CAPSULE_SPIN = 0.05  # Radians a step.
_Y, _Z = Vector((0.0, 1.0, 0.0)), Vector((0.0, 0.0, 1.0))
_Face = tuple[Vector, Vector]  # Its normal, and any point of its plane.


class Rolling:
    """The contact hook. It must not refer to the world, which holds it unseen by the collector.

    Only what can roll calls back into Python. The hook is paused for one that gains nothing by
    it, as when it stands on its end or tumbles.
    """

    def __init__(self) -> None:
        self._shapes: dict[Any, Shape] = {}  # By collider.
        self._rollers: dict[Any, _Roller] = {}
        self._called: dict[_Roller | None, None] = {}  # In this step.
        self._pauses: deque[list[_Roller]] = deque([] for _ in range(_PAUSE))  # By their end.

    def track(self, colliders: Any, handle: Any, shape: Shape, can_rotate: bool) -> None:
        """Take on a collider that is new, or has changed."""
        self._shapes[handle] = shape
        if can_rotate and shape.desc.kind in _ROLLERS:
            self._rollers[handle] = _Roller(handle, colliders[handle].parent, shape)
            self.resume(colliders, handle)
        elif self._rollers.pop(handle, None):
            colliders[handle].active_hooks = rapier.ActiveHooks.empty()

    def resume(self, colliders: Any, handle: Any) -> None:
        if handle in self._rollers:
            colliders[handle].active_hooks = rapier.ActiveHooks.MODIFY_SOLVER_CONTACTS

    def forget(self, handle: Any) -> None:
        self._shapes.pop(handle, None)
        self._rollers.pop(handle, None)

    def after_step(self, world: Any, dt: float) -> None:
        colliders, paused = world.colliders, []
        for roller in filter(None, self._called):
            if not roller.was_corrected or roller.is_too_fast(world, dt):
                colliders[roller.handle].active_hooks = rapier.ActiveHooks.empty()
                paused.append(roller)
            roller.was_corrected = False
        self._called.clear()
        self._pauses.append(paused)
        for roller in self._pauses.popleft():
            self.resume(colliders, roller.handle)

    def correct(self, contact: Any) -> None:
        first, second = contact.collider1, contact.collider2
        one, two = self._rollers.get(first), self._rollers.get(second)
        # Nothing comes to rest on a rolling side or a rim, and a heap is mostly such pairs.
        if one and one.is_side(contact.local_n1) and (not two or two.is_flat(contact.local_n2)):
            self._correct(contact, one, second, is_first=True)
        elif two and two.is_side(contact.local_n2) and (not one or one.is_flat(contact.local_n1)):
            self._correct(contact, two, first, is_first=False)
        self._called[one] = self._called[two] = None

    def _correct(self, contact: Any, roller: _Roller, other: Any, is_first: bool) -> None:
        colliders, points = contact.colliders, contact.solver_contacts
        ground = self._shapes.get(other)
        roller.place(colliders[roller.handle])
        roller.was_corrected, sign = True, -1.0 if is_first else 1.0
        normal, face = Vector(contact.normal.to_tuple()) * sign, None
        found = [Vector((each.point if is_first else each.point2).to_tuple()) for each in points]
        if ground and ground.faces:
            face = _touched_face(roller, ground.faces, colliders[other], normal)
        lowest = roller.lowest_beside(found, face[0] if face else normal)
        if ground and ground.planes and _disagree(found, lowest, normal):
            on_ground = [at - normal * each.dist for at, each in zip(found, points, strict=True)]
            if not (face := _touched_plane(ground.planes, colliders[other], on_ground, normal)):
                return
            lowest = roller.lowest_beside(found, face[0])
        if face:
            normal = face[0]
            contact.normal = (normal * sign)[:]
        for number, point in enumerate(lowest):
            gap = normal.dot(point - face[1]) if face else points[number].dist
            own, theirs = point[:], (point - normal * gap)[:]
            if is_first:
                contact.set_solver_contact(number, point=own, point2=theirs, dist=gap)
            else:
                contact.set_solver_contact(number, point=theirs, point2=own, dist=gap)


class _Roller:
    """A cylinder, a cone or a line in the world, and a margin. A `normal` points towards it."""

    def __init__(self, handle: Any, body: Any, shape: Shape) -> None:
        kind, size = shape.desc.kind, shape.desc.size
        self.handle, self._body = handle, body
        self._is_line, self._is_cone = kind == "capsule_z", kind == "round_cone"
        self._half, self._margin = size[0], size[-1]
        self._radius = 0.0 if self._is_line else size[1]
        self.centre, self._axis, self.was_corrected = Vector(), _Z, False

    def place(self, collider: Any) -> None:
        self.centre, rotation = _pose(collider)
        self._axis = rotation @ (_Z if self._is_line else _Y)

    def is_side(self, outward: Any) -> bool:
        """Whether Rapier takes a contact with that local normal to be on the curved side."""
        if self._is_cone:
            return bool(outward.y > 0.0)
        return bool(abs(outward.z) < _FLAT if self._is_line else abs(outward.y) < _END)

    def is_flat(self, outward: Any) -> bool:
        """Whether a contact with that local normal is on a flat end."""
        return not self._is_line and bool((-outward.y if self._is_cone else abs(outward.y)) > _FLAT)

    def is_too_fast(self, world: Any, dt: float) -> bool:
        """Whether a cylinder tumbles off its side, or Rapier renews a capsule's contact each step.

        A capsule's new contact is exact. A cylinder's is not, at any speed.
        """
        spin = Vector(world.rigid_bodies[self._body].angvel.to_tuple())
        if self._is_line:
            return bool(spin.length * dt > _CAPSULE_SPIN)
        tumble = (spin - spin.project(self._axis)).length
        return not self._is_cone and bool(tumble > _TUMBLING and tumble > spin.length / 2)

    def lowest_beside(self, points: list[Vector], normal: Vector) -> list[Vector]:
        """The points of its lowest line that are as far along the axis as these."""
        axis, half, lean = self._axis, self._half, self._axis.dot(normal)
        rim = (axis * lean - normal) * (self._radius / max(_sine(lean), _ON_AXIS))
        # The line goes through `middle`, and moves by `slope` for each metre along the axis.
        middle, slope = (rim / 2, axis - rim / (2 * half)) if self._is_cone else (rim, axis)
        middle, centre, start = middle - normal * self._margin, self.centre, lean * self._margin
        return [
            centre + (middle + slope * min(max(axis.dot(each - centre) + start, -half), half))
            for each in points
        ]

    def reach(self, normal: Vector) -> float:
        """How far it extends from its centre, against the normal."""
        lean = self._axis.dot(normal)
        rim, end = self._radius * _sine(lean), self._half * lean
        return float(self._margin + max(rim + end, rim * (not self._is_cone) - end))


def _pose(collider: Any) -> tuple[Vector, Quaternion]:
    """Its pose in Blender's types, which are ten times as fast as Rapier's."""
    position, rotation = pose_of(collider)
    return Vector(position), Quaternion(rotation)


def _sine(cosine: float) -> float:
    return math.sqrt(max(1.0 - cosine * cosine, 0.0))


def _touched_face(roller: _Roller, faces: Faces, collider: Any, normal: Vector) -> _Face | None:
    """The flat face that it is on; None if it is on an edge.

    The true normal is that along which the two are farthest apart.
    """
    origin, rotation = _pose(collider)
    outward, height = faces.nearest(local := (rotation.conjugated() @ normal)[:])
    flat, offset = rotation @ Vector(outward), roller.centre - origin
    if (flat - normal).length > _SAME_NORMAL:
        over_face = flat.dot(offset) - height - roller.reach(flat)
        if normal.dot(offset) - faces.reach(local) - roller.reach(normal) > over_face + _ROUNDING:
            return None
    return flat, origin + flat * height


def _disagree(found: list[Vector], lowest: list[Vector], normal: Vector) -> bool:
    """Whether the points disagree with the normal. On a large triangle, either can be wrong."""
    return any(normal.dot(one - two) > _MISMATCH for one, two in zip(found, lowest, strict=True))


def _touched_plane(planes: Planes, mesh: Any, points: list[Vector], normal: Vector) -> _Face | None:
    origin, rotation = _pose(mesh)
    back = rotation.conjugated()
    plane = planes.through([(back @ (each - origin))[:] for each in points], (back @ normal)[:])
    if not plane:
        return None
    flat = rotation @ Vector(plane[0])
    return flat, origin + flat * plane[1]
