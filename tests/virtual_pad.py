"""SDL's virtual gamepads, which reach a game by the same code as real ones.

It needs only PySDL2, so a window test can send this file's text to Blender.
"""

import ctypes
import warnings

with warnings.catch_warnings():
    warnings.simplefilter("ignore")
    import sdl2

_AXES = ("leftx", "lefty", "rightx", "righty", "lefttrigger", "righttrigger")


class VirtualPad:
    """A pad that is plugged in from now until `unplug`. Controls have SDL's names."""

    def __init__(self, name="Virtual Pad"):
        self.motors = (0, 0)  # As last set, from 0 to 65535.
        sdl2.SDL_SetHint(b"SDL_NO_SIGNAL_HANDLERS", b"1")
        assert sdl2.SDL_InitSubSystem(sdl2.SDL_INIT_GAMECONTROLLER) == 0, sdl2.SDL_GetError()
        self._description = description = sdl2.SDL_VirtualJoystickDesc()
        description.version = sdl2.SDL_VIRTUAL_JOYSTICK_DESC_VERSION
        description.type = sdl2.SDL_JOYSTICK_TYPE_GAMECONTROLLER
        description.naxes, description.nbuttons, description.name = len(_AXES), 15, name.encode()
        description.Rumble = type(description.Rumble)(self._rumble)
        device = sdl2.SDL_JoystickAttachVirtualEx(ctypes.byref(description))
        assert device >= 0, sdl2.SDL_GetError()
        self._joystick = sdl2.SDL_JoystickOpen(device)
        self.move(lefttrigger=0, righttrigger=0)

    def press(self, button, is_down=True):
        """`button` is "a", "start", "dpup", "leftshoulder" and so on."""
        number = sdl2.SDL_GameControllerGetButtonFromString(button.encode())
        assert sdl2.SDL_JoystickSetVirtualButton(self._joystick, number, is_down) == 0
        sdl2.SDL_JoystickUpdate()

    def release(self, button):
        self.press(button, False)

    def move(self, **axes):
        """Sticks go from -1 to 1, with Y down, and triggers from 0 to 1."""
        for name, value in axes.items():
            whole = 2 * value - 1 if name.endswith("trigger") else value
            raw = round(whole * (32767 + (whole < 0)))
            assert sdl2.SDL_JoystickSetVirtualAxis(self._joystick, _AXES.index(name), raw) == 0
        sdl2.SDL_JoystickUpdate()

    def unplug(self):
        if joystick := self._joystick:
            self._joystick = None
            instances = map(sdl2.SDL_JoystickGetDeviceInstanceID, range(sdl2.SDL_NumJoysticks()))
            sdl2.SDL_JoystickDetachVirtual(
                [*instances].index(sdl2.SDL_JoystickInstanceID(joystick))
            )
            sdl2.SDL_JoystickClose(joystick)
            sdl2.SDL_QuitSubSystem(sdl2.SDL_INIT_GAMECONTROLLER)

    def _rumble(self, _, low, high):
        self.motors = low, high
        return 0
