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
from .sub_shape_bodies import SubShapeBodies
from .sub_shapes import Pieces

if TYPE_CHECKING:
    from .physics import Physics


class Instancers:
    def __init__(self, physics: Physics) -> None:
        self._physics, self._context = physics, physics.context
        self._watched: dict[Entity, BodyRecord] = {}
        self._split: dict[BodyRecord, SubShapeBodies] = {}
        self._neighbourhoods: Neighbourhoods | None = None

    def forget(self, record: BodyRecord) -> None:
        self.on_reach_changed(record)
        self._watched.pop(record.entity, None)
        if bodies := self._split.pop(record, None):
            bodies.clear()
            record.sub_shapes = None

    def note(self, record: BodyRecord) -> None:
        """Before its shape is made again."""
        self.forget(record)
        entity = record.entity
        is_static = record.is_collidable and record.settings.type in ("STATIC", "SENSOR")
        if is_static and _is_fitted_to_instancer(record):
            instances = (geometry := self._physics.builder.geometry(record)).instances
            if not record.has_other_mesh and (instances or not _is_skinned(entity)):
                self._watched[entity] = record
            is_large = instances and instances.triangle_counts().sum() > MOST_MERGED
            if is_large and not self._is_one_shape(record):
                self._take_apart(record, geometry)

    def on_reach_changed(self, record: BodyRecord) -> None:
        if self._neighbourhoods:
            self._neighbourhoods.note(record.entity.slot)

    def update(self, walking: Collection[BodyRecord]) -> None:
        """Just before the step."""
        physics, changes = self._physics, self._changes()
        fresh = [record for record in changes if record not in self._split]
        fresh += [
            record for record, each in self._split.items() if each.root_body is not record.root_body
        ]
        for record in fresh:
            self._take_apart(record, physics.builder.geometry(record))
        if not self._split:
            self._neighbourhoods = None
            return
        around = self._neighbourhoods or Neighbourhoods(self._context.graph, physics.records)
        moving = [*physics.simulation.awake(), *(each.entity.slot for each in walking)]
        self._neighbourhoods, renewed = around, around.update(moving, physics.simulation.dt)
        for record in fresh:  # As they last were, so that their first move is a move too.
            self._split[record].update(around, [])
        for record, bodies in self._split.items():
            pieces = None
            if record in changes:
                record.geometry = changes[record]
                pieces = Pieces(record.geometry, self._is_one_shape(record), bodies.sub_shapes)
            bodies.update(around, renewed, pieces)
            bodies.rest_the_still()

    def _changes(self) -> dict[BodyRecord, Geometry]:
        shapes = self._context.bvh
        if not self._watched:
            return {}
        entities = sorted(self._watched.keys() & shapes.deforming, key=lambda each: each.id)
        pairs = zip(
            map(self._watched.__getitem__, entities), shapes.geometries_of(entities), strict=True
        )
        return {record: now for record, now in pairs if now is not record.geometry}

    def _take_apart(self, record: BodyRecord, geometry: Geometry) -> None:
        if record.sub_shapes:
            record.sub_shapes.clear()
        pieces = Pieces(geometry, self._is_one_shape(record), None)
        self._split[record] = record.sub_shapes = SubShapeBodies(self._physics, record, pieces)
        record.colliders = []
        record.body.set_solids([])
        self._physics.crossings.note(record)

    def _is_one_shape(self, record: BodyRecord) -> bool:
        return self._physics.builder.kind_of_shape(record) != "MESH"


def _is_fitted_to_instancer(record: BodyRecord) -> bool:
    own, definition = record.settings, record.entity.definition
    is_fitted = own.shape != "COMPOUND" and not (own.shape == "SPHERE" and own.radius)
    return is_fitted and definition.is_drawn and makes_instances(definition.object)


def _is_skinned(entity: Entity) -> bool:
    """Smooth by Angle is Geometry Nodes too, and must not make a skin be read in every tick."""
    obj = entity.definition.object
    has_keys = getattr(obj.data, "shape_keys", None)
    return bool(has_keys) or any(each.type == "ARMATURE" for each in obj.modifiers)
