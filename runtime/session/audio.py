"""Blender's `aud`, with a note kept of what scripts play, so that it stops with the game."""

import contextlib
import importlib
import tempfile
from pathlib import Path
from types import ModuleType
from typing import Any

import bpy

from ..core.errors import NotFoundError
from .null_audio import NullHandle, device_settings, is_null_device, snapshot


class Audio:
    def __init__(self) -> None:
        self._aud: Any = None
        self._handles: list[Any] = []
        self._music: list[Any] = []
        self._paused: list[Any] = []
        self._of_blocks: dict[Any, Any] = {}
        self._settings: dict[tuple[Any, str], Any] = {}  # Of the device, as the game found them.
        self._unheard = device_settings()  # What scripts set on a device that plays nothing.

    def module(self) -> ModuleType | None:
        """None in a Blender that was built without sound."""
        try:
            self._aud = aud = importlib.import_module("aud")
        except ImportError:
            return None
        members = {name: value for name, value in vars(aud).items() if not name.startswith("__")}
        members["Device"] = type("Device", (_Device,), {"_sounds": self, "__slots__": ()})
        members["PlaybackManager"] = lambda device: _Player(
            self, aud.PlaybackManager(device._real), device._is_silent
        )
        members["DynamicMusic"] = self._new_music
        # The names of Blender 2.79.
        members |= {f"AUD_{name}": value for name, value in members.items() if name.isupper()}
        module = ModuleType("aud", aud.__doc__)
        vars(module).update(members, device=members["Device"], Factory=aud.Sound)
        return module

    def sound_of(self, block: Any) -> Any:
        """The `aud.Sound` of a sound data-block. Blender has one only for those that it plays."""
        if block not in self._of_blocks:
            self._of_blocks[block] = None  # A file that cannot be read is tried only once.
            with contextlib.suppress(self._aud.error, OSError):
                self._of_blocks[block] = self._read(block)
        if self._of_blocks[block] is None:
            raise NotFoundError(f'the sound "{block.name}" cannot be read from {block.filepath}')
        return self._of_blocks[block]

    def _read(self, block: Any) -> Any:
        if block.packed_file is None:
            sound = self._aud.Sound.file(bpy.path.abspath(block.filepath, library=block.library))
            return sound if sound.specs else None  # Only reading its header shows that it is one.
        with tempfile.TemporaryDirectory() as folder:
            (path := Path(folder) / "packed").write_bytes(block.packed_file.data)
            return self._aud.Sound.file(str(path)).cache()

    @property
    def has_handles(self) -> bool:
        """Whether anything has been played, and not yet found to have ended."""
        return bool(self._handles or self._music)

    def pause(self, is_paused: bool) -> None:
        if is_paused:
            self._paused += [each for each in self._live() if each.pause()]
        else:
            while self._paused:
                self._paused.pop().resume()

    def stop(self) -> None:
        self._silence()
        self._unheard, self._of_blocks = device_settings(), {}
        while self._settings:
            (device, name), value = self._settings.popitem()
            with contextlib.suppress(self._aud.error):
                setattr(device, name, value)

    def _live(self) -> list[Any]:
        self._handles = [each for each in self._handles if each.status]
        return self._handles

    def _silence(self) -> None:
        for each in (*self._handles, *self._music):
            each.stop()
        self._handles, self._music, self._paused = [], [], []

    def _new_music(self, device: Any) -> Any:
        self._music.append(self._aud.DynamicMusic(device._real))
        return self._music[-1]


class _Player:
    """Stands before one of aud's, whose types cannot be subclassed."""

    __slots__ = ("_is_silent", "_owner", "_real")
    _is_silent: bool
    _owner: Audio
    _real: Any

    def __init__(self, owner: Audio, real: Any, is_silent: bool) -> None:
        object.__setattr__(self, "_is_silent", is_silent)
        object.__setattr__(self, "_owner", owner)
        object.__setattr__(self, "_real", real)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._real, name)

    def play(self, *args: Any, **kwargs: Any) -> Any:
        handle = self._real.play(*args, **kwargs)
        self._owner._live().append(handle)
        return NullHandle(handle) if self._is_silent else handle


class _Device(_Player):
    """Blender shares its device with the sequencer, so the game stops only its own sounds."""

    __slots__ = ()
    _sounds: Audio

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        real = self._sounds._aud.Device(*args, **kwargs)
        super().__init__(self._sounds, real, is_null_device(real))

    def __getattr__(self, name: str) -> Any:
        if self._is_silent and name in self._owner._unheard:
            return self._owner._unheard[name]
        return getattr(self._real, name)

    def __setattr__(self, name: str, value: Any) -> None:
        if self._is_silent and name in self._owner._unheard:
            self._owner._unheard[name] = snapshot(value)
            return
        settings, before = self._owner._settings, getattr(self._real, name)
        setattr(self._real, name, value)
        if all(name != known for _, known in settings):
            settings[self._real, name] = before

    def stopAll(self) -> None:
        self._owner._silence()
