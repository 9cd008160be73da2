"""Choosing an action by name, and the slots of it that fit an object."""

from typing import Any

import bpy

from ...core.errors import InvalidValueError, NotFoundError
from ..versions import Slot, action_slots, slot_handle
from .animation import Animation, AnimationReader
from .linked_library import LinkedLibrary, find_block
from .object_def import ObjectDef
from .parts import all_parts


class EmptyActionError(InvalidValueError):
    """An action animates nothing that the object has."""


def find_action(owner: ObjectDef, wanted: Any, libraries: list[LinkedLibrary]) -> Any:
    is_action = isinstance(wanted, str | bpy.types.Action)
    if not (action := is_action and find_block(libraries, "actions", wanted, owner.object)):
        raise NotFoundError(f'"{owner.name}" cannot play {wanted!r}: the file has no such action')
    return action


def bind_action(reader: AnimationReader, block: Any, action: Any, slot: str | None) -> Animation:
    """Bind an action. Each part takes `slot`, else its own slot, else the only one of its kind."""
    slots = [each for each in action_slots(action) if slot in (None, each.name)]
    refusal = f'"{block.name}" cannot play "{action.name}"'
    if not slots and slot is not None:
        raise NotFoundError(f'{refusal}: it has no slot "{slot}"')
    fitting = {
        path: (part, [each for each in slots if each.id_type in (part.id_type, "UNSPECIFIED")])
        for path, part in all_parts(block).items()
    }
    chosen = {
        path: own for path, (part, fit) in fitting.items() if (own := _own_slot(part, action, fit))
    }
    # In an action that animates several objects, there is no telling whose a data slot is.
    is_shared = sum(each.id_type == "OBJECT" for each in slots) > 1
    for path, (_, fit) in fitting.items():
        if len(fit) > 1 and not chosen:
            names = ", ".join(f'"{each.name}"' for each in fit)
            raise InvalidValueError(f"{refusal}: pass one of its slots, {names}")
        is_free = len(fit) == 1 and (
            fit[0].id_type == "UNSPECIFIED" or fit[0] not in chosen.values()
        )
        if is_free and path not in chosen and not is_shared:
            chosen[path] = fit[0]
    bound = [(path, fitting[path][0], each.handle) for path, each in chosen.items()]
    animation = reader.read_action(block, action, bound)
    if animation is None or not animation.keyed:
        raise EmptyActionError(f"{refusal}: it animates nothing that this has")
    return animation


def _own_slot(part: Any, action: Any, slots: list[Slot]) -> Slot | None:
    """The slot that a part is assigned, else the one with its name."""
    data = getattr(part, "animation_data", None)
    is_assigned = data is not None and data.action == action
    assigned = [each for each in slots if is_assigned and each.handle == slot_handle(data)]
    return next(iter(assigned + [each for each in slots if each.name == part.name]), None)
