"""The timeline: evaluates every keyed transform channel of every object in one kernel call."""

import functools
from collections.abc import Iterable

import numpy as np

from ..arrays import Bools, Floats, Ints, grown, ranges
from ..graph import Controller, Nodes, SceneGraph, slots_of
from ..maths.channels import CHANNEL_COUNT
from ..time.clock import Clock
from .curve_table import CurveTable
from .playhead import Playhead, frames_at

_SLOT, _COLUMN, _CURVE, _VERSION = range(4)


class _Batch:
    """Rows packed for evaluation. Each slot's playhead is evaluated once, for all its rows."""

    def __init__(self, rows: Ints, playheads: Floats) -> None:
        self.rows = rows
        self.slots, self.owners = np.unique(rows[_SLOT], return_inverse=True)
        self.cells = rows[_SLOT] * CHANNEL_COUNT + rows[_COLUMN]
        self.playheads = np.ascontiguousarray(playheads[self.slots].T)

    @functools.cached_property
    def by_slot(self) -> tuple[Ints, Ints]:
        """The order that sorts the rows by slot, and their slots in that order."""
        order = np.argsort(self.rows[_SLOT], kind="stable")
        return order, self.rows[_SLOT, order]


class Timeline(Controller):
    """Plays curves: a playhead per slot, a row per channel. Rows are repacked at the next tick."""

    def __init__(self, graph: SceneGraph, curve_table: CurveTable, clock: Clock) -> None:
        self.graph, self.curve_table, self.clock = graph, curve_table, clock
        self._playheads = np.empty((0, len(Playhead._fields)))
        self._batch = _Batch(np.empty((4, 0), np.intp), self._playheads)
        self._added: list[Ints] = []
        # A row is valid while it has its slot's version, so removing a slot touches no rows.
        self._versions: Ints = np.empty(0, np.intp)
        self._is_playing = np.empty(0, bool)
        self._is_packed = True

    def add(self, tracks: Iterable[tuple[int, dict[int, int]]], playhead: Playhead) -> None:
        """Play curves, given by column, on slots. Their current frame is applied at once."""
        cells = [(slot, *cell) for slot, curves in tracks for cell in curves.items()]
        if not cells:
            return
        if len(self._versions) < (capacity := len(self.graph.nodes.alive)):
            self._versions = grown(self._versions, capacity)
            self._is_playing = grown(self._is_playing, capacity)
            self._playheads = grown(self._playheads, capacity)
        rows = np.empty((4, len(cells)), np.intp)
        rows[:_VERSION] = np.array(cells).T
        rows[_VERSION] = self._versions[rows[_SLOT]]
        self._is_playing[rows[_SLOT]], self._playheads[rows[_SLOT]] = True, playhead
        self._added.append(rows)
        self._is_packed = False
        frames = np.full(len(cells), playhead.frame(self.clock.animated_tick))
        values = self.curve_table.evaluate(rows[_CURVE], frames)
        self.graph.nodes.channels[rows[_SLOT], rows[_COLUMN]] = values
        self.graph.schedule(rows[_SLOT])

    def set_playhead(self, slot: int, playhead: Playhead) -> None:
        self._playheads[slot] = playhead
        if self._is_packed:
            self._batch.playheads[:, np.searchsorted(self._batch.slots, slot)] = playhead

    def remove(self, slots: Ints) -> None:
        slots = slots[slots < len(self._versions)]
        if self._is_playing[slots].any():
            self._versions[slots] += 1
            self._is_playing[slots] = self._is_packed = False

    def is_playing(self, slots: Ints) -> Bools:
        known = slots < len(self._is_playing)
        known[known] = self._is_playing[slots[known]]
        return known

    def channels_at(self, slots: Ints, ticks: Floats) -> Floats:
        """The channels of those slots, which may repeat, each with its keys at its own tick."""
        batch, channels = self._packed(), self.graph.nodes.channels[slots]
        order, ascending = batch.by_slot
        first = ascending.searchsorted(slots)
        owners, within = ranges(ascending.searchsorted(slots, "right") - first)
        if len(rows := order[first[owners] + within]):
            frames = frames_at(batch.playheads[:, batch.owners[rows]], ticks[owners])
            values = self.curve_table.evaluate(batch.rows[_CURVE, rows], frames)
            channels[owners, batch.rows[_COLUMN, rows]] = values
        return np.asarray(channels)

    def on_destroyed(self, nodes: Nodes) -> None:
        self.remove(slots_of(nodes))

    def _packed(self) -> _Batch:
        if not self._is_packed:
            rows = np.concatenate((self._batch.rows, *self._added), axis=1)
            rows = rows.compress(rows[_VERSION] == self._versions[rows[_SLOT]], axis=1)
            self._batch, self._added, self._is_packed = _Batch(rows, self._playheads), [], True
        return self._batch

    def update(self, dt: float) -> None:
        self.clock.animated_tick = self.clock.tick
        batch = self._packed()
        if len(batch.cells):
            frames = frames_at(batch.playheads, self.clock.tick).take(batch.owners)
            values = self.curve_table.evaluate(batch.rows[_CURVE], frames)
            channels = self.graph.nodes.channels.reshape(-1)
            changed = channels.take(batch.cells) != values
            if changed.any():
                channels[batch.cells] = values
                moved = np.zeros(len(batch.slots), bool)
                moved[batch.owners[changed]] = True
                self.graph.schedule(batch.slots[moved])
