"""The sensors of what touches an object, is near it or lies ahead of it."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
from mathutils import Vector

from ...graph.one_rotation import Triple, rotated
from ...spatial import solids
from ...stage.roster import Actor
from ..lists import EXP_ListValue
from .alarms import PHYSICS
from .attributes import DEGREES, Numbered, Setting
from .constants import DIRECTIONS, RADAR_AXES, RAY_AXES
from .sight import Selective, Sighted, Sighting, look, materials_of

if TYPE_CHECKING:
    from ...physics.body import Collision

_WIDEST = math.radians(179.9)  # A cone with a flat end cannot open further.


class _OfObjects(Selective):
    _found: tuple[Actor, ...] = ()

    @property
    def hitObject(self) -> Any:
        return next(iter(self.hitObjectList), None)

    @property
    def hitObjectList(self) -> EXP_ListValue:
        return EXP_ListValue(self._proxy_of(each) for each in self._found if each.alive)

    @property
    def hitMaterial(self) -> str:
        names = [name for each in self._found[:1] for name in materials_of(each)]
        return self._wanted().material if self._found and self.useMaterial else "".join(names[:1])

    def _begin(self, tick: int) -> None:
        self._found = ()


class SCA_CollisionSensor(_OfObjects):
    """It tells of the physics step of the tick before."""

    usePulseCollision = Setting("each_object")

    def _prepare(self) -> None:
        super()._prepare()
        self._touching: dict[Actor, None] = {}
        self._listeners: list[Any] = []  # Its body's, once it is among them.

    def _topics(self) -> Iterable[Hashable]:
        return [] if self._bricks.level.physics.running else [PHYSICS]

    def _on_changed(self) -> None:
        super()._on_changed()
        if not self._controllers and self._on_collision in self._listeners:
            self._listeners.remove(self._on_collision)
            self._touching = {}

    def _sense(self, tick: int) -> bool:
        if self._on_collision not in self._listeners:
            self._listen()
        found, self._touching = tuple(self._touching), {}
        if found:
            self._has_news = self._set.each_object and found != self._found
            self._wake()
        self._found = found
        return bool(found)

    def _listen(self) -> None:
        obj = self._board.obj
        if self._bricks.scene._bodies.is_simulated(obj):
            if obj.body.type == "NO_COLLISION":
                self._complain("is on an object with no collision", "Give it a physics type")
            self._listeners = obj.body.on_collision
            self._listeners.append(self._on_collision)
            for collision in obj.body.collisions:
                self._on_collision(collision)
        elif not self._bricks.level.physics.running:
            advice = "Make one of the two a body, a character or a sensor"
            self._complain("feels nothing, since static objects do not collide", advice)

    def _on_collision(self, collision: Collision) -> None:
        if self._wanted().fits(actor := collision.object._actor):
            self._touching[actor] = None
            self._wake()


class Reaching(Selective):
    """The lookout wakes it when something moves within its reach."""

    def _on_changed(self) -> None:
        super()._on_changed()
        self._bricks.lookout.keep(self, bool(self._controllers))

    def _reach(self) -> float:
        return float(self._set.distance)

    def _kind_sought(self) -> str | None:
        """A property, "" for the bodies, or None for anything."""
        return str(self._set.property)

    def _pose(self) -> tuple[Triple, Triple]:
        """Where it is, and where its axis points."""
        placement = self.owner._linked().placement
        axis = DIRECTIONS[getattr(self._set, "axis", "Y")]
        return placement.world_position(), rotated(placement.world_turn(), axis)


class _OfRegion(Reaching, _OfObjects):
    """It goes by bounding boxes, and lists the nearest first."""

    distance = Setting("distance")

    def _sense(self, tick: int) -> bool:
        lookout, (origin, axis) = self._bricks.lookout, self._pose()
        actors, boxes = lookout.around(self, origin)
        rows: Any = ()
        if actors:
            gaps = solids.distances(boxes)
            rows = gaps.argsort(kind="stable")
            rows = rows[self._are_inside(boxes, gaps, axis)[rows]]
        self._found = tuple(actors[row] for row in rows)
        lookout.note_seen(self, bool(self._found))
        return bool(self._found)

    def _are_inside(self, boxes: solids.Boxes, gaps: Any, axis: Triple) -> Any:
        raise NotImplementedError


class SCA_NearSensor(_OfRegion):
    resetDistance = Setting("reset_distance")

    def _reach(self) -> float:
        own = self._set
        return float(max(own.distance, own.reset_distance) if self._found else own.distance)

    def _are_inside(self, boxes: solids.Boxes, gaps: Any, axis: Triple) -> Any:
        return gaps <= self._reach()


class SCA_RadarSensor(_OfRegion):
    angle, axis = Setting("angle", DEGREES), Numbered("axis", RADAR_AXES)

    @property
    def coneOrigin(self) -> Vector:
        return Vector(self._pose()[0])

    @property
    def coneTarget(self) -> Any:
        origin, axis = self._pose()
        return Vector(origin) + Vector(axis) * self._set.distance

    def _reach(self) -> float:
        """To the rim of the cone's flat end."""
        return float(self._set.distance / math.cos(self._half_angle()))

    def _half_angle(self) -> float:
        return float(min(self._set.angle, _WIDEST) / 2)

    def _are_inside(self, boxes: solids.Boxes, gaps: Any, axis: Triple) -> Any:
        ahead = np.array(axis)
        nearest = boxes.centres @ ahead - np.abs(boxes.halves @ ahead).sum(axis=1)
        in_cone = solids.overlap_cone(boxes, ahead, self._half_angle(), self._reach())
        return in_cone & (nearest <= self._set.distance)


class SCA_RaySensor(Reaching, Sighted):
    range, axis = Setting("distance"), Numbered("axis", RAY_AXES)

    _seen = Sighting()

    @property
    def hitMaterial(self) -> str:
        return (self._seen.hit and self._seen.hit.material) or ""

    def _kind_sought(self) -> str | None:
        return None

    def _sighting(self) -> Sighting:
        return self._seen

    def _sense(self, tick: int) -> bool:
        self._seen = seen = look(self.owner, *self._pose(), self._reach(), self._wanted())
        self._bricks.lookout.note_seen(self, seen.is_blocked or seen.hit is not None)
        return seen.hit is not None
