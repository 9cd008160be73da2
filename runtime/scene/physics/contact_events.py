"""What each body touches, and the contact events that logic gets from that."""

import itertools
from collections.abc import Iterable

from ...blend.convert.bodies import is_actor
from ...core.graph import SceneGraph
from .body_record import BodyRecord, Records, RecordSet
from .rapier import Contact, Simulation


class ContactEvents:
    """Finds the events of a step. A body whose contacts sleep, or that has none, costs nothing."""

    def __init__(self, graph: SceneGraph, simulation: Simulation, records: Records) -> None:
        self._graph, self._simulation, self._records = graph, simulation, records
        self._order: dict[BodyRecord, int] = {}  # They get events in the order in which they came.
        self._counter = itertools.count()
        self._due: set[BodyRecord] = set()
        self._reported: dict[BodyRecord, list[BodyRecord]] = {}  # What its watchers last got.
        self._due_on_wake: dict[int, set[BodyRecord]] = {}  # By the slot that must be awake.
        self._met_by: dict[int, list[tuple[BodyRecord, Contact]]] = {}  # By slot: the characters.

    def add(self, record: BodyRecord) -> None:
        self._order.setdefault(record, next(self._counter))
        self._reported.pop(record, None)
        self._due.add(record)

    def remove(self, record: BodyRecord) -> None:
        self._order.pop(record, None)
        self._reported.pop(record, None)
        self._due.discard(record)
        self._due |= self._due_on_wake.pop(record.entity.slot, set())

    def on_deformed(self, record: BodyRecord) -> None:
        """Check it again: Rapier's events do not name a collider that has been replaced."""
        if record in self._order:
            self._due.add(record)

    def on_mode(self, record: BodyRecord) -> None:
        """Check it again: its mode decides if a ghost senses it, and Rapier has no such event."""
        if self._order and self._simulation.ghosts:
            others = (self._records.get(each.other) for each in record.body.contacts())
            self._due.update((record, *filter(None, others)))

    def after_step(
        self, characters: RecordSet, swept: RecordSet
    ) -> list[tuple[BodyRecord, BodyRecord, Contact]]:
        """Call the watchers, and return the events for the listeners.

        Swept contacts come in the order in which they happened, so a bullet ends at the first.
        """
        self._met_by = {}
        for each in characters:
            for contact in each.character.contacts if each.character else ():
                self._met_by.setdefault(contact.other, []).append((each, contact))
        if not self._order:
            return []
        cast = {each for met in self._met_by.values() for each, _ in met}
        cast.update(filter(None, map(self._records.get, self._met_by)), swept)
        due, self._due = self._due | cast, cast  # What a shape cast finds ends with no event.
        due.update(filter(None, map(self._records.get, self._simulation.collision_events())))
        for slot in self._simulation.awake() if self._due_on_wake else ():
            due.update(self._due_on_wake.pop(slot, ()))
        events = []
        for record in sorted(due & self._order.keys(), key=self._order.__getitem__):
            contacts = self.contacts_of(record)
            if record.watchers and list(contacts) != self._reported.get(record):
                self._reported[record] = list(contacts)
                for watcher in tuple(record.watchers):
                    watcher([each.entity for each in contacts])
            if contacts and record.on_contact:
                events += [(record, other, contact) for other, contact in contacts.items()]
                self._due.add(record)
            elif neighbours := {each for body in record.bodies() for each in body.neighbours()}:
                for slot in (record.entity.slot, *neighbours):
                    self._due_on_wake.setdefault(slot, set()).add(record)
        return sorted(events, key=lambda each: each[2].time) if swept else events

    def contacts_of(self, record: BodyRecord) -> dict[BodyRecord, Contact]:
        """One contact for each body that it touches: swept ones by time, then the oldest first.

        Bodies with the same root body do not touch.
        """
        own = record.character.contacts if record.character and record.mode == "character" else ()
        records, found = self._records, {each.other: each for each in own}
        for other, each in self._met_by.get(record.entity.slot, ()):
            if other.mode == "character":
                x, y, z = each.normal
                found[other.entity.slot] = each._replace(normal=(-x, -y, -z))
        solved = (each for body in record.bodies() for each in body.contacts())
        found |= _merged(solved)  # More exact.
        for other, swept in record.swept_contacts.items():
            if records.get(slot := other.entity.slot) is other:
                found[slot] = found.get(slot, swept)._replace(time=swept.time)
        others = [records[slot] for slot in found if slot in records]
        root = record.root_body or record
        others = [each for each in others if (each.root_body or each) is not root]
        others = [
            each for each in others if self._senses(record, each) and self._senses(each, record)
        ]
        others.sort(key=lambda each: (found[each.entity.slot].time, each.entity.id))
        return {each: found[each.entity.slot] for each in others}

    def _senses(self, record: BodyRecord, other: BodyRecord) -> bool:
        own = record.settings
        if record.engine.has_bullet_contacts and _is_static(record) and _is_static(other):
            return False
        if record.is_ghost and record.mode != "dynamic":  # It counts as static.
            return other.mode in ("dynamic", "character") or other.settings.type == "SENSOR"
        if own.type != "SENSOR":
            return True
        if not (own.senses_static or other.settings.type != "STATIC"):
            return False
        if record.engine.hides_sensor_objects:
            if other.settings.type == "SENSOR" or not record.reports_contacts:
                return False
            if record.listeners or other.listeners:  # Callbacks were told of all that overlapped.
                return True
            if self._graph.nodes.parent[record.entity.slot] == other.entity.slot:
                return False
        return not own.detects_actors or is_actor(other.settings, other.engine)


def _is_static(record: BodyRecord) -> bool:
    return record.mode != "dynamic" and record.settings.type not in ("CHARACTER", "SENSOR")


def _merged(contacts: Iterable[Contact]) -> dict[int, Contact]:
    """By the other's key: the hardest of several colliders' contacts, with the impulse of all."""
    merged: dict[int, Contact] = {}
    for each in sorted(contacts, key=lambda each: -each.impulse):
        first = merged.get(each.other)
        merged[each.other] = first._replace(impulse=first.impulse + each.impulse) if first else each
    return merged
