"""The static objects whose shape is split into sub-shapes, which get bodies only where needed.

Those are the ones with more instances than one mesh can hold, and the ones whose Geometry Nodes or
particles have been seen to move something.
"""

from ...blend.convert.geometry import Geometry, makes_instances
from ...blend.convert.instanced import MOST_MERGED
from ..entities.table import Entity
from .body_builder import BodyBuilder, is_fitted, shape_kind
from .body_record import BodyRecord, OnRecord
from .fat_boxes import FatBoxes
from .sub_shape_bodies import SubShapeBodies
from .sub_shapes import SubShapes


class SplitShapes:
    def __init__(self, builder: BodyBuilder, on_split: OnRecord) -> None:
        self._builder, self._on_split = builder, on_split
        self._watched: dict[Entity, BodyRecord] = {}
        self._split: dict[BodyRecord, SubShapeBodies] = {}
        self._new: list[BodyRecord] = []
        self._changes: dict[BodyRecord, Geometry] = {}

    def remove(self, record: BodyRecord) -> None:
        self._watched.pop(record.entity, None)
        if bodies := self._split.pop(record, None):
            bodies.clear()
            record.sub_shapes = None

    def track(self, record: BodyRecord) -> None:
        """Take on a body that is about to be built, and split its shape if that is large."""
        entity = record.entity
        is_static = record.is_collidable and record.settings.type in ("STATIC", "SENSOR")
        if is_static and _is_fitted_to_instancer(record):
            instances = (geometry := self._builder.geometry(record)).instances
            if not record.has_other_mesh:
                self._watched[entity] = record
            is_large = instances and instances.triangle_counts().sum() > MOST_MERGED
            if is_large and not _is_one_shape(record):
                self._split_up(record, geometry)

    def find_changes(self) -> bool:
        """Split those that have begun to change. Returns whether `update` has anything to do."""
        self._changes = self._read()
        new = [record for record in self._changes if record not in self._split]
        new += [key for key, each in self._split.items() if each.root_body is not key.root_body]
        for record in new:
            self._split_up(record, self._builder.geometry(record))
        self._new = new
        return bool(self._split)

    def update(self, fat: FatBoxes, renewed: list[int]) -> None:
        changes = self._changes
        for record in self._new:  # As they last were, so that their first move is a move too.
            self._split[record].update(fat, [])
        for record, bodies in self._split.items():
            shapes = None
            if record in changes:
                record.geometry = changes[record]
                shapes = SubShapes(record.geometry, _is_one_shape(record), bodies.shapes)
            bodies.update(fat, renewed, shapes)
            bodies.fix_idle()

    def _read(self) -> dict[BodyRecord, Geometry]:
        """The new geometry of each watched object that has one."""
        bvh, watched = self._builder.context.bvh, self._watched
        if not watched:
            return {}
        entities = sorted(watched.keys() & bvh.deforming, key=lambda each: each.id)
        pairs = zip(map(watched.__getitem__, entities), bvh.geometries_of(entities), strict=True)
        return {record: now for record, now in pairs if now is not record.geometry}

    def _split_up(self, record: BodyRecord, geometry: Geometry) -> None:
        if record.sub_shapes:
            record.sub_shapes.clear()
        shapes = SubShapes(geometry, _is_one_shape(record), None)
        self._split[record] = record.sub_shapes = SubShapeBodies(self._builder, record, shapes)
        record.colliders = []
        self._builder.on_altered(record)
        record.body.set_colliders([])
        self._on_split(record)


def _is_one_shape(record: BodyRecord) -> bool:
    return shape_kind(record, record.settings.type) != "MESH"


def _is_fitted_to_instancer(record: BodyRecord) -> bool:
    definition = record.entity.definition
    return is_fitted(record) and definition.is_drawn and makes_instances(definition.object)
