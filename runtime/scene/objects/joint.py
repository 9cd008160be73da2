"""`game.add_joint`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from mathutils import Vector

from ...core.checks import checked_choice, checked_triple
from ...core.errors import InvalidValueError
from .body import physics_of, record_of
from .game_object import GameObject

if TYPE_CHECKING:
    from ..physics.joints import Joint


def join(
    kind: str, obj: GameObject, to: GameObject | None, pivot: Any, axis: Any, collide: bool
) -> Joint:
    from ..physics.joints import KINDS, Joint  # It loads Rapier.

    locked = KINDS[checked_choice(obj.name, "kind", kind, KINDS)]
    if to is obj:
        raise InvalidValueError(f'"{obj.name}" cannot be joined to itself')
    second, first = record_of(obj.body), None if to is None else record_of(to.body)
    place = second.transform.world_position()
    place = place if pivot is None else checked_triple(obj.name, "pivot", pivot)
    if not any(way := checked_triple(obj.name, "axis", axis)):
        raise InvalidValueError(f'"{obj.name}": the axis of a joint must have a length')
    rotation = Vector((1.0, 0.0, 0.0)).rotation_difference(way)
    frame = place, (rotation.w, rotation.x, rotation.y, rotation.z)
    return Joint(physics_of(obj.body).joints.add(first, second, frame, locked, bool(collide)))
