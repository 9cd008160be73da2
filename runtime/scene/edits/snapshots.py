"""Reads the parts of a play copy as plain values, by their paths in bpy."""

import zlib
from typing import Any

import bpy
import numpy as np

from ...blend.convert.object_def import custom_properties
from ...blend.convert.references import constraints_of
from ...blend.convert.rigs import BONE_CHANNELS, bone_path
from ...blend.versions import node_inputs
from ..copies.play_copies import original_of
from ..display.packing import LAYOUTS
from .watches import Snapshot

_IGNORED = ("show_expanded", "is_active", "active", "texspace_", "use_nodes")
_DERIVED = {"Camera": ("angle", "angle_x", "angle_y")}
_setting_names: dict[str, list[str]] = {}


def item_path(key: str) -> str:
    return f'["{bpy.utils.escape_identifier(key)}"]'


def properties(holder: Any, path: str = "") -> Snapshot:
    return {path + item_path(key): value for key, value in custom_properties(holder).items()}


def modifiers(obj: Any) -> Snapshot:
    found: Snapshot = {"modifiers": obj.modifiers.keys()}
    for modifier in obj.modifiers:
        found |= _settings(modifier, path := f"modifiers{item_path(modifier.name)}")
        for holder, key, is_item in node_inputs(modifier) if modifier.type == "NODES" else ():
            if is_item:
                found[path + item_path(key)] = _value(holder[key])
            else:
                found[holder.path_from_id(key)] = _value(getattr(holder, key))
    return found


def constraints(holder: Any, path: str = "") -> Snapshot:
    found: Snapshot = {}
    for each in constraints_of(holder):
        found |= _settings(each, f"{path}constraints{item_path(each.name)}")
    return found


def pose(obj: Any) -> Snapshot:
    found: Snapshot = {}
    for bone in obj.pose.bones if obj.pose else ():
        path = bone_path(bone.name)
        found[f"{path}.rotation_mode"] = bone.rotation_mode
        found |= {f"{path}.{name}": getattr(bone, name)[:] for name in BONE_CHANNELS}
        found |= constraints(bone, f"{path}.") | properties(bone, path)
    return found


def material_slots(obj: Any) -> Snapshot:
    """The materials that are linked to the object. The others are its data's."""
    own = (slot for slot in obj.material_slots if slot.link == "OBJECT")
    return {f"material_slots[{each.slot_index}]": (_value(each.material),) for each in own}


def materials(data: Any) -> Snapshot:
    return {"data.materials": [_value(each) for each in getattr(data, "materials", ())]}


def shape_keys(data: Any) -> Snapshot:
    keys = getattr(data, "shape_keys", None)
    found: Snapshot = {}
    for key in keys.key_blocks if keys else ():
        path = f"data.shape_keys.key_blocks{item_path(key.name)}"
        found |= {f"{path}.value": key.value, f"{path}.mute": key.mute}
    return found


def object_data(data: Any) -> Snapshot:
    """A light, a camera, a text, a curve or any other data but a mesh."""
    found = _settings(data, "data") | materials(data) | shape_keys(data)
    if isinstance(data, bpy.types.Camera):
        found |= _settings(data.dof, "data.dof")
    for at, spline in enumerate(getattr(data, "splines", ())):
        found |= _settings(spline, path := f"data.splines[{at}]")
        found[f"{path}.points"] = [
            *(_checksum(spline.points, *each) for each in (("co", 4), ("radius", 1))),
            *(_checksum(spline.bezier_points, e, 3) for e in ("co", "handle_left", "handle_right")),
        ]
    return found


def geometry(mesh: Any) -> Snapshot:
    """A checksum of each attribute."""
    return {
        each.name: _checksum(each.data, *LAYOUTS[each.data_type])
        for each in mesh.attributes
        if each.data_type in LAYOUTS
    }


def _checksum(items: Any, name: str, width: int, dtype: Any = np.float32) -> int:
    values = np.empty(len(items) * width, dtype)
    items.foreach_get(name, values)
    return zlib.crc32(values.data)


def _settings(struct: Any, path: str) -> Snapshot:
    if (kind := struct.bl_rna.identifier) not in _setting_names:
        _setting_names[kind] = [
            each.identifier
            for each in struct.bl_rna.properties
            if not (each.is_readonly or each.is_runtime or each.type == "COLLECTION")
            if each.identifier not in bpy.types.ID.bl_rna.properties
            if not each.identifier.startswith(_IGNORED)
            if each.identifier not in _DERIVED.get(kind, ())
        ]
    return {f"{path}.{name}": _value(getattr(struct, name)) for name in _setting_names[kind]}


def _value(value: Any) -> Any:
    if isinstance(value, int | float | str | set) or value is None:
        return value
    if isinstance(value, bpy.types.ID):
        return "ID", original_of(value).session_uid
    return tuple(map(_value, value)) if hasattr(value, "__len__") else None
