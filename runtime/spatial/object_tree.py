"""The upper level: a tree over the world boxes of objects, kept up as they move, appear and go."""

from __future__ import annotations

import numpy as np

from ..arrays import Floats, Ints, grown
from ..kernels.spatial import EMPTY_BOX, MESH, NOTHING, OBJECT, WIDTH, SpatialKernels
from .tree import clear, crowding, decay, slot_boxes, tree_shape, validate_tree

# Room left for newcomers, as a share of the objects and at least. More costs memory; less makes
# steady spawning rebuild more often.
_SPARE_SHARE = 0.25
_SPARE_SLOTS = 64
# Quality is measured once this share of the objects has changed, which spreads the cost of the
# measurement, and of any rebuild, over those changes.
_REVIEW_SHARE = 0.125
# How far crowding may rise before a rebuild. At this, rays among drifting objects open about a
# third more nodes than in a fresh tree; less would rebuild more often.
_CROWDING_ALLOWANCE = 0.04
# Newcomers are ordered in runs of at least this many slots; shorter ones would not repay the call.
_SHORTEST_RUN = WIDTH**2


class ObjectTree:
    """A move refits the path above its slot, a removal leaves a hole, and a newcomer goes last.

    Each subtree that newcomers fill is put in order. The whole tree is rebuilt only when it runs
    out of slots, is mostly holes, or has grown crowded.
    """

    def __init__(self, kernels: SpatialKernels) -> None:
        self._kernels = kernels
        self.frames: Floats = np.zeros((0, 4, 3))
        self._slot_of: Ints = np.zeros(0, np.int32)
        self.id_limit = 0  # Above every id ever inserted.
        self._count = 0
        self._used = 0  # Slots handed out, holes included.
        self._fitted = 0  # Slots from here to `_used` are newcomers with no box yet.
        self._vacated: list[Ints] = []
        self._changes = 0
        self._built_crowding: Floats = np.zeros(0)
        self.occupants: Ints = np.full((0, 2), NOTHING, np.int32)
        self.first_leaf, self.nodes = 0, np.empty((1, 6, WIDTH), np.float32)
        clear(self.nodes)

    def insert(self, ids: Ints, meshes: Ints) -> None:
        self.remove(ids)
        self.id_limit = max(self.id_limit, int(ids.max(initial=-1)) + 1)
        if self.id_limit > len(self._slot_of):
            self._slot_of = grown(self._slot_of, _with_spare(self.id_limit), NOTHING)
            self.frames = grown(self.frames, _with_spare(self.id_limit))
        start, end = self._used, self._used + len(ids)
        if end > len(self.occupants):
            self.occupants = grown(self.occupants, _with_spare(end), NOTHING)
        self.occupants[start:end, OBJECT], self.occupants[start:end, MESH] = ids, meshes
        self._slot_of[ids] = np.arange(start, end)
        self._used = end
        self._count += len(ids)

    def remove(self, ids: Ints) -> None:
        ids = self._present(ids)
        if not len(ids):
            return
        ids = np.unique(ids)
        slots = self._slot_of[ids].astype(np.int64)
        self._slot_of[ids] = NOTHING
        self.occupants[slots] = NOTHING
        self._count -= len(ids)
        if (fitted := slots[slots < self._fitted]).size:
            self._vacated.append(fitted)
        if self._used - self._fitted > 2 * self._count + _SPARE_SLOTS:
            # Without this, a game that spawns but never queries would grow for ever.
            waiting = self._fitted + self._taken(self._fitted)
            self._seat(self._fitted, self.occupants[waiting])

    def refit(self, moved: Ints, world: Floats, bounds: Floats) -> None:
        if self._vacated:
            slots = np.concatenate(self._vacated)
            self._vacated.clear()
            self._changes += len(slots)
            empty = np.tile(EMPTY_BOX, (len(slots), 1))
            self._kernels.refit_tree(self.nodes, self.first_leaf, slots, empty)

        outgrown = self._used > WIDTH * (len(self.nodes) - self.first_leaf)
        if outgrown or self._used > 2 * self._count + _SPARE_SLOTS:
            self._rebuild(world, bounds)
            return

        ids = self._present(moved)
        if self._fitted < self._used:
            start = self._start_of_filled_subtree()
            if start < self._used:
                self._reorder(start, world, bounds)
            newcomers = self.occupants[self._fitted : self._used, OBJECT]
            ids = np.append(ids[self._slot_of[ids] < self._fitted], newcomers[newcomers >= 0])
            self._fitted = self._used
        if len(ids):
            boxes = self._kernels.place_objects(ids, world, bounds, self.frames)
            slots = self._slot_of[ids].astype(np.int64)
            self._kernels.refit_tree(self.nodes, self.first_leaf, slots, boxes)
            self._changes += len(ids)

        if self._changes > _REVIEW_SHARE * self._count + _SHORTEST_RUN:
            self._changes = 0
            if decay(self.nodes, self.first_leaf, self._built_crowding) > _CROWDING_ALLOWANCE:
                self._rebuild(world, bounds)

    def validate(self, world: Floats, bounds: Floats) -> None:
        validate_tree(self.nodes, self.first_leaf)
        slots = self._taken(0)
        ids = self.occupants[slots, OBJECT].astype(np.int64)
        assert self._fitted == self._used and not self._vacated, "a refit is due"
        assert (self.occupants[self._used :] == NOTHING).all(), "an object lies past the end"
        assert len(ids) == self._count == (self._slot_of != NOTHING).sum(), "the count is wrong"
        assert (self._slot_of[ids] == slots).all(), "ids and slots disagree"
        frames = self.frames.copy()
        every_slot = np.arange(WIDTH * (len(self.nodes) - self.first_leaf))
        boxes = np.tile(EMPTY_BOX, (len(every_slot), 1))
        boxes[slots] = self._kernels.place_objects(ids, world, bounds, frames)
        assert (slot_boxes(self.nodes, self.first_leaf, every_slot) == boxes).all(), "a stale box"
        assert np.array_equal(frames, self.frames, equal_nan=True), "a stale frame"

    def _present(self, ids: Ints) -> Ints:
        ids = ids[(ids >= 0) & (ids < len(self._slot_of))]
        return ids.compress(self._slot_of.take(ids) != NOTHING)

    def _taken(self, start: int) -> Ints:
        """The occupied slots, counted from `start`."""
        return np.flatnonzero(self.occupants[start : self._used, OBJECT] != NOTHING)

    def _seat(self, start: int, occupants: Ints) -> None:
        """Make these the last occupants, from slot `start` on."""
        self.occupants[start : self._used] = NOTHING
        self._used = start + len(occupants)
        self.occupants[start : self._used] = occupants
        self._slot_of[occupants[:, OBJECT]] = np.arange(start, self._used)

    def _start_of_filled_subtree(self) -> int:
        """The first slot of the largest subtree that the newcomers filled, else the end."""
        start, run = self._used, _SHORTEST_RUN
        while self._fitted // run != self._used // run:
            start = self._fitted // run * run
            run *= WIDTH
        return start

    def _reorder(self, start: int, world: Floats, bounds: Floats) -> None:
        """Place and order the objects from slot `start` on. Holes go last, but stay used."""
        end = self._used
        occupants = self.occupants[start + self._taken(start)]
        ids = occupants[:, OBJECT].astype(np.int64)
        placed = self._kernels.place_objects(ids, world, bounds, self.frames)
        (order,) = self._kernels.slot_orders([placed])
        boxes = np.tile(EMPTY_BOX, (end - start, 1))
        boxes[: len(ids)] = placed[order]
        self._kernels.refit_tree(self.nodes, self.first_leaf, np.arange(start, end), boxes)
        self._seat(start, occupants[order])
        self._changes += end - self._fitted
        self._used = self._fitted = end

    def _rebuild(self, world: Floats, bounds: Floats) -> None:
        self.occupants = grown(self.occupants[self._taken(0)], _with_spare(self._count), NOTHING)
        self._used = self._count
        self.first_leaf, node_count = tree_shape(len(self.occupants))
        self.nodes = np.empty((node_count, 6, WIDTH), np.float32)
        clear(self.nodes)
        self._reorder(0, world, bounds)
        self._changes = 0
        self._built_crowding = crowding(self.nodes, self.first_leaf)


def _with_spare(count: int) -> int:
    return count + int(_SPARE_SHARE * count) + _SPARE_SLOTS
