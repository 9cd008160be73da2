"""The Collision and Ray sensors."""

from collections.abc import Hashable, Iterable
from typing import Any

from ...scene.entities.table import Entity
from ...scene.objects.body import record_of
from .attributes import Numbered, Setting
from .constants import RAY_AXES
from .sensor_filter import CastingSensor, ListingSensor, RangedSensor, RayResult, cast_filtered
from .wake_queue import PHYSICS


class SCA_CollisionSensor(ListingSensor, kind="COLLISION"):
    """True while its body touches another, as of the physics step of the tick before."""

    usePulseCollision = Setting("each_object")

    _touching: tuple[Entity, ...] = ()  # Whether it wants them or not.
    _arrived: frozenset[Entity] = frozenset()  # They count once, even if a callback has ended them.
    _record: Any = None  # Its body's, while it watches that.

    def _link(self, controller: Any) -> None:
        is_dropped = self._bricks.level.runtime.converted.engine.drops_bodiless_collision
        if is_dropped and not self._bricks.adapter.bodies.has_body(self._owner.entity):
            controller._sensors.remove(self)
        else:
            super()._link(controller)

    def _topics(self) -> Iterable[Hashable]:
        return self._touching if self._bricks.level.runtime.physics.running else [PHYSICS]

    def _on_changed(self) -> None:
        if self._record and not self._controllers:
            self._record.watchers.remove(self._on_contacts)
            self._record, self._touching = None, ()
        super()._on_changed()

    def _sense(self, tick: int) -> bool:
        if self._record is None:
            self._watch()
        wanted, before = self._filter(), () if self._begun_at == tick else self._found
        there = [each for each in self._touching if each.alive or each in self._arrived]
        self._found, self._arrived = tuple(filter(wanted.fits, there)), frozenset()
        if not all(each.alive for each in there):
            self._wake()
        per_object = self._settings.each_object
        self._has_event = per_object and set(self._found) not in (set(), set(before))
        return bool(self._found)

    def _watch(self) -> None:
        obj, physics = self._owner.obj, self._bricks.level.runtime.physics.running
        if physics is None:
            if self._bricks.level.runtime.converted.engine.is_old:
                return
            advice = "Make one of the two a body, a character or a sensor"
            self._report("feels nothing, since static objects do not collide", advice)
        elif self._bricks.adapter.bodies.is_simulated(obj):
            self._record = record = record_of(obj.body)
            if record.settings.type == "NO_COLLISION":
                self._report("is on an object with no collision", "Give it a physics type")
            record.watchers.append(self._on_contacts)
            physics.report_contacts(record)
            self._on_contacts([each.entity for each in physics.contacts_of(record)])

    def _on_contacts(self, entities: list[Entity]) -> None:
        """Take the new contacts. As in BGE, what logic has ended was gone before physics ran."""
        lives = self._bricks.level.runtime.spawner.seconds_left
        staying = tuple(each for each in entities if lives(each) != 0.0)
        if self._bricks.level.runtime.converted.engine.hides_sensor_objects:
            settings_of = self._bricks.adapter.bodies.settings_of
            staying = tuple(each for each in staying if settings_of(each).type != "SENSOR")
        self._arrived, self._touching = frozenset(staying).difference(self._touching), staying
        self._on_changed()


class SCA_RaySensor(RangedSensor, CastingSensor, kind="RAY"):
    """True while a ray along one of its object's axes hits an object."""

    range, axis = Setting("distance"), Numbered("axis", RAY_AXES)

    _result = RayResult()

    @property
    def hitMaterial(self) -> str:
        return (self._result.hit and self._result.hit.material) or ""

    def _target_kind(self) -> str | None:
        return None

    def _ray(self) -> RayResult:
        return self._result

    def _sense(self, tick: int) -> bool:
        length = self._settings.distance
        self._result = result = cast_filtered(self.owner, *self._pose(), length, self._filter())
        self._bricks.broadphase.set_detected(self, filter(None, (result.entity, result.blocker)))
        return result.hit is not None
