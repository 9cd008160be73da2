"""Wakes a Near, Radar or Ray sensor only when something has moved within its reach."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from ...blend.convert.bodies import SIMULATED, read_body
from ...core.arrays import Floats, Ints, grown
from ...scene.entities.table import Entity
from ...session.level import Level
from .sensor_filter import has_property
from .wake_queue import WakeQueue

if TYPE_CHECKING:
    from .sensor_filter import Reaching

_MOST_PAIRS = 1 << 16  # At a time, so that the arrays stay in the cache.
_SLACK = 1.0 + 1e-6
_NO_ROWS = np.empty(0, np.intp)


class _Listed:
    """Things in the order of their coming, and arrays of them that are made when needed."""

    def __init__(self) -> None:
        self.members: dict[Any, None] = {}
        self.arrays: Any = None

    def keep(self, member: Any, is_in: bool) -> None:
        if is_in or member in self.members:
            self.arrays = None
        if is_in:
            self.members[member] = None
        else:
            self.members.pop(member, None)


class SensorBroadphase:
    def __init__(self, level: Level, wake_queue: WakeQueue) -> None:
        self._wake_queue = wake_queue
        self._level, self._runtime = level, level.runtime
        self._sensors: dict[str | None, _Listed] = {}  # By the kind of object that they seek.
        self._sought: dict[str, _Listed] = {}
        self._seen: dict[Reaching, tuple[int, ...]] = {}  # Slots, which may leave in one jump.
        self._seen_by: dict[int, dict[Reaching, None]] = {}
        self._altered: dict[Entity, None] = {}
        self._deforming: dict[Entity, None] | None = None
        self._hidden = np.empty(0, bool)  # By keys, as last seen.
        self._serial = self._table_serial = -1

    def keep(self, sensor: Reaching, is_on: bool) -> None:
        sought = sensor._kind_sought()
        if is_on:
            self._sensors.setdefault(sought, _Listed())
        for kind, listed in list(self._sensors.items()):
            listed.keep(sensor, is_on and kind == sought)
            if not listed.members:
                del self._sensors[kind]
        self.note_seen(sensor, ())

    def note_seen(self, sensor: Reaching, entities: Iterable[Entity]) -> None:
        slots = tuple(each.slot for each in entities)
        if slots == self._seen.get(sensor, ()):
            return
        for slot in self._seen.pop(sensor, ()):
            del self._seen_by[slot][sensor]
            if not self._seen_by[slot]:
                del self._seen_by[slot]
        for slot in slots:
            self._seen[sensor] = slots
            self._seen_by.setdefault(slot, {})[sensor] = None

    def on_altered(self, entity: Entity) -> None:
        """It has come or gone, or has other properties, another shape or another body."""
        if self._sensors:
            self._altered[entity] = None
        for kind, listed in self._sought.items():
            if (fits := self._is_sought(entity, kind)) != (entity in listed.members):
                listed.keep(entity, fits)
        if self._deforming is not None and entity.definition.deforms:
            self._deforming[entity] = None

    def wake_sensors(self) -> None:
        if not self._sensors:
            return
        graph = self._runtime.graph
        graph.update()
        stirred = [each.slot for each in (*self._altered, *self._living_deformers())]
        stirred += self._hidden_or_shown()
        if graph.nodes.serial == self._serial and not stirred:
            return
        self._runtime.bvh.index()
        has_moved = graph.nodes.stamp > self._serial
        has_moved[stirred] = True
        self._serial, self._altered = graph.nodes.serial, {}
        seen = np.fromiter(self._seen_by, np.intp, len(self._seen_by))
        for slot in seen[has_moved[seen]].tolist():
            self._wake_queue.woken.update(self._seen_by[slot])  # type: ignore[arg-type]
        for kind, listed in self._sensors.items():
            self._wake_reached(kind, listed, has_moved)

    def slots_of(self, kind: str | None) -> Ints:
        if kind is None:
            return self._runtime.table.active_slots()
        if (listed := self._sought.get(kind)) is None:
            listed = self._sought[kind] = _Listed()
            listed.members = {each: None for each in self._active() if self._is_sought(each, kind)}
        if listed.arrays is None:
            listed.arrays = np.array([each.slot for each in listed.members], np.intp)
        return listed.arrays  # type: ignore[no-any-return]

    def pairs(self, owners: Ints, reaches: Floats, slots: Ints) -> tuple[Ints, Ints]:
        """Each row of `owners` with each other slot that is within its reach, and some beyond."""
        if not (len(owners) and len(slots)):
            return _NO_ROWS, _NO_ROWS
        (centres, radii), rows, found = self._spheres(slots), [], []
        step = max(_MOST_PAIRS // len(slots), 1)
        for start in range(0, len(owners), step):
            some = owners[start : start + step, None]
            gaps = self._runtime.graph.nodes.world[some, :3, 3] - centres
            limits = (reaches[start : start + step, None] + radii) * _SLACK
            is_near = np.einsum("ijk,ijk->ij", gaps, gaps) <= limits * limits
            row, column = np.nonzero(is_near & (some != slots))
            rows.append(row + start)
            found.append(slots[column])
        return np.concatenate(rows), np.concatenate(found)

    def _wake_reached(self, kind: str | None, listed: _Listed, has_moved: Any) -> None:
        if listed.arrays is None:
            sensors = list(listed.members)
            owners = np.array([each._board.entity.slot for each in sensors], np.intp)
            listed.arrays = sensors, owners, np.array([each._farthest() for each in sensors])
        sensors, owners, reaches = listed.arrays
        slots, is_woken = self.slots_of(kind), has_moved[owners]
        still = np.flatnonzero(~is_woken)
        reached, _ = self.pairs(owners[still], reaches[still], slots[has_moved[slots]])
        is_woken[still[reached]] = True
        for row in np.flatnonzero(is_woken).tolist():
            sensors[row]._wake()

    def _spheres(self, slots: Ints) -> tuple[Floats, Floats]:
        """Round each one's origin, and large enough to hold its box."""
        nodes = self._runtime.graph.nodes
        world, extents = nodes.world[slots, :3], np.abs(nodes.bounds[slots]).max(axis=1)
        corner = np.einsum("nij,nj->ni", np.abs(world[:, :, :3]), extents)
        return world[:, :, 3], np.linalg.norm(corner, axis=1)

    def _is_sought(self, entity: Entity, kind: str) -> bool:
        if not (entity.alive and self._runtime.table.active[entity.slot]):
            return False
        if kind:
            return has_property(entity, kind)
        physics = self._level.runtime.physics.running
        entry = physics.records.get(entity.slot) if physics else None
        body = entry or read_body(entity.definition, self._runtime.converted.scene)
        return body.settings.type in SIMULATED

    def _living_deformers(self) -> dict[Entity, None]:
        """They change their shape though they stay where they are."""
        known = self._active() if self._deforming is None else self._deforming
        self._deforming = {each: None for each in known if each.alive and each.definition.deforms}
        return self._deforming

    def _hidden_or_shown(self) -> list[int]:
        """By their keys, since the last call. Rays pass through what keys hide."""
        table = self._runtime.table
        self._runtime.visibility.refresh()
        if table.serial == self._table_serial:
            return []
        before, self._hidden = grown(self._hidden, len(table.active)), table.keyed_hidden.copy()
        self._table_serial = table.serial
        return np.flatnonzero(before != self._hidden).tolist()

    def _active(self) -> list[Entity]:
        table = self._runtime.table
        return [table.by_slot[slot] for slot in table.active_slots().tolist()]
