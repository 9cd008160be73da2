"""Draws the faces whose materials turn them to the camera, or make bitmap text of them.

An object whose faces all turn alike is drawn as usual, with another matrix. Any other is a real
object with a mesh of its own.
"""

from typing import Any

import bpy
import numpy as np

from ...blend.convert.bitmap_font import BitmapFont, font_node
from ...blend.convert.text import TEXT
from ...blend.convert.vertex_arrays import read
from ...blend.settings.faces import PLAIN_FACES, FaceSettings, read_faces
from ...core.arrays import Bools, Floats32, Ints, grown
from ...core.maths.channels import CHANNELS
from ...core.spatial import View
from ..copies.play_copies import original_of, plain, play_copy_of
from ..entities.context import Context
from ..entities.table import Entity
from .billboards import turned
from .context import DisplayContext
from .face_mesh import FaceMesh
from .materials import materials_of
from .real_objects import RealObjects

_CODES = {"NORMAL": 0, "BILLBOARD": 1, "HALO": 2}


class Faces:
    def __init__(self, context: Context, display: DisplayContext, reals: RealObjects) -> None:
        self._context, self._interpolator, self._reals = context, display.interpolator, reals
        self.is_used = False  # Whether any material of the file has such faces.
        self._used: dict[Any, set[FaceSettings]] = {}  # By object and mesh.
        self._fonts: dict[Any, BitmapFont] = {}
        self._meshes: dict[Entity, FaceMesh] = {}
        self._spare: dict[Any, list[FaceMesh]] = {}  # By the mesh that each began as a copy of.
        self._sources: dict[FaceMesh, Any] = {}
        self._orientation = np.empty(0, np.int8)  # By slot, of those that turn whole.
        self._view: View | None = None
        self._interpolator.turn = None

    def reserve(self, capacity: int) -> None:
        self._orientation = grown(self._orientation, capacity)

    def look_for_materials(self) -> None:
        self.is_used = any(read_faces(plain(e)) != PLAIN_FACES for e in bpy.data.materials)
        if self.is_used:
            self._interpolator.turn = self._turn

    def choose(self, entity: Entity) -> None:
        """Decide how to draw an entity that is new, or has another mesh or other materials."""
        self.leave(entity)
        if entity.definition.type != "MESH" or not self._context.table.active[entity.slot]:
            return
        obj, mesh = self._source(entity)
        if (obj, mesh) not in self._used or play_copy_of(mesh) or entity.edited:
            settings = self._settings(entity)
            slots = np.unique(read(plain(mesh).polygons, "material_index", 1, np.int32))
            self._used[obj, mesh] = {settings[at] for at in slots.clip(0, len(settings) - 1)}
        used = self._used[obj, mesh]
        orientations = {each.orientation for each in used}
        if len(orientations) == 1:
            self._orientation[entity.slot] = _CODES[next(iter(orientations))]
        if len(orientations) > 1 or any(each.is_text for each in used):
            spare = self._spare.get(mesh)
            own = spare.pop() if spare else FaceMesh(self._reals.copies.private(mesh, entity.group))
            self._meshes[entity], self._sources[own], own.filled_with = own, mesh, None
            if play_copy_of(mesh):  # Its materials may have been replaced.
                own.mesh.materials.clear()
                for each in plain(mesh).materials:
                    own.mesh.materials.append(each and self._reals.copies.shared(each))
            self._reals.show_mesh(entity, own.mesh)

    def leave(self, entity: Entity) -> None:
        self._orientation[entity.slot] = 0
        if own := self._meshes.pop(entity, None):
            self._spare.setdefault(self._sources[own], []).append(own)
            if entity.alive:
                self._reals.show_mesh(entity, None)

    def write(self, view: View | None, wanted: Bools, changed: Bools) -> Bools:
        """Write the meshes. Returns `changed`, with those that have turned since the last frame."""
        before, self._view = self._view, view
        has_moved = _place_of(view) != _place_of(before)
        for entity, own in self._meshes.items():
            if not wanted[slot := entity.slot]:
                own.filled_with = None if own.turning else own.filled_with
            elif (self._fill(entity, own) or has_moved or changed[slot]) and own.turning and view:
                self._turn_faces(slot, own, view)
        return changed | (self._orientation != 0) if has_moved else changed

    def _source(self, entity: Entity) -> tuple[Any, Any]:
        obj = entity.definition.object
        return obj, entity.swapped_data or obj.data

    def _materials(self, entity: Entity) -> list[Any]:
        obj, mesh = self._source(entity)
        return [original_of(each) for each in materials_of(plain(entity.edited or obj), mesh)]

    def _settings(self, entity: Entity) -> list[FaceSettings]:
        return [read_faces(plain(each)) for each in self._materials(entity)] or [PLAIN_FACES]

    def _fill(self, entity: Entity, own: FaceMesh) -> bool:
        """Fill it again if its text or its mesh has changed, and return whether it had."""
        obj, mesh = self._source(entity)
        is_text = any(each.is_text for each in self._used[obj, mesh])
        text = _as_text(self._context.graph.client(entity.slot).get(TEXT, "")) if is_text else ""
        if own.filled_with == (state := (text, getattr(play_copy_of(mesh), "version", 0))):
            return False
        own.filled_with, settings = state, self._settings(entity)
        if self._orientation[entity.slot]:
            settings = [each._replace(orientation="NORMAL") for each in settings]
        own.fill(plain(mesh), settings, lambda at: self._font(self._materials(entity)[at]), text)
        return True

    def _font(self, material: Any) -> BitmapFont:
        if material not in self._fonts:
            node = font_node(plain(material))
            self._fonts[material] = BitmapFont(node and node.image)
        return self._fonts[material]

    def _turn_faces(self, slot: int, own: FaceMesh, view: View) -> None:
        slots = np.array([slot, slot])
        world = self._interpolator.matrices(slots)
        both = self._turned(slots, world, np.array([False, True]), view) @ np.linalg.pinv(world)
        own.turn({"BILLBOARD": both[0], "HALO": both[1]})

    def _turn(self, slots: Ints, matrices: Floats32) -> None:
        if self._view and len(rows := np.flatnonzero(self._orientation[slots])):
            is_halo = self._orientation[slots[rows]] == _CODES["HALO"]
            matrices[rows] = self._turned(slots[rows], matrices[rows], is_halo, self._view)

    def _turned(self, slots: Ints, matrices: Floats32, is_halo: Bools, view: View) -> Floats32:
        signs = np.sign(self._context.graph.nodes.channels[slots, CHANNELS["scale"]])
        has_own_axis = self._context.converted.engine.billboards_have_own_axis
        return turned(matrices, is_halo, signs, view, has_own_axis)


def _place_of(view: View | None) -> Any:
    return view and (view.eye.tolist(), view.axes.tolist(), view.orthographic)


def _as_text(value: Any) -> str:
    """A property as the old engine wrote it."""
    if isinstance(value, bool):
        return str(value).upper()
    return f"{value:f}" if isinstance(value, float) else str(value)
