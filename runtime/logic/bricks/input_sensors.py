"""The sensors of the keyboard, and of the mouse's buttons, wheel and movement."""

from collections.abc import Hashable, Iterable
from typing import Any

from ..bge.keys import KEYBOARD
from ..bge.values import read_only
from .attributes import Numbered, Setting
from .constants import MOUSE_EVENTS
from .properties import as_number, as_text
from .sensor import SCA_ISensor
from .wake_queue import ANY_KEY, MOVEMENT

_KEYS = frozenset(KEYBOARD.values())
_BUTTONS = {
    "LEFT_BUTTON": "LEFTMOUSE", "MIDDLE_BUTTON": "MIDDLEMOUSE", "RIGHT_BUTTON": "RIGHTMOUSE",
    "WHEEL_UP": "WHEELUPMOUSE", "WHEEL_DOWN": "WHEELDOWNMOUSE",
    **{f"BUTTON_{number}": f"BUTTON{number}MOUSE" for number in range(4, 8)},
}  # fmt: skip


class InputSensor(SCA_ISensor):
    """The base of the sensors of keys and buttons."""

    _input = read_only("_bricks.level.session.tick_input")

    def _claim(self, keys: Iterable[str]) -> list[Hashable]:
        """The topics of those keys, which the viewport then leaves to the game."""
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
            self._has_event = True
            self._wake()
        elif is_down and not (self._settings.level or self._fires_if_held()):
            self._was = True
        return is_down

    def _fires_if_held(self) -> bool:
        return False


class SCA_KeyboardSensor(InputSensor, kind="KEYBOARD"):
    """True while its key is down. It can also log what is typed into a property."""

    key, hold1, hold2 = Setting("key"), Setting("modifier_1"), Setting("modifier_2")
    useAllKeys = Setting("all_keys")
    toggleProperty, targetProperty = Setting("log_toggle"), Setting("log_target")

    @property
    def inputs(self) -> dict[int, Any]:
        """The events of the keys that are down, or were until this tick."""
        keyboard = self._bricks.api.logic.keyboard
        events = keyboard.inputs.copy()
        return {code: events[code] for code in keyboard.active_events}

    @property
    def events(self) -> list[list[int]]:
        return [list(each) for each in self._bricks.api.logic.keyboard.active_events.items()]

    def getKeyStatus(self, keycode: int) -> int:
        return int(self._bricks.api.logic.keyboard.events[keycode])

    def _begin(self, tick: int) -> None:
        if not self._bricks.engine.inverted_key_fires:
            self._was = False

    def _topics(self) -> Iterable[Hashable]:
        own = self._settings
        topics = self._claim((own.key, own.modifier_1, own.modifier_2))
        return [*topics, ANY_KEY] if own.all_keys or own.log_target else topics

    def _sense(self, tick: int) -> bool:
        own = self._settings
        if own.log_target and as_number(self._owner.obj.get(own.log_toggle, False)):
            self._log()
        if not own.all_keys:
            modifiers = [each for each in (own.modifier_1, own.modifier_2) if each != "NONE"]
            return self._sense_keys((own.key,), modifiers)
        if not (own.tap or _KEYS.isdisjoint(self._input.changes)):
            self._has_event = True  # Also for one of several that is let go.
        return self._sense_keys(_KEYS)

    def _log(self) -> None:
        obj, key, changes = self._owner.obj, self._settings.log_target, self._input.changes
        text = before = as_text(obj.get(key, ""))
        text += self._input.text + "\n" * changes.get("RET", []).count(True)
        erased = sum(changes.get(each, []).count(True) for each in ("BACK_SPACE", "DEL"))
        if (text := text[: max(len(text) - erased, 0)]) != before:
            obj[key] = text


class SCA_MouseSensor(InputSensor, kind="MOUSE"):
    """True while a button is down, or as the wheel turns or the mouse moves."""

    mode = Numbered("mode", MOUSE_EVENTS)

    @property
    def position(self) -> list[int]:
        return [round(each) for each in self._input.mouse]

    def getButtonStatus(self, button: int) -> int:
        return int(self._bricks.api.logic.mouse.events[button])

    def _fires_if_held(self) -> bool:
        return self._bricks.engine.held_button_fires

    def _topics(self) -> Iterable[Hashable]:
        button = _BUTTONS.get(self._settings.mode)
        return self._claim([button]) if button else [MOVEMENT]

    def _sense(self, tick: int) -> bool:
        if button := _BUTTONS.get(self._settings.mode):
            return self._sense_keys((button,))
        if has_moved := self._input.mouse != self._input.mouse_from:
            self._has_event = True
            self._wake()
        return bool(has_moved)
