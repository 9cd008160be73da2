"""Support for the null device: with no sound card, aud raises for volume, pitch or location."""

import math
from collections.abc import Callable
from types import ModuleType, SimpleNamespace
from typing import Any

_ORIGIN, _IDENTITY = (0.0, 0.0, 0.0), (1.0, 0.0, 0.0, 0.0)
DEVICE_SETTINGS = {
    "distance_model": 2, "doppler_factor": 1.0, "listener_location": _ORIGIN,
    "listener_orientation": _IDENTITY, "listener_velocity": _ORIGIN, "speed_of_sound": 343.3,
    "volume": 1.0,
}  # fmt: skip
HANDLE_SETTINGS = {
    "attenuation": 1.0, "cone_angle_inner": 360.0, "cone_angle_outer": 360.0,
    "cone_volume_outer": 0.0, "distance_maximum": math.inf, "distance_reference": 1.0,
    "keep": False, "location": _ORIGIN, "loop_count": 0, "orientation": _IDENTITY, "pitch": 1.0,
    "position": 0.0, "relative": True, "velocity": _ORIGIN, "volume": 1.0, "volume_maximum": 1.0,
    "volume_minimum": 0.0,
}  # fmt: skip
_STATUSES = {"PLAYING": 1, "PAUSED": 2, "STOPPED": 3}


def is_null_device(device: Any) -> bool:
    return getattr(device, "rate", None) == 0


class _Chainable(type):
    def __getattr__(cls, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return lambda *_, **__: cls()


class _SilentSound(metaclass=_Chainable):
    """Each of its effects, and each way to make one, gives another."""

    length, specs = 0, (48000.0, 2)

    def __init__(self, *_: Any) -> None:
        pass

    def __getattr__(self, name: str) -> Any:
        return getattr(type(self), name)


def silent_aud(warn: Callable[[], None]) -> ModuleType:
    """`aud` for a Blender that has none. As on the null device, each sound is over at once."""
    nothing: Any = dict.fromkeys(("pause", "resume", "stop", "stopAll", "lock", "unlock"), bool)

    def play(*_: Any, **__: Any) -> Any:
        warn()
        return SimpleNamespace(**HANDLE_SETTINGS, **nothing, status=0)

    def constant(name: str) -> int:
        if not name.isupper():
            raise AttributeError(f"This Blender was built without sound, so there is no aud.{name}")
        return _STATUSES.get(name.rpartition("_")[2], 0)

    device = SimpleNamespace(**DEVICE_SETTINGS, **nothing, play=play, rate=0, channels=0, format=0)
    module = ModuleType("aud")
    vars(module).update(Sound=_SilentSound, Factory=_SilentSound, Handle=SimpleNamespace)
    vars(module).update(Device=lambda *_, **__: device, device=lambda: device)
    vars(module).update(__getattr__=constant, error=type("error", (Exception,), {}))
    return module
