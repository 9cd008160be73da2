"""The input that has arrived since the last tick."""

from ...blend.settings.input_events import PAD_CONTROLS
from ...core.checks import checked_number
from .pads import Joystick, on_pad


class PendingInput:
    """The devices as they are now, and the events that the next tick will take in."""

    def __init__(self, size: tuple[int, int]) -> None:
        self.size = size
        self.events: list[tuple[str, bool]] = []  # A key, and true for a press.
        self.down: set[str] = set()
        self.mouse = size[0] / 2, size[1] / 2
        self.text = ""
        self.joysticks: dict[int, Joystick] = {}  # Replaced and never changed: ticks share it.
        self.is_dirty = True  # Whether the next tick's input may differ from the last one's.

    def set_key(self, key: str, is_down: bool) -> None:
        if is_down != (key in self.down):
            self.down ^= {key}
            self.events.append((key, is_down))
            self.is_dirty = True

    def move_mouse(self, x: float, y: float) -> None:
        self.mouse = checked_number("Mouse", "x", x), checked_number("Mouse", "y", y)
        self.is_dirty = True

    def set_pad(self, index: int, pad: Joystick | None) -> None:
        """Plug a pad in, change it, or with None pull it out, which releases all its controls."""
        if pad == self.joysticks.get(index):
            return
        pads = sorted({**self.joysticks, index: pad}.items())
        self.joysticks, self.is_dirty = {at: each for at, each in pads if each}, True
        for control in PAD_CONTROLS:
            key = on_pad(control, index)
            self.set_key(key, pad is not None and pad.is_down(control, key in self.down))
