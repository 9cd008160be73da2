"""Rendering a baked scene to exactly one file, with no window. The scene is ours to change."""

import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ...blend.versions import HAS_MEDIA_TYPE, HAS_WHITE_BALANCE
from ...core.maths.srgb import decoded, encoded
from ...core.outputs import OutputError, check_replaceable
from ...session.ui.draw_list import Shape
from .back_faces import back_faces_culled
from .console import blender_silenced
from .default_camera_light import add_camera, add_light, is_dark
from .images import load_pixels
from .render_engines import choose_engine
from .screenshot_mark import is_screenshot, marked
from .widget_painter import paint_widgets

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


def write_screenshot(
    layers: list[Any], scene: Any, path: Path, draw_list: Callable[[tuple[int, int]], list[Shape]]
) -> list[str]:
    """Render scenes over each other, as the main `scene` is set, and the UI. Says how."""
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
        for layer in layers:
            if layer != scene:
                _match(layer, scene)
            layer.render.film_transparent |= layer != layers[0]
    try:
        with tempfile.TemporaryDirectory() as folder:
            # Blender reads "#", "//" and "{}" in a path, so it never sees the user's.
            made = Path(folder, f"screenshot{path.suffix}")
            with blender_silenced():
                picture = _composite(layers, Path(folder)) if layers[1:] else None
                render.film_transparent = layers[0].render.film_transparent
                _set_output(render, file_format := _FORMATS[path.suffix.lower()])
                picture = picture or _render(scene)
                if shapes := draw_list((width, height)):
                    picture = _with_widgets(picture, scene, shapes, Path(folder))
                    _set_output(render, file_format)
                picture.save_render(str(made), scene=scene)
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


def _match(layer: Any, main: Any) -> None:
    """Give a background or an overlay the main scene's size and engine."""
    for name in ("resolution_x", "resolution_y", "resolution_percentage", "engine"):
        setattr(layer.render, name, getattr(main.render, name))
    if main.render.engine == "CYCLES":  # For its few samples.
        choose_engine(layer, main.render.resolution_x * main.render.resolution_y)
    if is_dark(layer):
        add_light(layer)


def _composite(layers: list[Any], folder: Path) -> Any:
    """An image of the scenes over each other. OpenEXR keeps them linear and premultiplied."""
    pixels: Any = 0.0
    for index, layer in enumerate(layers):
        _set_output(layer.render, "OPEN_EXR")
        _render(layer).save_render(file := str(folder / f"{index}.exr"), scene=layer)
        image, front = load_pixels(file)
        pixels = front + pixels * (1.0 - front[..., 3:])
    image.pixels.foreach_set(pixels.ravel())
    return image


def _with_widgets(picture: Any, scene: Any, shapes: list[Shape], folder: Path) -> Any:
    """The picture as it is shown, with the UI over it. The scene then leaves its colours alone."""
    is_linear = scene.render.image_settings.file_format == "OPEN_EXR"
    if not is_linear:
        _set_output(scene.render, "PNG")
    picture.save_render(file := str(folder / f"shown.{'exr' if is_linear else 'png'}"), scene=scene)
    image, pixels = load_pixels(file)
    colours, alpha = pixels[..., :3], pixels[..., 3:]
    if not is_linear:
        colours[:] = decoded(colours) * alpha
    paint_widgets(pixels[::-1], shapes, folder)
    if not is_linear:
        colours[:] = encoded(colours / np.maximum(alpha, 1e-6))
    image.pixels.foreach_set(pixels.ravel())
    view, scene.display_settings.display_device = scene.view_settings, "sRGB"
    view.view_transform, view.look, view.exposure, view.gamma = "Standard", "None", 0, 1
    view.use_curve_mapping, scene.render.dither_intensity = False, 0
    if HAS_WHITE_BALANCE:
        view.use_white_balance = False
    return image


def _render(scene: Any) -> Any:
    # In this context, Blender has no reason to evaluate the user's scene.
    override = bpy.context.temp_override(scene=scene, view_layer=scene.view_layers[0])
    with override, back_faces_culled(scene):
        bpy.ops.render.render(scene=scene.name)
    return next(image for image in bpy.data.images if image.type == "RENDER_RESULT")
