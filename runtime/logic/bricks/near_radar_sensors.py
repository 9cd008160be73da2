"""The Near and Radar sensors. They go by boxes or collision shapes, and are tested in batches."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
from mathutils import Vector

from ...core.maths.scalar_rotation import rotation_rows
from ...core.spatial import oriented_boxes
from ...scene.entities.table import Entity
from .attributes import DEGREES, Numbered, Setting
from .constants import DIRECTIONS, RADAR_AXES
from .sensor import SCA_ISensor
from .sensor_filter import ListingSensor, RangedSensor

_WIDEST = math.radians(179.9)  # A cone with a flat end cannot open further.


def find_overlaps(due: Iterable[SCA_ISensor]) -> None:
    """Give each Near and Radar sensor among these the objects in its region, nearest first."""
    alike: dict[Any, list[_RegionSensor]] = {}
    for sensor in due:
        if isinstance(sensor, _RegionSensor) and sensor._controllers:
            alike.setdefault(sensor._batch_key(), []).append(sensor)
    for sensors in alike.values():
        _find_overlaps_alike(sensors)


def _find_overlaps_alike(sensors: list[_RegionSensor]) -> None:
    first = sensors[0]
    broadphase, runtime = first._bricks.broadphase, first._bricks.level.runtime
    shapes = (
        first._bricks.adapter.bodies.shapes if runtime.converted.engine.rays_hit_shapes else None
    )
    index = None if shapes else runtime.bvh.index()
    owners = np.array([each._owner.entity.slot for each in sensors])
    ranges = np.array([each._range() for each in sensors])
    rows, slots = broadphase.pairs(owners, ranges, broadphase.slots_of(first._target_kind()))
    found: list[list[Entity]] = [[] for _ in sensors]
    if len(rows):
        points = runtime.graph.nodes.world[owners[rows], :3, 3]
        if index is None:
            pairs, boxes, distances = first._bricks.adapter.bodies.shapes.measure(slots, points)
            rows, slots = rows[pairs], slots[pairs]
        else:
            boxes = index.boxes(slots, points)
            distances = oriented_boxes.distances(boxes)
        is_inside = (distances <= ranges[rows]) & first._are_in_cone(sensors, rows, boxes)
        nearest_first = distances.argsort(kind="stable")
        inside = nearest_first[is_inside[nearest_first]]
        for row, slot in zip(rows[inside].tolist(), slots[inside].tolist(), strict=True):
            found[row].append(runtime.table.by_slot[slot])
    for sensor, entities in zip(sensors, found, strict=True):
        bodies = dict.fromkeys(map(shapes.root_of, entities)) if shapes else entities
        if sensor._found != (now := tuple(e for e in bodies if e is not sensor._owner.entity)):
            sensor._found = now
        broadphase.set_detected(sensor, entities)


class _RegionSensor(RangedSensor, ListingSensor):
    """A sensor of the objects within a region round its own."""

    distance = Setting("distance")

    def _sense(self, tick: int) -> bool:
        return bool(self._found)

    def _range(self) -> float:
        return self._max_range()

    def _batch_key(self) -> Any:
        """What sensors must share to be tested together."""
        return self._settings.property

    def _are_in_cone(self, sensors: list[Any], rows: Any, boxes: oriented_boxes.Boxes) -> Any:
        return True


class SCA_NearSensor(_RegionSensor, kind="NEAR"):
    """True while an object is within a distance."""

    resetDistance = Setting("reset_distance")

    def _max_range(self) -> float:
        return float(max(self._settings.distance, self._settings.reset_distance))

    def _range(self) -> float:
        return self._max_range() if self._found and not self._is_fresh else self._settings.distance


class SCA_RadarSensor(_RegionSensor, kind="RADAR"):
    """True while an object is within a cone."""

    angle, axis = Setting("angle", DEGREES), Numbered("axis", RADAR_AXES)

    @property
    def coneOrigin(self) -> Vector:
        return Vector(self._pose()[0])

    @property
    def coneTarget(self) -> Any:
        origin, axis = self._pose()
        return Vector(origin) + Vector(axis) * self._settings.distance

    def _max_range(self) -> float:
        """The distance to the rim of the cone's flat end."""
        return float(self._settings.distance / math.cos(self._half_angle()))

    def _half_angle(self) -> float:
        return float(min(self._settings.angle, _WIDEST) / 2)

    def _batch_key(self) -> Any:
        own = self._settings
        return own.property, own.axis, own.angle, own.distance

    def _are_in_cone(self, sensors: list[Any], rows: Any, boxes: oriented_boxes.Boxes) -> Any:
        """Test the boxes in each sensor's own axes, where their cones are all the same."""
        rotations = [rotation_rows(each._transform().world_rotation()) for each in sensors]
        axes = np.array(rotations)[rows]
        centres = np.einsum("ni,nij->nj", boxes.centres, axes)
        boxes = oriented_boxes.Boxes(centres, boxes.halves @ axes, boxes.axes @ axes)
        ahead = np.array(DIRECTIONS[self._settings.axis])
        nearest = centres @ ahead - np.abs(boxes.halves @ ahead).sum(axis=1)
        in_cone = oriented_boxes.overlap_cone(boxes, ahead, self._half_angle(), self._max_range())
        return in_cone & (nearest <= self._settings.distance)
