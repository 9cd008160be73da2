"""Wakes a Near, Radar or Ray sensor only when something has moved within its reach."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from ...arrays import Floats, Ints
from ...convert.bodies import SIMULATED, read_body
from ...logic.level import Level
from ...spatial.solids import Boxes
from ...stage.roster import Actor
from .sight import has_property

if TYPE_CHECKING:
    from .space_sensors import Reaching

_MOST_PAIRS = 1 << 16  # At a time, so that the arrays stay in the cache.
_SLACK = 1.0 + 1e-6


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


class Lookout:
    def __init__(self, level: Level) -> None:
        self._level, self._engine = level, level._engine
        self._sensors: dict[str | None, _Listed] = {}  # By the kind of object that they seek.
        self._sought: dict[str, _Listed] = {}
        self._seeing: dict[Reaching, None] = {}  # They are woken by a change anywhere.
        self._altered: dict[Actor, None] = {}
        self._deforming: dict[Actor, None] | None = None
        self._serial = -1

    def keep(self, sensor: Reaching, is_on: bool) -> None:
        sought = sensor._kind_sought()
        if is_on:
            self._sensors.setdefault(sought, _Listed())
        for kind, listed in list(self._sensors.items()):
            listed.keep(sensor, is_on and kind == sought)
            if not listed.members:
                del self._sensors[kind]
        self._seeing.pop(sensor, None)

    def note_seen(self, sensor: Reaching, has_seen: bool) -> None:
        if has_seen:
            self._seeing[sensor] = None
        else:
            self._seeing.pop(sensor, None)

    def on_altered(self, actor: Actor) -> None:
        """It has come or gone, or has other properties, another shape or another body."""
        if self._sensors:
            self._altered[actor] = None
        for kind, listed in self._sought.items():
            if (fits := self._is_sought(actor, kind)) != (actor in listed.members):
                listed.keep(actor, fits)
        if self._deforming is not None and actor.source.deforms:
            self._deforming[actor] = None

    def wake_sensors(self) -> None:
        if not self._sensors:
            return
        graph = self._engine.graph
        graph.update()
        stirred = [each.slot for each in (*self._altered, *self._living_deformers())]
        if graph.nodes.serial == self._serial and not stirred:
            return
        graph.refresh_bounds()
        has_moved = graph.nodes.stamp > self._serial
        has_moved[stirred] = True
        self._serial, self._altered = graph.nodes.serial, {}
        for sensor in self._seeing:
            sensor._wake()
        for kind, listed in self._sensors.items():
            self._wake_reached(kind, listed, has_moved)

    def around(self, sensor: Reaching, origin: Any) -> tuple[list[Actor], Any]:
        """All that it seeks within its reach and some beyond, with their boxes from `origin`."""
        self._engine.graph.refresh_bounds()
        slots = self._slots_of(sensor._kind_sought())
        centres, radii = self._spheres(slots)
        is_near = np.linalg.norm(centres - origin, axis=1) <= (radii + sensor._reach()) * _SLACK
        slots = slots[is_near & (slots != sensor._board.actor.slot)]
        if not len(slots):
            return [], None
        nodes, actors = self._engine.graph.nodes, self._engine.roster.actors
        boxes = Boxes.placed(nodes.world[slots], nodes.bounds[slots], np.array(origin))
        return [actors[slot] for slot in slots.tolist()], boxes

    def _wake_reached(self, kind: str | None, listed: _Listed, has_moved: Any) -> None:
        if listed.arrays is None:
            sensors = list(listed.members)
            owners = np.array([each._board.actor.slot for each in sensors], np.intp)
            listed.arrays = sensors, owners, np.array([each._reach() for each in sensors])
        sensors, owners, reaches = listed.arrays
        slots, is_carried = self._slots_of(kind), has_moved[owners]
        rows = self._reaching(owners, reaches, np.flatnonzero(~is_carried), slots[has_moved[slots]])
        carried = np.flatnonzero(is_carried)
        rows += (
            carried.tolist() if kind is None else self._reaching(owners, reaches, carried, slots)
        )
        for row in rows:
            sensors[row]._wake()

    def _reaching(self, owners: Ints, reaches: Floats, rows: Ints, slots: Ints) -> list[int]:
        """Those of the rows that have one of the slots, other than their own, within reach."""
        if not (len(rows) and len(slots)):
            return []
        (centres, radii), found = self._spheres(slots), []
        step = max(_MOST_PAIRS // len(slots), 1)
        for part in (rows[start : start + step] for start in range(0, len(rows), step)):
            gaps = self._engine.graph.nodes.world[owners[part], None, :3, 3] - centres
            limits = (reaches[part, None] + radii) * _SLACK
            is_near = np.einsum("ijk,ijk->ij", gaps, gaps) <= limits * limits
            found += part[(is_near & (owners[part, None] != slots)).any(axis=1)].tolist()
        return found

    def _spheres(self, slots: Ints) -> tuple[Floats, Floats]:
        """Round each one's origin, and large enough to hold its box."""
        nodes = self._engine.graph.nodes
        world, extents = nodes.world[slots, :3], np.abs(nodes.bounds[slots]).max(axis=1)
        corner = np.einsum("nij,nj->ni", np.abs(world[:, :, :3]), extents)
        return world[:, :, 3], np.linalg.norm(corner, axis=1)

    def _slots_of(self, kind: str | None) -> Ints:
        if kind is None:
            return self._engine.roster.active_slots()
        if (listed := self._sought.get(kind)) is None:
            listed = self._sought[kind] = _Listed()
            listed.members = {each: None for each in self._active() if self._is_sought(each, kind)}
        if listed.arrays is None:
            listed.arrays = np.array([each.slot for each in listed.members], np.intp)
        return listed.arrays  # type: ignore[no-any-return]

    def _is_sought(self, actor: Actor, kind: str) -> bool:
        if not (actor.alive and self._engine.roster.active[actor.slot]):
            return False
        if kind:
            return has_property(actor, kind)
        physics = self._level.physics.running
        entry = physics.entries.get(actor.slot) if physics else None
        body = entry or read_body(actor.source, self._engine.converted.scene)
        return body.settings.type in SIMULATED

    def _living_deformers(self) -> dict[Actor, None]:
        """They change their shape though they stay where they are."""
        known = self._active() if self._deforming is None else self._deforming
        self._deforming = {each: None for each in known if each.alive and each.source.deforms}
        return self._deforming

    def _active(self) -> list[Actor]:
        roster = self._engine.roster
        return [roster.actors[slot] for slot in roster.active_slots().tolist()]
