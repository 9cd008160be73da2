"""The `aud` that scripts import: Blender's own, whose sounds join the game's voices."""

import contextlib
from collections.abc import Callable
from types import ModuleType
from typing import Any

from .audio import Audio
from .clips import AudioClip
from .null_device import DEVICE_SETTINGS, HANDLE_SETTINGS, is_null_device
from .voice import Voice

_NAME = "aud"  # Of its voices, since an `aud.Sound` does not say what it was made from.
_MIRRORED = "volume", "pitch", "loop_count", "position"


def aud_module(audio: Audio, find: Callable[[Any], Any] | None) -> ModuleType | None:
    """None in a Blender with no `aud`. `find` gives the file that an old game means by a path."""
    if (aud := audio.clips.aud) is None:
        return None

    def new_music(device: Any) -> Any:
        audio.output.music.append(aud.DynamicMusic(device._real))
        return audio.output.music[-1]

    members = {name: value for name, value in vars(aud).items() if not name.startswith("__")}
    members["Device"] = type("Device", (_Device,), {"_of_game": audio, "__slots__": ()})
    members["PlaybackManager"] = lambda device: _Proxy(
        audio, aud.PlaybackManager(device._real), device._is_null
    )
    members["DynamicMusic"] = new_music
    # The names of Blender 2.79.
    members |= {f"AUD_{name}": value for name, value in members.items() if name.isupper()}
    module = ModuleType("aud", aud.__doc__)
    members["Factory"] = _factory(aud.Sound, find or str)
    members["Sound"] = members["Factory"] if find else aud.Sound
    vars(module).update(members, device=members["Device"])
    return module


def _factory(real: Any, find: Callable[[Any], Any]) -> type:
    """What stands for the class `aud.Sound`, which cannot be subclassed. Its sounds are real."""

    class Factory(type):
        def __call__(cls, filename: Any, *more: Any) -> Any:
            return real(str(find(filename)), *more)

        file = __call__

        def buffer(cls, data: Any, *rate: Any) -> Any:
            return data.cache() if isinstance(data, real) else real.buffer(data, *rate)

        def __getattr__(cls, name: str) -> Any:
            return getattr(real, name)

        def __instancecheck__(cls, value: Any) -> bool:
            return isinstance(value, real)

    return Factory("Sound", (), {})


def _snapshot(value: Any) -> Any:
    """A copy of a setting, since a script's `worldPosition` goes on changing."""
    return tuple(value) if hasattr(value, "__len__") else value


class _Handle:
    """`aud.Handle`, which tells its voice what is done to it."""

    __slots__ = ("_real", "_settings", "_voice")
    _real: Any
    _settings: dict[str, Any]  # On the null device, which refuses them.
    _voice: Voice

    def __init__(self, real: Any, voice: Voice, is_null: bool) -> None:
        object.__setattr__(self, "_real", real)
        object.__setattr__(self, "_voice", voice)
        object.__setattr__(self, "_settings", dict(HANDLE_SETTINGS) if is_null else {})

    @property  # type: ignore[misc]
    def __class__(self) -> Any:
        """The real handle's class, for `isinstance`, since aud's types cannot be subclassed."""
        return type(self._real)

    def __getattr__(self, name: str) -> Any:
        return self._settings[name] if name in self._settings else getattr(self._real, name)

    def __setattr__(self, name: str, value: Any) -> None:
        if name in self._settings:
            self._settings[name] = _snapshot(value)
        else:
            setattr(self._real, name, value)
        if name in _MIRRORED and (name != "pitch" or value > 0):
            setattr(self._voice, name, int(value) if name == "loop_count" else float(value))

    def pause(self) -> Any:
        self._voice.is_held = True
        return self._real.pause()

    def resume(self) -> Any:
        self._voice.is_held = False
        return self._real.resume()

    def stop(self) -> Any:
        self._voice.is_over = True
        return self._real.stop()


class _Proxy:
    """A proxy for an aud object that plays sounds, since aud's types cannot be subclassed."""

    __slots__ = ("_audio", "_is_null", "_real")
    _is_null: bool
    _audio: Audio
    _real: Any

    def __init__(self, audio: Audio, real: Any, is_null: bool) -> None:
        object.__setattr__(self, "_is_null", is_null)
        object.__setattr__(self, "_audio", audio)
        object.__setattr__(self, "_real", real)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._real, name)

    def play(self, sound: Any, *args: Any, **kwargs: Any) -> Any:
        audio, handle = self._audio, self._real.play(sound, *args, **kwargs)
        clip = AudioClip(_NAME, sound, 0.0, 1, sound)
        with contextlib.suppress(audio.clips.aud.error):  # The null device opens no file.
            clip = audio.clips.of_sound(_NAME, sound)
        voice = Voice(clip, audio.listener_of(audio.session.current), handle=handle)
        voice.is_scripts = voice.outlasts_scene = True
        audio.output.keep(handle)
        audio.start_limited(voice)
        return _Handle(handle, voice, self._is_null)


class _Device(_Proxy):
    """`aud.Device`. The sequencer shares the real one, so the game stops only its own sounds."""

    __slots__ = ()
    _of_game: Audio

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        real = self._of_game.clips.aud.Device(*args, **kwargs)
        super().__init__(self._of_game, real, is_null_device(real))

    def __getattr__(self, name: str) -> Any:
        if name in DEVICE_SETTINGS:
            return self._audio.device_settings()[name]
        return getattr(self._real, name)

    def __setattr__(self, name: str, value: Any) -> None:
        audio = self._audio
        if not (self._is_null and name in DEVICE_SETTINGS):
            audio.output.set(self._real, name, value * audio.volume if name == "volume" else value)
        audio.set_by_scripts[name] = _snapshot(value)

    def stopAll(self) -> None:
        self._audio.stop_all()
