"""The old engine's bitmap fonts: images whose top rows hold a table of their glyphs."""

import struct
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

_HEADER = struct.Struct(">4sHH4x")  # "BFNT", the version and the number of glyphs.
_GLYPH = struct.Struct(">HhhbbBBBx")  # Its character, place, offset, size and advance, in pixels.
_SPACES_A_TAB = 4

Pair = tuple[float, float]


class Glyph(NamedTuple):
    """How a face, which is mapped to the font's first glyph, becomes one that shows this one."""

    scale: Pair = (1.0, 1.0)  # Of its vertices and of its UVs.
    move: Pair = (0.0, 0.0)
    uv_move: Pair = (0.0, 0.0)
    advance: float = 1.0


class BitmapFont:
    """An image with no table is a font too, in which every character is the face as it is."""

    def __init__(self, image: Any) -> None:
        self.glyphs: dict[str, Glyph] = {}
        self.v_scale = 1.0  # The old engine cut the table off the image, and UVs are of the rest.
        if not (image and image.size[0] and (table := _table(image))):
            return
        width, height = image.size
        rest = height - -(-(_HEADER.size + len(table) * _GLYPH.size) // width)
        self.v_scale = rest / height
        _, first_x, first_y, first_dx, first_dy, first_width, first_height, first_advance = table[0]
        for code, x, y, dx, dy, wide, high, advance in table[1:]:
            across, up = wide / first_width, high / first_height
            # The face is taken to be Blender's plane, from -1 to 1.
            left = across - 1.0 + 2.0 * (dx - first_dx) / first_width
            above = 1.0 - up + 2.0 * (dy - first_dy) / first_height
            u, v = (x - first_x * across) / width, (rest - y - (rest - first_y) * up) / rest
            step = 2.0 * advance / first_advance
            self.glyphs[chr(code)] = Glyph((across, up), (left, above), (u, v), step)

    def layout(self, text: str, line_height: float) -> Iterator[Glyph]:
        """The glyph of each character, moved to its place."""
        x = y = 0.0
        for character in text:
            if character == "\n":
                x, y = 0.0, y - line_height
            elif character == "\t":
                x += _SPACES_A_TAB * self.glyphs.get(" ", Glyph()).advance
            else:
                glyph = self.glyphs.get(character if ord(character) < 2**16 else "?", Glyph())
                yield glyph._replace(move=(glyph.move[0] + x, glyph.move[1] + y))
                x += glyph.advance


def font_node(material: Any) -> Any:
    """The node that has a material's font, or None."""
    nodes = material.node_tree.nodes if material.node_tree else ()
    return next((node for node in nodes if node.type == "TEX_IMAGE" and node.image), None)


def _table(image: Any) -> list[tuple[int, ...]]:
    """The table is in one channel, a byte to a pixel, from the top left."""
    width, height = image.size
    pixels = np.empty((height, width, image.channels), np.float32)
    image.pixels.foreach_get(pixels.ravel())
    for channel in np.moveaxis(pixels[::-1], 2, 0):
        data = (channel.clip(0.0, 1.0) * 255.0).round().astype(np.uint8).tobytes()
        magic, version, count = _HEADER.unpack_from(data.ljust(_HEADER.size))
        end = _HEADER.size + count * _GLYPH.size
        if (magic, version) == (b"BFNT", 0) and count and end <= len(data) - width:
            table = list(_GLYPH.iter_unpack(data[_HEADER.size : end]))
            return table if all(table[0][-3:]) else []
    return []
