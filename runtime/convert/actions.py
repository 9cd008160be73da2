"""Choosing an action by name, and the slots of it that fit an object."""

from typing import Any

import bpy

from ..errors import InvalidValueError, NotFoundError
from .animation import Animation, AnimationReader
from .parts import Part, all_parts, is_material
from .scratch import is_temporary
from .versions import action_slots


def find_action(owner: str, wanted: Any) -> Any:
    action = bpy.data.actions.get(wanted) if isinstance(wanted, str) else wanted
    if not isinstance(action, bpy.types.Action) or is_temporary(action):
        raise NotFoundError(f'"{owner}" cannot play {wanted!r}: the file has no such action')
    return action


def bind_action(reader: AnimationReader, block: Any, action: Any, slot: str | None) -> Animation:
    """Each part takes the slot named `slot`, else its own, else the only one of its kind."""
    slots = [each for each in action_slots(action) if slot in (None, each.name)]
    refusal = f'"{block.name}" cannot play "{action.name}"'
    if not slots and slot is not None:
        raise NotFoundError(f'{refusal}: it has no slot "{slot}"')
    parts = all_parts(block)
    chosen: list[tuple[Part, Any, int | None]] = []
    unmatched = []
    for way, part in parts.items():
        data = getattr(part, "animation_data", None)
        fitting = [each for each in slots if each.id_type in (part.id_type, "UNSPECIFIED")]
        assigned = (
            getattr(data, "action_slot_handle", None) if data and data.action == action else 0
        )
        own = [each for each in fitting if each.handle == assigned]
        own = own or [each for each in fitting if each.name == part.name]
        if own:
            chosen.append((way, part, own[0].handle))
        elif fitting:
            unmatched.append((way, part, fitting))
    for way, part, fitting in unmatched:
        # An action that holds a whole scene's animation must not lend another object's slots.
        is_taken = any(fitting[0].handle == handle for _, _, handle in chosen if handle is not None)
        if len(fitting) == 1 and not (is_taken and is_material(way)) and _lends(slots, chosen, way):
            chosen.append((way, part, fitting[0].handle))
        elif not chosen and len(fitting) > 1:
            names = ", ".join(f'"{each.name}"' for each in fitting)
            raise InvalidValueError(f"{refusal}: pass one of its slots, {names}")
    animation = reader.read_action(block, action, chosen)
    if animation is None or not animation.keyed:
        raise InvalidValueError(f"{refusal}: it animates nothing that this has")
    return animation


def _lends(slots: list[Any], chosen: list[tuple[Part, Any, int | None]], way: Part) -> bool:
    """Data slots go with the one object of an action; of several objects, we cannot tell whose."""
    return not (way and chosen and sum(each.id_type == "OBJECT" for each in slots) > 1)
