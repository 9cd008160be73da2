"""Giving each face its material. A face's own image and switches need a material of their own."""

from collections import defaultdict
from dataclasses import replace
from typing import Any

import bpy
import numpy as np

from ..blocks import Blocks
from ..faces import of_face_flags
from .materials import MaterialWriter
from .model import Blend, Face, Faces, Looks, Material, Mode, Pipeline, Slot

_TEXTURED, _LIT, _TWO_SIDED, _INVISIBLE, _OBJECT_COLOR = 4, 16, 512, 1024, 2048
_FIXED = Pipeline("MULTITEXTURE", False)
_SOURCES = "_playgraph_slots"  # On a linked mesh: the slot that each added one was split from.


def store_materials(looks: Looks, blocks: Blocks, writer: MaterialWriter) -> None:
    olds = {blocks.present(ref): old for ref, old in looks.materials.items()}
    olds.pop(None, None)
    users = defaultdict(list)
    for obj in bpy.data.objects:
        for block in {obj.data, *(slot.material for slot in obj.material_slots)}:
            users[block].append(obj)
    variants = _Variants(looks.pipeline, olds, blocks)
    for ref, faces in looks.meshes.items():
        if (mesh := blocks.present(ref)) and mesh.polygons:
            _prepare_layers(mesh)
            variants.assign(mesh, faces, users[mesh])
    for material, old in olds.items():
        variants.made.setdefault(material, (old, looks.pipeline, []))
    for material, (old, pipeline, objects) in variants.made.items():
        objects = objects or users[material]
        writer.write(material, old, pipeline, objects)
        if old.mode & Mode.VERTEX_PAINT:
            _paint_white([each.data for each in objects if each.type == "MESH"])


class _Variants:
    """The materials that faces need. The first of each old material is that material itself."""

    def __init__(self, pipeline: Pipeline, olds: dict[Any, Material], blocks: Blocks) -> None:
        self._pipeline, self._olds, self._blocks = pipeline, olds, blocks
        self._materials: dict[tuple[Any, ...], Any] = {}
        self.made: dict[Any, tuple[Material, Pipeline, list[Any]]] = {}

    def assign(self, mesh: Any, faces: Faces | None, objects: list[Any]) -> None:
        count = len(mesh.polygons)
        if faces is None or len(faces.of_polygon) != count:
            faces = Faces([Face()], np.zeros(count, int))
        stored = np.empty(count, np.int32)
        mesh.polygons.foreach_get("material_index", stored)
        slots = stored.copy()
        for source in reversed(mesh.get(_SOURCES, ())):  # After an undo, it is imported again.
            slots[slots == len(mesh.materials) - 1] = source
            mesh.materials.pop()
        before, sources = list(mesh.materials) or [None], []
        slots = np.minimum(slots, len(before) - 1)
        after, taken, indices = list(before), set(), slots.copy()
        for slot, kind in np.unique(np.column_stack((slots, faces.of_polygon)), axis=0).tolist():
            own = [each.material_slots[slot] for each in objects if slot < len(each.material_slots)]
            is_foreign = before[slot] and before[slot] not in self._olds
            if is_foreign or any(each.link == "OBJECT" and each.material for each in own):
                continue
            material = self._material(before[slot], faces.kinds[kind], mesh)
            self.made[material][2].extend(objects)
            if slot not in taken:
                taken.add(slot)
                after[slot] = material
            elif material != after[slot]:
                after.append(material)
                sources.append(slot)
                indices[(slots == slot) & (faces.of_polygon == kind)] = len(after) - 1
        for index, material in enumerate(after if taken else ()):
            if index == len(mesh.materials):
                mesh.materials.append(material)
            elif mesh.materials[index] != material:
                mesh.materials[index] = material
        if sources:
            if mesh.library:
                mesh[_SOURCES] = sources
            # One by one, since `foreach_set` does nothing to linked data.
            for polygon in np.flatnonzero((indices != stored) | (indices >= len(before))).tolist():
                mesh.polygons[polygon].material_index = indices[polygon]
            mesh.update()

    def _material(self, material: Any, face: Face, mesh: Any) -> Any:
        old, pipeline = self._olds.get(material), self._pipeline
        is_single = pipeline.mode == "SINGLETEXTURE"
        # GLSL had no face textures. Here they show if the material has nothing else to show.
        may_show = old and (pipeline.mode != "GLSL" or not old.slots)
        if (
            old
            and not is_single
            and not (may_show and (old.mode & Mode.FACE_TEXTURE or old.is_text))
        ):
            face = face._replace(texture=None)
        is_painted = bool(mesh.color_attributes) and (old is None or is_single)
        key = material, face, is_painted, old is None and bool(mesh.uv_layers)
        if key not in self._materials:
            if old is None:
                name = face.texture.ref.name if face.texture else "Default"
                made = bpy.data.materials.new(name)
            else:
                made = material.copy() if material in self.made else material
            if old is None and (mesh.uv_layers or is_painted):  # Drawn without GLSL.
                old, pipeline = self._of_bare_face(face), _FIXED
            old = old or Material()
            if is_single:
                old = replace(old, slots=[])
            if is_painted:
                old = replace(old, mode=old.mode | Mode.VERTEX_PAINT)
            self._materials[key] = made
            self.made[made] = _with_face(old, face, pipeline), pipeline, []
        return self._materials[key]

    def _of_bare_face(self, face: Face) -> Material:
        image = face.texture and self._blocks.find(face.texture.ref)
        blend = Blend.ALPHA if image and image.depth in (32, 128) else Blend.SOLID
        values = Material().values | {"Color": (1.0, 1.0, 1.0), "Ambient": 0.0, "Hardness": 140.0}
        return Material(values=values, blend=blend)


def _with_face(old: Material, face: Face, pipeline: Pipeline) -> Material:
    if face.flags is not None:
        old = replace(old, **of_face_flags(face.flags))
    if face.texture and (face.flags is None or face.flags & _TEXTURED):
        if pipeline.mode == "GLSL":
            factors = {"Color": 1.0} | ({"Alpha": 1.0} if old.blend or old.is_text else {})
            mode = old.mode | (Mode.TRANSPARENCY if "Alpha" in factors else 0)
            values = old.values | {"Alpha": 0.0}
            old = replace(old, slots=[Slot(face.texture, factors)], mode=mode, values=values)
        else:  # It took the place of the first slot.
            old = replace(old, slots=[Slot(face.texture, {}, blend="MULTIPLY"), *old.slots[1:]])
    if face.flags is None:
        return old
    is_unlit = pipeline.mode != "GLSL" and not face.flags & _LIT
    is_unlit &= pipeline.mode == "SINGLETEXTURE" or old.ref is None
    return replace(
        old,
        mode=old.mode | (Mode.SHADELESS if is_unlit else 0),
        blend=face.blend,
        is_one_sided=not face.flags & _TWO_SIDED,
        is_invisible=bool(face.flags & _INVISIBLE),
        uses_object_color=old.uses_object_color or bool(face.flags & _OBJECT_COLOR),
    )


def _prepare_layers(mesh: Any) -> None:
    """The game used the active layers, where Blender uses those that are marked for rendering."""
    if (uv := mesh.uv_layers.active) and not uv.active_render:
        uv.active_render = True
    colors = mesh.color_attributes
    if colors and colors.render_color_index != max(colors.active_color_index, 0):
        colors.render_color_index = max(colors.active_color_index, 0)


def _paint_white(meshes: list[Any]) -> None:
    """A mesh with no vertex colours was white, and would now be black."""
    for mesh in meshes:
        if not mesh.color_attributes:
            layer = mesh.color_attributes.new("Col", "BYTE_COLOR", "CORNER")
            for corner in layer.data:
                corner.color = 1.0, 1.0, 1.0, 1.0
            _prepare_layers(mesh)
