"""`Object.playgraph.follow`, and its response curve, which is stored as a driver."""

from typing import Any, NamedTuple

from ...core.follow.response import MAX_DURATION
from .fields import amount, axes, field, field_table, menu, switch
from .physics import EVERY_GROUP
from .updates import turn_on_rotation

CURVE_PATH = "playgraph.follow.progress"
DEFAULT_HALF_LIFE = 0.2
DEFAULT_CLEARANCE = 0.2  # Less than a person's radius, so that walking along a wall leaves it out.
FORWARD_AXES = ("AUTO", "X", "Y", "Z", "-X", "-Y", "-Z")
RESPONSE_SETTINGS = {
    "LAG": ("half_life",),
    "SPRING": ("frequency", "damping"),
    "CURVE": ("duration",),
    "EXPRESSION": ("expression", "duration"),
}
_SECONDS: dict[str, Any] = {"soft_max": 5.0, "subtype": "TIME_ABSOLUTE"}
_RESPONSES = (
    ("LAG", "Lag", "Close half of the gap in each half-life", 0),
    ("SPRING", "Spring", "Swing towards the goal, and perhaps past it", 1),
    ("CURVE", "Curve", "Close a gap along an F-curve that you edit", 2),
    ("EXPRESSION", "Expression", "Close a gap along a formula in t", 3),
)
_FORWARDS = (
    ("AUTO", "Auto", "-Z for a camera or a light, otherwise Y", 0),
    *((axis, axis, "", number) for number, axis in enumerate(FORWARD_AXES[1:], 1)),
)
_SPACES = (
    ("TARGET", "Target", "The offset turns and scales with the target", 0),
    ("WORLD", "World", "The offset keeps its direction and length", 1),
)


class FollowSettings(NamedTuple):
    """How an object follows another. Axes are read as True, False or letters such as "XY"."""

    target: Any = field("Object", None, "Target", "The object to follow in play")
    bone: str | None = field("STRING", "", "Bone", "A bone of the target to follow, from its head")
    position: Any = axes("Position", "The axes along which to follow the target's position", True)
    rotation: Any = axes("Rotation", "The axes about which to turn")
    scale: Any = axes("Scale", "The axes along which to follow the target's scale")
    look_at: bool = switch(
        "Look At", "Turn to face the target, not as the target turns", update=turn_on_rotation
    )
    forward: str = menu(_FORWARDS, "Forward", "The axis that faces the target")
    offset: Any = field(
        "VECTOR", (0, 0, 0), "Offset", "Where to be, from the target", subtype="TRANSLATION"
    )
    offset_space: str = menu(_SPACES, "Space", "What the offset is measured in")
    rotation_offset: Any = field("EULER", (0, 0, 0), "Rotation", "A rotation added to the goal")
    scale_offset: Any = field("VECTOR", (1, 1, 1), "Scale", "A factor on the target's scale")
    snap: bool = switch("Start at Goal", "Jump to the goal when play starts, and when spawned")
    response: str = menu(_RESPONSES, "Response", "How a gap is closed")
    half_life: float = amount(
        DEFAULT_HALF_LIFE, "Half-Life",
        "The time in which half of a gap is closed. 0 follows rigidly", max=1e9, **_SECONDS,
    )  # fmt: skip
    frequency: float = amount(2.0, "Frequency", "Swings a second, before damping", soft_max=20.0)
    damping: float = amount(
        0.5, "Damping", "Below 1 overshoots, 1 just does not, and above 1 creeps", soft_max=2.0
    )
    expression: str = field(
        "STRING",
        "t * t * (3 - 2 * t)",
        "Expression",
        "How much of a gap is closed after t seconds, from 0 to 1",
    )
    duration: float = amount(
        1.0, "Duration", "The time after which a gap is closed altogether",
        max=MAX_DURATION, **_SECONDS,
    )  # fmt: skip
    avoid_walls: bool = switch(
        "Avoid Walls", "Move in towards the target while anything solid would come between them"
    )
    clearance: float = amount(
        DEFAULT_CLEARANCE, "Clearance",
        "How far to stay from walls. A camera also keeps its near plane out of them",
        min=0.001, max=1000.0, soft_max=2.0, unit="LENGTH",
    )  # fmt: skip
    wall_mask: int = field("GROUPS", EVERY_GROUP, "Walls", "The groups that count as walls")
    curve: Any = None


FOLLOW_FIELDS = field_table(FollowSettings)


def response_curve(obj: Any) -> Any:
    return obj.animation_data.drivers.find(CURVE_PATH) if obj.animation_data else None


def add_response_curve(obj: Any) -> Any:
    """Give the object a response curve that eases from 0 to 1, and return it."""
    curve = obj.driver_add(CURVE_PATH)
    curve.driver.expression = "0"
    for modifier in list(curve.modifiers):
        curve.modifiers.remove(modifier)
    curve.keyframe_points.clear()
    curve.extrapolation = "CONSTANT"
    for value in (0.0, 1.0):
        curve.keyframe_points.insert(value, value).interpolation = "BEZIER"
    return curve
