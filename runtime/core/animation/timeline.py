"""The timeline: evaluates every keyed transform channel of every object in one kernel call."""

from collections.abc import Iterable

import numpy as np

from ..arrays import Floats, Ints, grown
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

    def on_destroyed(self, nodes: Nodes) -> None:
        self.remove(slots_of(nodes))

    def update(self, dt: float) -> None:
        self.clock.animated_tick = self.clock.tick
        if not self._is_packed:
            rows = np.concatenate((self._batch.rows, *self._added), axis=1)
            rows = rows.compress(rows[_VERSION] == self._versions[rows[_SLOT]], axis=1)
            self._batch, self._added, self._is_packed = _Batch(rows, self._playheads), [], True
        batch = self._batch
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
