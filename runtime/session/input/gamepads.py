"""Real gamepads, through SDL's game controller API. SDL is loaded when a game first needs it."""

import contextlib
import functools
import warnings
from typing import Any

from ...blend.settings.input_events import PAD_BUTTONS
from .pads import AXIS_COUNT, JOYSTICK_COUNT, Joystick
from .pending import PendingInput

_HINTS = {
    b"SDL_JOYSTICK_ALLOW_BACKGROUND_EVENTS": b"1",  # SDL has no window, so never has the focus.
    b"SDL_NO_SIGNAL_HANDLERS": b"1",  # Ctrl+C stays Python's.
    b"SDL_JOYSTICK_THREAD": b"1",  # On Windows, plugging is a message that nobody else would pump.
    b"SDL_GAMECONTROLLER_USE_BUTTON_LABELS": b"0",  # A is the lowest button on Nintendo's pads too.
}
_DIGITS = 4  # Of an axis: finer than a thumb, and short in a recording.
LONGEST_RUMBLE = 60.0  # In seconds. SDL would cut it short at 65.


@functools.cache
def load_sdl() -> Any:
    """PySDL2, or None if it or SDL itself is not installed."""
    with warnings.catch_warnings(), contextlib.suppress(ImportError):
        warnings.simplefilter("ignore")  # It tells which binaries it uses.
        import sdl2

        return sdl2
    return None


class Gamepads:
    """Feeds the real pads to a game's pending input. Each gets the lowest index that is free."""

    def __init__(self, pending: PendingInput) -> None:
        self._pending = pending
        self.is_open = False
        self.problem = ""  # Why no pad will be found.
        self._sdl: Any = None
        self._controllers: dict[int, Any] = {}  # By index, as are the last readings.
        self._readings: dict[int, Joystick] = {}
        self._indices: dict[int, int] = {}  # By SDL's instance ID.

    def open(self) -> dict[int, Joystick]:
        """Start SDL, and plug in the pads that it finds, at rest. Returns those."""
        self.is_open = True
        if (sdl := load_sdl()) is None:
            self.problem = "the packages pysdl2 and pysdl2-dll are not installed"
            return {}
        for hint in _HINTS.items():
            sdl.SDL_SetHint(*hint)
        if sdl.SDL_InitSubSystem(sdl.SDL_INIT_GAMECONTROLLER) < 0:
            self.problem = f"SDL did not start ({sdl.SDL_GetError().decode(errors='replace')})"
            return {}
        self._sdl, self._buffer = sdl, (sdl.SDL_Event * 64)()
        self._take_presses()
        self._plug_in()
        return dict(self._readings)

    def poll(self) -> None:
        if not self.is_open:
            self.open()
        if not self._sdl:
            return
        self._plug_in()
        presses = self._take_presses()
        for instance, index in tuple(self._indices.items()):
            if self._sdl.SDL_GameControllerGetAttached(self._controllers[index]):
                self._read(index, {button for which, button in presses if which == instance})
            else:
                self._pull_out(instance)

    def pause(self) -> None:
        """Stop the motors, and forget what has been pressed. It is called in each paused frame."""
        if self._sdl:
            for index in self._controllers:
                self.rumble(index, 0.0, 0.0, 0.0)
            self._take_presses()

    def rumble(self, index: int, low: float, high: float, seconds: float) -> None:
        if controller := self._controllers.get(index):
            strengths = round(low * 0xFFFF), round(high * 0xFFFF)
            self._sdl.SDL_GameControllerRumble(controller, *strengths, round(seconds * 1000))

    def close(self) -> None:
        if self._sdl:
            self.pause()
            for instance in tuple(self._indices):
                self._pull_out(instance)
            self._sdl.SDL_QuitSubSystem(self._sdl.SDL_INIT_GAMECONTROLLER)
            self._sdl = None

    def _take_presses(self) -> set[tuple[int, int]]:
        """Update SDL and empty its queue. Returns each press, as an instance ID and a button."""
        sdl, buffer, presses = self._sdl, self._buffer, set()
        sdl.SDL_GameControllerUpdate()
        kind = sdl.SDL_CONTROLLERBUTTONDOWN
        while (count := sdl.SDL_PeepEvents(buffer, len(buffer), sdl.SDL_GETEVENT, kind, kind)) > 0:
            presses |= {(each.cbutton.which, each.cbutton.button) for each in buffer[:count]}
        sdl.SDL_FlushEvents(sdl.SDL_JOYAXISMOTION, sdl.SDL_FINGERDOWN - 1)  # All those of pads.
        return presses

    def _plug_in(self) -> None:
        sdl = self._sdl
        for device in range(sdl.SDL_NumJoysticks()):
            instance = sdl.SDL_JoystickGetDeviceInstanceID(device)
            if instance in self._indices or not sdl.SDL_IsGameController(device):
                continue
            free = set(range(JOYSTICK_COUNT)) - self._pending.joysticks.keys() - {*self._readings}
            if free and (controller := sdl.SDL_GameControllerOpen(device)):
                index = self._indices[instance] = min(free)
                name = (sdl.SDL_GameControllerName(controller) or b"").decode(errors="replace")
                can_rumble = bool(sdl.SDL_GameControllerHasRumble(controller))
                self._controllers[index] = controller
                self._readings[index] = Joystick(name=name, can_rumble=can_rumble)
                self._pending.set_pad(index, self._readings[index])

    def _pull_out(self, instance: int) -> None:
        index = self._indices.pop(instance)
        self._sdl.SDL_GameControllerClose(self._controllers.pop(index))
        del self._readings[index]
        self._pending.set_pad(index, None)

    def _read(self, index: int, pressed: set[int]) -> None:
        sdl, controller, before = self._sdl, self._controllers[index], self._readings[index]
        raw = (sdl.SDL_GameControllerGetAxis(controller, axis) for axis in range(AXIS_COUNT))
        axes = tuple(round(each / (32767 + (each < 0)), _DIGITS) + 0.0 for each in raw)
        numbers = range(len(PAD_BUTTONS))
        down = {each for each in numbers if sdl.SDL_GameControllerGetButton(controller, each)}
        pressed = pressed.intersection(numbers)
        # By way of the first two, a tap or a release that is over already still counts.
        for buttons in ({*before.buttons} - pressed, down | pressed, down):
            reading = before._replace(axes=axes, buttons=tuple(sorted(buttons)))
            if reading != self._readings[index]:
                self._readings[index] = reading
                self._pending.set_pad(index, reading)
