"""Old sensors as Playgraph's. The numbers are those of Blender's DNA_sensor_types.h."""

import functools
import math
from typing import Any

import bpy

from ..settings import EVERY_GROUP
from ..settings.bricks.sensors import HAT_DIRECTIONS, PAD_AXES, STICK_DIRECTIONS, STICKS
from ..settings.input_events import button_names
from .records import Record
from .translation import AXES, OldBrick, Translation, Unsupported, Values, bone_constraint, chosen

_BY_MATERIAL = 1
_CAPS_LOCK = 211
_MOUSE_EVENTS = {
    1: "LEFT_BUTTON", 2: "MIDDLE_BUTTON", 4: "RIGHT_BUTTON", 5: "WHEEL_UP", 6: "WHEEL_DOWN",
    8: "MOVEMENT", 9: "BUTTON_4", 10: "BUTTON_5", 11: "BUTTON_6", 12: "BUTTON_7",
    16: "OVER", 32: "OVER_ANY",
}  # fmt: skip
_TESTS = {0: "EQUAL", 1: "NOT_EQUAL", 2: "INTERVAL", 3: "CHANGED", 5: "LESS", 6: "GREATER"}
_ARMATURE_TESTS = "ENABLED", "DISTANCE_BELOW", "DISTANCE_ABOVE", "ANGLE_BELOW", "ANGLE_ABOVE"


def pulses(sensor: Record) -> Values:
    return {
        "pulse_true": sensor.bit("pulse", 1),
        "pulse_false": sensor.bit("pulse", 4),
        "skip": sensor.whole("freq"),
        **{name: bool(sensor.whole(name)) for name in ("level", "tap", "invert")},
    }


@functools.cache
def key_names() -> dict[int, str]:
    """Blender's names for keys, by the numbers that files hold, which are the same since 2.4x."""
    events: Any = bpy.types.Event.bl_rna.properties["type"]
    return {each.value: each.identifier for each in events.enum_items}


def _key(code: int) -> str:
    if code == _CAPS_LOCK:
        raise Unsupported("Blender does not report Caps Lock")
    return chosen(code, key_names(), "key")


def _keyboard(old: OldBrick) -> Values:
    data = old.data
    values: Values = {"log_toggle": data.text("toggleName"), "log_target": data.text("targetName")}
    if data.whole("type") == 1:
        return values | {"all_keys": True}
    keys = {"key": "key", "modifier_1": "qual", "modifier_2": "qual2"}
    return values | {ours: _key(data.whole(theirs)) for ours, theirs in keys.items()}


def _filter(old: OldBrick, property: str, material: str) -> Values:
    """The property or the material that it looks for. The file has both, but only one counts."""
    if old.data.bit("mode", _BY_MATERIAL):
        return {"material": old.data.text(material)}
    return {"property": old.data.text(property)}


def _mask(old: OldBrick) -> Values:
    return {"mask": old.data.whole("mask", EVERY_GROUP) & EVERY_GROUP}  # Only UPBGE has one.


def _mouse(old: OldBrick) -> Values:
    mode = chosen(old.data.whole("type"), _MOUSE_EVENTS, "event")
    if not mode.startswith("OVER"):
        return {"mode": mode}
    flags = {"each_object": old.data.bit("flag", 1), "xray": old.data.bit("flag", 2)}
    return {"mode": mode, **flags, **_mask(old), **_filter(old, "propname", "matname")}


def _collision(old: OldBrick) -> Values:
    return {"each_object": old.data.bit("mode", 2), **_filter(old, "name", "materialName")}


def _touch(old: OldBrick) -> Values:
    material = old.data.ref("ma")
    return {"material": material.name if material else ""}


def _near(old: OldBrick) -> Values:
    return {
        "property": old.data.text("name"),
        "distance": old.data.number("dist"),
        "reset_distance": old.data.number("resetdist"),
    }


def _radar(old: OldBrick) -> Values:
    data, angle = old.data, old.data.number("angle")
    return {
        "property": data.text("name"),
        "axis": chosen(data.whole("axis"), AXES, "axis"),
        "angle": math.radians(angle) if data.version < (269, 4) else angle,
        "distance": data.number("range"),
    }


def _ray(old: OldBrick) -> Values:
    return {
        "xray": old.data.bit("mode", 2),
        "axis": chosen(old.data.whole("axisflag"), ("Y", "X", *AXES[2:]), "axis"),
        "distance": max(old.data.number("range"), 0.01),
        **_mask(old),
        **_filter(old, "propname", "matname"),
    }


def _delay(old: OldBrick) -> Values:
    ticks = {name: old.data.whole(name) for name in ("delay", "duration")}
    return {"repeat": old.data.bit("flag", 1), **ticks}


def _property(old: OldBrick) -> Values:
    data = old.data
    return {
        "mode": chosen(data.whole("type"), _TESTS, "test"),
        "property": data.text("name"),
        "value": data.text("value"),
        "most": data.text("maxvalue"),
    }


def _message(old: OldBrick) -> Values:
    return {"subject": old.data.text("subject"), "invert": False}  # No old engine heeded Invert.


def _armature(old: OldBrick) -> Values:
    mode = chosen(old.data.whole("type"), _ARMATURE_TESTS, "test")
    return {"mode": mode, "value": old.data.number("value"), **bone_constraint(old)}


def _movement(old: OldBrick) -> Values:
    return {
        "axis": chosen(old.data.whole("axisflag"), (*AXES, "ALL"), "axis"),
        "local": old.data.bit("localflag", 1),
        "threshold": old.data.number("threshold"),
    }


def _joystick(old: OldBrick) -> Values:
    data = old.data
    mode = chosen(data.whole("type"), ("BUTTON", "STICK", "DPAD", "AXIS", "TRIGGER"), "event")
    values: Values = {"mode": mode, "pad": min(max(data.whole("joyindex"), 0), 7)}
    values["all_events"] = is_any = data.bit("flag", 1)
    values["threshold"] = min(max(data.whole("precision") / 32768, 0.0), 1.0)
    if mode == "BUTTON" and not is_any:
        name = _control(data.whole("button"), button_names(data.engine), "button", first=0)
        values["button"] = name.removeprefix("PAD_")
    elif mode == "STICK":
        values["stick"] = _control(data.whole("axis") or 1, STICKS, "pair of axes")
        values["direction"] = chosen(data.whole("axisf"), STICK_DIRECTIONS, "direction")
    elif mode == "DPAD":
        _control(data.whole("hat") or 1, ("D-pad",), "hat")
        values["dpad"] = "UP" if is_any else chosen(data.whole("hatf"), HAT_DIRECTIONS, "direction")
    elif mode != "BUTTON":
        axes = PAD_AXES if mode == "AXIS" else PAD_AXES[4:]
        values |= {"mode": "AXIS", "axis": _control(data.whole("axis_single") or 1, axes, "axis")}
    return values


def _control(number: int, names: tuple[str, ...], what: str, first: int = 1) -> str:
    if not 0 <= number - first < len(names):
        raise Unsupported(f"a gamepad has no {what} {number}")
    return names[number - first]


SENSORS: dict[int, tuple[str, Translation | None]] = {
    0: ("ALWAYS", None),
    1: ("COLLISION", _touch),
    2: ("NEAR", _near),
    3: ("KEYBOARD", _keyboard),
    4: ("PROPERTY", _property),
    5: ("MOUSE", _mouse),
    6: ("COLLISION", _collision),
    7: ("RADAR", _radar),
    8: ("RANDOM", lambda old: {"seed": old.data.whole("seed")}),
    9: ("RAY", _ray),
    10: ("MESSAGE", _message),
    11: ("JOYSTICK", _joystick),
    12: ("ACTUATOR", lambda old: {"actuator": old.data.text("name")}),
    13: ("DELAY", _delay),
    14: ("ARMATURE", _armature),
    15: ("MOVEMENT", _movement),
}
OTHER_SENSORS = {16: "Rigid Body Constraint"}
