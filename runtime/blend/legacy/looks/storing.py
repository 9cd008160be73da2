"""Writing an old file's looks into the open file, or into the linked data of a library."""

from dataclasses import replace
from typing import Any

import bpy

from ...convert.report import Report
from ...versions import EEVEE
from ..blocks import Blocks
from ..model import OldFile
from .files import keep_files, mend_paths
from .images import Images
from .keys import move_lamp_keys, move_material_keys, move_world_keys
from .lamps import store_lamps
from .materials import MaterialWriter
from .meshes import store_materials
from .model import Looks, Pipeline, Scene
from .texts import store_texts
from .worlds import store_world

_PIPELINE = "_playgraph_pipeline"  # On the game's own scenes, for the libraries that it loads.
_EXTRAS = (
    "show_name",
    "show_axis",
    "show_wire",
    "show_bounds",
    "show_texture_space",
    "show_in_front",
)


def store_looks(old: OldFile, blocks: Blocks, report: Report) -> None:
    """Call it after the objects' game data is stored, since their bricks link actions."""
    if (looks := old.looks) is None:
        return
    images = Images(blocks, report)
    if blocks.library and (stored := _pipeline_of_game()):
        looks = replace(looks, pipeline=stored)
    for ref, each in looks.scenes.items():
        if scene := blocks.present(ref):
            _store_scene(scene, each, looks)
    mend_paths(blocks.library)
    if looks.has_old_materials:
        writer = MaterialWriter(looks, blocks, images, report, move_material_keys(blocks, report))
        store_materials(looks, blocks, writer)
        store_texts([*filter(None, map(blocks.present, looks.texts))], looks.pipeline, writer)
        for obj in filter(None, (blocks.present(each.ref) for each in old.objects)):
            _show_as_in_game(obj)
        store_lamps(looks, blocks, report)
        move_lamp_keys(old, blocks, report)
        for ref, world in looks.worlds.items():
            if found := blocks.present(ref):
                store_world(found, world, looks.pipeline, images)
        move_world_keys(blocks)
    mend_paths(blocks.library)  # More images have been linked.
    keep_files(blocks.library, images.used, report)


def _pipeline_of_game() -> Pipeline | None:
    stored = (each.get(_PIPELINE) for each in bpy.data.scenes if not each.library)
    return next((Pipeline(**each.to_dict()) for each in stored if each), None)


def _store_scene(scene: Any, old: Scene, looks: Looks) -> None:
    render, view = scene.render, scene.view_settings
    scene.playgraph.viewport.shading = looks.shading
    if old.size:
        render.resolution_x, render.resolution_y = old.size
        render.resolution_percentage, render.pixel_aspect_x, render.pixel_aspect_y = 100, 1.0, 1.0
    if not render.engine.startswith("BLENDER_EEVEE"):
        render.engine = EEVEE
    if looks.has_old_materials:
        scene[_PIPELINE] = looks.pipeline._asdict()
        scene.display_settings.display_device = "sRGB"
        view.view_transform, view.look, view.exposure, view.gamma = "Standard", "None", 0.0, 1.0
        view.use_curve_mapping = render.film_transparent = scene.eevee.use_raytracing = False
        render.dither_intensity = 0.0
        scene.eevee.use_taa_reprojection = False  # It smears whatever moves.


def _show_as_in_game(obj: Any) -> None:
    """The game ignored how the editor drew an object, but our viewport would not."""
    if obj.type in ("MESH", "FONT", "EMPTY") and not obj.playgraph.invisible:
        obj.display_type = "TEXTURED"
        for name in _EXTRAS:
            setattr(obj, name, False)
