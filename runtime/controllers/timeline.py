"""Keyed transforms: every curve of every object in one kernel call."""

from collections.abc import Iterable

import numpy as np

from ..arrays import Ints, grown
from ..graph import Controller, Nodes, SceneGraph, slots_of
from ..kernels.transforms import CHANNEL_COUNT
from .clock import Clock
from .curve_bank import CurveBank

_SLOT, _COLUMN, _CURVE, _START, _TICKET = range(5)


class Timeline(Controller):
    """One row per keyed channel. Rows come and go in batches, at the next tick."""

    stage = "animation"

    def __init__(self, graph: SceneGraph, bank: CurveBank, clock: Clock) -> None:
        self._graph, self._bank, self._clock = graph, bank, clock
        self._rows: Ints = np.empty((5, 0), np.intp)
        self._cells: Ints = np.empty(0, np.intp)
        self._added: list[Ints] = []
        # A row counts while it bears its slot's ticket, so taking a slot out touches no rows.
        self._tickets: Ints = np.empty(0, np.intp)
        self._is_playing = np.empty(0, bool)
        self._is_packed = True

    def add(self, tracks: Iterable[tuple[int, dict[int, int]]], start_tick: int) -> None:
        """Play curves, by column, on slots. Their first frame is applied at once."""
        cells = [(slot, *cell) for slot, curves in tracks for cell in curves.items()]
        if not cells:
            return
        if len(self._tickets) < (capacity := len(self._graph.nodes.alive)):
            self._tickets = grown(self._tickets, capacity)
            self._is_playing = grown(self._is_playing, capacity)
        rows = np.full((5, len(cells)), start_tick, np.intp)
        rows[:_START] = np.array(cells).T
        rows[_TICKET] = self._tickets[rows[_SLOT]]
        self._is_playing[rows[_SLOT]] = True
        self._added.append(rows)
        self._is_packed = False
        self._apply(rows, rows[_SLOT] * CHANNEL_COUNT + rows[_COLUMN])

    def remove(self, slots: Ints) -> None:
        slots = slots[slots < len(self._tickets)]
        if self._is_playing[slots].any():
            self._tickets[slots] += 1
            self._is_playing[slots] = self._is_packed = False

    def on_destroyed(self, nodes: Nodes) -> None:
        self.remove(slots_of(nodes))

    def update(self, dt: float) -> None:
        self._clock.animated_tick = self._clock.tick
        if not self._is_packed:
            rows = np.concatenate((self._rows, *self._added), axis=1)
            self._rows = rows.compress(rows[_TICKET] == self._tickets[rows[_SLOT]], axis=1)
            self._cells = self._rows[_SLOT] * CHANNEL_COUNT + self._rows[_COLUMN]
            self._added, self._is_packed = [], True
        if len(self._cells):
            self._apply(self._rows, self._cells)

    def _apply(self, rows: Ints, cells: Ints) -> None:
        clock = self._clock
        ticks = np.maximum(0, clock.animated_tick - rows[_START])
        frames = (clock.frame_start + ticks * clock.fps / clock.rate) * clock.remap
        values = self._bank.evaluate(rows[_CURVE], frames)
        channels = self._graph.nodes.channels.reshape(-1)
        changed = channels[cells] != values
        if changed.any():
            channels[cells] = values
            self._graph.schedule(rows[_SLOT][changed])
