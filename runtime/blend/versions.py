"""Every difference between the supported versions of Blender. No other module asks which it is."""

import atexit
import typing
from collections.abc import Iterator
from typing import Any, NamedTuple

import bpy

_VERSION = bpy.app.version[:2]  # noqa: TID251

HAS_IMPORT_HANDLERS = _VERSION >= (4, 3)  # `blend_import_pre` and `blend_import_post`.
SIGNALS_END_OF_RELOAD = _VERSION >= (5, 0)  # Of a library, by `blend_import_post`.
SAVES_LARGE_BLOCKS = _VERSION >= (5, 0)  # A file format that only 4.5 and later open.
HAS_MEDIA_TYPE = _VERSION >= (5, 0)  # Of a render's output. It decides which formats there are.
ALWAYS_USES_NODES = _VERSION >= (5, 0)  # Of materials and worlds, whose `use_nodes` is deprecated.
EEVEE = "BLENDER_EEVEE" if _VERSION >= (5, 0) else "BLENDER_EEVEE_NEXT"
EEVEE_LINKS_LIGHTS = _VERSION >= (4, 3)
DRAWS_TEXT_INTO_IMAGES = _VERSION >= (4, 5)  # By `blf.bind_imbuf`.
HAS_WHITE_BALANCE = _VERSION >= (4, 3)
HAS_AUTOSAVE_OPERATOR = _VERSION >= (5, 2)
# Blender 4.5 warns of a path with // in a property that does not say that it takes one.
RELATIVE_PATH_OPTIONS: Any = {"PATH_SUPPORTS_BLEND_RELATIVE"} if _VERSION >= (4, 5) else set()
# The collections of `bpy.data` that hold Grease Pencil data.
GREASE_PENCILS = ("grease_pencils", *["grease_pencils_v3"] * ((4, 3) <= _VERSION < (5, 0)))

# This module crashes as Python exits if anything still refers to it, as `typing` does through ours.
if _VERSION == (4, 2) and not bpy.app.binary_path:
    for _clear in (typing.clear_overloads, *vars(typing)["_cleanups"]):
        atexit.register(_clear)


def blender_version() -> str:
    """The running version as text for messages, such as "4.2"."""
    return "{}.{}".format(*_VERSION)


def is_newer(saved_by: tuple[int, ...]) -> bool:
    """Whether a later Blender than this one saved a file."""
    return saved_by[:2] > _VERSION


def can_open(saved_by: tuple[int, ...]) -> bool:
    """Whether a file may open here. A major version's last release reads the next one's files."""
    return saved_by[0] <= _VERSION[0] + (_VERSION[1] >= 5)


class Slot(NamedTuple):
    """An action slot: the part of an action that animates one data-block."""

    handle: int | None
    name: str
    id_type: str


def action_slots(action: Any) -> list[Slot]:
    """An action's slots. Before 4.4, an action is like one with a single slot."""
    if _is_slotted(action):
        return [Slot(each.handle, each.name_display, each.target_id_type) for each in action.slots]
    has_type = action.bl_rna.properties.get("id_root") and len(action.fcurves)
    # An action that was never assigned has no type, which bpy cannot put a name to.
    return [Slot(None, "", action.id_root or "UNSPECIFIED")] if has_type else []


def slot_handle(user: Any) -> int | None:
    """The handle of the slot that an AnimData or an NLA strip plays. None before 4.4."""
    return getattr(user, "action_slot_handle", None)


def action_curves(action: Any, user: Any) -> list[Any]:
    return slot_curves(action, slot_handle(user))


def stashed_curves(animation_data: Any) -> list[Any]:
    """The F-curves of the action that is set aside while an NLA strip is tweaked."""
    action = getattr(animation_data, "action_tweak_storage", None)
    handle = getattr(animation_data, "action_slot_handle_tweak_storage", None)
    return slot_curves(action, handle) if action else []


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


def curves_for_type(action: Any, id_type: str, is_whole: bool) -> Any:
    """The F-curves of a new slot. Before 4.4, the whole action changes type, or this gives None."""
    if _is_slotted(action):
        slot = action.slots.new(id_type, action.name)
        return action.layers[0].strips[0].channelbag(slot, ensure=True).fcurves
    if is_whole:
        action.id_root = id_type
    return action.fcurves if is_whole else None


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


def all_modifiers(obj: Any) -> tuple[Any, ...]:
    """An object's modifiers, with those of Grease Pencil, which 4.2 lists apart."""
    return *obj.modifiers, *getattr(obj, "grease_pencil_modifiers", ())


def mount_options(obj: Any) -> tuple[tuple[str, Any], ...]:
    """The settings of a bone or vertex parent that only later versions have."""
    name = (
        "parent_bone_head_tail_factor" if obj.parent_type == "BONE" else "use_parent_final_indices"
    )
    return ((name, getattr(obj, name)),) if hasattr(obj, name) else ()


def property_groups(block: Any) -> list[Any]:
    """Where a block keeps its properties. From 5.0, add-ons' are apart from the custom ones."""
    system = getattr(block, "bl_system_properties_get", lambda: None)()
    return [block] if system is None else [block, system]


def geometry_set(evaluated: Any) -> Any:
    """An evaluated object's meshes and instances, which can be read in bulk. None before 4.5."""
    return evaluated.evaluated_geometry() if hasattr(evaluated, "evaluated_geometry") else None


def compositor_tree(scene: Any) -> Any:
    """A scene's compositing nodes, or None. From 5.0 they are a node group."""
    return getattr(scene, "compositing_node_group", None) or getattr(scene, "node_tree", None)


def sequencer_strips(editor: Any) -> Any:
    return editor.strips if hasattr(editor, "strips") else editor.sequences  # Renamed in 4.4.
