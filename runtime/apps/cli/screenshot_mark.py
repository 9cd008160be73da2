"""Telling a screenshot from the user's own pictures, which it must never replace.

Its last bytes hold a mark with a digest of the rest, in a place that each format's readers pass
over. So one that has been edited since counts as the user's.
"""

import hashlib
import re
import struct
import zlib
from pathlib import Path

_NAME = b"Playgraph\0screenshot "  # As a PNG's text: a keyword, a null and a value.
_DIGITS = 33  # With the name, an even length, as a WebP's chunks must have.
_MARK = re.compile(re.escape(_NAME) + b"([0-9a-f]{%d})" % _DIGITS)
_LENGTH = len(_NAME) + _DIGITS
_TGA_FOOTER = 26


def marked(picture: bytes) -> bytes:
    if picture.startswith(b"\x89PNG"):  # A text chunk, before the last one.
        before = picture[:-12] + struct.pack(">I4s", _LENGTH, b"tEXt")
        mark = _mark(before)
        return before + mark + struct.pack(">I", zlib.crc32(b"tEXt" + mark)) + picture[-12:]
    before, after = picture, b""
    if picture.startswith(b"\xff\xd8"):  # A comment, before the end marker.
        before, after = picture[:-2] + struct.pack(">2sH", b"\xff\xfe", _LENGTH + 2), picture[-2:]
    elif picture.startswith(b"RIFF"):  # One more chunk.
        size, head = struct.pack("<I", len(picture) + _LENGTH), struct.pack("<I", _LENGTH)
        before = b"RIFF" + size + picture[8:] + b"plgr" + head
    elif picture.endswith(b"TRUEVISION-XFILE.\0"):
        before, after = picture[:-_TGA_FOOTER], picture[-_TGA_FOOTER:]
    return before + _mark(before) + after


def is_screenshot(path: Path) -> bool:
    with path.open("rb") as file:
        end = file.seek(max(0, path.stat().st_size - _LENGTH - _TGA_FOOTER))
        if found := _MARK.search(file.read()):
            file.seek(0)
            return _mark(file.read(end + found.start())) == found[0]
    return False


def _mark(before: bytes) -> bytes:
    return _NAME + hashlib.sha256(before).hexdigest()[:_DIGITS].encode()
