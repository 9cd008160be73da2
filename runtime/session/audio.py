"""A game's audio: a wrapper of Blender's `aud` module."""

import contextlib
import importlib
import tempfile
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

import bpy

from ..core.errors import NotFoundError
from .null_audio import DEVICE_SETTINGS, NullHandle, is_null_device, snapshot


class Audio:
    """Tracks the sounds that a game plays, so that they pause and stop with it."""

    def __init__(self) -> None:
        self.aud: Any = None
        self._handles: list[Any] = []
        self._music: list[Any] = []
        self._paused: list[Any] = []
        self._cache: dict[Any, Any] = {}
        self.saved_settings: dict[tuple[Any, str], Any] = {}  # The device's, to restore.
        self.null_settings = dict(DEVICE_SETTINGS)  # What scripts set on the null device.

    def module(self, find: Callable[[Any], Any] | None = None) -> ModuleType | None:
        """The `aud` that scripts import, or None in a Blender that was built without sound.

        `find` gives the file that an old game means by a path.
        """
        try:
            self.aud = aud = importlib.import_module("aud")
        except ImportError:
            return None
        members = {name: value for name, value in vars(aud).items() if not name.startswith("__")}
        members["Device"] = type("Device", (_Device,), {"_of_game": self, "__slots__": ()})
        members["PlaybackManager"] = lambda device: _Proxy(
            self, aud.PlaybackManager(device._real), device._is_null
        )
        members["DynamicMusic"] = self._new_music
        # The names of Blender 2.79.
        members |= {f"AUD_{name}": value for name, value in members.items() if name.isupper()}
        module = ModuleType("aud", aud.__doc__)
        members["Factory"] = _factory(aud.Sound, find or str)
        members["Sound"] = members["Factory"] if find else aud.Sound
        vars(module).update(members, device=members["Device"])
        return module

    def sound_of(self, block: Any) -> Any:
        """The `aud.Sound` of a sound data-block. Blender has one only for those that it plays."""
        if block not in self._cache:
            self._cache[block] = None  # A file that cannot be read is tried only once.
            with contextlib.suppress(self.aud.error, OSError):
                self._cache[block] = self._read(block)
        if self._cache[block] is None:
            raise NotFoundError(f'the sound "{block.name}" cannot be read from {block.filepath}')
        return self._cache[block]

    def _read(self, block: Any) -> Any:
        if block.packed_file is None:
            sound = self.aud.Sound.file(bpy.path.abspath(block.filepath, library=block.library))
            return sound if sound.specs else None  # Only reading its header shows that it is one.
        with tempfile.TemporaryDirectory() as folder:
            (path := Path(folder) / "packed").write_bytes(block.packed_file.data)
            return self.aud.Sound.file(str(path)).cache()

    @property
    def has_handles(self) -> bool:
        """Whether anything has been played, and not yet found to have ended."""
        return bool(self._handles or self._music)

    def pause(self, is_paused: bool) -> None:
        if is_paused:
            self._paused += [each for each in self.live_handles() if each.pause()]
        else:
            while self._paused:
                self._paused.pop().resume()

    def stop(self) -> None:
        self.stop_all()
        self.null_settings, self._cache = dict(DEVICE_SETTINGS), {}
        while self.saved_settings:
            (device, name), value = self.saved_settings.popitem()
            with contextlib.suppress(self.aud.error):
                setattr(device, name, value)

    def live_handles(self) -> list[Any]:
        self._handles = [each for each in self._handles if each.status]
        return self._handles

    def stop_all(self) -> None:
        for each in (*self._handles, *self._music):
            each.stop()
        self._handles, self._music, self._paused = [], [], []

    def _new_music(self, device: Any) -> Any:
        self._music.append(self.aud.DynamicMusic(device._real))
        return self._music[-1]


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

    def play(self, *args: Any, **kwargs: Any) -> Any:
        handle = self._real.play(*args, **kwargs)
        self._audio.live_handles().append(handle)
        return NullHandle(handle) if self._is_null else handle


class _Device(_Proxy):
    """`aud.Device`. The sequencer shares the real one, so the game stops only its own sounds."""

    __slots__ = ()
    _of_game: Audio

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        real = self._of_game.aud.Device(*args, **kwargs)
        super().__init__(self._of_game, real, is_null_device(real))

    def __getattr__(self, name: str) -> Any:
        if self._is_null and name in self._audio.null_settings:
            return self._audio.null_settings[name]
        return getattr(self._real, name)

    def __setattr__(self, name: str, value: Any) -> None:
        if self._is_null and name in self._audio.null_settings:
            self._audio.null_settings[name] = snapshot(value)
            return
        settings, before = self._audio.saved_settings, getattr(self._real, name)
        setattr(self._real, name, value)
        if all(name != known for _, known in settings):
            settings[self._real, name] = before

    def stopAll(self) -> None:
        self._audio.stop_all()
