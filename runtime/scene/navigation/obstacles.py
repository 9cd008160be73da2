"""The things in motion that agents are near, as boxes with velocities."""

import numpy as np

from ...core.arrays import Floats, Ints, grown
from ...core.graph import SceneGraph
from ...core.navigation.boxes import Boxes, Contacts, near_boxes
from ...core.navigation.planar import Points
from .rows import Rows
from .solids import Solids

_HOLDUP = 0.3  # Seconds.
_FASTEST = 20.0  # Metres a second. What seems faster has been put somewhere else.


class Obstacles:
    def __init__(self, graph: SceneGraph, solids: Solids, rows: Rows) -> None:
        self._graph, self._solids, self._rows = graph, solids, rows
        self._agents: Ints = np.empty(0, np.intp)  # Each with the obstacle in `_slots`.
        self._slots: Ints = np.empty(0, np.intp)
        self._centres: Points = np.empty(0, complex)  # By slot, as they last were.
        self._seen_at: Ints = np.empty(0, np.int64)

    def find(self, slots: Ints, tick: int, dt: float, seconds: float) -> None:
        """Choose those of the slots that matter for so many seconds."""
        rows = self._rows
        if len(slots) == 1 and (rows.goal == slots[0]).all():
            slots = slots[:0]
        self._agents = self._slots = slots[:0]
        if len(slots):
            boxes = self._boxes(slots)
            speeds: Floats = np.abs(self._velocities(slots, boxes, tick, dt))
            agents, near = near_boxes(
                rows, boxes, speeds * seconds, np.isin(slots, self._solids.settling), seconds
            )
            is_other = rows.goal[agents] != slots[near]
            self._agents, self._slots = agents[is_other], slots[near[is_other]]

    def contacts(self, tick: int, dt: float) -> Contacts | None:
        if not len(slots := self._slots):
            return None
        boxes = self._boxes(slots)
        return Contacts.of(
            self._rows, self._agents, boxes, self._velocities(slots, boxes, tick, dt)
        )

    def note_holdups(self, contacts: Contacts) -> None:
        """What an agent cannot get round where it is, it must find another way round."""
        is_held = (self._rows.stalled[contacts.rows] > _HOLDUP) & (contacts.gaps < 1.5)
        if (is_held := is_held & ~contacts.holds_end & ~self._rows.is_queuing[contacts.rows]).any():
            self._solids.cut_in(self._slots[contacts.numbers[is_held]])

    def _boxes(self, slots: Ints) -> Boxes:
        return Boxes.round(
            self._graph.nodes.world[slots],
            self._solids.bounds[slots],
            self._solids.is_rigged[slots],
        )

    def _velocities(self, slots: Ints, boxes: Boxes, tick: int, dt: float) -> Points:
        if len(self._centres) < (count := len(self._solids.bounds)):
            self._centres, self._seen_at = (
                grown(self._centres, count),
                grown(self._seen_at, count, -99),
            )
        ticks = np.maximum(tick - self._seen_at[slots], 1)
        velocities: Points = (boxes.centres - self._centres[slots]) / (ticks * dt)
        velocities[(ticks > 30) | ~(abs(velocities) < _FASTEST)] = 0
        self._centres[slots], self._seen_at[slots] = boxes.centres, tick
        return velocities
