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
    """The state of a joystick: its six axes, and the buttons that are down."""

    axes: tuple[float, ...]
    buttons: tuple[int, ...]


class PendingInput:
    """The devices as they are now, and the events that the next tick will take in."""

    def __init__(self, size: tuple[int, int]) -> None:
        self.size = size
        self.events: list[tuple[str, bool]] = []  # A key, and true for a press.
        self.down: set[str] = set()
        self.mouse = size[0] / 2, size[1] / 2
        self.text = ""
        self.joysticks: dict[int, Joystick] = {}
        self.is_dirty = True  # Whether the next tick's input may differ from the last one's.

    def move_mouse(self, x: float, y: float) -> None:
        self.mouse = checked_number("Mouse", "x", x), checked_number("Mouse", "y", y)
        self.is_dirty = True


class Input:
    """`game.input`: feeds input to the game. Keys and buttons are named as Blender's events are."""

    def __init__(self, pending: PendingInput) -> None:
        self._pending = pending

    @property
    def size(self) -> tuple[int, int]:
        """The window's width and height, in pixels."""
        return self._pending.size

    @size.setter
    def size(self, size: tuple[int, int]) -> None:
        width, height = checked_numbers("Window", "size", size, (2,)).tolist()
        if min(width, height) < 1:
            raise InvalidValueError(f'"Window": size must be at least 1 by 1, not {size!r}')
        self._pending.size = round(width), round(height)

    def press(self, key: str) -> None:
        """Press a key or a button until `release`. For the wheel, scroll by one notch."""
        if _checked(key) in _WHEEL:
            self._pending.events += (key, True), (key, False)
        elif key not in self._pending.down:
            self._pending.down.add(key)
            self._pending.events.append((key, True))
        self._pending.is_dirty = True

    def release(self, key: str) -> None:
        if _checked(key) in self._pending.down:
            self._pending.down.remove(key)
            self._pending.events.append((key, False))
            self._pending.is_dirty = True

    def move_mouse(self, x: float, y: float) -> None:
        """Move the mouse to a pixel of the window, counted from the top left."""
        self._pending.move_mouse(x, y)

    def type_text(self, text: str) -> None:
        """Type text for `bge.logic.keyboard.text` to give. It presses no keys."""
        if not isinstance(text, str):
            raise InvalidValueError(f"Typed text must be a string, not {text!r}")
        self._pending.text += text
        self._pending.is_dirty = True

    def set_joystick(self, index: int, axes: Any = (0.0,) * 6, buttons: Iterable[int] = ()) -> None:
        """Plug in a joystick, or change it. `buttons` are the numbers of those that are down."""
        if index not in range(JOYSTICK_COUNT):
            raise InvalidValueError(f"A joystick is from 0 to {JOYSTICK_COUNT - 1}, not {index!r}")
        owner = f"Joystick {index}"
        values = checked_numbers(owner, "axes", axes, (6,)).clip(-1.0, 1.0)
        down = sorted({int(checked_number(owner, "a button", each, 0)) for each in buttons})
        joystick = Joystick(tuple(values.tolist()), tuple(down))
        self._pending.joysticks = self._pending.joysticks | {index: joystick}
        self._pending.is_dirty = True


class TickInput:
    """A snapshot of the input for one whole tick, and what scripts ask of the mouse."""

    def __init__(self, pending: PendingInput) -> None:
        self.pending = pending
        self.held: frozenset[str] = frozenset()
        self.changes: dict[str, list[bool]] = {}  # By key: true for a press.
        self.tapped_before: frozenset[str] = frozenset()  # Pressed and let go in the last tick.
        self.mouse = self.mouse_before = pending.mouse
        self.mouse_from = self.mouse  # Where the player's own movement began: after any warp.
        self._warped_to: tuple[float, float] | None = None
        self.text = ""
        self.joysticks: dict[int, Joystick] = {}
        self.polled: set[str] = set()  # The keys that a script has looked at.
        self.shows_mouse = True
        self.warps = 0  # How often a script has moved the mouse.

    def advance(self) -> None:
        pending = self.pending
        if not pending.is_dirty:
            return
        pressed = (key for key, changes in self.changes.items() if True in changes)
        self.tapped_before, self.changes = frozenset(pressed) - self.held, {}
        for key, is_down in pending.events:
            self.changes.setdefault(key, []).append(is_down)
        self.held, self.joysticks = frozenset(pending.down), pending.joysticks
        self.mouse_before, self.mouse = self.mouse, pending.mouse
        self.mouse_from, self._warped_to = self._warped_to or self.mouse_before, None
        self.text, pending.text, pending.events = pending.text, "", []
        is_still = self.mouse == self.mouse_before == self.mouse_from
        pending.is_dirty = bool(self.changes or self.tapped_before or self.text or not is_still)

    def warp(self, x: float, y: float) -> None:
        """Move the mouse from the next tick on, so two scripts can each read and recentre it."""
        self.pending.move_mouse(x, y)
        self._warped_to = self.pending.mouse
        self.warps += 1

    def move_by(self, right: float, down: float) -> None:
        x, y = self.pending.mouse
        self.pending.move_mouse(x + right, y + down)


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
