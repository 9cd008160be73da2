"""The input as one tick sees it."""

import math
from collections.abc import Iterable
from typing import Any

from ...blend.convert.report import Report
from ...blend.settings import ENGINES, SceneSettings
from ...blend.settings.fields import as_typed
from ...blend.settings.input_events import PAD_BUTTONS, PAD_CONTROLS, button_names
from .actions import Actions
from .gamepads import Gamepads
from .pads import JOYSTICK_COUNT, PAD_EVENTS, Joystick, on_pad
from .pending import PendingInput

_ON_EACH_PAD = {
    control: frozenset(on_pad(control, index) for index in range(JOYSTICK_COUNT))
    for control in PAD_CONTROLS
}


class TickInput:
    """A snapshot of the input for one whole tick, and what scripts ask of the devices."""

    def __init__(self, pending: PendingInput, rate: float) -> None:
        self.pending, self.rate = pending, rate
        self.down: set[str] = set()  # Taken or not.
        self.taken: set[str] = set()  # Those of them that the game does not see.
        self.held: frozenset[str] = frozenset()
        self.events: list[tuple[str, bool]] = []  # In order: a key, and true for a press.
        self.changes: dict[str, list[bool]] = {}  # The same, by key.
        self.tapped_before: frozenset[str] = frozenset()  # Pressed and let go in the last tick.
        self.mouse = self.mouse_before = pending.mouse
        self.mouse_from = self.mouse  # Where the player's own movement began: after any warp.
        self.warped_to: tuple[float, float] | None = None
        self.text = ""
        self.pads: dict[int, Joystick] = {}
        self.joysticks: dict[int, Joystick] = {}  # The pads, with their taken controls at rest.
        self.gamepads: Gamepads | None = None  # The real ones, if the game is to have them.
        self.dead_zone = 0.2
        self.button_names: tuple[str, ...] = PAD_BUTTONS  # By the numbers of the game's engine.
        self._count = 0  # Of ticks.
        self._rumbles: dict[int, tuple[float, float, int]] = {}  # The motors, and until which tick.
        # The keys that the game reads, which the viewport leaves to it. `claimed` are those of
        # `game.input`, and can include the exit key.
        self.polled: set[str] = set()
        self.claimed: set[str] = set()
        self.reads_any_key = False  # In this tick.
        self.actions = Actions(self.claimed)
        self.shows_mouse = True
        self.wants_capture = self.needs_cursor = False  # By a script; by a menu, which wins.
        self.captured_at: tuple[float, float] | None = None  # Where the mouse was then.
        self.warps = 0  # How often a script has moved the mouse.

    def begin_game(self, settings: SceneSettings, scenes: Iterable[Any], report: Report) -> None:
        """Take the first scene's settings, and the actions of `scenes`, of which it is first."""
        self.shows_mouse, self.dead_zone = settings.shows_mouse, as_typed(settings.dead_zone)
        self.button_names = button_names(ENGINES[settings.engine])
        self.capture_mouse(False)
        self.actions.load(scenes, report)

    def poll(self) -> None:
        """Read the real pads, if there is any use for them."""
        gamepads = self.gamepads
        if gamepads and (gamepads.is_open or self._reads_pad_controls()):
            gamepads.poll()

    def want_pads(self) -> None:
        """Look for real pads at once, since a script that finds none may never ask again.

        Nothing has read them yet, so a replay that has them from the tick's start is the same.
        """
        if self.gamepads and not self.gamepads.is_open:
            self.pads = self.pads | self.gamepads.open()
            self._hide_taken()

    def advance(self) -> None:
        pending, self.reads_any_key = self.pending, False
        self._count += 1
        if not pending.is_dirty:
            return
        pressed = (key for key, changes in self.changes.items() if True in changes)
        self.tapped_before, self.events = frozenset(pressed) - self.held, []
        for key, is_down in pending.events:
            self._note(key, is_down)
            if key in PAD_EVENTS:
                control = PAD_EVENTS[key][0]
                self._note(control, not self.down.isdisjoint(_ON_EACH_PAD[control]))
        self.pads = pending.joysticks
        self._hide_taken()
        self.mouse_before, self.mouse = self.mouse, pending.mouse
        self.mouse_from, self.warped_to = self.warped_to or self.mouse_before, None
        self.text, pending.text, pending.events = pending.text, "", []
        is_still = self.mouse == self.mouse_before == self.mouse_from
        pending.is_dirty = bool(self.changes or self.tapped_before or self.text or not is_still)

    def ends_game(self, key: str) -> bool:
        """Whether that key can be the exit key. One that `game.input` has is the game's own."""
        return key != "NONE" and key not in self.claimed

    def is_held(self, key: str) -> bool:
        """Whether it is down, or was pressed and let go again within this tick."""
        return key in self.held or True in self.changes.get(key, ())

    def take(self, name: str) -> None:
        """Hide this tick's press of a key from the whole game, with its holding and its release."""
        for key in (name, *_ON_EACH_PAD.get(name, ())):
            if (key, True) in self.events:
                first = self.events.index((key, True))
                self.events[first:] = [each for each in self.events[first:] if each[0] != key]
                self.taken |= self.down & {key}
        self._hide_taken()

    def warp(self, x: float, y: float) -> None:
        """Move the mouse from the next tick on, so two scripts can each read and recentre it."""
        self.pending.move_mouse(x, y)
        self.warped_to = self.pending.mouse
        self.warps += 1

    def move_by(self, right: float, down: float) -> None:
        x, y = self.pending.mouse
        self.pending.move_mouse(x + right, y + down)

    def free_cursor(self, is_needed: bool) -> None:
        """Show the cursor and hold off any capture, for as long as a menu needs it."""
        if is_needed != self.needs_cursor:
            self.needs_cursor = is_needed
            self.capture_mouse(self.wants_capture)

    def capture_mouse(self, is_captured: bool) -> None:
        """A captured mouse moves without bounds, so it goes back to where it was when let go."""
        self.wants_capture, is_captured = is_captured, is_captured and not self.needs_cursor
        if is_captured and not self.captured_at:
            self.captured_at = self.mouse
        elif self.captured_at and not is_captured:
            self.pending.move_mouse(*self.captured_at)
            self.warped_to, self.captured_at = self.captured_at, None

    def rumble(self, index: int, low: float, high: float, seconds: float) -> None:
        if index in self.pads and self.pads[index].can_rumble:
            self._rumbles[index] = low, high, self._count + math.ceil(round(seconds * self.rate, 6))
            if self.gamepads:
                self.gamepads.rumble(index, low, high, seconds)

    def rumbling(self) -> dict[int, tuple[float, float]]:
        """What the game has asked of the motors, by its own clock, so that a replay agrees."""
        return {
            index: (low, high)
            for index, (low, high, until) in self._rumbles.items()
            if (low or high) and self._count < until and index in self.pads
        }

    def close(self) -> None:
        if self.gamepads:
            self.gamepads.close()
        self.gamepads = None

    def _reads_pad_controls(self) -> bool:
        return not (self.claimed.isdisjoint(PAD_CONTROLS) and self.polled.isdisjoint(PAD_CONTROLS))

    def _note(self, key: str, is_down: bool) -> None:
        if is_down != (key in self.down):
            self.down ^= {key}
            if key in self.taken:
                self.taken.remove(key)
            else:
                self.events.append((key, is_down))

    def _hide_taken(self) -> None:
        self.held, self.changes = frozenset(self.down - self.taken), {}
        for key, is_down in self.events:
            self.changes.setdefault(key, []).append(is_down)
        self.joysticks = dict(self.pads)
        for control, index in (PAD_EVENTS[key] for key in self.taken if key in PAD_EVENTS):
            if pad := self.joysticks.get(index):
                self.joysticks[index] = pad.with_control(control, False)
