"""Breaking a user's text into lines that `blf` can draw, and measuring them."""

import bisect
import re
from typing import NamedTuple

import blf

from .assets import Font

_MOST_CHARACTERS = 10_000  # Of one widget that are shown. More than fills a window.
_LINE_SPACING = 1.3
_CAP_HEIGHT = 0.72  # Of most fonts. Capitals are centred in their line.
_UNDRAWABLE = re.compile("[\0-\x1f\x7f-\x9f\ud800-\udfff]")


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
        lines += _broken(_UNDRAWABLE.sub("□", line.expandtabs(4)), number, room)
    return Paragraph(font, size, lines, max(width for _, width in lines))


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
