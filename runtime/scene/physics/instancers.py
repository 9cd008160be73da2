"""Static objects that collide piece by piece, not as one shape.

Those are the ones with more instances than one mesh can hold, and the ones whose Geometry Nodes or
particles have been seen to move something.
"""

from __future__ import annotations

from collections.abc import Collection
from typing import TYPE_CHECKING

from ...blend.convert.geometry import Geometry, makes_instances
from ...blend.convert.instanced import MOST_MERGED
from ..entities.table import Entity
from .body_record import BodyRecord
from .neighbourhoods import Neighbourhoods
from .piece_bodies import PieceBodies
from .pieces import Pieces

if TYPE_CHECKING:
    from .physics import Physics


class Instancers:
    def __init__(self, physics: Physics) -> None:
        self._physics, self._context = physics, physics.context
        self._watched: dict[Entity, BodyRecord] = {}
        self._split: dict[BodyRecord, PieceBodies] = {}
        self._neighbourhoods: Neighbourhoods | None = None

    def forget(self, entry: BodyRecord) -> None:
        self.on_reach_changed(entry)
        self._watched.pop(entry.entity, None)
        if bodies := self._split.pop(entry, None):
            bodies.clear()
            entry.pieces = None

    def note(self, entry: BodyRecord) -> None:
        """Before its shape is made again."""
        self.forget(entry)
        entity = entry.entity
        is_static = entry.is_solid and entry.settings.type in ("STATIC", "SENSOR")
        if is_static and _is_fitted_to_instancer(entry):
            instances = (geometry := self._physics.builder.geometry(entry)).instances
            if not entry.has_other_mesh and (instances or not _is_skinned(entity)):
                self._watched[entity] = entry
            is_large = instances and instances.triangle_counts().sum() > MOST_MERGED
            if is_large and not self._is_one_shape(entry):
                self._take_apart(entry, geometry)

    def on_reach_changed(self, entry: BodyRecord) -> None:
        if self._neighbourhoods:
            self._neighbourhoods.note(entry.entity.slot)

    def update(self, walking: Collection[BodyRecord]) -> None:
        """Just before the step."""
        physics, changes = self._physics, self._changes()
        fresh = [entry for entry in changes if entry not in self._split]
        fresh += [entry for entry, each in self._split.items() if each.carrier is not entry.carrier]
        for entry in fresh:
            self._take_apart(entry, physics.builder.geometry(entry))
        if not self._split:
            self._neighbourhoods = None
            return
        around = self._neighbourhoods or Neighbourhoods(self._context.graph, physics.entries)
        moving = [*physics.simulation.awake(), *(each.entity.slot for each in walking)]
        self._neighbourhoods, renewed = around, around.update(moving, physics.simulation.dt)
        for entry in fresh:  # As they last were, so that their first move is a move too.
            self._split[entry].update(around, [])
        for entry, bodies in self._split.items():
            pieces = None
            if entry in changes:
                entry.geometry = changes[entry]
                pieces = Pieces(entry.geometry, self._is_one_shape(entry), bodies.pieces)
            bodies.update(around, renewed, pieces)
            bodies.rest_the_still()

    def _changes(self) -> dict[BodyRecord, Geometry]:
        shapes = self._context.bvh
        if not self._watched:
            return {}
        entities = sorted(self._watched.keys() & shapes.deforming, key=lambda each: each.id)
        pairs = zip(map(self._watched.__getitem__, entities), shapes.present(entities), strict=True)
        return {entry: now for entry, now in pairs if now is not entry.geometry}

    def _take_apart(self, entry: BodyRecord, geometry: Geometry) -> None:
        if entry.pieces:
            entry.pieces.clear()
        pieces = Pieces(geometry, self._is_one_shape(entry), None)
        self._split[entry] = entry.pieces = PieceBodies(self._physics, entry, pieces)
        entry.solids = []
        entry.rigid.set_solids([])
        self._physics.crossings.note(entry)

    def _is_one_shape(self, entry: BodyRecord) -> bool:
        return self._physics.builder.kind_of_shape(entry) != "MESH"


def _is_fitted_to_instancer(entry: BodyRecord) -> bool:
    own, definition = entry.settings, entry.entity.definition
    is_fitted = own.shape != "COMPOUND" and not (own.shape == "SPHERE" and own.radius)
    return is_fitted and definition.is_drawn and makes_instances(definition.object)


def _is_skinned(entity: Entity) -> bool:
    """Smooth by Angle is Geometry Nodes too, and must not make a skin be read in every tick."""
    obj = entity.definition.object
    has_keys = getattr(obj.data, "shape_keys", None)
    return bool(has_keys) or any(each.type == "ARMATURE" for each in obj.modifiers)
