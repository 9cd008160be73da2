"""What a screenshot has that a bake cannot: scripts' edits, billboards, bitmap text, particles.

It is drawn with the game's own play copies, so it must be rendered before the game closes.
"""

import contextlib
from functools import partial
from typing import Any

import numpy as np

from ...blend.convert.temporary_ids import is_temporary, is_valid
from ...blend.convert.text import write_body
from ...core.errors import InvalidValueError
from ...core.maths.channels import CHANNELS
from ...scene.copies.id_copies import assign_mesh
from ...scene.copies.play_copies import plain
from ...scene.display.billboards import turns
from ...scene.display.face_mesh import FaceMesh, FaceSources, is_any_special
from ...scene.display.materials import materials_of
from ...scene.display.particles import ParticleDrawing
from ...scene.entities.table import Entity
from ...scene.runtime_scene import RuntimeScene
from .context import BakeContext
from .objects import BakedObjects
from .samples import Track


def prepare_still(runtime: RuntimeScene, tracks: dict[Entity, Track]) -> None:
    runtime.edits.apply()
    faces = FaceSources(runtime.graph) if is_any_special() else None
    for entity, track in tracks.items() if faces or runtime.edits.is_any_shown else ():
        if entity.alive and track.is_active:
            track.edited = entity.edited if entity.edited and is_valid(entity.edited) else None
            track.dress = partial(_dress, runtime, faces, entity)


def add_particles(runtime: RuntimeScene, bake: BakeContext, objects: BakedObjects) -> None:
    ids, find, shown_for = objects.copies.ids, objects.finder(), runtime.edits.materials.shown_for

    def copy_of(obj: Any) -> Any:
        ids.redirect(copy := objects.copies.of_object(obj), find)
        _use_play_materials(runtime, copy, materials_of(obj))
        return copy

    def shared(material: Any) -> Any:
        return shown_for(material) or ids.shared(material, find)

    drawing = ParticleDrawing(runtime.emitters, bake.temp_ids, copy_of, shared, bake.objects.append)
    drawing.prepare()
    drawing.write(1.0)


def _dress(runtime: RuntimeScene, faces: FaceSources | None, entity: Entity, copy: Any) -> None:
    source, mesh = plain(entity.edited or entity.definition.object), None
    if copy.type == "MESH":
        mesh = entity.swapped_data or entity.definition.object.data
        if faces and faces.is_special(entity):
            assign_mesh(copy, _with_faces(runtime, faces, entity, plain(mesh).copy()))
        elif runtime.edits.find_mesh(mesh) or entity.edited:
            assign_mesh(copy, mesh)
    elif entity.edited and source.data and is_temporary(plain(source.data)):
        copy.data = plain(entity.edited.data).copy()  # Reading it so brings it up to date.
        if copy.type == "FONT":
            write_body(copy.data, entity.body, None)
    _use_play_materials(runtime, copy, materials_of(source, mesh))


def _use_play_materials(runtime: RuntimeScene, copy: Any, materials: tuple[Any, ...]) -> None:
    shown_for = runtime.edits.materials.shown_for
    for slot, material in zip(copy.material_slots, materials, strict=False):
        if shown := material and shown_for(material):
            slot.link, slot.material = "OBJECT", shown
    for modifier in copy.modifiers:
        if shown := getattr(modifier, "node_group", None) and shown_for(modifier.node_group):
            modifier.node_group = shown


def _with_faces(runtime: RuntimeScene, faces: FaceSources, entity: Entity, mesh: Any) -> Any:
    faces.fill(own := FaceMesh(mesh), entity, with_turning=True)
    if own.turning and (camera := runtime.cameras.current()):
        nodes, has_own_axis = runtime.graph.nodes, runtime.converted.engine.billboards_have_own_axis
        signs = np.sign(nodes.channels[entity.slot, CHANNELS["scale"]])
        with contextlib.suppress(InvalidValueError):  # The camera may be scaled to nothing.
            view = runtime.cameras.view(camera)
            own.turn(turns(nodes.world[entity.slot].T, signs, view, has_own_axis))
    return mesh
