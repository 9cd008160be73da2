"""Keys, mouse and gamepads. What arrives between two ticks is seen, in order, by the second."""

from .handle import Input
from .pads import JOYSTICK_COUNT
from .pending import PendingInput
from .tick import TickInput

__all__ = ["JOYSTICK_COUNT", "Input", "PendingInput", "TickInput"]
