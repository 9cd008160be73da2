"""The keyboard, mouse and joysticks, in the style of 2.79 (`events`) and of UPBGE (`inputs`)."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, ClassVar

import bpy
import numpy as np

from ...blend.settings.input_events import PAD_BUTTONS, button_names
from ...core.checks import checked_numbers
from ...core.errors import NotFoundError
from ...session.input.pads import AXIS_COUNT, Joystick, renumbered
from ...session.session import Session
from . import constants
from .keys import KEYBOARD, MOUSE
from .values import read_only

_NONE, _JUST_ACTIVATED = constants.KX_INPUT_NONE, constants.KX_INPUT_JUST_ACTIVATED
_ACTIVE, _JUST_RELEASED = constants.KX_INPUT_ACTIVE, constants.KX_INPUT_JUST_RELEASED
_AXES = {"MOUSEX": 0, "MOUSEY": 1}
_HAT = {"PAD_UP": 1, "PAD_RIGHT": 2, "PAD_DOWN": 4, "PAD_LEFT": 8}


class SCA_InputEvent:
    """One key, in whichever tick it is read."""

    __slots__ = ("_input", "_name", "type")

    def __init__(self, session: Session, code: int, name: str) -> None:
        self._input, self.type, self._name = session.tick_input, code, name

    def __repr__(self) -> str:
        return f"<SCA_InputEvent {self._name} {self.status}>"

    @property
    def status(self) -> list[int]:
        return [_ACTIVE if is_down else _NONE for is_down in self._states()]

    @property
    def queue(self) -> list[int]:
        return [_JUST_ACTIVATED if is_down else _JUST_RELEASED for is_down in self._states()[1:]]

    @property
    def values(self) -> list[int]:
        if self._name not in _AXES:
            return [int(is_down) for is_down in self._states()]
        before, now = self._positions()
        return [round(now)] if before == now else [round(before), round(now)]

    @property
    def active(self) -> bool:
        return True in self._states()

    @property
    def inactive(self) -> bool:
        return False in self._states()

    @property
    def activated(self) -> bool:
        return True in self._states()[1:]

    @property
    def released(self) -> bool:
        return False in self._states()[1:]

    def _states(self) -> list[bool]:
        """Whether it was down as the tick began, and after each change."""
        if changes := self._input.changes.get(self._name):
            return [not changes[0], *changes]
        if self._name in _AXES:
            before, now = self._positions()
            return [False] if before == now else [False, True]
        return [self._name in self._input.held]

    def _positions(self) -> tuple[float, float]:
        axis = _AXES[self._name]
        return self._input.mouse_before[axis], self._input.mouse[axis]

    def _single_status(self) -> int:
        """Its status as in 2.79: one change a tick, so a quick tap is released a tick late."""
        states = self._states()
        if True in states[1:]:
            return _JUST_ACTIVATED
        if len(states) > 1 or self._name in self._input.tapped_before:
            return _JUST_RELEASED
        return _ACTIVE if states[0] else _NONE


class _ByKey(Mapping[int, Any]):
    """A device's keys by code. It records which are read: the viewport leaves those to the game."""

    def __init__(self, events: dict[int, SCA_InputEvent], read: Callable[[Any], Any]) -> None:
        self._events, self._read = events, read

    def __getitem__(self, code: int) -> Any:
        if (event := self._events.get(code)) is None:
            raise NotFoundError(f"{code!r} is not a key of bge.events that this device has")
        event._input.polled.add(event._name)
        return self._read(event)

    def __iter__(self) -> Iterator[int]:
        return iter(self._events)

    def __len__(self) -> int:
        return len(self._events)

    def copy(self) -> dict[int, Any]:
        return {code: self._read(event) for code, event in self._events.items()}

    def items(self) -> Any:
        return self.copy().items()

    def values(self) -> Any:
        return self.copy().values()


class _Device:
    """What the keyboard and the mouse have in common."""

    __slots__ = ("_events", "_session", "events", "inputs")
    _KEYS: ClassVar[dict[int, str]]

    def __init__(self, session: Session) -> None:
        self._session = session
        self._events = {key: SCA_InputEvent(session, key, name) for key, name in self._KEYS.items()}
        self.inputs = _ByKey(self._events, lambda event: event)
        self.events = _ByKey(self._events, SCA_InputEvent._single_status)

    @property
    def activeInputs(self) -> dict[int, SCA_InputEvent]:
        return {code: event for code, event in self._events.items() if event.active}

    @property
    def active_events(self) -> dict[int, int]:
        return {code: status for code, status in self.events.items() if status}


class SCA_PythonKeyboard(_Device):
    """`bge.logic.keyboard`."""

    __slots__ = ("_clipboard",)
    _KEYS = KEYBOARD
    text = read_only("_session.tick_input.text")

    def getClipboard(self) -> str:
        """What the game last copied. The system's clipboard is no input that could be replayed."""
        return getattr(self, "_clipboard", "")

    def setClipboard(self, text: str) -> None:
        self._clipboard = bpy.context.window_manager.clipboard = text  # type: ignore[union-attr]


class SCA_PythonMouse(_Device):
    """`bge.logic.mouse`."""

    __slots__ = ()
    _KEYS = MOUSE

    @property
    def position(self) -> tuple[float, float]:
        """Its position from 0 to 1, from the top left."""
        (x, y), (width, height) = self._session.tick_input.mouse, self._session.input.size
        return _fraction(x, width), _fraction(y, height)

    @position.setter
    def position(self, position: Any) -> None:
        place = checked_numbers("Mouse", "position", position, (2,)) * self._session.input.size
        self._session.tick_input.warp(*place.tolist())

    @property
    def visible(self) -> bool:
        return self._session.input.shows_mouse

    @visible.setter
    def visible(self, visible: bool) -> None:
        self._session.input.shows_mouse = visible


def _fraction(pixel: float, size: int) -> float:
    """`pixel / size`, rounded up to float32 so that it gives that pixel back, in a Vector too.

    Otherwise a mouse-look script finds a resting mouse one pixel off centre, and spins for ever.
    """
    near = np.float32(pixel / size)
    return float(np.nextafter(near, np.float32(np.inf)) if float(near) * size < pixel else near)


class SCA_PythonJoystick:
    """One of `bge.logic.joysticks`. While its pad is pulled out, it reads as at rest."""

    __slots__ = ("_index", "_session")

    numAxis, numButtons, numHats = AXIS_COUNT, len(PAD_BUTTONS), 1

    def __init__(self, session: Session, index: int) -> None:
        self._session, self._index = session, index

    @property
    def name(self) -> str:
        return self._session.input.pads.get(self._index, "")

    @property
    def axisValues(self) -> list[float]:
        return list(self._state().axes)

    @property
    def activeButtons(self) -> list[int]:
        names = button_names(self._session.engine)
        return list(renumbered(self._state().buttons, PAD_BUTTONS, names))

    @property
    def hatValues(self) -> list[int]:
        state = self._state()
        return [sum(bit for name, bit in _HAT.items() if state.is_down(name, False))]

    def _state(self) -> Joystick:
        return self._session.tick_input.joysticks.get(self._index, Joystick())
