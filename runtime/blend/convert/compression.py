"""Reading the two ends of a .blend, which may be compressed, without unpacking it to disk."""

import gzip
import os
import struct
import zlib
from pathlib import Path
from typing import Any, BinaryIO

from ...core.errors import LoadError

_GZIP, _ZSTD, _SEEK_TABLE = b"\x1f\x8b", b"\x28\xb5\x2f\xfd", b"\xb1\xea\x92\x8f"
_HEAD = 17  # The longest header.
_TAIL = 1 << 20  # A file ends with the names of its types, which take a tenth of this.
_BRICK_TYPE = b"\0bActuator\0"


class NoZstdError(LoadError):
    """zstandard is not installed. A Linux distribution packages it apart from Blender."""


def has_old_layout(path: Path) -> bool:
    """Whether a Blender with a game engine saved it. Each save asks, so only the end is read."""
    try:
        return _BRICK_TYPE in read_ends(path, only_tail=True)[1]
    except OSError:  # Opening it will tell what is wrong.
        return False


def read_ends(path: Path, only_tail: bool = False) -> tuple[bytes, bytes]:
    """The first and last bytes of a file, once decompressed. A broken stream has no last bytes."""
    with path.open("rb") as file:
        head, size = file.read(_HEAD), file.seek(0, os.SEEK_END)
        if head.startswith(_GZIP):
            file.seek(0)
            return _ends(gzip.GzipFile(fileobj=file), EOFError, zlib.error, gzip.BadGzipFile)
        if head.startswith(_ZSTD):
            try:
                import zstandard
            except ImportError:
                cause = "it is compressed, and Python's zstandard is not installed"
                raise NoZstdError(f"Cannot read {path}: {cause}") from None
            file.seek(_last_frames(file, size) if only_tail else 0)
            stream = zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True)
            return _ends(stream, zstandard.ZstdError)
        file.seek(max(0, size - _TAIL))
        return head, file.read()


def _ends(stream: Any, *errors: type[Exception]) -> tuple[bytes, bytes]:
    head = b""
    try:
        head = tail = stream.read(_HEAD)
        while chunk := stream.read(_TAIL):
            tail = (tail + chunk)[-_TAIL:]
    except errors:
        return head, b""
    return head, tail


def _last_frames(file: BinaryIO, size: int) -> int:
    """The offset of the zstd frames that hold the tail, by the seek table that Blender appends."""
    file.seek(max(0, size - 9))
    count, flags, mark = struct.unpack("<IB4s", file.read().rjust(9))
    if mark != _SEEK_TABLE or flags or 8 * count > size - 9:
        return 0
    file.seek(size - 9 - 8 * count)
    frames, held = list(struct.iter_unpack("<II", file.read(8 * count))), 0
    while frames and held < _TAIL:
        held += frames.pop()[1]
    return sum(packed for packed, _ in frames)
