"""Continuous detection for sensors and ghosts: Rapier misses what passes through within a tick."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...core.arrays import Bools, Floats, Ints
from ...core.graph import SceneGraph
from ...core.maths.vectors import lengths
from .body_record import BodyRecord, Records, RecordSet, set_member
from .motion_tracker import MotionTracker, Paths
from .rapier import Contact, PathCaster

_NO_MOVE = np.zeros(3)


class _Leg(NamedTuple):
    """One tick of a shape's path."""

    start: Floats  # From where it is now.
    move: Floats
    begins: float  # In ticks from now.


class SensorSweeps:
    """Sweeps fast bodies and triggers against each other. With no trigger, it costs nothing."""

    def __init__(self, graph: SceneGraph, records: Records) -> None:
        self._graph, self._records = graph, records
        self._triggers: RecordSet = {}
        self._tracker: MotionTracker | None = None
        self._fast: list[BodyRecord] = []
        self.swept: RecordSet = {}  # Those that have swept contacts from the last step.

    def track(self, record: BodyRecord) -> None:
        """Take on a body that has just been built."""
        set_member(self._triggers, record, record.is_trigger and record.is_collidable)
        if self._tracker:
            self._tracker.track([record])
        elif self._triggers:
            self._tracker = MotionTracker(self._graph, self._records)
            self._tracker.track(self._records.values())

    def remove(self, record: BodyRecord) -> None:
        self._triggers.pop(record, None)
        if self._tracker:
            self._tracker.remove(record.entity.slot)

    def before_step(self) -> None:
        if not (tracker := self._tracker):
            return
        while self._fast:
            self._fast.pop().sweep_start = None
        tracker.before_step()
        for slot in tracker.fast:
            if (record := self._records[slot]).is_trigger:
                self._fast.append(record)
                record.sweep_start = _legs(tracker, slot)[0].start

    def after_step(self, moved: Ints) -> None:
        while self.swept:
            self.swept.popitem()[0].swept_contacts.clear()
        if not (tracker := self._tracker):
            return
        tracker.after_step(moved)
        records = self._records
        fast = np.array([slot for slot in tracker.fast if not records[slot].distant], np.intp)
        if not (self._triggers and len(fast)):
            return
        triggers = np.array([each.entity.slot for each in self._triggers])
        own, theirs = tracker.paths(fast), tracker.paths(triggers)
        rows, columns = _overlapping(own, theirs)
        is_pair = np.isin(triggers, fast)[columns]  # Of two fast things.
        near: dict[int, list[int]] = {slot: [] for slot in fast[rows[~is_pair]].tolist()}
        near |= {slot: [] for slot in triggers.tolist() if slot in tracker.fast}
        rows, columns = rows[is_pair], columns[is_pair]
        is_near = _came_near(own, rows, theirs, columns, 2.0 if tracker.late else 1.0)
        for slot, trigger in zip(fast[rows[is_near]], triggers[columns[is_near]], strict=True):
            if slot != trigger:
                near[trigger].append(int(slot))
        for slot, others in near.items():
            for hit in self._sweep(tracker, slot, others):
                self._add(self._records[slot], self._records[hit.other], hit)

    def _sweep(self, tracker: MotionTracker, slot: int, near: list[int]) -> Iterator[Contact]:
        """Its swept contacts. `near` are the slots of other fast bodies that it may have hit."""
        record = self._records[slot]
        caster = PathCaster(record.body, record.colliders, record.is_trigger)
        for leg in _legs(tracker, slot):
            moving, found = list(near), []
            for hit in caster.all(leg.start.tolist(), leg.move.tolist(), tracker.fast):
                if tracker.move_of(hit.other) is None:
                    found.append(hit)
                else:
                    moving.append(hit.other)
            hits = (self._hit(caster, leg, each, _move_of(tracker, each)) for each in moving)
            found += filter(None, hits)
            if leg.begins < -1.0:
                found = [each for each in found if each.other not in tracker.teleported]
                if not tracker.was_new(slot):  # What it started in has been reported.
                    found = [each for each in found if each.time]
            yield from (each._replace(time=leg.begins + each.time) for each in found)

    def _hit(self, caster: PathCaster, leg: _Leg, slot: int, move: Floats) -> Contact | None:
        """Its hit on a body that has moved too, cast in that body's frame."""
        other = self._records[slot]
        # Rapier's queries have a character where it was before it walked.
        lag = other.body.lag() if other.mode == "character" else _NO_MOVE
        start = leg.start - move * leg.begins - lag
        if hit := caster.one(start.tolist(), (leg.move - move).tolist(), slot):
            x, y, z = (move * (leg.begins + hit.time) + hit.point + lag).tolist()
            return hit._replace(point=(x, y, z))
        return None

    def _add(self, record: BodyRecord, other: BodyRecord, hit: Contact) -> None:
        if other in record.swept_contacts and record.swept_contacts[other].time <= hit.time:
            return
        x, y, z = hit.normal
        record.swept_contacts[other] = hit
        other.swept_contacts[record] = hit._replace(other=record.entity.slot, normal=(-x, -y, -z))
        self.swept[record] = self.swept[other] = None


def _legs(tracker: MotionTracker, slot: int) -> list[_Leg]:
    move = _move_of(tracker, slot)
    legs = [_Leg(-move, move, -1.0)]
    if (late := tracker.late.get(slot)) is not None:
        legs.insert(0, _Leg(-move - late, late, -2.0))
    return legs


def _move_of(tracker: MotionTracker, slot: int) -> Floats:
    return _NO_MOVE if (move := tracker.move_of(slot)) is None else move


def _overlapping(one: Paths, other: Paths) -> tuple[Ints, Ints]:
    """The rows of the pairs whose boxes overlap."""
    overlaps = np.ones((len(one.lows), len(other.lows)), bool)
    for axis in range(3):
        overlaps &= one.lows[:, axis, None] <= other.highs[:, axis]
        overlaps &= one.highs[:, axis, None] >= other.lows[:, axis]
    rows, columns = overlaps.nonzero()
    return rows, columns


def _came_near(one: Paths, rows: Ints, other: Paths, columns: Ints, ticks: float) -> Bools:
    """Whether the bounding spheres of those pairs have met in the last `ticks`."""
    gaps = one.centres[rows] - other.centres[columns]
    closing = one.moves[rows] - other.moves[columns]
    ago = (gaps * closing).sum(axis=1) / np.maximum(lengths(closing) ** 2, 1e-12)
    nearest = lengths(gaps - closing * ago.clip(0.0, ticks)[:, None])
    return np.asarray(nearest <= one.radii[rows] + other.radii[columns])
