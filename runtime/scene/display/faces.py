"""Draws the faces whose materials turn them to the camera, or make bitmap text of them.

An object whose faces all turn alike is drawn as usual, with another matrix. Any other is a real
object with a mesh of its own.
"""

from typing import Any

import numpy as np

from ...core.arrays import Bools, Floats32, Ints, grown
from ...core.maths.channels import CHANNELS
from ...core.spatial import View
from ..copies.play_copies import plain, play_copy_of
from ..entities.context import Context
from ..entities.table import Entity
from .billboards import turned, turns
from .context import DisplayContext
from .face_mesh import FaceMesh, FaceSources, is_any_special, mesh_of
from .real_objects import RealObjects

_CODES = {"NORMAL": 0, "BILLBOARD": 1, "HALO": 2}


class Faces:
    def __init__(self, context: Context, display: DisplayContext, reals: RealObjects) -> None:
        self._context, self._interpolator, self._reals = context, display.interpolator, reals
        self.is_used = False  # Whether any material of the file has such faces.
        self._faces = FaceSources(context.graph)
        self._meshes: dict[Entity, FaceMesh] = {}
        self._spare: dict[Any, list[FaceMesh]] = {}  # By the mesh that each began as a copy of.
        self._sources: dict[FaceMesh, Any] = {}
        self._orientation = np.empty(0, np.int8)  # By slot, of those that turn whole.
        self._has_own_axis = context.converted.engine.billboards_have_own_axis
        self._view: View | None = None
        self._interpolator.turn = None

    def reserve(self, capacity: int) -> None:
        self._orientation = grown(self._orientation, capacity)

    def look_for_materials(self) -> None:
        self.is_used = is_any_special()
        if self.is_used:
            self._interpolator.turn = self._turn

    def choose(self, entity: Entity) -> None:
        """Decide how to draw an entity that is new, or has another mesh or other materials."""
        self.leave(entity)
        if entity.definition.type != "MESH" or not self._context.table.active[entity.slot]:
            return
        mesh, used = mesh_of(entity), self._faces.used(entity)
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
                continue
            is_new = self._faces.fill(own, entity, with_turning=not self._orientation[slot])
            if own.turning and view and (is_new or has_moved or changed[slot]):
                (world,) = self._interpolator.matrices(np.array([slot]))
                own.turn(turns(world, self._signs(slot), view, self._has_own_axis))
        return changed | (self._orientation != 0) if has_moved else changed

    def _turn(self, slots: Ints, matrices: Floats32) -> None:
        if self._view and len(rows := np.flatnonzero(self._orientation[slots])):
            is_halo = self._orientation[slots[rows]] == _CODES["HALO"]
            signs, view = self._signs(slots[rows]), self._view
            matrices[rows] = turned(matrices[rows], is_halo, signs, view, self._has_own_axis)

    def _signs(self, slots: Any) -> Any:
        return np.sign(self._context.graph.nodes.channels[slots, CHANNELS["scale"]])


def _place_of(view: View | None) -> Any:
    return view and (view.eye.tolist(), view.axes.tolist(), view.orthographic)
