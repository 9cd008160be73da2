"""Where the supported versions of Blender differ."""

from collections.abc import Iterator
from typing import Any, NamedTuple


class Slot(NamedTuple):
    handle: int | None
    name: str
    id_type: str


def action_slots(action: Any) -> list[Slot]:
    """Slots came in 4.4. Before that, an action is like one with a single slot."""
    if _is_slotted(action):
        return [Slot(each.handle, each.name_display, each.target_id_type) for each in action.slots]
    has_type = action.bl_rna.properties.get("id_root") and len(action.fcurves)
    return [Slot(None, "", _legacy_type(action))] if has_type else []


def slot_handle(user: Any) -> int | None:
    """Of an AnimData or an NLA strip."""
    return getattr(user, "action_slot_handle", None)


def action_curves(action: Any, user: Any) -> list[Any]:
    return slot_curves(action, slot_handle(user))


def slot_curves(action: Any, handle: int | None) -> list[Any]:
    if not _is_slotted(action):
        return list(getattr(action, "fcurves", ()))  # Gone in 5.0.
    return [
        curve
        for layer in action.layers
        for strip in layer.strips
        for bag in strip.channelbags
        if bag.slot_handle == handle
        for curve in bag.fcurves
    ]


def _is_slotted(action: Any) -> bool:
    return bool(getattr(action, "layers", None) or getattr(action, "slots", None))


def _legacy_type(action: Any) -> str:
    """An action that was never assigned has no type, which bpy cannot put a name to."""
    return str(action.id_root or "UNSPECIFIED")


def assign_action(animation_data: Any, like: Any) -> None:
    animation_data.action = like.action
    if like.action and hasattr(like, "action_slot"):
        animation_data.action_slot = like.action_slot


def new_curves(block: Any, action: Any) -> Any:
    """Assign an empty action, and return the collection in which to make the block's F-curves."""
    data = block.animation_data_create()
    data.action = action
    if not hasattr(action, "fcurve_ensure_for_datablock"):  # It came with slots, in 4.4.
        return action.fcurves
    data.action_slot = slot = action.slots.new(block.id_type, block.name)
    strip = action.layers.new("Layer").strips.new(type="KEYFRAME")
    return strip.channelbag(slot, ensure=True).fcurves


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


def set_node_input(modifier: Any, identifier: str, value: Any) -> None:
    if hasattr(modifier, "properties"):
        getattr(modifier.properties.inputs, identifier).value = value
    else:
        modifier[identifier] = value


def mount_options(obj: Any) -> tuple[tuple[str, Any], ...]:
    """The settings of a bone or vertex parent that only later versions have."""
    name = (
        "parent_bone_head_tail_factor" if obj.parent_type == "BONE" else "use_parent_final_indices"
    )
    return ((name, getattr(obj, name)),) if hasattr(obj, name) else ()


def property_groups(block: Any) -> list[Any]:
    """From 5.0, add-ons' settings are kept apart from custom properties."""
    system = getattr(block, "bl_system_properties_get", lambda: None)()
    return [block] if system is None else [block, system]


def geometry_set(evaluated: Any) -> Any:
    """An evaluated object's meshes and instances, which can be read in bulk. None before 4.5."""
    return evaluated.evaluated_geometry() if hasattr(evaluated, "evaluated_geometry") else None
