"""Wakes a Near, Radar or Ray sensor only when something has moved within its range."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from ...blend.convert.bodies import is_actor, read_body
from ...core.arrays import Floats, Ints, grown
from ...scene.entities.table import Entity
from ...session.level import Level
from ..bge.body_overrides import BodyOverrides
from ..bge.rays import has_property
from .sensor_filter import RangedSensor
from .wake_queue import WakeQueue

_MOST_PAIRS = 1 << 16  # At a time, so that the arrays stay in the cache.
_SLACK = 1.0 + 1e-6
_NO_ROWS = np.empty(0, np.intp)


class _Members:
    """An ordered set, and a cache of arrays that are made from it."""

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
    """Tests bounding spheres against the ranges of a scene's sensors."""

    def __init__(self, level: Level, wake_queue: WakeQueue) -> None:
        self._runtime, self._wake_queue = level.runtime, wake_queue
        self._engine = level.runtime.converted.engine
        self._bodies: (
            BodyOverrides  # From the first sensor, since a scene with none needs no `bge`.
        )
        self._sensors: dict[str | None, _Members] = {}  # By the kind of object that they seek.
        self._targets: dict[str, _Members] = {}
        self._detected: dict[RangedSensor, tuple[int, ...]] = {}  # Slots, which may jump away.
        self._detected_by: dict[int, dict[RangedSensor, None]] = {}
        self._altered: dict[Entity, None] = {}
        self._hidden = np.empty(0, bool)  # By keys, at the last check.
        self._serial = self._table_serial = -1

    def keep(self, sensor: RangedSensor, is_on: bool) -> None:
        wanted, self._bodies = sensor._target_kind(), sensor._bricks.adapter.bodies
        if is_on:
            self._sensors.setdefault(wanted, _Members())
        for kind, group in list(self._sensors.items()):
            group.keep(sensor, is_on and kind == wanted)
            if not group.members:
                del self._sensors[kind]
        self.set_detected(sensor, ())

    def set_detected(self, sensor: RangedSensor, entities: Iterable[Entity]) -> None:
        slots = tuple(each.slot for each in entities)
        if slots == self._detected.get(sensor, ()):
            return
        for slot in self._detected.pop(sensor, ()):
            del self._detected_by[slot][sensor]
            if not self._detected_by[slot]:
                del self._detected_by[slot]
        for slot in slots:
            self._detected[sensor] = slots
            self._detected_by.setdefault(slot, {})[sensor] = None

    def on_altered(self, entity: Entity) -> None:
        """Hear that it has come or gone, or has other properties, another shape or another body."""
        if self._sensors:
            self._altered[entity] = None
        for kind, group in self._targets.items():
            if (fits := self._is_target(entity, kind)) != (entity in group.members):
                group.keep(entity, fits)

    def wake_sensors(self) -> None:
        if not self._sensors:
            return
        graph, bvh = self._runtime.graph, self._runtime.bvh
        graph.update()
        changed = [each.slot for each in self._altered] + self._hidden_or_shown()
        is_drawn = not self._engine.rays_hit_shapes
        if graph.nodes.serial == self._serial and not (changed or (is_drawn and bvh.deforming)):
            return
        if is_drawn:
            bvh.index()
            changed += np.flatnonzero(bvh.is_deforming).tolist()
        has_moved = graph.nodes.stamp > self._serial
        has_moved[changed] = True
        self._serial, self._altered = graph.nodes.serial, {}
        detected = np.fromiter(self._detected_by, np.intp, len(self._detected_by))
        for slot in detected[has_moved[detected]].tolist():
            self._wake_queue.woken.update(self._detected_by[slot])  # type: ignore[arg-type]
        for kind, group in self._sensors.items():
            self._wake_reached(kind, group, has_moved)

    def slots_of(self, kind: str | None) -> Ints:
        if kind is None:
            return self._runtime.table.active_slots()
        if (group := self._targets.get(kind)) is None:
            group = self._targets[kind] = _Members()
            group.members = {each: None for each in self._active() if self._is_target(each, kind)}
        if group.arrays is None:
            group.arrays = np.array([each.slot for each in group.members], np.intp)
        return group.arrays  # type: ignore[no-any-return]

    def pairs(self, owners: Ints, ranges: Floats, slots: Ints) -> tuple[Ints, Ints]:
        """Each row of `owners` with each other slot that is within its range, and some beyond."""
        if not (len(owners) and len(slots)):
            return _NO_ROWS, _NO_ROWS
        (centres, radii), rows, found = self._spheres(slots), [], []
        step = max(_MOST_PAIRS // len(slots), 1)
        for start in range(0, len(owners), step):
            some = owners[start : start + step, None]
            offsets = self._runtime.graph.nodes.world[some, :3, 3] - centres
            limits = (ranges[start : start + step, None] + radii) * _SLACK
            is_near = np.einsum("ijk,ijk->ij", offsets, offsets) <= limits * limits
            row, column = np.nonzero(is_near & (some != slots))
            rows.append(row + start)
            found.append(slots[column])
        return np.concatenate(rows), np.concatenate(found)

    def _wake_reached(self, kind: str | None, group: _Members, has_moved: Any) -> None:
        if group.arrays is None:
            sensors = list(group.members)
            owners = np.array([each._owner.entity.slot for each in sensors], np.intp)
            group.arrays = sensors, owners, np.array([each._max_range() for each in sensors])
        sensors, owners, ranges = group.arrays
        slots, is_woken = self.slots_of(kind), has_moved[owners]
        still = np.flatnonzero(~is_woken)
        reached, _ = self.pairs(owners[still], ranges[still], slots[has_moved[slots]])
        is_woken[still[reached]] = True
        for row in np.flatnonzero(is_woken).tolist():
            sensors[row]._wake()

    def _spheres(self, slots: Ints) -> tuple[Floats, Floats]:
        """A sphere round each, large enough to hold its box or its collision shape."""
        if self._engine.rays_hit_shapes:
            return self._bodies.shapes.spheres(slots)
        nodes = self._runtime.graph.nodes
        world, extents = nodes.world[slots, :3], np.abs(nodes.bounds[slots]).max(axis=1)
        corner = np.einsum("nij,nj->ni", np.abs(world[:, :, :3]), extents)
        return world[:, :, 3], np.linalg.norm(corner, axis=1)

    def _is_target(self, entity: Entity, kind: str) -> bool:
        if not (entity.alive and self._runtime.table.active[entity.slot]):
            return False
        if self._engine.finds_only_actors:
            entity = self._bodies.shapes.root_of(entity)
            if self._bodies.lets_rays_through(entity) or (kind and not has_property(entity, kind)):
                return False
        elif kind:
            return has_property(entity, kind)
        physics = self._runtime.physics.running
        record = physics.records.get(entity.slot) if physics else None
        body = record or read_body(entity.definition, self._runtime.converted.scene)
        return is_actor(body.settings, self._engine)

    def _hidden_or_shown(self) -> list[int]:
        """The slots that keys have hidden or shown since the last call, which matters to rays."""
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
