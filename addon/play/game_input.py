"""Translation of the window's events into the input of one game."""

from typing import Any

from ...runtime.logic.bge.keys import KEYBOARD, MOUSE
from ...runtime.session.session import Session
from ..viewport.game_rect import GameRect

BUTTONS = frozenset(MOUSE.values())
_KEYS = frozenset(KEYBOARD.values())
# These still restart and pause a game that takes any key.
_FOR_THE_EDITOR = {"F5", "F6", "F7", "F8", "PAUSE"}
# Seconds of the game without a warp, after which a script is taken to be done with the mouse.
_WARP_TIMEOUT = 0.25


class GameInput:
    def __init__(self, session: Session, rect: GameRect, settings: Any) -> None:
        self._session, self._rect, self._settings = session, rect, settings
        self._down: set[str] = set()
        self._pressed_in_pause: dict[str, None] = {}  # And still down.
        self._last_position: Any = None
        self._warps, self._warping_until = 0, 0
        self.has_captured = False  # Whether a script, and not the user, turned Capture Mouse on.
        self.user_took_mouse = False  # Back, from a script that had captured it.
        self.needs_warp = False
        self._is_lent = False  # Whether a menu has turned the user's Capture Mouse off.

    @property
    def is_warping(self) -> bool:
        """Whether a script has captured the mouse, or keeps moving it, as mouse-look does."""
        session = self._session
        return bool(session.tick_input.captured_at) or session.tick < self._warping_until

    def claims(self, kind: str) -> bool:
        """Whether the game reads that key or button."""
        given = self._session.tick_input
        is_any = given.reads_any_key and kind in _KEYS and kind not in _FOR_THE_EDITOR
        return is_any or kind in given.polled or kind in given.claimed

    def press(self, event: Any, is_paused: bool) -> None:
        kind = event.type
        is_key = kind in _KEYS or kind in self._session.tick_input.claimed  # `bge` lacks a few.
        if event.is_repeat and is_key and kind not in self._down:
            return  # Down since before the game, as the key that started it is.
        if kind in BUTTONS:
            self.user_took_mouse = False
        if not event.is_repeat and (is_key or kind in BUTTONS):
            self._down.add(kind)
            if not is_paused:
                self._session.input.press(kind)
            elif not kind.startswith("WHEEL"):
                self._pressed_in_pause[kind] = None
        if event.unicode and not is_paused:
            self._session.input.type_text(event.unicode)

    def release(self, kind: str) -> None:
        if kind in self._down:
            self._down.remove(kind)
            self._pressed_in_pause.pop(kind, None)
            self._session.input.release(kind)

    def release_all(self) -> None:
        """Release every key, for when the real releases will go elsewhere."""
        for kind in sorted(self._down):
            self.release(kind)

    def point_at(self, x: int, y: int) -> None:
        """Move the mouse to a pixel of the window. It also moves if only the game rect has."""
        position = self._rect.from_window(x, y)
        # Mouse-look would take the way to the sidebar for one large movement after another.
        if position != self._last_position and not (self.is_warping or self.needs_warp):
            self._session.input.move_mouse(*position)
            if self._session.tick == 0:
                self.start_at(position)
        self._last_position = position

    def start_at(self, position: tuple[float, float]) -> None:
        """Have the mouse begin there, so that the first tick sees no movement from the centre."""
        given = self._session.tick_input
        given.pending.mouse = given.warped_to = position

    def resting_place(self) -> tuple[float, float]:
        """Where the game has the mouse, or will when it no longer captures it."""
        given = self._session.tick_input
        return given.captured_at or given.pending.mouse

    def move_by(self, right: float, up: float) -> None:
        self._session.tick_input.move_by(right, -up)

    def before_ticks(self) -> None:
        for kind in self._pressed_in_pause:
            self._session.input.press(kind)
        self._pressed_in_pause = {}
        if (gamepads := self._session.tick_input.gamepads) and gamepads.problem:
            report = self._session.main.runtime.converted.report
            report.add("Gamepads", gamepads.problem, "Install the zip for this platform")

    def follow_warps(self, is_paused: bool) -> None:
        """Capture the mouse while a script moves it."""
        session, settings = self._session, self._settings
        if session.tick_input.needs_cursor and settings.capture_mouse and not self.has_captured:
            settings.capture_mouse, self._is_lent = False, True
        elif self._is_lent and not session.tick_input.needs_cursor:
            settings.capture_mouse, self._is_lent = True, False
        if self._warps != session.tick_input.warps:
            self._warps = session.tick_input.warps
            self._warping_until = session.tick + max(2, round(_WARP_TIMEOUT * session.rate))
        if self.has_captured and not settings.capture_mouse:
            self.has_captured, self.user_took_mouse = False, True
        elif settings.capture_mouse and self.user_took_mouse:
            self.has_captured, self.user_took_mouse = True, False
        if not self.is_warping or is_paused:
            self.needs_warp |= self.has_captured
            self._release_capture()
        elif not (settings.capture_mouse or self.user_took_mouse):
            settings.capture_mouse = self.has_captured = True

    def close(self) -> None:
        """Put Capture Mouse back as the user had it."""
        self._release_capture()
        if self._is_lent:
            self._settings.capture_mouse, self._is_lent = True, False

    def _release_capture(self) -> None:
        if self.has_captured:
            self._settings.capture_mouse = self.has_captured = False

    def warp(self, window: Any) -> None:
        """Put the cursor, which is free again, where the game has the mouse."""
        pixel = self._rect.to_window(*self.resting_place())
        window.cursor_warp(*pixel)
        self._last_position, self.needs_warp = self._rect.from_window(*pixel), False
