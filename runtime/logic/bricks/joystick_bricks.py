"""The Joystick sensor and the Vibration actuator."""

from collections.abc import Hashable, Iterable
from typing import Any

from ...blend.settings.bricks.sensors import HAT_DIRECTIONS, STICK_DIRECTIONS
from ...blend.settings.input_events import PAD_BUTTONS, button_names
from ...session.input.gamepads import LONGEST_RUMBLE
from ...session.input.pads import AXIS_COUNT, JOYSTICK_COUNT, Joystick, on_pad
from ..bge.arguments import as_whole_number
from ..bge.devices import SCA_PythonJoystick
from ..bge.values import read_only
from .actuator import SCA_IActuator
from .attributes import Setting, pair
from .brick import SCA_ILogicBrick
from .input_sensors import InputSensor
from .wake_queue import PADS

_RANGE = 32768  # Of an axis, as scripts see it.
_DPAD = PAD_BUTTONS[-4:]


class _Whole(Setting):
    """A number that scripts know as a whole one from 0 to `most`."""

    def __init__(self, field: str, most: int, factor: int = 1) -> None:
        super().__init__(field, factor)
        self._most = most

    def _shown(self, brick: SCA_ILogicBrick, value: Any) -> Any:
        return round(value * self._factor)

    def _stored(self, brick: SCA_ILogicBrick, owner: str, label: str, value: Any) -> Any:
        if brick._bricks.engine.clamps_settings and isinstance(value, int):
            value = min(max(value, 0), self._most)
        whole = as_whole_number(owner, label, value, 0, self._most)
        return whole if self._factor == 1 else whole / self._factor


class _Button(Setting):
    """A button, by the number that the game's engine gave it."""

    def _shown(self, brick: SCA_ILogicBrick, value: Any) -> Any:
        return button_names(brick._bricks.engine).index(f"PAD_{value}")

    def _stored(self, brick: SCA_ILogicBrick, owner: str, label: str, value: Any) -> Any:
        names = button_names(brick._bricks.engine)
        return names[as_whole_number(owner, label, value, 0, len(names) - 1)].removeprefix("PAD_")


class _Axis(Setting):
    """The stick, or the single axis, counted from 1."""

    def _shown(self, brick: SCA_ILogicBrick, value: Any) -> Any:
        field = self._field_of(brick)
        return brick._field(field).choices.index(getattr(brick._settings, field)) + 1

    def __set__(self, brick: SCA_ILogicBrick, value: Any) -> None:
        choices = brick._field(field := self._field_of(brick)).choices
        number = as_whole_number(brick._owner.obj.name, f"axis of {brick.name}", value, 0, 16)
        Setting(field).__set__(brick, choices[min(max(number, 1), len(choices)) - 1])

    def _field_of(self, brick: SCA_ILogicBrick) -> str:
        return "axis" if brick._settings.mode == "AXIS" else "stick"


class _Direction(Setting):
    """One of `names`, by its number. Any other number is no direction."""

    def __init__(self, field: str, names: dict[int, str]) -> None:
        super().__init__(field)
        self._names, self._numbers = names, {name: number for number, name in names.items()}

    def _shown(self, brick: SCA_ILogicBrick, value: Any) -> Any:
        return self._numbers.get(value, 0)

    def _stored(self, brick: SCA_ILogicBrick, owner: str, label: str, value: Any) -> Any:
        return self._names.get(as_whole_number(owner, label, value, 0, max(self._names)), "")


class SCA_JoystickSensor(InputSensor, kind="JOYSTICK"):
    """True while a pad's button is down, or a stick, a trigger or the D-pad is pushed."""

    index, threshold = _Whole("pad", JOYSTICK_COUNT - 1), _Whole("threshold", _RANGE, _RANGE)
    button = _Button("button")
    axis = pair(_Axis("stick"), _Direction("direction", STICK_DIRECTIONS))
    _hat = _Direction("dpad", HAT_DIRECTIONS)

    @property
    def hat(self) -> list[int]:
        return [1, self._hat]

    @hat.setter
    def hat(self, hat: Any) -> None:
        self._hat = hat[1]  # A pad has only one.

    @property
    def connected(self) -> bool:
        return self._settings.pad in self._bricks.level.session.input.pads

    @property
    def axisValues(self) -> list[int]:
        return [round(each * (_RANGE - (each > 0))) for each in self._device().axisValues]

    @property
    def axisSingle(self) -> int:
        return self.axisValues[self._field("axis").choices.index(self._settings.axis)]

    @property
    def hatValues(self) -> list[int]:
        return self._device().hatValues

    @property
    def hatSingle(self) -> int:
        return self.hatValues[0]

    @property
    def numAxis(self) -> int:
        return AXIS_COUNT * self.connected

    @property
    def numButtons(self) -> int:
        return len(PAD_BUTTONS) * self.connected

    @property
    def numHats(self) -> int:
        return int(self.connected)

    def getButtonActiveList(self) -> list[int]:
        return self._device().activeButtons

    def getButtonStatus(self, buttonIndex: int) -> bool:
        return buttonIndex in self.getButtonActiveList()

    def _device(self) -> SCA_PythonJoystick:
        self._input.want_pads()
        return SCA_PythonJoystick(self._bricks.level.session, self._settings.pad)

    def _begin(self, tick: int) -> None:
        self._reading: Any = None  # Of the controls that it senses.

    def _topics(self) -> Iterable[Hashable]:
        return (PADS,)

    def _sense(self, tick: int) -> bool:
        own = self._settings
        if not self.connected and own.invert and self._bricks.engine.is_old:
            return True  # There, even an inverted one was false without a pad.
        pad = self._input.joysticks.get(own.pad, Joystick())
        is_true, reading = (self._sense_axes if own.mode in ("STICK", "AXIS") else self._press)(pad)
        if own.all_events and own.mode != "AXIS" and is_true and self._reading is not None:
            self._has_event |= reading != self._reading
        self._reading = reading
        return is_true

    def _sense_axes(self, pad: Joystick) -> tuple[bool, Any]:
        own = self._settings
        place = self.axis[0] - 1
        if own.mode == "AXIS":
            return abs(pad.axes[place]) > own.threshold, None
        x, y = pad.axes[2 * place : 2 * place + 2]
        pushes = {"RIGHT": x, "UP": -y, "LEFT": -x, "DOWN": y}
        push = max(pushes.values()) if own.all_events else pushes.get(own.direction, 0.0)
        return push > own.threshold, pad.axes

    def _press(self, pad: Joystick) -> tuple[bool, Any]:
        own, given = self._settings, self._input
        if own.mode == "BUTTON":
            has_hat = self._bricks.engine.has_raw_joysticks
            every = PAD_BUTTONS[: -len(_DPAD)] if has_hat else PAD_BUTTONS
            names = every if own.all_events else (f"PAD_{own.button}",)
            return self._sense_keys([on_pad(name, own.pad) for name in names]), pad.buttons
        keys = {name.removeprefix("PAD_"): on_pad(name, own.pad) for name in _DPAD}
        down = {way for way, key in keys.items() if given.is_held(key)}
        return bool(down) and (own.all_events or down == {*own.dpad.split("_")}), down


class _Strength(Setting):
    """A motor's strength, of which more than 1 is 1."""

    def _stored(self, brick: SCA_ILogicBrick, owner: str, label: str, value: Any) -> Any:
        return min(super()._stored(brick, owner, label, value), 1.0)


class SCA_VibrationActuator(SCA_IActuator, kind="VIBRATION"):
    """Starts or stops a pad's rumble, and runs while that lasts."""

    joyindex, duration = _Whole("pad", JOYSTICK_COUNT - 1), Setting("milliseconds")
    strengthLeft, strengthRight = _Strength("low"), _Strength("high")
    _session = read_only("_bricks.level.session")

    @property
    def isVibrating(self) -> bool:
        return self._settings.pad in self._session.input.rumbling

    @property
    def hasVibration(self) -> bool:
        session, index = self._session, self._settings.pad
        return index in session.input.pads and session.tick_input.pads[index].can_rumble

    def startVibration(self) -> None:
        own = self._settings
        seconds = min(own.milliseconds / 1000, LONGEST_RUMBLE)
        self._session.input.rumble((own.low, own.high), seconds, own.pad)

    def stopVibration(self) -> None:
        self._session.input.rumble(0.0, 0.0, self._settings.pad)

    def _update(self, signal: bool | None) -> bool:
        if signal:
            (self.startVibration if self._settings.mode == "PLAY" else self.stopVibration)()
        return self.isVibrating
