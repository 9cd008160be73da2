"""`Object.playgraph.follow`. The names are the stored format: never rename one."""

from typing import Any

import bpy
from bpy.props import (
    BoolProperty,
    BoolVectorProperty,
    EnumProperty,
    FloatProperty,
    FloatVectorProperty,
    PointerProperty,
    StringProperty,
)

from .updates import stamp, turn_on_rotation

CURVE_PATH = "playgraph.follow.progress"
DEFAULT_HALF_LIFE = 0.2
FORWARD_AXES = ("AUTO", "X", "Y", "Z", "-X", "-Y", "-Z")
RESPONSE_SETTINGS = {
    "LAG": ("half_life",),
    "SPRING": ("frequency", "damping"),
    "CURVE": ("duration",),
    "EXPRESSION": ("expression", "duration"),
}


def _setting(kind: Any, name: str, description: str, **more: Any) -> Any:
    overridable = {"LIBRARY_OVERRIDABLE"}
    return kind(
        name=name,
        description=description,
        options=set(),
        override=overridable,
        **{"update": stamp} | more,
    )


def _axes(name: str, description: str, default: bool) -> Any:
    return _setting(BoolVectorProperty, name, description, subtype="XYZ", default=(default,) * 3)


def _seconds(name: str, description: str, default: float, most: float) -> Any:
    limits = {"min": 0.0, "max": most, "soft_max": 5.0}
    return _setting(
        FloatProperty, name, description, default=default, subtype="TIME_ABSOLUTE", **limits
    )


_RESPONSES = (
    ("LAG", "Lag", "Close half of the gap in each half-life", 0),
    ("SPRING", "Spring", "Swing towards the goal, and perhaps past it", 1),
    ("CURVE", "Curve", "Close a gap along an F-curve that you edit", 2),
    ("EXPRESSION", "Expression", "Close a gap along a formula in t", 3),
)
_FORWARDS = [
    (
        axis,
        axis.title(),
        "-Z for a camera or a light, otherwise Y" if axis == "AUTO" else "",
        number,
    )
    for number, axis in enumerate(FORWARD_AXES)
]
_SPACES = (
    ("TARGET", "Target", "The offset turns and scales with the target", 0),
    ("WORLD", "World", "The offset keeps its direction and length", 1),
)


class PlaygraphFollowSettings(bpy.types.PropertyGroup):
    __annotations__ = {
        "target": _setting(
            PointerProperty, "Target", "The object to follow in play", type=bpy.types.Object
        ),
        "bone": _setting(StringProperty, "Bone", "A bone of the target to follow, from its head"),
        "position": _axes("Position", "The axes along which to follow the target's position", True),
        "rotation": _axes("Rotation", "The axes about which to turn", False),
        "scale": _axes("Scale", "The axes along which to follow the target's scale", False),
        "look_at": _setting(
            BoolProperty,
            "Look At",
            "Turn to face the target, not as the target turns",
            update=turn_on_rotation,
        ),
        "forward": _setting(
            EnumProperty, "Forward", "The axis that faces the target", items=_FORWARDS
        ),
        "offset": _setting(
            FloatVectorProperty, "Offset", "Where to be, from the target", subtype="TRANSLATION"
        ),
        "offset_space": _setting(
            EnumProperty, "Space", "What the offset is measured in", items=_SPACES
        ),
        "rotation_offset": _setting(
            FloatVectorProperty, "Rotation", "A turn added to the goal", subtype="EULER"
        ),
        "scale_offset": _setting(
            FloatVectorProperty,
            "Scale",
            "A factor on the target's scale",
            subtype="XYZ",
            default=(1, 1, 1),
        ),
        "snap": _setting(
            BoolProperty, "Start at Goal", "Jump to the goal when play starts, and when spawned"
        ),
        "response": _setting(EnumProperty, "Response", "How a gap is closed", items=_RESPONSES),
        "half_life": _seconds(
            "Half-Life",
            "The time in which half of a gap is closed. 0 follows rigidly",
            DEFAULT_HALF_LIFE,
            1e9,
        ),
        "frequency": _setting(
            FloatProperty,
            "Frequency",
            "Swings a second, before damping",
            default=2.0,
            min=0.0,
            soft_max=20.0,
        ),
        "damping": _setting(
            FloatProperty,
            "Damping",
            "Below 1 overshoots, 1 just does not, and above 1 creeps",
            default=0.5,
            min=0.0,
            soft_max=2.0,
        ),
        "expression": _setting(
            StringProperty,
            "Expression",
            "How much of a gap is closed after t seconds, from 0 to 1",
            default="t * t * (3 - 2 * t)",
        ),
        "duration": _seconds(
            "Duration", "The time after which a gap is closed altogether", 1.0, 60.0
        ),
        # Only carries the curve, as its driver: that belongs to the object, not to an action.
        "progress": FloatProperty(
            name="Follow Response", description="How much of a gap is closed"
        ),
        # A library override's copy of that curve: see `overrides.curves`.
        "own_curve": StringProperty(options={"HIDDEN"}, override={"LIBRARY_OVERRIDABLE"}),
    }
