"""Audio clips: what is read from a sound data-block or a file, once for each game."""

import importlib
import math
import os
import re
import tempfile
import wave
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import bpy

from ...core.errors import NotFoundError
from ...core.wording import printable

_LONGEST_DECODED = 10.0  # Seconds, or 4 MB in stereo. A longer clip is streamed from its file.
_UNKNOWN_SECONDS = 1.0
# How the other files that Blender plays begin: WAV, Ogg, FLAC, AIFF, AU, CAF, MP3, AAC, AC-3,
# Matroska and MP4.
_SIGNATURES = re.compile(
    rb"RF64|OggS|fLaC|FORM|\.snd|caff|ID3|\xff[\xe0-\xff]|\x0b\x77|\x1a\x45\xdf\xa3|....ftyp",
    re.DOTALL,
)


class AudioClip(NamedTuple):
    name: str
    sound: Any  # An `aud.Sound`, or None in a Blender that has none.
    seconds: float
    channels: int
    origin: object  # The same in a clip and in those that are made from it.


def _clip_of(name: str, sound: Any) -> AudioClip:
    """The clip of an `aud.Sound`, which may be endless."""
    (rate, channels), length = sound.specs, sound.length
    seconds = length / rate if length >= 0 and rate else math.inf
    return AudioClip(name, sound, seconds, channels, sound)


class AudioClips:
    """Reads and keeps clips. They hold no data-block, so a library can be freed under them."""

    def __init__(self) -> None:
        self._read: dict[object, AudioClip | None] = {}  # What is not sound is tried only once.
        self._folder: tempfile.TemporaryDirectory[str] | None = None
        # For scripts' own sounds, since finding a length opens the file: 2 ms for an Ogg.
        self.of_sound = lru_cache(maxsize=64)(_clip_of)

    @cached_property
    def aud(self) -> Any:
        """Blender's `aud`, or None in one that was built without sound."""
        try:
            return importlib.import_module("aud")
        except ImportError:
            return None

    def of_block(self, block: Any) -> AudioClip:
        library = block.library
        if block.packed_file:
            # Not by its identity: a level's file is linked anew each time that it is loaded.
            key = library and library.filepath, block.name, block.packed_file.size
            if key not in self._read:
                self._read[key] = self._load(self._unpack(block))
            clip = _named(self._read[key], block.name, "its packed data")
        else:
            clip = self.of_file(bpy.path.abspath(block.filepath, library=library), block.name)
        return as_mono(clip) if block.use_mono else clip

    def of_file(self, path: str, name: str = "") -> AudioClip:
        file = Path(os.path.normpath(path))
        name = name or file.name
        if file not in self._read:
            if not os.path.isfile(file):  # noqa: PTH113  (which raises for no name)
                raise _unreadable(name, path, "there is no such file")
            self._read[file] = self._load(file)
        return _named(self._read[file], name, path)

    def close(self) -> None:
        self._read = {}
        self.of_sound.cache_clear()
        if self._folder:
            self._folder.cleanup()
            self._folder = None

    def _unpack(self, block: Any) -> Path:
        """A temporary file of its data, since `aud` decodes nothing else."""
        self._folder = self._folder or tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        path = Path(self._folder.name) / str(len(self._read))
        path.write_bytes(block.packed_file.data)
        return path

    def _load(self, path: Path) -> AudioClip | None:
        if self.aud is None:
            return _from_header(path)
        try:
            clip = _clip_of("", self.aud.Sound.file(str(path)))
            is_long = _LONGEST_DECODED < clip.seconds < math.inf
            return clip if is_long else _clip_of("", clip.sound.cache())
        except self.aud.error:
            return None


def as_mono(clip: AudioClip) -> AudioClip:
    """The clip mixed down, since only one channel can come from a place."""
    if clip.channels == 1:
        return clip
    return clip._replace(sound=clip.sound and clip.sound.rechannel(1), channels=1)


def _named(clip: AudioClip | None, name: str, source: str) -> AudioClip:
    if clip is None:
        raise _unreadable(name, source, "it is not sound, or is damaged")
    return clip._replace(name=name)


def _unreadable(name: str, source: str, cause: str) -> NotFoundError:
    return NotFoundError(printable(f'The sound "{name}" cannot be read from {source}: {cause}'))


def _from_header(path: Path) -> AudioClip | None:
    """What can be known with no `aud`: the length of a PCM WAV, and that another file is sound."""
    unknown = AudioClip("", None, _UNKNOWN_SECONDS, 1, path)
    try:
        with path.open("rb") as file:
            if _SIGNATURES.match(file.read(8)):
                return unknown
            file.seek(0)
            with wave.open(file) as header:
                seconds = header.getnframes() / header.getframerate()
                return AudioClip("", None, seconds, header.getnchannels(), path)
    except wave.Error as error:
        return unknown if str(error).startswith("unknown") else None  # Another encoding.
    except (OSError, EOFError, RuntimeError, ZeroDivisionError):
        return None
