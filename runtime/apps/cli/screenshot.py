"""Rendering a baked scene to exactly one file, with no window. The scene is ours to change."""

import tempfile
from pathlib import Path
from typing import Any

import bpy

from ...blend.versions import HAS_MEDIA_TYPE
from ...core.outputs import OutputError, check_replaceable
from .console import blender_silenced
from .default_camera_light import add_camera, add_light, is_dark
from .render_engines import choose_engine
from .screenshot_mark import is_screenshot, marked

_FORMATS = {
    ".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG", ".webp": "WEBP", ".bmp": "BMP",
    ".tga": "TARGA", ".tif": "TIFF", ".tiff": "TIFF", ".exr": "OPEN_EXR",
}  # fmt: skip


def check_screenshot_path(path: Path) -> None:
    check_replaceable(path, "screenshot", is_screenshot)
    if path.suffix.lower() not in _FORMATS:
        raise OutputError(
            f"Cannot write the screenshot to {path}: its name must end in one of "
            + ", ".join(_FORMATS)
        )


def write_screenshot(scene: Any, path: Path) -> list[str]:
    """Render the scene to the path. Returns notes on how it was made."""
    render = scene.render
    width, height = (
        max(1, each * render.resolution_percentage // 100)
        for each in (render.resolution_x, render.resolution_y)
    )
    with blender_silenced():
        notes = [f"{width} by {height} pixels", choose_engine(scene, width * height)]
        if scene.camera is None:
            add_camera(scene)
            notes.append("the game has no camera, so one was aimed at all that it shows")
        if is_dark(scene):
            add_light(scene)
            notes.append("it has no light, so a sun was added")
        _set_output(render, _FORMATS[path.suffix.lower()])
    try:
        with tempfile.TemporaryDirectory() as folder:
            # Blender reads "#", "//" and "{}" in a path, so it never sees the user's.
            made = Path(folder, f"screenshot{path.suffix}")
            with blender_silenced():
                _render(scene, made)
            path.write_bytes(marked(made.read_bytes()))
    except (OSError, RuntimeError) as error:
        cause = getattr(error, "strerror", None) or str(error).removeprefix("Error: ").strip()
        raise OutputError(f"Cannot write the screenshot to {path}: {cause}") from None
    return notes


def _set_output(render: Any, file_format: str) -> None:
    render.use_compositing = render.use_sequencer = render.use_multiview = False
    render.use_border = render.use_render_cache = render.use_persistent_data = False
    render.use_motion_blur = render.use_stamp = False
    settings = render.image_settings
    if HAS_MEDIA_TYPE:
        settings.media_type = "IMAGE"
    settings.file_format, settings.color_management = file_format, "FOLLOW_SCENE"
    has_alpha = render.film_transparent and file_format not in ("JPEG", "BMP")
    settings.color_mode = "RGBA" if has_alpha else "RGB"
    settings.color_depth = "16" if file_format == "OPEN_EXR" else "8"
    settings.use_preview = False


def _render(scene: Any, path: Path) -> None:
    # In this context, Blender has no reason to evaluate the user's scene.
    with bpy.context.temp_override(scene=scene, view_layer=scene.view_layers[0]):
        bpy.ops.render.render(scene=scene.name)
    result = next(image for image in bpy.data.images if image.type == "RENDER_RESULT")
    result.save_render(str(path), scene=scene)
