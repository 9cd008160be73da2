"""The static objects and sensors whose shape follows their skin or their shape keys.

One is read only while the fat box of something that can hit it overlaps its bounds.
"""

from typing import Any

import numpy as np

from ...blend.convert.bodies import shape_can_deform
from ...blend.convert.geometry import Geometry, box_geometry, makes_instances
from ...blend.convert.object_def import ObjectDef
from ...blend.convert.vertex_motion import vertex_motion
from ...core.arrays import grouped
from .body_builder import BodyBuilder, is_fitted, shape_kind
from .body_record import BodyRecord, OnRecord, RecordSet, set_member
from .deformed_boxes import DeformedBoxes
from .deformed_parts import DeformedParts, Partition
from .fat_boxes import FatBoxes
from .sub_shape_bodies import SubShapeBodies
from .sub_shapes import as_one_mesh

_NO_MESH = box_geometry(np.zeros((0, 3), np.float32))
_UNREAD = DeformedParts(_NO_MESH, Partition(_NO_MESH, None), None)


class DeformingShapes:
    """Meanwhile a static object has a body for each part. A sensor is built again as a whole."""

    def __init__(self, builder: BodyBuilder, on_deformed: OnRecord) -> None:
        self._builder, self._records, self._on_deformed = builder, builder.records, on_deformed
        self._boxes = DeformedBoxes(builder)
        self._has_instances: dict[ObjectDef, bool] = {}
        self._partitions: dict[tuple[ObjectDef, Any, bool], Partition] = {}
        self.all: RecordSet = {}
        self._always: RecordSet = {}  # Sensors of static objects, which have no fat boxes.
        self._near: dict[BodyRecord, SubShapeBodies] = {}

    def takes(self, record: BodyRecord) -> bool:
        """Whether its shape is one that follows. What has instances is split by those instead."""
        entity, definition = record.entity, record.entity.definition
        if entity not in self._builder.context.bvh.deforming or record.has_other_mesh:
            return False
        if record.engine.has_bullet_shapes or not self._builder.solid_faces.are_all(
            definition.object
        ):
            return False
        is_static = record.is_collidable and record.settings.type in ("STATIC", "SENSOR")
        if not (
            is_static and is_fitted(record) and shape_can_deform(definition, entity.swapped_data)
        ):
            return False
        if definition not in self._has_instances:
            read = makes_instances(definition.object) and self._builder.current_geometry(entity)
            self._has_instances[definition] = bool(read and read.instances)
        return not self._has_instances[definition]

    def add(self, record: BodyRecord) -> None:
        """Take on a body that is about to be built."""
        own, self.all[record] = record.settings, None
        is_primitive = shape_kind(record, own.type) not in ("MESH", "CONVEX_HULL")
        is_sensor = own.type == "SENSOR"
        fitted = self._builder.geometry(record) if is_primitive or is_sensor else None
        self._boxes.add(record.entity, is_primitive, fitted if is_sensor else None)
        set_member(self._always, record, is_sensor and own.senses_static)
        record.geometry = fitted
        if not is_sensor:
            record.sub_shapes = SubShapeBodies(self._builder, record, _UNREAD)

    def remove(self, record: BodyRecord) -> None:
        if record in self.all:
            self._boxes.remove(record.entity)
            if bodies := self._near.pop(record, None):
                bodies.clear()
            self._always.pop(record, None)
            del self.all[record]
            record.sub_shapes = None

    def before_step(self, fat: FatBoxes, renewed: list[int]) -> list[BodyRecord]:
        """Follow those that something is near. Returns the sensors that are to be built again."""
        near = self._find_near(fat)
        for record in [each for each in self._near if each not in near]:
            bodies = self._near.pop(record)
            bodies.clear()
            record.sub_shapes = SubShapeBodies(self._builder, record, _UNREAD)
            self._on_deformed(record)
        sensors = []
        found = self._builder.context.bvh.geometries_of([each.entity for each in near])
        for (record, others), geometry in zip(near.items(), found, strict=True):
            if record.sub_shapes:
                self._follow(record, record.sub_shapes, geometry, fat, renewed, others)
            elif not (record.geometry and _is_same(geometry, record.geometry)):
                record.geometry = geometry
                sensors.append(record)
                self._on_deformed(record)
        return sensors

    def _find_near(self, fat: FatBoxes) -> dict[BodyRecord, list[int]]:
        """Those that something can hit, each with the slots of what can."""
        near: dict[BodyRecord, list[int]] = {each: [] for each in self._always}
        slots, boxes = self._boxes.current()
        rows, others = fat.overlaps(slots, boxes)
        for pairs in grouped(np.arange(len(rows)), rows) if len(rows) else ():
            record, found = self._records[slots.item(rows[pairs[0]])], others[pairs]
            if record.sub_shapes:
                found = found[fat.hits_static[found]]
            groups, mask = self._builder.groups(record)
            theirs = fat.groups[found]
            if len(found := found[(theirs[:, 0] & mask != 0) & (theirs[:, 1] & groups != 0)]):
                near[record] = sorted(found.tolist())
        return near

    def _follow(
        self,
        record: BodyRecord,
        bodies: SubShapeBodies,
        geometry: Geometry,
        fat: FatBoxes,
        renewed: list[int],
        others: list[int],
    ) -> None:
        before, shapes, mesh = bodies.shapes, None, as_one_mesh(geometry)
        assert isinstance(before, DeformedParts)
        is_related = bodies.root_body is record.root_body
        if not (is_related and before.is_exact and _is_same(mesh, before.mesh)):
            partition = before.partition
            if not (is_related and partition.fits(mesh)):
                bodies.clear()
                partition, bodies.root_body = self._partition(record, mesh), record.root_body
            elif partition.is_guess and before.has_bent:
                bodies.clear()
                partition = partition.in_patches()
            shapes = DeformedParts(mesh, partition, record.geometry)
            self._on_deformed(record)
        self._near[record], (shapes or before).bodies = bodies, fat.paths[others]
        bodies.update(fat, renewed, shapes, others)
        bodies.fix_idle()

    def _partition(self, record: BodyRecord, mesh: Geometry) -> Partition:
        definition, data = record.entity.definition, record.entity.swapped_data
        is_whole = shape_kind(record, "STATIC") != "MESH"
        known = self._partitions.get(key := (definition, data, is_whole))
        if not (known and known.fits(mesh)):
            known = self._partitions[key] = (
                Partition.whole(mesh)
                if is_whole
                else Partition.by_motion(mesh, vertex_motion(definition, data))
            )
        return known


def _is_same(one: Geometry, other: Geometry) -> bool:
    """By value too, since a ray between two ticks may have had another pose read."""
    return one is other or (
        np.array_equal(one.vertices, other.vertices) and np.array_equal(one.faces, other.faces)
    )
