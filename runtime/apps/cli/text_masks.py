"""Lines of text as masks, drawn by Blender's font library with no GPU."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import bpy
import blf
import imbuf
import numpy as np

from ...blend.versions import DRAWS_TEXT_INTO_IMAGES, sequencer_strips
from ...session.ui.draw_list import Text
from .images import load_pixels

# A sheet has a band for each line. A band is twice the font's size, and these are shares of that.
_ABOVE, _BELOW = 1.4, 0.6
_LINES_IN_A_SHEET, _TALLEST_SHEET = 16, 4096
_STRIP_LENGTH = 120  # Characters that are sure to fit a text strip's 512 bytes.


def text_masks(lines: list[Text], width: int, folder: Path) -> Iterator[tuple[int, Any]]:
    """For each line, the top of its band and how much it covers each pixel there."""
    draw = _draw_with_blf if DRAWS_TEXT_INTO_IMAGES else _draw_with_sequencer
    while lines:
        bottoms = np.cumsum([_band(each) for each in lines[:_LINES_IN_A_SHEET]])
        bottoms = bottoms[bottoms <= _TALLEST_SHEET].tolist()
        sheet, lines = lines[: len(bottoms)], lines[len(bottoms) :]
        placed = [
            line._replace(y=bottoms[-1] - bottom + round(line.size * _BELOW))
            for line, bottom in zip(sheet, bottoms, strict=True)
        ]
        mask = draw(placed, (width, bottoms[-1]), str(folder / "text.png"))[::-1]
        for line, bottom in zip(sheet, bottoms, strict=True):
            yield line.y - round(line.size * _ABOVE), mask[bottom - _band(line) : bottom]


def _band(line: Text) -> int:
    return round(line.size * _ABOVE) + round(line.size * _BELOW)


def _draw_with_blf(lines: list[Text], size: tuple[int, int], path: str) -> Any:
    """Here and below, `y` and the result's rows count from the bottom."""
    library: Any = blf
    sheet: Any = imbuf.new(size)
    for line in lines:
        font = line.font.select(line.size)
        blf.color(font, 1, 1, 1, 1)
        blf.position(font, line.x, line.y, 0)
        with library.bind_imbuf(font, sheet):
            library.draw_buffer(font, line.text)
    imbuf.write(sheet, filepath=path)
    return _alpha_of(path)


def _draw_with_sequencer(lines: list[Text], size: tuple[int, int], path: str) -> Any:
    """Text strips use the same library, but in later versions lack its fallback fonts."""
    scene: Any = bpy.data.scenes.new("Text")
    strips, render = sequencer_strips(scene.sequence_editor_create()), scene.render
    render.resolution_x, render.resolution_y, render.resolution_percentage = *size, 100
    render.filepath, render.dither_intensity = path, 0
    scene.view_settings.view_transform = "Standard"

    def rendered(parts: list[Text]) -> Any:
        for strip in [*strips]:
            strips.remove(strip)
        for channel, part in enumerate(parts, 1):
            strip = strips.new_effect("Text", "TEXT", channel, 1, frame_end=2)
            strip.font = bpy.data.fonts.load(part.font.path, check_existing=True)
            strip.text, strip.font_size, strip.wrap_width = part.text, part.size, 0
            for name, side in ("x", "LEFT"), ("y", "BOTTOM"):
                setattr(strip, ("anchor_" if hasattr(strip, "anchor_x") else "align_") + name, side)
            strip.location = (part.x + 0.25) / size[0], (part.y + 0.25) / size[1]
        with bpy.context.temp_override(scene=scene, view_layer=scene.view_layers[0]):
            bpy.ops.render.render(scene=scene.name, write_still=True)
        return _alpha_of(path)

    # A strip is placed by the font's descent, which only the foot of a drawn letter can tell.
    feet = rendered([each._replace(x=0, text="H") for each in lines]).max(1) > 0.5
    parts = []
    for line in lines:
        font, y = line.font.select(line.size), line.y - int(feet[line.y :].argmax())
        for start in range(0, len(line.text), _STRIP_LENGTH):
            x = line.x + round(blf.dimensions(font, line.text[:start])[0])
            parts.append(line._replace(x=x, y=y, text=line.text[start : start + _STRIP_LENGTH]))
    sheets = [rendered(parts[at : at + 128]) for at in range(0, len(parts), 128)]  # Channels.
    return np.max(sheets, 0)


def _alpha_of(path: str) -> Any:
    image, pixels = load_pixels(path)
    bpy.data.images.remove(image)
    return pixels[..., 3].copy()
