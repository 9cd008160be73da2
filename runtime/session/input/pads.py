"""The state of a gamepad, in the layout of SDL's game controller, and what its controls read."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ...blend.settings.input_events import PAD_BUTTONS, PAD_CONTROLS, PAD_DIRECTIONS

JOYSTICK_COUNT, AXIS_COUNT = 8, 6
# Where a stick or a trigger counts as pressed, and as released. The gap keeps it from chattering.
_PRESSED, _RELEASED = 0.5, 0.4
_BUTTON_NUMBERS = {name: number for number, name in enumerate(PAD_BUTTONS)}


def on_pad(control: str, index: int) -> str:
    """The event of one pad's control. The control's bare name is the event of all pads as one."""
    return f"{control}:{index}"


PAD_EVENTS = {
    on_pad(control, index): (control, index)
    for control in PAD_CONTROLS
    for index in range(JOYSTICK_COUNT)
}


def renumbered(buttons: Iterable[int], old: Sequence[str], new: Sequence[str]) -> tuple[int, ...]:
    """Buttons by their places in another order of their names. One with no name stays."""
    return tuple(sorted(new.index(old[each]) if each < len(old) else each for each in buttons))


class Joystick(NamedTuple):
    """A pad: its six axes with no dead zone, and the numbers of the buttons that are down."""

    axes: tuple[float, ...] = (0.0,) * AXIS_COUNT
    buttons: tuple[int, ...] = ()
    name: str = ""  # Only a real pad has one.
    can_rumble: bool = True

    def is_down(self, control: str, was_down: bool) -> bool:
        if control in _BUTTON_NUMBERS:
            return _BUTTON_NUMBERS[control] in self.buttons
        axis, sign = PAD_DIRECTIONS[control]
        return self.axes[axis] * sign >= (_RELEASED if was_down else _PRESSED)

    def strength(self, direction: str, dead_zone: float) -> float:
        """How far it is pushed that way, from 0 at the edge of the dead zone to 1.

        A stick's dead zone is round, so that it bends no direction towards an axis.
        """
        axis, sign = PAD_DIRECTIONS[direction]
        along = self.axes[axis] * sign
        length = math.hypot(along, self.axes[axis ^ 1]) if axis < 4 else along
        if along <= 0 or length <= dead_zone:
            return 0.0
        return along / length * min((length - dead_zone) / (1 - dead_zone), 1.0)

    def with_control(self, control: str, is_down: bool) -> "Joystick":
        """The pad with that control pushed all the way, or let go."""
        if control in _BUTTON_NUMBERS:
            number = {_BUTTON_NUMBERS[control]}
            buttons = {*self.buttons} | number if is_down else {*self.buttons} - number
            return self._replace(buttons=tuple(sorted(buttons)))
        (axis, sign), axes = PAD_DIRECTIONS[control], list(self.axes)
        if is_down or axes[axis] * sign > 0:
            axes[axis] = float(sign * is_down)
        return self._replace(axes=tuple(axes))
