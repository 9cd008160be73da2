"""What the pointer is over: one ray a tick serves all the sensors that look for the same."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from typing import TYPE_CHECKING, Any

from mathutils import Vector

from ...scene.entities.table import Entity
from .attributes import Setting
from .input_sensors import SCA_MouseSensor
from .sensor_filter import Sighted, Sighting, Wanted, look

if TYPE_CHECKING:
    from .scheduler import Bricks


class Pointer:
    def __init__(self, bricks: Bricks) -> None:
        self._bricks = bricks
        self._sightings: dict[Wanted, Sighting] = {}

    def sighting(self, wanted: Wanted) -> Sighting:
        if wanted not in self._sightings:
            self._sightings[wanted] = self._look(wanted)
        return self._sightings[wanted]

    def wake_sensors(self) -> None:
        alarms = self._bricks.alarms
        for wanted, before in list(self._sightings.items()):
            if not alarms.is_heard(wanted):
                del self._sightings[wanted]
                continue
            self._sightings[wanted] = now = self._look(wanted)
            for entity in (
                (before.entity, now.entity, None) if now.entity is not before.entity else ()
            ):
                alarms.announce((wanted, entity))

    def _look(self, wanted: Wanted) -> Sighting:
        if (camera := self._bricks.scene.active_camera) is None:
            return Sighting()
        x, y = self._bricks.level.session.tick_input.mouse
        start, direction, length = camera._view().pixel_ray(x, y)  # type: ignore[attr-defined]
        return look(camera, start.tolist(), direction.tolist(), length, wanted)


class SCA_MouseFocusSensor(Sighted, SCA_MouseSensor):
    usePulseFocus = Setting("each_object")

    mode: Any = property(lambda self: 0)  # The old engine had no number for these two.

    _over: Entity | None = None

    @property
    def hitUV(self) -> Any:
        hit = self._sighting().hit
        return (hit and hit.uv) or Vector((0.0, 0.0))

    @property
    def raySource(self) -> Vector:
        return Vector(self._sighting().origin)

    @property
    def rayTarget(self) -> Vector:
        return self.raySource + self.rayDirection * self._sighting().length

    def _topics(self) -> Iterable[Hashable]:
        """The first only keeps the ray going; the second is for its object, or for any."""
        wanted = self._wanted()
        return wanted, (wanted, self._board.entity if self._set.mode == "OVER" else None)

    def _sighting(self) -> Sighting:
        if not self._controllers:
            return Sighting()
        seen = self._bricks.pointer.sighting(self._wanted())
        is_other = self._set.mode == "OVER" and seen.entity is not self._board.entity
        return seen._replace(hit=None) if is_other else seen

    def _sense(self, tick: int) -> bool:
        before, self._over = self._over, self._sighting().entity
        self._has_news = self._set.each_object and self._over is not before
        return self._over is not None
