"""Telling bodies what they touch. One whose contacts are at rest, or has none, costs nothing."""

import itertools
from collections.abc import Collection, Mapping

from .body_record import BodyRecord
from .contacts import contacts_of
from .rapier import Contact, Simulation


class ContactEvents:
    def __init__(self, simulation: Simulation, records: Mapping[int, BodyRecord]) -> None:
        self._simulation, self._records = simulation, records
        self._places: dict[BodyRecord, int] = {}  # They are told in the order in which they came.
        self._next_place = itertools.count()
        self._due: set[BodyRecord] = set()
        self._touched: dict[
            BodyRecord, list[BodyRecord]
        ] = {}  # What their watchers were last told.
        self._roused_by: dict[int, set[BodyRecord]] = {}  # By slot: who is due when that is awake.

    def add(self, record: BodyRecord) -> None:
        """Also after it has been given another listener or watcher."""
        self._places.setdefault(record, next(self._next_place))
        self._touched.pop(record, None)
        self._due.add(record)

    def remove(self, record: BodyRecord) -> None:
        self._places.pop(record, None)
        self._touched.pop(record, None)
        self._due.discard(record)
        self._due |= self._roused_by.pop(record.entity.slot, set())

    def on_mode(self, record: BodyRecord) -> None:
        """That decides whether a ghost feels it, and Rapier has no event for the change."""
        if self._places and self._simulation.ghosts:
            others = (self._records.get(each.other) for each in record.body.touches())
            self._due.update((record, *filter(None, others)))

    def after_step(
        self, walking: Collection[BodyRecord], crossed: Collection[BodyRecord]
    ) -> list[tuple[BodyRecord, BodyRecord, Contact]]:
        """Calls the watchers, and returns what the listeners are to hear.

        Crossings come in the order in which they happened, so a bullet ends at the first.
        """
        if not self._places:
            return []
        swept = self._walked(walking).union(crossed)
        due, self._due = self._due | swept, swept  # What a sweep finds ends with no event.
        due.update(filter(None, map(self._records.get, self._simulation.met_or_parted())))
        for slot in self._simulation.awake() if self._roused_by else ():
            due.update(self._roused_by.pop(slot, ()))
        heard = []
        for record in sorted(due & self._places.keys(), key=self._places.__getitem__):
            touched = contacts_of(record, self._records, walking)
            if record.watchers and list(touched) != self._touched.get(record):
                self._touched[record] = list(touched)
                for watcher in tuple(record.watchers):
                    watcher([each.entity for each in touched])
            if touched and record.on_contact:
                heard += [(record, other, touch) for other, touch in touched.items()]
                self._due.add(record)
            elif neighbours := {each for rigid in record.rigids() for each in rigid.neighbours()}:
                for slot in (record.entity.slot, *neighbours):
                    self._roused_by.setdefault(slot, set()).add(record)
        return sorted(heard, key=lambda each: each[2].when) if crossed else heard

    def _walked(self, walking: Collection[BodyRecord]) -> set[BodyRecord]:
        slots: list[int] = []
        for each in walking:
            if each.character and each.character.touches:
                slots += each.entity.slot, *(touch.other for touch in each.character.touches)
        return set(filter(None, map(self._records.get, slots)))
