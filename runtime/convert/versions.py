"""Where the supported versions of Blender differ."""

from collections.abc import Iterator
from typing import Any


def action_curves(action: Any, user: Any) -> list[Any]:
    """The F-curves that `action` has for `user`, an AnimData or an NLA strip."""
    if not hasattr(user, "action_slot") or not (action.layers or action.slots):
        return list(getattr(action, "fcurves", ()))  # Slots came in 4.4; `fcurves` went in 5.0.
    return slot_curves(action, user.action_slot_handle)


def slot_curves(action: Any, handle: int) -> list[Any]:
    return [
        curve
        for layer in action.layers
        for strip in layer.strips
        for bag in strip.channelbags
        if bag.slot_handle == handle
        for curve in bag.fcurves
    ]


def assign_action(animation_data: Any, like: Any) -> None:
    animation_data.action = like.action
    if like.action and hasattr(like, "action_slot"):
        animation_data.action_slot = like.action_slot


def node_inputs(modifier: Any) -> Iterator[tuple[Any, str, bool]]:
    """A Geometry Nodes modifier's inputs as (holder, key, whether it is a custom property)."""
    if hasattr(modifier, "properties"):  # From 5.2.
        inputs = getattr(modifier.properties, "inputs", None)
        for socket in inputs.bl_rna.properties if inputs else ():
            holder = getattr(inputs, socket.identifier)
            if socket.identifier != "rna_type" and hasattr(holder, "value"):
                yield holder, "value", False
    else:
        for key in modifier.keys():  # noqa: SIM118
            yield modifier, key, True


def mount_options(obj: Any) -> tuple[tuple[str, Any], ...]:
    """The settings of a bone or vertex parent that only later versions have."""
    name = (
        "parent_bone_head_tail_factor" if obj.parent_type == "BONE" else "use_parent_final_indices"
    )
    return ((name, getattr(obj, name)),) if hasattr(obj, name) else ()
