"""The keys of old materials, lamps and worlds, moved to the values that have replaced theirs."""

from typing import Any

import bpy

from ...convert.lamp_falloff import WATTS
from ...convert.report import Report
from ...settings.properties import WORLD_PREFIX
from ...versions import action_slots, curves_for_type, slot_curves
from ..blocks import Blocks
from ..model import OldFile, Ref

_MATERIAL_INPUTS = {
    "diffuse_color": "Color", "alpha": "Alpha", "diffuse_intensity": "Intensity", "emit": "Emit",
    "specular_color": "Specular Color", "specular_intensity": "Specular",
    "specular_hardness": "Hardness", "ambient": "Ambient",
}  # fmt: skip
_NODE_PATHS = {
    name: f'nodes["{name}"].outputs[0].default_value' for name in _MATERIAL_INPUTS.values()
}
_WORLD_VALUES = {name: name for name in ("horizon_color", "zenith_color", "ambient_color")}
_WORLD_VALUES |= {
    f"mist_settings.{name}": f"mist_{name}" for name in ("start", "depth", "intensity")
}
_KEY_FIELDS = (
    "interpolation", "easing", "handle_left_type", "handle_right_type", "co", "handle_left",
    "handle_right",
)  # fmt: skip


def move_material_keys(blocks: Blocks, report: Report) -> set[str]:
    """Point them at nodes that are named after the inputs, and return those names."""
    for action, curves in _curves(blocks, _MATERIAL_INPUTS):
        for each in bpy.data.materials:  # Only logic played an action.
            if each.animation_data and each.animation_data.action == action:
                each.animation_data.action = None
        for curve in curves:
            curve.data_path = _NODE_PATHS[_MATERIAL_INPUTS[curve.data_path]]
        _retype(action, curves, "NODETREE", report)
    keyed = {each.data_path for action in bpy.data.actions for each in _all_curves(action)}
    return {name for name, path in _NODE_PATHS.items() if path in keyed}


def move_lamp_keys(old: OldFile, blocks: Blocks, report: Report) -> None:
    """Turn energy into watts. An action that lights of several kinds play suits the first."""
    lights: dict[Any, Any] = {}
    for each in old.objects:
        if (obj := blocks.present(each.ref)) and obj.type == "LIGHT" and WATTS in obj.data:
            values = (value for brick in each.bricks for value in brick.values.values())
            played = [
                blocks.find(value) for value in values if isinstance(value, Ref) and value.name
            ]
            for action in (*played, getattr(obj.data.animation_data, "action", None)):
                lights.setdefault(action, obj.data)
    for action, curves in _curves(blocks, ("energy", "distance")):
        light = lights.get(action, next(iter(lights.values()), None))
        if light is None or WATTS in action:  # A library's actions are visited more than once.
            continue
        action[WATTS] = light[WATTS]
        for curve in curves:
            if curve.data_path == "distance":
                curve.data_path = "cutoff_distance"
                continue
            for key in curve.keyframe_points:
                for point in (key.co, key.handle_left, key.handle_right):
                    point.y *= light[WATTS]
        _retype(action, curves, "LIGHT", report)


def move_world_keys(blocks: Blocks) -> None:
    for _, curves in _curves(blocks, _WORLD_VALUES):
        for curve in curves:
            curve.data_path = f'["{WORLD_PREFIX}{_WORLD_VALUES[curve.data_path]}"]'


def _curves(blocks: Blocks, paths: Any) -> list[tuple[Any, list[Any]]]:
    """The file's actions that key any of those paths, each with those curves."""
    own = (each for each in bpy.data.actions if each.library == blocks.library)
    found = ((a, [each for each in _all_curves(a) if each.data_path in paths]) for a in own)
    return [(action, curves) for action, curves in found if curves]


def _all_curves(action: Any) -> list[Any]:
    handles = [each.handle for each in action_slots(action)] or [None]
    return [curve for handle in handles for curve in slot_curves(action, handle)]


def _retype(action: Any, curves: list[Any], id_type: str, report: Report) -> None:
    """Have the curves animate that type of data-block. An old action could animate any at once."""
    if any(each.id_type == id_type for each in action_slots(action)):
        return
    others = [each for each in _all_curves(action) if each not in curves]
    if not any(each.data_path.startswith(("location", "rotation_", "scale")) for each in others):
        others = []
    target = curves_for_type(action, id_type, is_whole=not others)
    if target is None:
        problem = "it moves an object too, so its keys for a material or a light are left out"
        report.add(action, problem, "Import the game with Blender 4.4 or later")
    for curve in curves if target is not None and not len(target) else ():
        copy = target.new(curve.data_path, index=curve.array_index)
        copy.extrapolation = curve.extrapolation
        copy.keyframe_points.add(len(curve.keyframe_points))
        for key, new in zip(curve.keyframe_points, copy.keyframe_points, strict=True):
            for name in _KEY_FIELDS:
                setattr(new, name, getattr(key, name))
