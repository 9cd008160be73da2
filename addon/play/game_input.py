"""From the window's events to the input of one game."""

from typing import Any

from ...runtime.logic.bge.keys import KEYBOARD, MOUSE
from ...runtime.session.session import Session
from ..viewport.game_rect import GameRect

BUTTONS = frozenset(MOUSE.values())
_KEYS = frozenset(KEYBOARD.values())
# Seconds of the game without a warp, after which a script is taken to be done with the pointer.
_GRIP = 0.25


class GameInput:
    def __init__(self, session: Session, rect: GameRect, settings: Any) -> None:
        self._session, self._rect, self._settings = session, rect, settings
        self._down: set[str] = set()
        self._in_pause: dict[str, None] = {}  # Pressed in a pause, and still down.
        self._placed: Any = None
        self._warps, self._gripped_until = 0, 0
        self.has_captured = False  # Whether a script, and not the user, turned Capture Mouse on.
        self.is_refused = False  # The user has taken the pointer back.
        self.owes_warp = False

    @property
    def is_gripped(self) -> bool:
        """Whether a script keeps moving the pointer, as mouse-look does."""
        return self._session.tick < self._gripped_until

    def claims(self, kind: str) -> bool:
        return kind in self._session.tick_input.polled

    def press(self, event: Any, is_paused: bool) -> None:
        kind = event.type
        if event.is_repeat and kind in _KEYS and kind not in self._down:
            return  # Down since before the game, as the key that started it is.
        if kind in BUTTONS:
            self.is_refused = False
        if not event.is_repeat and (kind in _KEYS or kind in BUTTONS):
            self._down.add(kind)
            if not is_paused:
                self._session.input.press(kind)
            elif not kind.startswith("WHEEL"):
                self._in_pause[kind] = None
        if event.unicode and not is_paused:
            self._session.input.type_text(event.unicode)

    def release(self, kind: str) -> None:
        if kind in self._down:
            self._down.remove(kind)
            self._in_pause.pop(kind, None)
            self._session.input.release(kind)

    def release_all(self) -> None:
        """For when the releases will go elsewhere."""
        for kind in sorted(self._down):
            self.release(kind)

    def point_at(self, x: int, y: int) -> None:
        """A pixel of the window. It is also told when only the picture has moved."""
        place = self._rect.from_window(x, y)
        # Mouse-look would take the way to the sidebar for one great turn after another.
        if place != self._placed and not (self.is_gripped or self.owes_warp):
            self._session.input.move_mouse(*place)
        self._placed = place

    def move_by(self, right: float, up: float) -> None:
        self._session.tick_input.move_by(right, -up)

    def before_ticks(self) -> None:
        for kind in self._in_pause:
            self._session.input.press(kind)
        self._in_pause = {}

    def follow_warps(self, is_paused: bool) -> None:
        """Capture the pointer while a script moves it."""
        session, settings = self._session, self._settings
        if self._warps != session.tick_input.warps:
            self._warps = session.tick_input.warps
            self._gripped_until = session.tick + max(2, round(_GRIP * session.rate))
        if self.has_captured and not settings.capture_mouse:
            self.has_captured, self.is_refused = False, True
        elif settings.capture_mouse and self.is_refused:
            self.has_captured, self.is_refused = True, False
        if not self.is_gripped or is_paused:
            self.owes_warp |= self.has_captured
            self.release_capture()
        elif not (settings.capture_mouse or self.is_refused):
            settings.capture_mouse = self.has_captured = True

    def release_capture(self) -> None:
        if self.has_captured:
            self._settings.capture_mouse = self.has_captured = False

    def warp(self, window: Any) -> None:
        """Once the pointer is free again, it appears where the game has it."""
        pixel = self._rect.to_window(*self._session.tick_input.mouse)
        window.cursor_warp(*pixel)
        self._placed, self.owes_warp = self._rect.from_window(*pixel), False
