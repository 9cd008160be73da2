"""Temporary scenes with the settings of the user's: for evaluation, and for display."""

import contextlib
import math
from collections.abc import Iterator
from typing import Any

import bpy

from ...blend.convert.drivers import without_skipped_drivers
from ...blend.convert.temporary_ids import TAG, TemporaryIds
from ...blend.versions import HAS_MEDIA_TYPE, assign_action

LAST_FRAME = 1_048_574  # Blender's timeline ends here.
_TIMING = (
    "fps", "fps_base", "frame_map_old", "frame_map_new", "use_simplify", "simplify_subdivision",
    "simplify_child_particles", "simplify_volumes",
)  # fmt: skip
# The display device comes first: it decides which view transforms there are.
_APPEARANCE = (
    "display_settings", "view_settings", "render", "eevee", "display", "cycles", "cycles_curves",
)  # fmt: skip


def evaluation_scene(temp_ids: TemporaryIds, like: Any) -> Any:
    # The name sorts last, so that `bpy.data.scenes[0]` is still the user's.
    scene = _new_scene(temp_ids, like, "~Playgraph Evaluation")
    if like.animation_data:  # Drivers may read the scene's own keyed properties.
        assign_action(scene.animation_data_create(), like.animation_data)
    return scene


def display_scene(temp_ids: TemporaryIds, like: Any, view_layer: Any) -> Any:
    scene = _new_scene(temp_ids, like, f"{like.name} (playing)")
    _copy_groups(like, scene, _APPEARANCE)
    _copy_settings(like.display.shading, scene.display.shading, "wireframe_color_type")
    _copy_settings(like.eevee.ray_tracing_options, scene.eevee.ray_tracing_options)
    if like.view_settings.use_curve_mapping:
        _copy_curves(like.view_settings.curve_mapping, scene.view_settings.curve_mapping)
    _copy_settings(view_layer, scene.view_layers[0])
    _copy_groups(view_layer, scene.view_layers[0], ("eevee", "cycles"))
    scene.view_layers[0].use = True
    scene.render.use_sequencer = False
    scene.frame_float = like.frame_float
    return scene


@contextlib.contextmanager
def throwaway_scene(like: Any) -> Iterator[tuple[Any, TemporaryIds]]:
    """An evaluation scene and the owner of its data-blocks, all removed after the block."""
    temp_ids = TemporaryIds()
    try:
        yield evaluation_scene(temp_ids, like), temp_ids
    finally:
        temp_ids.clear()


def copy_output_settings(like: Any, scene: Any) -> None:
    """Copy the file format of renders. In Blender 5, the media type decides which there are."""
    theirs, ours = like.render.image_settings, scene.render.image_settings
    for name in ("media_type", "file_format") if HAS_MEDIA_TYPE else ("file_format",):
        with contextlib.suppress(TypeError):
            setattr(ours, name, getattr(theirs, name))
    _copy_settings(theirs, ours)
    if like.render.is_movie_format and like.render.ffmpeg:
        _copy_settings(like.render.ffmpeg, scene.render.ffmpeg)


def split_frame(frame: float) -> tuple[int, float]:
    """The whole frame and the subframe that a scene is set to."""
    whole = math.floor(frame + 1e-6)
    return min(whole, LAST_FRAME), max(0.0, frame - whole)


def set_frame(scene: Any, frame: float) -> None:
    """Evaluate at a frame. Unlike `view_layer.update`, this leaves the depsgraph inactive."""
    whole, subframe = split_frame(frame)
    with without_skipped_drivers():
        scene.frame_set(whole, subframe=subframe)


def start_simulations(like: Any, objects: list[Any]) -> None:
    """Start simulation zones, which takes an active depsgraph. Any can then step uncached ones.

    An active one writes back whatever it evaluates. So all that the objects use is evaluated before
    it is made active, and only their own geometry afterwards.
    """
    with throwaway_scene(like) as (scene, _):
        for obj in objects:
            scene.collection.objects.link(obj)
        set_frame(scene, like.frame_start)
        for obj in objects:
            obj.update_tag(refresh={"DATA"})
        with without_skipped_drivers():
            scene.view_layers[0].update()


def _new_scene(temp_ids: TemporaryIds, like: Any, name: str) -> Any:
    scene = temp_ids.own(bpy.data.scenes.new(name))
    scene[TAG] = like.name
    scene.frame_start, scene.frame_end = like.frame_start, like.frame_end
    for setting in _TIMING:
        setattr(scene.render, setting, getattr(like.render, setting))
    _copy_settings(like.unit_settings, scene.unit_settings)
    for key, value in like.items():
        is_number = isinstance(value, int | float) or hasattr(value, "to_list")
        if is_number and key != TAG and key not in like.bl_rna.properties:
            scene[key] = value
    return scene


def _copy_groups(source: Any, target: Any, names: tuple[str, ...]) -> None:
    for name in names:
        # Reading an add-on's settings would create them in the user's scene.
        if name in source.bl_rna.properties and source.is_property_set(name, ghost=False):
            _copy_settings(getattr(source, name), getattr(target, name))


def _copy_curves(source: Any, target: Any) -> None:
    _copy_settings(source, target)
    for theirs, ours in zip(source.curves, target.curves, strict=True):
        for point in theirs.points[1:-1]:
            ours.points.new(*point.location)
        for point, copy in zip(theirs.points, ours.points, strict=True):
            _copy_settings(point, copy)
    target.update()


def _copy_settings(source: Any, target: Any, unreadable: str = "") -> None:
    """Copy plain properties but `unreadable`: an enum with no value, which warns when read."""
    for setting in source.bl_rna.properties:
        name = setting.identifier
        is_plain = not setting.is_readonly and setting.type not in ("POINTER", "COLLECTION")
        if name == unreadable or not (is_plain and source.is_property_set(name, ghost=False)):
            continue
        value, present = getattr(source, name), getattr(target, name)
        if getattr(setting, "is_array", False):
            value, present = tuple(value), tuple(present)
        if value != present:
            # An enum can name something that this Blender lacks, such as a render engine.
            with contextlib.suppress(TypeError):
                setattr(target, name, value)
