"""The sensors of what an object touches, with its body or with a ray."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from typing import Any

from ...scene.entities.table import Entity
from ...scene.objects.body import record_of
from .attributes import Numbered, Setting
from .constants import RAY_AXES
from .sensor_filter import OfObjects, Reaching, Sighted, Sighting, look
from .wake_queue import PHYSICS


class SCA_CollisionSensor(OfObjects):
    """It tells of the physics step of the tick before."""

    usePulseCollision = Setting("each_object")

    _touching: tuple[Entity, ...] = ()  # Whether it wants them or not.
    _arrived: frozenset[Entity] = frozenset()  # They count once, even if a callback has ended them.
    _entry: Any = None  # Its body's, while it watches that.

    def _topics(self) -> Iterable[Hashable]:
        return self._touching if self._bricks.level.runtime.physics.running else [PHYSICS]

    def _on_changed(self) -> None:
        if self._entry and not self._controllers:
            self._entry.watchers.remove(self._on_touches)
            self._entry, self._touching = None, ()
        super()._on_changed()

    def _sense(self, tick: int) -> bool:
        if self._entry is None:
            self._watch()
        wanted, before = self._wanted(), () if self._begun_at == tick else self._found
        there = [each for each in self._touching if each.alive or each in self._arrived]
        self._found, self._arrived = tuple(filter(wanted.fits, there)), frozenset()
        if not all(each.alive for each in there):
            self._wake()
        self._has_news = self._set.each_object and set(self._found) not in (set(), set(before))
        return bool(self._found)

    def _watch(self) -> None:
        obj, physics = self._board.obj, self._bricks.level.runtime.physics.running
        if physics is None:
            advice = "Make one of the two a body, a character or a sensor"
            self._complain("feels nothing, since static objects do not collide", advice)
        elif self._bricks.scene._bodies.is_simulated(obj):
            self._entry = entry = record_of(obj.body)
            if entry.settings.type == "NO_COLLISION":
                self._complain("is on an object with no collision", "Give it a physics type")
            entry.watchers.append(self._on_touches)
            physics.report_contacts(entry)
            self._on_touches([each.entity for each in physics.contacts_of(entry)])

    def _on_touches(self, entities: list[Entity]) -> None:
        """In the old engine, what logic had ended was gone before physics ran."""
        lives = self._bricks.level.runtime.spawner.seconds_left
        staying = tuple(each for each in entities if lives(each) != 0.0)
        self._arrived, self._touching = frozenset(staying).difference(self._touching), staying
        self._on_changed()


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
        self._seen = seen = look(self.owner, *self._pose(), self._set.distance, self._wanted())
        self._bricks.lookout.note_seen(self, filter(None, (seen.entity, seen.blocker)))
        return seen.hit is not None
