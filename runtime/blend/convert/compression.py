"""A .blend's bytes, whatever its compression. This does not import bpy."""

import contextlib
import ctypes
import gzip
import os
import struct
import tempfile
import zlib
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import Any, BinaryIO

from ...core.errors import LoadError

_GZIP, _ZSTD, _SEEK_TABLE = b"\x1f\x8b", b"\x28\xb5\x2f\xfd", b"\xb1\xea\x92\x8f"
# A file ends with the names of its types, which take a tenth of this.
_TAIL = 1 << 20
_BRICK_TYPE = b"\0bActuator\0"


class UnpackingError(Exception):
    """The message is the cause."""


class NoZstdError(UnpackingError):
    pass


def has_old_layout(path: Path) -> bool:
    """Whether a Blender with a game engine saved it. Only its end is read, where that can be."""
    tail = b""
    try:
        for chunk in _chunks(path, only_end=True):
            tail = (tail + chunk)[-_TAIL:]
    except (OSError, UnpackingError):  # Opening it will tell what is wrong.
        return False
    return _BRICK_TYPE in tail


def check_readable(path: Path) -> None:
    """Blender can open a file that we cannot decompress, which would pass for having no game."""
    try:
        with contextlib.closing(_chunks(path, only_end=True)) as chunks:
            next(chunks, None)
    except (OSError, UnpackingError) as error:
        raise LoadError(f"Cannot read the game data of {path}: {error}") from None


@contextlib.contextmanager
def unpacked(path: Path) -> Iterator[Path]:
    """The file itself, unless it is compressed."""
    with path.open("rb") as file:
        is_packed = file.read(4).startswith((_GZIP, _ZSTD))
    if not is_packed:
        yield path
        return
    with tempfile.TemporaryDirectory() as folder:
        with (plain := Path(folder, "plain.blend")).open("wb") as file:
            file.writelines(_chunks(path, only_end=False))
        yield plain


def _chunks(path: Path, only_end: bool) -> Generator[bytes, None, None]:
    with path.open("rb") as file:
        magic, size = file.read(4), file.seek(0, os.SEEK_END)
        if magic.startswith(_GZIP):
            file.seek(0)
            yield from _read(gzip.GzipFile(fileobj=file), EOFError, zlib.error)
        elif magic == _ZSTD:
            file.seek(_last_frames(file, size) if only_end else 0)
            yield from _from_zstd(file)
        else:
            file.seek(max(0, size - _TAIL) * only_end)
            yield from _read(file)


def _read(stream: Any, *faults: type[Exception]) -> Iterator[bytes]:
    try:
        while chunk := stream.read(_TAIL):
            yield chunk
    except faults as error:
        raise UnpackingError(str(error)) from None


def _last_frames(file: BinaryIO, size: int) -> int:
    """Where those begin that hold the tail, by the table of sizes that Blender appends."""
    file.seek(max(0, size - 9))
    count, flags, mark = struct.unpack("<IB4s", file.read().rjust(9))
    if mark != _SEEK_TABLE or flags or 8 * count > size - 9:
        return 0
    file.seek(size - 9 - 8 * count)
    frames, held = list(struct.iter_unpack("<II", file.read(8 * count))), 0
    while frames and held < _TAIL:
        held += frames.pop()[1]
    return sum(packed for packed, _ in frames)


def _from_zstd(file: BinaryIO) -> Iterator[bytes]:
    try:
        import zstandard
    except ImportError:
        return _from_libzstd(file)
    stream = zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True)
    return _read(stream, zstandard.ZstdError)


class _Buffer(ctypes.Structure):
    _fields_ = (("data", ctypes.c_char_p), ("size", ctypes.c_size_t), ("used", ctypes.c_size_t))


def _from_libzstd(file: BinaryIO) -> Iterator[bytes]:
    """A distribution's Blender may lack the Python module, but it is linked to the library."""
    try:
        library = ctypes.CDLL("libzstd.so.1")
    except OSError:
        raise NoZstdError("it is compressed, and Python's zstandard is not installed") from None
    library.ZSTD_createDStream.restype = ctypes.c_void_p
    library.ZSTD_decompressStream.restype = ctypes.c_ssize_t  # An error is a negative size.
    stream, space = (
        ctypes.c_void_p(library.ZSTD_createDStream()),
        ctypes.create_string_buffer(_TAIL),
    )
    try:
        for chunk in _read(file):
            source, is_full = _Buffer(chunk, len(chunk), 0), False
            while source.used < source.size or is_full:
                target = _Buffer(ctypes.cast(space, ctypes.c_char_p), _TAIL, 0)
                buffers = ctypes.byref(target), ctypes.byref(source)
                if library.ZSTD_decompressStream(stream, *buffers) < 0:
                    raise UnpackingError("it cannot be decompressed")
                is_full = target.used == _TAIL
                yield ctypes.string_at(space, target.used)
    finally:
        library.ZSTD_freeDStream(stream)
