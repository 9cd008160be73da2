"""Breaking a user's text into lines that `blf` can draw, and measuring them."""

import bisect
import functools
import re
import unicodedata
from typing import Any, NamedTuple

import blf

from .assets import Font

_MOST_CHARACTERS = 10_000  # Of one widget that are shown. More than fills a window.
_LINE_SPACING = 1.3
_CAP_HEIGHT = 0.72  # Of most fonts. Capitals are centred in their line.
_UNDRAWABLE = re.compile("[\0-\x1f\x7f-\x9f\ud800-\udfff]")
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_UNKNOWN_TO_BIDI = "", "LRI", "RLI", "FSI", "PDI"  # Unassigned or invisible characters.


class Paragraph(NamedTuple):
    """Wrapped text, in pixels."""

    font: Font
    size: int
    lines: list[tuple[str, int]]  # Each with its width.
    width: int

    @property
    def line_height(self) -> int:
        return round(self.size * _LINE_SPACING)

    @property
    def height(self) -> int:
        return self.line_height * len(self.lines)

    @property
    def baseline(self) -> int:
        """From the top of a line."""
        return round((self.line_height + self.size * _CAP_HEIGHT) / 2)


def wrap(text: str, font: Font, size: int, room: int) -> Paragraph:
    """Break text at its line ends, and wherever it is wider than `room`."""
    if len(text) > _MOST_CHARACTERS:
        text = text[:_MOST_CHARACTERS] + "…"
    number, lines = font.select(size), []
    for line in text.splitlines() or [""]:
        drawable = _UNDRAWABLE.sub("□", line.expandtabs(4))
        broken = _broken_bidirectional if _RIGHT_TO_LEFT.search(drawable) else _broken
        lines += broken(drawable, number, room)
    return Paragraph(font, size, lines, max(width for _, width in lines))


def _broken_bidirectional(line: str, font: int, room: int) -> list[tuple[str, int]]:
    """`blf` draws letters one by one from the left, so join Arabic and put each line in order."""
    from bidi.algorithm import get_display

    known = "".join(c for c in line if unicodedata.bidirectional(c) not in _UNKNOWN_TO_BIDI)
    joined = _reshaper().reshape(known)
    strong = (kind for kind in map(unicodedata.bidirectional, joined) if kind in ("L", "R", "AL"))
    direction = "L" if next(strong, "L") == "L" else "R"
    return [(get_display(e, base_dir=direction), width) for e, width in _broken(joined, font, room)]


@functools.cache
def _reshaper() -> Any:
    from arabic_reshaper import ArabicReshaper

    return ArabicReshaper({"delete_harakat": False})


def _broken(line: str, font: int, room: int) -> list[tuple[str, int]]:
    def width_to(end: int) -> int:
        return round(blf.dimensions(font, line[:end])[0])

    lines: list[tuple[str, int]] = []
    while True:
        most = 64  # Doubled, so that a long line is not measured whole for each of its parts.
        while (width := width_to(most)) <= room and most < len(line):
            most *= 2
        if width <= room or len(line) <= 1:
            return [*lines, (line, width)]
        fitting = max(1, bisect.bisect_right(range(1, most), room, key=width_to))
        end = space if (space := line.rfind(" ", 0, fitting + 1)) > 0 else fitting
        lines.append((line[:end], width_to(end)))
        if not (line := line[end:].lstrip(" ")):
            return lines
