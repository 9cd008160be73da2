"""Keys, mouse and joysticks. What arrives between two ticks is seen, in order, by the second."""

import functools
from collections.abc import Iterable
from typing import Any, NamedTuple

import bpy

from ..core.checks import checked_number, checked_numbers
from ..core.errors import InvalidValueError

JOYSTICK_COUNT = 8
_WHEEL = ("WHEELUPMOUSE", "WHEELDOWNMOUSE")


class Joystick(NamedTuple):
    axes: tuple[float, ...]
    buttons: tuple[int, ...]


class Input:
    """`game.input`: what the player does. Keys and buttons have the names of Blender's events."""

    def __init__(self, size: tuple[int, int]) -> None:
        self.size = size
        self._waiting: list[tuple[str, bool]] = []
        self._down: set[str] = set()
        self._pointer = size[0] / 2, size[1] / 2
        self._typed = ""
        self._pads: dict[int, Joystick] = {}
        self._is_settled = False

    @property
    def size(self) -> tuple[int, int]:
        """The window's width and height, in pixels."""
        return self._size

    @size.setter
    def size(self, size: tuple[int, int]) -> None:
        width, height = checked_numbers("Window", "size", size, (2,)).tolist()
        if min(width, height) < 1:
            raise InvalidValueError(f'"Window": size must be at least 1 by 1, not {size!r}')
        self._size = round(width), round(height)

    def press(self, key: str) -> None:
        """It stays down until `release`, except that the wheel turns one notch."""
        if _checked(key) in _WHEEL:
            self._waiting += (key, True), (key, False)
        elif key not in self._down:
            self._down.add(key)
            self._waiting.append((key, True))
        self._is_settled = False

    def release(self, key: str) -> None:
        if _checked(key) in self._down:
            self._down.remove(key)
            self._waiting.append((key, False))
            self._is_settled = False

    def move_mouse(self, x: float, y: float) -> None:
        """To a pixel of the window, counted from the top left."""
        self._pointer = checked_number("Mouse", "x", x), checked_number("Mouse", "y", y)
        self._is_settled = False

    def type_text(self, text: str) -> None:
        """What `bge.logic.keyboard.text` gives. It presses no keys."""
        if not isinstance(text, str):
            raise InvalidValueError(f"Typed text must be a string, not {text!r}")
        self._typed += text
        self._is_settled = False

    def set_joystick(self, index: int, axes: Any = (0.0,) * 6, buttons: Iterable[int] = ()) -> None:
        """Plug one in, or change it. `buttons` are the numbers of those that are down."""
        if index not in range(JOYSTICK_COUNT):
            raise InvalidValueError(f"A joystick is from 0 to {JOYSTICK_COUNT - 1}, not {index!r}")
        owner = f"Joystick {index}"
        values = checked_numbers(owner, "axes", axes, (6,)).clip(-1.0, 1.0)
        down = sorted({int(checked_number(owner, "a button", each, 0)) for each in buttons})
        self._pads = self._pads | {index: Joystick(tuple(values.tolist()), tuple(down))}
        self._is_settled = False


class TickInput:
    """The input as it stands for one whole tick, and what scripts ask of the pointer."""

    def __init__(self, source: Input) -> None:
        self._source = source
        self.held: frozenset[str] = frozenset()
        self.changes: dict[str, list[bool]] = {}  # By key: true for a press.
        self.tapped_before: frozenset[str] = frozenset()  # Pressed and let go in the last tick.
        self.mouse = self.mouse_before = source._pointer
        self.mouse_from = self.mouse  # Where the player's own movement began: after any warp.
        self._warped_to: tuple[float, float] | None = None
        self.text = ""
        self.joysticks: dict[int, Joystick] = {}
        self.asked: set[str] = set()  # The keys that a script has looked at.
        self.shows_pointer = True
        self.warps = 0  # How often a script has moved the pointer.

    def advance(self) -> None:
        source = self._source
        if source._is_settled:
            return
        pressed = (key for key, changes in self.changes.items() if True in changes)
        self.tapped_before, self.changes = frozenset(pressed) - self.held, {}
        for key, is_down in source._waiting:
            self.changes.setdefault(key, []).append(is_down)
        self.held, self.joysticks = frozenset(source._down), source._pads
        self.mouse_before, self.mouse = self.mouse, source._pointer
        self.mouse_from, self._warped_to = self._warped_to or self.mouse_before, None
        self.text, source._typed, source._waiting = source._typed, "", []
        has_news = self.changes or self.tapped_before or self.text
        source._is_settled = not has_news and self.mouse == self.mouse_before == self.mouse_from

    def warp(self, x: float, y: float) -> None:
        """From the next tick on, so that two scripts can each read the mouse and recentre it."""
        self._source.move_mouse(x, y)
        self._warped_to = self._source._pointer
        self.warps += 1

    def move_by(self, right: float, down: float) -> None:
        x, y = self._source._pointer
        self._source.move_mouse(x + right, y + down)


@functools.cache
def event_names() -> frozenset[str]:
    kinds: Any = bpy.types.Event.bl_rna.properties["type"]
    return frozenset(kinds.enum_items.keys())


def _checked(key: Any) -> str:
    if not (isinstance(key, str) and key in event_names()):
        raise InvalidValueError(
            f"{key!r} is not the name of a Blender event, such as W, SPACE, LEFT_ARROW or LEFTMOUSE"
        )
    return key
