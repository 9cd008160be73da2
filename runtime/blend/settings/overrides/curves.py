"""Keeps an override's response curve, which is a driver: Blender has no operations for those.

A curve that differs from the library's is written as JSON into the setting `follow.own_curve`,
which Blender does keep, and is made from that again after the override has been rebuilt.
"""

import ctypes
import json
from typing import Any

from ..follow import CURVE_PATH, add_response_curve, response_curve
from ..pointers import pointed_to
from .groups import reference_of, share_groups
from .modifiers import plain_name

# No setting has this key, so it goes when the override is rebuilt. That tells a curve which Blender
# has dropped from one that the user has removed. Its value tells it from the reference's own.
_IN_PLACE = "own_curve_is_in_place"
_CURVE = ("extrapolation", "auto_smoothing")
_KEY = (
    "interpolation", "easing", "amplitude", "back", "period", "type",
    "handle_left_type", "handle_right_type", "co", "handle_left", "handle_right",
)  # fmt: skip
_POINT = ("min", "max", "frame")  # In the order of their memory.
_ONLY_SHOWN = ("active", "show_expanded")


def note_curve(obj: Any) -> None:
    restore_curve(obj)
    reference = reference_of(obj)
    own, inherited = _as_text(response_curve(obj)), _as_text(response_curve(reference))
    wanted = _noted(reference) if own == inherited else own
    if wanted != _noted(obj):
        follow = obj.playgraph.follow
        follow["own_curve"], follow[_IN_PLACE] = wanted, reference.session_uid
        share_groups(obj, reference)
        obj.override_library.operations_update()


def restore_curve(obj: Any) -> None:
    if not _has_own(obj):
        return
    follow, mark = obj.playgraph.follow, reference_of(obj).session_uid
    if follow.get(_IN_PLACE) != mark:
        follow[_IN_PLACE] = mark
        if follow.own_curve != _as_text(response_curve(obj)):
            _rebuild(obj, json.loads(follow.own_curve))


def _noted(obj: Any) -> str:
    return str(pointed_to(pointed_to(pointed_to(obj, "playgraph"), "follow"), "own_curve") or "")


def _has_own(obj: Any) -> bool:
    """Whether the noted curve is an override's, and not a stale one of an object made local."""
    if not _noted(obj) or (reference := reference_of(obj)) is None:
        return False
    return _noted(obj) != _noted(reference) or _has_own(reference)


def _as_text(curve: Any) -> str:
    if curve is None:
        return json.dumps(None)
    keys = [_values(key, _KEY) for key in curve.keyframe_points]
    modifiers = list(map(_of_modifier, curve.modifiers))
    return json.dumps({"values": _values(curve, _CURVE), "keys": keys, "modifiers": modifiers})


def _of_modifier(modifier: Any) -> dict[str, Any]:
    fields = modifier.bl_rna.properties
    names = [each.identifier for each in fields if not each.is_readonly]
    envelope = getattr(modifier, "control_points", ())
    values = _values(modifier, [name for name in names if name not in _ONLY_SHOWN])
    return {
        "type": modifier.type,
        "values": values | {"name": plain_name(modifier)},
        "envelope": [_values(point, ("frame", "min", "max")) for point in envelope],
    }


def _values(struct: Any, names: Any) -> dict[str, Any]:
    values = {name: getattr(struct, name) for name in names}
    return {k: v if isinstance(v, str | int | float) else list(v) for k, v in values.items()}


def _rebuild(obj: Any, noted: Any) -> None:
    if noted is None:
        obj.driver_remove(CURVE_PATH)
        return
    curve = response_curve(obj) or add_response_curve(obj)
    _assign(curve, noted["values"])
    keys = curve.keyframe_points
    keys.clear()
    keys.add(len(noted["keys"]))
    for key, values in zip(keys, noted["keys"], strict=True):
        _assign(key, values)
    for modifier in list(curve.modifiers):
        curve.modifiers.remove(modifier)
    for each in noted["modifiers"]:
        modifier = curve.modifiers.new(each["type"])
        for _ in range(2):  # The two ends of a range limit each other.
            _assign(modifier, each["values"])
        if each["envelope"]:
            _add_points(modifier.control_points, each["envelope"])


def _add_points(points: Any, noted: list[dict[str, float]]) -> None:
    """Add points in place: setattr can crash, and `foreach_set` skips a linked override."""
    for index in range(len(noted)):  # `add` sorts them, and refuses a frame that is taken.
        points.add(index)
    for point, values in zip(points, noted, strict=True):
        stored = (ctypes.c_float * len(_POINT)).from_address(point.as_pointer())
        if list(stored) == [getattr(point, name) for name in _POINT]:
            stored[:] = [values[name] for name in _POINT]
        else:
            _assign(point, values)


def _assign(struct: Any, values: dict[str, Any]) -> None:
    for name, value in values.items():
        if hasattr(struct, name):  # Another version of Blender may have noted it.
            setattr(struct, name, value)
