"""How far each collider has moved in this tick, and whether it travelled or was teleported."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ...core.arrays import Floats, Ints
from ...core.graph import SceneGraph
from ...core.maths.vectors import lengths
from .body_record import BodyRecord, Records
from .pose_sync import grow_arrays, is_jump
from .poses import compose
from .rapier import bounds_of_colliders

_SHORTEST = 0.02  # Metres. A shorter step is not swept, however thin the shape.
_ALIKE = 0.25  # The fraction of their length by which the first two steps of a flight may differ.
_AHEAD = 0.5  # The cosine of the sharpest turn between later ones.


class Paths(NamedTuple):
    """The paths of some bodies in this tick, a row for each."""

    centres: Floats
    moves: Floats
    radii: Floats
    lows: Floats  # The corners of a box round all that is to be swept.
    highs: Floats


class MotionTracker:
    """Tells a long step from a teleport by the steps around it, since logic only sets positions.

    One that goes on from the last tick's is a move. One that does not is a teleport, unless the
    next is like it: then it was the first of a flight, and is swept a tick late.
    """

    def __init__(self, graph: SceneGraph, records: Records) -> None:
        self._graph, self._records, self._serial, self._tick = graph, records, 0, 0
        self.fast: dict[int, None] = {}  # The slots that went far enough to skip over something.
        self.teleported: set[int] = set()  # Or spawned.
        self.late: dict[int, Floats] = {}  # The steps of the last tick that proved to be moves.
        # By slot.
        self._is_tracked = np.empty(0, bool)
        self._offsets: Floats = np.empty((0, 4))  # Of its centre, since an origin can be far off.
        self._centres: Floats = np.empty((0, 3))  # In the world.
        self._radii: Floats = np.empty(0)  # NaN until it is needed.
        self._extents: Floats = np.empty((0, 3))  # Half those of a box round it, in the world.
        self._safe_steps: Floats = np.empty(0)  # The longest step that needs no sweep.
        self._seen_at: Ints = np.empty(0, np.int64)  # The tick in which it was first tracked.
        self._moves: Floats = np.empty((0, 3))  # All of its move, in the tick `_moved_at`.
        self._moved_at: Ints = np.empty(0, np.int64)
        self._steps: Floats = np.empty((0, 3))  # What logic did to it, in the tick `_stepped_at`.
        self._stepped_at: Ints = np.empty(0, np.int64)
        self._was_swept = np.empty(0, bool)

    def track(self, records: Iterable[BodyRecord]) -> None:
        """Take on bodies that have new colliders."""
        nodes = self._graph.nodes
        if len(self._is_tracked) < len(nodes.alive):
            grow_arrays(self, len(nodes.alive))
        for record in records:
            slot, colliders = record.entity.slot, record.colliders
            if colliders and not self._is_tracked[slot]:
                centre = record.geometry.bounds.mean(axis=0) if record.geometry else np.zeros(3)
                self._offsets[slot] = *centre, 1.0
                self._centres[slot] = nodes.world[slot, :3] @ self._offsets[slot]
                self._seen_at[slot], self._moved_at[slot] = self._tick + 1, -1
                self._stepped_at[slot] = -1
            self._is_tracked[slot], self._radii[slot] = bool(colliders), np.nan
            if colliders:
                thinnest = min(shape.half_extents[0] for shape, _ in colliders)
                self._safe_steps[slot] = max(thinnest, _SHORTEST)

    def remove(self, slot: int) -> None:
        if slot < len(self._is_tracked):
            self._is_tracked[slot] = False

    def move_of(self, slot: int) -> Floats | None:
        """Its move in this tick; None if it has not moved, or was only teleported."""
        has_moved = self._is_tracked[slot] and self._moved_at[slot] == self._tick
        return self._moves[slot] if has_moved else None

    def paths(self, slots: Ints) -> Paths:
        for slot in slots[np.isnan(self._radii[slots])].tolist():
            self._measure(slot)
        centres, halves = self._centres[slots], self._extents[slots]
        moves = self._moves[slots] * (self._moved_at[slots] == self._tick)[:, None]
        starts = earliest = centres - moves
        if self.late:
            earliest = starts - [self.late.get(slot, (0.0, 0.0, 0.0)) for slot in slots.tolist()]
        ends = np.stack((centres, starts, earliest))
        return Paths(centres, moves, self._radii[slots], ends.min(0) - halves, ends.max(0) + halves)

    def was_new(self, slot: int) -> bool:
        """Whether its late step is from a place at which no step of physics has seen it."""
        return bool(self._seen_at[slot] == self._tick - 1)

    def before_step(self) -> None:
        """Take note of what logic and animation have done."""
        self._tick += 1
        self.fast, self.teleported, self.late = {}, set(), {}
        nodes = self._graph.nodes
        is_due = nodes.stamp[: len(self._is_tracked)] > self._serial
        slots = np.flatnonzero(is_due & self._is_tracked)
        self._serial = nodes.serial
        if not len(slots):
            return
        steps = self._advance(slots)
        before = self._steps[slots] * (self._stepped_at[slots] == self._tick - 1)[:, None]
        length, last = lengths(steps), lengths(before)
        is_ahead = (steps * before).sum(axis=1) > _AHEAD * length * last
        goes_on = self._was_swept[slots] & is_ahead & ~is_jump(length, last)
        is_second = ~goes_on & (lengths(steps - before) < _ALIKE * length)
        is_long = length > self._safe_steps[slots]
        is_move = goes_on | is_second | ~(is_long | is_jump(length, 0.0))
        # A body that is set somewhere is teleported, and so is a spawn that is put in place.
        is_new = self._seen_at[slots] == self._tick
        for row in np.flatnonzero(~(is_move | is_new | is_jump(length, 0.0))).tolist():
            is_move[row] = self._records[slots.item(row)].mode == "kinematic"
        self._steps[slots], self._stepped_at[slots] = steps, self._tick
        self._was_swept[slots] = is_move
        self._moves[slots[is_move]], self._moved_at[slots[is_move]] = steps[is_move], self._tick
        self.fast = dict.fromkeys(slots[is_move & is_long].tolist())
        self.teleported = set(slots[~is_move | is_new].tolist())
        is_late = is_second & is_long
        self.late = dict(zip(slots[is_late].tolist(), before[is_late], strict=True))

    def after_step(self, slots: Ints) -> None:
        """Take note of what physics has done to those."""
        self._serial = self._graph.nodes.serial
        if not len(slots := slots[self._is_tracked[slots]]):
            return
        moves = self._advance(slots)
        moves += self._moves[slots] * (self._moved_at[slots] == self._tick)[:, None]
        self._moves[slots], self._moved_at[slots] = moves, self._tick
        self.fast |= dict.fromkeys(slots[lengths(moves) > self._safe_steps[slots]].tolist())

    def _measure(self, slot: int) -> None:
        record, halves = self._records[slot], np.full(3, np.inf)  # Sub-shapes can be anywhere.
        if record.colliders:
            pose = record.body.pose()
            box = bounds_of_colliders((shape, compose(pose, at)) for shape, at in record.colliders)
            halves = np.abs(box - self._centres[slot]).max(axis=0)
        self._extents[slot], self._radii[slot] = halves, np.linalg.norm(halves)

    def _advance(self, slots: Ints) -> Floats:
        centres = np.einsum("nij,nj->ni", self._graph.nodes.world[slots, :3], self._offsets[slots])
        steps: Floats = centres - self._centres[slots]
        self._centres[slots] = centres
        self._extents[slots] = self._radii[slots, None]  # It may have rotated.
        return steps
