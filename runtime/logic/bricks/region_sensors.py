"""Near and Radar. They go by bounding boxes, and all that are due in a tick look as one array."""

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
from .sensor_filter import OfObjects, Reaching

_WIDEST = math.radians(179.9)  # A cone with a flat end cannot open further.


def survey(due: Iterable[SCA_ISensor]) -> None:
    alike: dict[Any, list[_OfRegion]] = {}
    for sensor in due:
        if isinstance(sensor, _OfRegion) and sensor._controllers:
            alike.setdefault(sensor._shape(), []).append(sensor)
    for sensors in alike.values():
        _survey_alike(sensors)


def _survey_alike(sensors: list[_OfRegion]) -> None:
    first = sensors[0]
    lookout, runtime = first._bricks.lookout, first._bricks.level.runtime
    runtime.bvh.index()
    owners = np.array([each._board.entity.slot for each in sensors])
    reaches = np.array([each._reach() for each in sensors])
    rows, slots = lookout.pairs(owners, reaches, lookout.slots_of(first._kind_sought()))
    found: list[list[Entity]] = [[] for _ in sensors]
    if len(rows):
        nodes = runtime.graph.nodes
        origins = nodes.world[owners[rows], :3, 3]
        boxes = oriented_boxes.Boxes.placed(nodes.world[slots], nodes.bounds[slots], origins)
        gaps = oriented_boxes.distances(boxes)
        is_inside = (gaps <= reaches[rows]) & first._are_ahead(sensors, rows, boxes)
        nearest_first = gaps.argsort(kind="stable")
        inside = nearest_first[is_inside[nearest_first]]
        for row, slot in zip(rows[inside].tolist(), slots[inside].tolist(), strict=True):
            found[row].append(runtime.table.by_slot[slot])
    for sensor, entities in zip(sensors, found, strict=True):
        if sensor._found != (actors_found := tuple(entities)):
            sensor._found = actors_found
        lookout.note_seen(sensor, entities)


class _OfRegion(Reaching, OfObjects):
    distance = Setting("distance")

    def _sense(self, tick: int) -> bool:
        return bool(self._found)

    def _reach(self) -> float:
        return self._farthest()

    def _shape(self) -> Any:
        """Sensors for which it is the same can look together."""
        return self._set.property

    def _are_ahead(self, sensors: list[Any], rows: Any, boxes: oriented_boxes.Boxes) -> Any:
        return True


class SCA_NearSensor(_OfRegion):
    resetDistance = Setting("reset_distance")

    def _farthest(self) -> float:
        return float(max(self._set.distance, self._set.reset_distance))

    def _reach(self) -> float:
        return self._farthest() if self._found and not self._is_fresh else self._set.distance


class SCA_RadarSensor(_OfRegion):
    angle, axis = Setting("angle", DEGREES), Numbered("axis", RADAR_AXES)

    @property
    def coneOrigin(self) -> Vector:
        return Vector(self._pose()[0])

    @property
    def coneTarget(self) -> Any:
        origin, axis = self._pose()
        return Vector(origin) + Vector(axis) * self._set.distance

    def _farthest(self) -> float:
        """To the rim of the cone's flat end."""
        return float(self._set.distance / math.cos(self._half_angle()))

    def _half_angle(self) -> float:
        return float(min(self._set.angle, _WIDEST) / 2)

    def _shape(self) -> Any:
        own = self._set
        return own.property, own.axis, own.angle, own.distance

    def _are_ahead(self, sensors: list[Any], rows: Any, boxes: oriented_boxes.Boxes) -> Any:
        """In each sensor's own axes, where their cones are all the same."""
        turns = np.array([rotation_rows(each._placement().world_rotation()) for each in sensors])[
            rows
        ]
        centres = np.einsum("ni,nij->nj", boxes.centres, turns)
        boxes = oriented_boxes.Boxes(centres, boxes.halves @ turns, boxes.axes @ turns)
        ahead = np.array(DIRECTIONS[self._set.axis])
        nearest = centres @ ahead - np.abs(boxes.halves @ ahead).sum(axis=1)
        in_cone = oriented_boxes.overlap_cone(boxes, ahead, self._half_angle(), self._farthest())
        return in_cone & (nearest <= self._set.distance)
