"""The sensors of the keyboard, and of the mouse's buttons, wheel and movement."""

from collections.abc import Hashable, Iterable
from typing import Any

from ...session.input import TickInput
from ..bge.keys import KEYBOARD
from .attributes import Numbered, Setting
from .constants import MOUSE_EVENTS
from .properties import as_number, as_text
from .sensor import SCA_ISensor
from .wake_queue import ANY_KEY, MOVEMENT

_KEYS = frozenset(KEYBOARD.values())
_BUTTONS = {
    "LEFT_BUTTON": "LEFTMOUSE", "MIDDLE_BUTTON": "MIDDLEMOUSE", "RIGHT_BUTTON": "RIGHTMOUSE",
    "WHEEL_UP": "WHEELUPMOUSE", "WHEEL_DOWN": "WHEELDOWNMOUSE",
}  # fmt: skip


class _OfInput(SCA_ISensor):
    @property
    def _input(self) -> TickInput:
        return self._bricks.level.session.tick_input

    def _claim(self, keys: Iterable[str]) -> list[Hashable]:
        """The viewport leaves to the game the keys that it asks about."""
        self._input.polled.update(keys := [each for each in keys if each != "NONE"])
        return [("key", each) for each in keys]

    def _sense_keys(self, keys: Iterable[str], modifiers: Iterable[str] = ()) -> bool:
        """Whether any of the keys is down, with all of the modifiers.

        A press that ends within one tick counts for that tick. Without Level, a key that went down
        while the sensor was not listening makes it true without firing.
        """
        held, changes = self._input.held, self._input.changes
        pressed = {key for key, states in changes.items() if True in states}
        down = pressed | held
        is_down = not down.isdisjoint(keys) and down.issuperset(modifiers)
        is_new = not pressed.isdisjoint((*keys, *modifiers))
        if is_down and is_new:
            self._has_news = True
            self._wake()
        elif is_down and not self._set.level:
            self._was = True
        return is_down


class SCA_KeyboardSensor(_OfInput):
    key, hold1, hold2 = Setting("key"), Setting("modifier_1"), Setting("modifier_2")
    useAllKeys = Setting("all_keys")
    toggleProperty, targetProperty = Setting("log_toggle"), Setting("log_target")

    @property
    def inputs(self) -> dict[int, Any]:
        """Of the keys that are down, or were until this tick."""
        keyboard = self._bricks.api.logic.keyboard
        return {code: keyboard._events[code] for code in keyboard.active_events}

    @property
    def events(self) -> list[list[int]]:
        return [list(each) for each in self._bricks.api.logic.keyboard.active_events.items()]

    def getKeyStatus(self, keycode: int) -> int:
        return int(self._bricks.api.logic.keyboard.events[keycode])

    def _topics(self) -> Iterable[Hashable]:
        own = self._set
        topics = self._claim((own.key, own.modifier_1, own.modifier_2))
        return [*topics, ANY_KEY] if own.all_keys or own.log_target else topics

    def _sense(self, tick: int) -> bool:
        own = self._set
        if own.log_target and as_number(self._board.obj.get(own.log_toggle, False)):
            self._log()
        if not own.all_keys:
            modifiers = [each for each in (own.modifier_1, own.modifier_2) if each != "NONE"]
            return self._sense_keys((own.key,), modifiers)
        if not (own.tap or _KEYS.isdisjoint(self._input.changes)):
            self._has_news = True  # Also for one of several that is let go.
        return self._sense_keys(_KEYS)

    def _log(self) -> None:
        obj, key, changes = self._board.obj, self._set.log_target, self._input.changes
        text = before = as_text(obj.get(key, ""))
        text += self._input.text + "\n" * changes.get("RET", []).count(True)
        erased = sum(changes.get(each, []).count(True) for each in ("BACK_SPACE", "DEL"))
        if (text := text[: max(len(text) - erased, 0)]) != before:
            obj[key] = text


class SCA_MouseSensor(_OfInput):
    mode = Numbered("mode", MOUSE_EVENTS)

    @property
    def position(self) -> list[int]:
        return [round(each) for each in self._input.mouse]

    def getButtonStatus(self, button: int) -> int:
        return int(self._bricks.api.logic.mouse.events[button])

    def _topics(self) -> Iterable[Hashable]:
        button = _BUTTONS.get(self._set.mode)
        return self._claim([button]) if button else [MOVEMENT]

    def _sense(self, tick: int) -> bool:
        if button := _BUTTONS.get(self._set.mode):
            return self._sense_keys((button,))
        if has_moved := self._input.mouse != self._input.mouse_from:
            self._has_news = True
            self._wake()
        return has_moved
