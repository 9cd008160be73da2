"""Text objects, which the old engine drew itself: flat, unlit and in the object's colour."""

import struct
from pathlib import Path
from typing import Any

import bpy

from .files import is_missing
from .materials import MaterialWriter
from .model import Material, Mode, Pipeline

EM_SCALE = "bge_size_scale"  # On a text: its size here, over its size in the old engine.
_BUILT_IN = "<builtin>"
# The game had DejaVu Sans in place of Blender's own font, which takes as much room with these.
_BUILT_IN_SCALE, _BUILT_IN_SPACING = 1.1, 1.08


def store_texts(objects: list[Any], pipeline: Pipeline, writer: MaterialWriter) -> None:
    if not objects:
        return
    old = Material(mode=Mode.SHADELESS | Mode.NO_MIST | Mode.TRANSPARENCY, uses_object_color=True)
    old.values["Color"], old.is_one_sided, old.casts_shadows = (1.0, 1.0, 1.0), False, False
    material = bpy.data.materials.new("Text")
    writer.write(material, old, pipeline._replace(mode="GLSL"), objects)
    for text in (each.data for each in objects):
        text.materials.clear()
        text.materials.append(material)
        if text.font is None or (text.font.filepath != _BUILT_IN and is_missing(text.font)):
            text.font = _built_in_font(text.library)  # As the game did. Blender would draw boxes.
        if EM_SCALE not in text:
            _lay_out(text)


def _built_in_font(library: Any) -> Any:
    fonts = (each for each in bpy.data.fonts if each.library == library)
    own = next((each for each in fonts if each.filepath == _BUILT_IN), None)
    return own or bpy.data.fonts.load(_BUILT_IN)


def _lay_out(text: Any) -> None:
    """The game kept only its font, size, line spacing and offset."""
    text[EM_SCALE] = scale = (own := _height_in_ems(text.font)) or _BUILT_IN_SCALE
    text.size *= scale
    text.space_line /= scale
    text.extrude = text.bevel_depth = text.offset = text.shear = 0.0
    text.space_character, text.space_word = 1.0 if own else _BUILT_IN_SPACING, 1.0
    text.follow_curve = None
    for box in text.text_boxes:
        box.x = box.y = box.width = box.height = 0.0
    for letter in text.body_format:
        letter.use_bold = letter.use_italic = letter.use_underline = letter.use_small_caps = False
    text.align_x, text.align_y, text.fill_mode = "LEFT", "TOP_BASELINE", "BOTH"


def _height_in_ems(font: Any) -> float | None:
    """Blender scales a font by the height of all its glyphs, and the game did by its em."""
    try:
        path = Path(bpy.path.abspath(font.filepath, library=font.library))
        data = font.packed_file.data if font.packed_file else path.read_bytes()
        (count,) = struct.unpack_from(">H", data, 4)
        tables = dict(struct.unpack_from(">4s4xI", data, 12 + 16 * at) for at in range(count))
        em, low, high = struct.unpack_from(">18xH18xh2xh", data, tables[b"head"])
        return float(min(max((high - low) / em, 0.25), 8.0))
    except (AttributeError, OSError, KeyError, ZeroDivisionError, struct.error):
        return None  # The built-in font, or one that is not TrueType or OpenType.
