"""The names of input events: Blender's own, the controls of a gamepad, and mouse movements."""

import functools
from typing import Any

from .engines import Engine

# By their numbers in SDL's game controller.
PAD_BUTTONS = (
    "PAD_A", "PAD_B", "PAD_X", "PAD_Y", "PAD_BACK", "PAD_GUIDE", "PAD_START", "PAD_LEFT_STICK",
    "PAD_RIGHT_STICK", "PAD_LEFT_SHOULDER", "PAD_RIGHT_SHOULDER", "PAD_UP", "PAD_DOWN", "PAD_LEFT",
    "PAD_RIGHT",
)  # fmt: skip
# As Windows numbers those of an Xbox pad, for which most games of Blender 2.7x were set up.
_RAW_BUTTONS = tuple(PAD_BUTTONS[at] for at in (0, 1, 2, 3, 9, 10, 4, 6, 7, 8, 5, 11, 12, 13, 14))
# Each with the number of its axis, and its sign on that axis.
PAD_DIRECTIONS = {
    "LEFT_STICK_UP": (1, -1), "LEFT_STICK_DOWN": (1, 1),
    "LEFT_STICK_LEFT": (0, -1), "LEFT_STICK_RIGHT": (0, 1),
    "RIGHT_STICK_UP": (3, -1), "RIGHT_STICK_DOWN": (3, 1),
    "RIGHT_STICK_LEFT": (2, -1), "RIGHT_STICK_RIGHT": (2, 1),
    "PAD_LEFT_TRIGGER": (4, 1), "PAD_RIGHT_TRIGGER": (5, 1),
}  # fmt: skip
PAD_CONTROLS = (*PAD_BUTTONS, *PAD_DIRECTIONS)
MOUSE_DIRECTIONS = {
    "MOUSE_UP": (1, -1), "MOUSE_DOWN": (1, 1), "MOUSE_LEFT": (0, -1), "MOUSE_RIGHT": (0, 1),
}  # fmt: skip
WHEEL = ("WHEELUPMOUSE", "WHEELDOWNMOUSE")
_DIGITS = "ZERO", "ONE", "TWO", "THREE", "FOUR", "FIVE", "SIX", "SEVEN", "EIGHT", "NINE"
# What people call the keys whose names they would not guess, for the hint in an error.
OTHER_NAMES = (
    {"ENTER": "RET", "RETURN": "RET", "DELETE": "DEL"}
    | {str(number): name for number, name in enumerate(_DIGITS)}
    | {way: f"{way}_ARROW" for way in ("UP", "DOWN", "LEFT", "RIGHT")}
    | {key: f"LEFT_{key}" for key in ("SHIFT", "CTRL", "ALT")}
)


def button_names(engine: Engine) -> tuple[str, ...]:
    """The buttons of a pad, by the numbers that a game of that engine knows."""
    return _RAW_BUTTONS if engine.has_raw_joysticks else PAD_BUTTONS


@functools.cache
def event_names() -> frozenset[str]:
    import bpy  # Only here, for the sake of `input_actions`.

    kinds: Any = bpy.types.Event.bl_rna.properties["type"]
    return frozenset((*kinds.enum_items.keys(), *PAD_CONTROLS, *MOUSE_DIRECTIONS))
