"""Slow parenting: a parent-inverse node that closes part of the gap to its parent each tick."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from ..arrays import Floats, Ints, grouped, grown
from ..kernels.transforms import NONE, SLOW
from ..maths.basis import quaternion_matrices
from ..maths.channels import CHANNELS
from ..maths.matrices import split_rotation, transform_points
from ..maths.rotations import apply_rotation_vectors, quaternions_of, rotation_differences
from .controller import Solver
from .relations import relation_frames

if TYPE_CHECKING:
    from .graph import SceneGraph

# The old engine's offset counted ticks at this rate; it means the same time at any other.
REFERENCE_RATE = 60.0
# A gap below this is closed at once, so that a follower of something at rest comes to rest.
_SETTLED = 1e-9
_COLUMNS = "_slots", "_offsets", "_before", "_goals", "_lagging"


def half_life_of(offset: float) -> float:
    """The half-life in seconds. An offset k keeps k / (k + 1) of the gap per reference tick."""
    return math.log(2.0) / (REFERENCE_RATE * math.log1p(1.0 / offset))


def kept_share(half_life: Floats, dt: float) -> Floats:
    """How much of a gap is left after `dt` seconds, for slow parents and followers alike."""
    with np.errstate(divide="ignore", over="ignore"):
        return np.asarray(np.exp2(-dt / half_life))


def approach(start: Floats, goal: Floats, kept: Floats, pivots: Floats) -> Floats:
    """Interpolate frames, keeping the share `kept` of the way from `goal` back to `start`.

    The point `pivots` of each frame moves in a straight line. That is the child's origin: the
    frame's own origin may be far away, and would swing the child wide whenever the parent rotates.
    """
    rotations, stretches = split_rotation(np.concatenate((goal, start))[:, :3, :3])
    target, origin = np.split(quaternions_of(rotations), 2)
    rotation = apply_rotation_vectors(target, kept[:, None] * rotation_differences(target, origin))
    goal_stretch, start_stretch = np.split(stretches, 2)
    stretch = goal_stretch + kept[:, None, None] * (start_stretch - goal_stretch)
    result = goal.copy()
    result[:, :3, :3] = quaternion_matrices(rotation) @ stretch
    ahead, behind = transform_points(goal, pivots), transform_points(start, pivots)
    position = ahead + kept[:, None] * (behind - ahead)
    result[:, :3, 3] += position - transform_points(result, pivots)
    return result


class SlowParents(Solver):
    """Moves all slow children, a row each. Frames are stored, so reading never advances one."""

    def __init__(self, graph: SceneGraph) -> None:
        self._graph, self.count = graph, 0
        self._slots: Ints = np.empty(0, np.intp)
        self._offsets = np.empty((0, 2))  # As given, and as a half-life.
        self._before = np.empty((0, 4, 4))  # The frames at the start of the tick.
        self._goals = np.empty((0, 4, 4))  # Where the relation would put them with no lag.
        self._lagging = np.empty(0, bool)
        self._by_depth: list[Ints] | None = None
        self._dt = 0.0

    def offset_of(self, slot: int) -> float:
        row = self._graph.nodes.slow_row[slot]
        return 0.0 if row == NONE else float(self._offsets[row, 0])

    def set_offset(self, slot: int, offset: float) -> None:
        """Change the offset of a node that is slow already."""
        self._offsets[self._graph.nodes.slow_row[slot]] = offset, half_life_of(offset)

    def add(self, slot: int, offset: float) -> None:
        """Add a slow child. It follows rigidly until `start`, so it lags from where it is then."""
        nodes, row = self._graph.nodes, self.count
        if row == len(self._slots):
            for name in _COLUMNS:
                setattr(self, name, grown(getattr(self, name), 2 * row + 4))
            nodes.slow_frames = grown(nodes.slow_frames, 2 * row + 4)
        self.count += 1
        self._slots[row], self._lagging[row], nodes.slow_row[slot] = slot, False, row
        self.set_offset(slot, offset)
        self.invalidate_order()

    def remove(self, slot: int) -> None:
        nodes = self._graph.nodes
        row, last = nodes.slow_row[slot], self.count - 1
        if row == NONE:
            return
        for column in (*(getattr(self, name) for name in _COLUMNS), nodes.slow_frames):
            column[row] = column[last]
        self.count = last
        nodes.slow_row[self._slots[row]] = row
        nodes.slow_row[slot] = NONE
        nodes.flags[slot] &= ~np.uint8(SLOW)
        nodes.restructured()
        self.invalidate_order()

    def invalidate_order(self) -> None:
        self._by_depth = None

    def start(self, slots: Ints | None = None) -> None:
        """Start those slots lagging, or all that do not yet. The graph must be up to date."""
        nodes = self._graph.nodes
        slots = self._slots[: self.count] if slots is None else slots
        slots = slots[nodes.flags[slots] & SLOW == 0]
        if len(slots):
            rows, frames = nodes.slow_row[slots], relation_frames(nodes, slots)
            nodes.slow_frames[rows] = self._before[rows] = self._goals[rows] = frames
            nodes.flags[slots] |= SLOW
            nodes.restructured()
            self._graph.invalidate(slots)

    def _begin(self, dt: float) -> bool:
        if not self.count:
            return False
        self._dt = dt
        self._before[: self.count] = self._graph.nodes.slow_frames[: self.count]
        # No goal equals NaN, so whatever still lags is advanced even if its parent is at rest.
        self._goals[: self.count][self._lagging[: self.count]] = np.nan
        return True

    def _end(self) -> None:
        self._dt = 0.0

    def lagging(self) -> Ints:
        return self._slots[: self.count][self._lagging[: self.count]]

    def _solve(self) -> Ints | None:
        """Advance from where the tick began, ancestors before their descendants."""
        if not (self._dt and self.count):
            return None
        graph, nodes, changed = self._graph, self._graph.nodes, []
        for rows in self._rows_by_depth():
            rows = rows[nodes.flags[self._slots[rows]] & SLOW != 0]
            goals = relation_frames(nodes, self._slots[rows])
            moved = np.asarray((goals != self._goals[rows]).any(axis=(1, 2)))
            if moved.any():
                changed.append(self._advance(rows[moved], goals[moved]))
                graph.propagate()
        return np.concatenate(changed) if changed else None

    def _advance(self, rows: Ints, goals: Floats) -> Ints:
        nodes, slots = self._graph.nodes, self._slots[rows]
        channels = nodes.channels[slots]
        pivots = channels[:, CHANNELS["location"]] + channels[:, CHANNELS["delta_location"]]
        kept = kept_share(self._offsets[rows, 1], self._dt)
        lagged = approach(self._before[rows], goals, kept, pivots)
        lagging = (np.abs(lagged - goals) > _SETTLED * (1.0 + np.abs(goals))).any(axis=(1, 2))
        lagged[~lagging] = goals[~lagging]
        nodes.slow_frames[rows] = lagged
        self._goals[rows], self._lagging[rows] = goals, lagging
        self._graph.invalidate(slots)
        return slots

    def _rows_by_depth(self) -> list[Ints]:
        """The rows, grouped by how many slow nodes are above them."""
        if self._by_depth is None:
            nodes, slots, counts = self._graph.nodes, self._slots[: self.count].tolist(), {NONE: 0}
            for slot in slots:
                path = []
                while slot not in counts:
                    path.append(slot)
                    slot = nodes.parent.item(slot)
                for below in reversed(path):
                    counts[below] = counts[slot] + (nodes.slow_row.item(below) != NONE)
                    slot = below
            depths = np.array([counts[slot] for slot in slots])
            self._by_depth = grouped(np.arange(self.count), depths)
        return self._by_depth
