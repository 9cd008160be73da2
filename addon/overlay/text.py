"""Text on the screen: tables of names and values, and the errors of scripts."""

import blf

from ..viewport.game_rect import Box
from .lines import PICKED
from .readouts import Table
from .shapes import fill

# In pixels at a scale of 1.
FONT_SIZE, PADDING, MARGIN, _ROW, _GAP = 11, 7, 12, 15, 16
TEXT, _BACKING, _ALARM = (0.92, 0.92, 0.92, 1.0), (0.05, 0.05, 0.05, 0.7), (0.3, 0.03, 0.03, 0.92)


def draw_table(table: Table, x: float, y: float, scale: float) -> float:
    """Draw a table upwards from its bottom left corner, and return the width that it takes."""
    names, values = (max(blf.dimensions(0, row[side])[0] for row in table) for side in (0, 1))
    padding, row_height = PADDING * scale, _ROW * scale
    right = x + names + values + 2 * padding + _GAP * scale * bool(values)
    top = y + len(table) * row_height + padding
    fill((x, y, right, top), _BACKING)
    for number, (name, value) in enumerate(table):
        base = top - (number + 1) * row_height
        blf.color(0, *(TEXT if number else PICKED))
        value_x = right - padding - blf.dimensions(0, value)[0]
        for text, left in ((name, x + padding), (value, value_x)):
            blf.position(0, left, base, 0)
            blf.draw(0, text)
    return float(right - x + MARGIN * scale)


def draw_errors(rows: Table, visible: Box, scale: float) -> None:
    """Draw errors in the top left corner: each place, and under it its cause."""
    padding, row_height = PADDING * scale, _ROW * scale
    x, top = visible.left + MARGIN * scale, visible.top - MARGIN * scale
    room = visible.width - 2 * (MARGIN * scale + padding)
    lines = [(_cut(text, room), side) for row in rows for side, text in enumerate(row) if text]
    right = x + max(blf.dimensions(0, text)[0] for text, _ in lines) + 2 * padding
    fill((x, top - len(lines) * row_height - padding, right, top), _ALARM)
    for number, (text, is_cause) in enumerate(lines, 1):
        blf.color(0, *(TEXT if is_cause else PICKED))
        blf.position(0, x + padding, top - number * row_height, 0)
        blf.draw(0, text)


def _cut(text: str, room: float) -> str:
    while len(text) > 1 and (width := blf.dimensions(0, text)[0]) > room:
        text = text[: max(0, min(len(text) - 2, int(len(text) * room / width)))] + "…"
    return text
