"""Audio clips: what is read from a sound data-block or a file, once for each game."""

import importlib
import math
import re
import tempfile
import wave
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import bpy

from ...core.errors import NotFoundError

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


def clip_of(name: str, sound: Any) -> AudioClip:
    """The clip of an `aud.Sound`, which may be endless."""
    (rate, channels), length = sound.specs, sound.length
    seconds = length / rate if length >= 0 and rate else math.inf
    return AudioClip(name, sound, seconds, channels, sound)


class AudioClips:
    """Reads and keeps clips. They hold no data-block, so a library can be freed under them."""

    def __init__(self) -> None:
        self._read: dict[int | str, AudioClip | str] = {}  # Or why it could not be.
        self._folder: tempfile.TemporaryDirectory[str] | None = None

    @cached_property
    def aud(self) -> Any:
        """Blender's `aud`, or None in one that was built without sound."""
        try:
            return importlib.import_module("aud")
        except ImportError:
            return None

    def of_block(self, block: Any) -> AudioClip:
        key = block.session_uid
        if key not in self._read:
            if block.packed_file:
                path, source = self._unpack(block), "its packed data"
            else:
                source = bpy.path.abspath(block.filepath, library=block.library)
                path = Path(source)
            self._read[key] = self._load(block.name, path, source, block.use_mono)
        return self._known(key)

    def of_file(self, path: str) -> AudioClip:
        if path not in self._read:
            self._read[path] = self._load(Path(path).name, Path(path), path, is_mono=False)
        return self._known(path)

    def close(self) -> None:
        self._read = {}
        if self._folder:
            self._folder.cleanup()
            self._folder = None

    def _known(self, key: int | str) -> AudioClip:
        if isinstance(found := self._read[key], str):
            raise NotFoundError(found)
        return found

    def _unpack(self, block: Any) -> Path:
        """A temporary file of its data, since `aud` decodes nothing else."""
        self._folder = self._folder or tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        path = Path(self._folder.name) / str(block.session_uid)
        path.write_bytes(block.packed_file.data)
        return path

    def _load(self, name: str, path: Path, source: str, is_mono: bool) -> AudioClip | str:
        cause = "there is no such file"
        if path.is_file():
            cause = "it is not sound, or is damaged"
            if clip := self._decode(name, path) if self.aud else _from_header(name, path):
                return as_mono(clip) if is_mono else clip
        return f'The sound "{name}" cannot be read from {source}: {cause}'

    def _decode(self, name: str, path: Path) -> AudioClip | None:
        try:
            clip = clip_of(name, self.aud.Sound.file(str(path)))
            is_long = _LONGEST_DECODED < clip.seconds < math.inf
            return clip if is_long else clip_of(name, clip.sound.cache())
        except self.aud.error:
            return None


def as_mono(clip: AudioClip) -> AudioClip:
    """The clip mixed down, since only one channel can come from a place."""
    if clip.channels == 1:
        return clip
    return clip._replace(sound=clip.sound and clip.sound.rechannel(1), channels=1)


def _from_header(name: str, path: Path) -> AudioClip | None:
    """What can be known with no `aud`: the length of a PCM WAV, and that another file is sound."""
    unknown = AudioClip(name, None, _UNKNOWN_SECONDS, 1, path)
    try:
        with path.open("rb") as file:
            if _SIGNATURES.match(file.read(8)):
                return unknown
            file.seek(0)
            with wave.open(file) as header:
                seconds = header.getnframes() / header.getframerate()
                return AudioClip(name, None, seconds, header.getnchannels(), path)
    except wave.Error as error:
        return unknown if str(error).startswith("unknown") else None  # Another encoding.
    except (OSError, EOFError, RuntimeError, ZeroDivisionError):
        return None
