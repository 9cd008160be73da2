"""What passes through a sensor or a ghost within a tick. Rapier finds only what is in it then."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ...core.arrays import Bools, Floats, Ints
from ...core.maths.vectors import lengths
from .body_record import BodyRecord
from .modes import keep
from .motions import Motions, Paths
from .rapier import Caster, Contact

if TYPE_CHECKING:
    from .physics import Physics

_NO_WAY = np.zeros(3)


class _Leg(NamedTuple):
    """One tick of a shape's path."""

    start: Floats  # From where it is now.
    way: Floats
    begins: float  # In ticks from now.


class Crossings:
    """A scene with no sensor or ghost pays nothing."""

    def __init__(self, physics: Physics) -> None:
        self._physics, self._records = physics, physics.records
        self._permeable: dict[BodyRecord, None] = {}
        self._motions: Motions | None = None
        self._trailing: list[BodyRecord] = []
        self.crossed: dict[BodyRecord, None] = {}  # Those that have crossings from the last step.

    def note(self, record: BodyRecord) -> None:
        """After its shape has been made again."""
        keep(self._permeable, record, record.is_trigger and record.is_collidable)
        if self._motions:
            self._motions.note([record])
        elif self._permeable:
            self._motions = Motions(self._physics.context.graph, self._records)
            self._motions.note(self._records.values())

    def forget(self, record: BodyRecord) -> None:
        self._permeable.pop(record, None)
        if self._motions:
            self._motions.forget(record.entity.slot)

    def before_step(self) -> None:
        if not (motions := self._motions):
            return
        while self._trailing:
            self._trailing.pop().trail = None
        motions.before_step()
        for slot in motions.fast:
            self._trailing.append(record := self._records[slot])
            record.trail = self._legs(motions, slot)[0].start

    def after_step(self, moved: Ints) -> None:
        while self.crossed:
            self.crossed.popitem()[0].crossings.clear()
        if not (motions := self._motions):
            return
        motions.after_step(moved)
        if not (self._permeable and motions.fast):
            return
        fast = np.array(list(motions.fast))
        permeable = np.array([each.entity.slot for each in self._permeable])
        own, theirs = motions.paths(fast), motions.paths(permeable)
        rows, columns = _overlapping(own, theirs)
        is_pair = np.isin(permeable, fast)[columns]  # Of two fast things.
        near: dict[int, list[int]] = {slot: [] for slot in fast[rows[~is_pair]].tolist()}
        near |= {slot: [] for slot in permeable.tolist() if slot in motions.fast}
        rows, columns = rows[is_pair], columns[is_pair]
        is_near = _came_near(own, rows, theirs, columns, 2.0 if motions.late else 1.0)
        for slot, sensor in zip(fast[rows[is_near]], permeable[columns[is_near]], strict=True):
            if slot != sensor:
                near[sensor].append(int(slot))
        for slot, others in near.items():
            record = self._records[slot]
            for touch in self._sweep(motions, record, others):
                self._add(record, self._records[touch.other], touch)

    def _sweep(self, motions: Motions, record: BodyRecord, near: list[int]) -> Iterator[Contact]:
        """`near` are the slots of other fast things that it may have met."""
        slot, groups = record.entity.slot, self._physics.builder.groups(record)
        caster = Caster(record.body, record.colliders, groups, record.is_trigger)
        for leg in self._legs(motions, slot):
            moving = list(near)
            found = []
            for touch in caster.all(leg.start.tolist(), leg.way.tolist(), motions.fast):
                if motions.way(touch.other) is None:
                    found.append(touch)
                else:
                    moving.append(touch.other)
            found += filter(None, (self._meet(motions, caster, leg, each) for each in moving))
            if leg.begins < -1.0:
                found = [each for each in found if each.other not in motions.arrived]
                if not motions.was_new(slot):  # It has been told of what it started in.
                    found = [each for each in found if each.when]
            yield from (each._replace(when=leg.begins + each.when) for each in found)

    def _meet(self, motions: Motions, caster: Caster, leg: _Leg, slot: int) -> Contact | None:
        """With something that moved too, as that saw it."""
        way, other = _way_of(motions, slot), self._records[slot]
        # Rapier's queries have a character where it was before it walked.
        lag = other.body.lag() if other.mode == "character" else _NO_WAY
        start = leg.start - way * leg.begins - lag
        if touch := caster.one(start.tolist(), (leg.way - way).tolist(), slot):
            x, y, z = (way * (leg.begins + touch.when) + touch.point + lag).tolist()
            return touch._replace(point=(x, y, z))
        return None

    def _legs(self, motions: Motions, slot: int) -> list[_Leg]:
        way = _way_of(motions, slot)
        legs = [_Leg(-way, way, -1.0)]
        if (late := motions.late.get(slot)) is not None:
            legs.insert(0, _Leg(-way - late, late, -2.0))
        return legs

    def _add(self, record: BodyRecord, other: BodyRecord, touch: Contact) -> None:
        if other in record.crossings and record.crossings[other].when <= touch.when:
            return
        x, y, z = touch.normal
        record.crossings[other] = touch
        other.crossings[record] = touch._replace(other=record.entity.slot, normal=(-x, -y, -z))
        self.crossed[record] = self.crossed[other] = None


def _way_of(motions: Motions, slot: int) -> Floats:
    return _NO_WAY if (way := motions.way(slot)) is None else way


def _overlapping(one: Paths, other: Paths) -> tuple[Ints, Ints]:
    """The rows of the pairs whose boxes do."""
    overlaps = np.ones((len(one.lows), len(other.lows)), bool)
    for axis in range(3):
        overlaps &= one.lows[:, axis, None] <= other.highs[:, axis]
        overlaps &= one.highs[:, axis, None] >= other.lows[:, axis]
    rows, columns = overlaps.nonzero()
    return rows, columns


def _came_near(one: Paths, rows: Ints, other: Paths, columns: Ints, ticks: float) -> Bools:
    """Whether the bounding spheres of those pairs have met in the last `ticks`."""
    gaps, closing = one.places[rows] - other.places[columns], one.ways[rows] - other.ways[columns]
    ago = (gaps * closing).sum(axis=1) / np.maximum(lengths(closing) ** 2, 1e-12)
    nearest = lengths(gaps - closing * ago.clip(0.0, ticks)[:, None])
    return np.asarray(nearest <= one.radii[rows] + other.radii[columns])
