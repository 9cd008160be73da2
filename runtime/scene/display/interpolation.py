"""Where each object is drawn: part of the way through the last tick.

Matrices here are (N, 4, 4) float32 and column-major, as Blender's: three axes, then the position.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from ...core.arrays import Bools, Floats, Floats32, Ints, grown
from ...core.follow.spring_arm import Placement
from ...core.graph import SceneGraph

# A step is a jump, and is shown at once, if it is this many times the step before it...
JUMP_RATIO = 8.0
# ...and longer than this many units. A bullet's first step counts too, which nobody can see.
SHORTEST_JUMP = 1.0
# The square of an axis's step, over that of its length. From 10 degrees a tick, a plain
# blend would shrink it by 0.4%; beyond 120 degrees there is no telling which way it went.
ROTATING, FLIPPING = 0.03, 3.0
# What goes this many times as far as the average mover would widen the culling for all the others.
_OUTLIER = 4.0
_BY_SLOT = ("_now", "_step", "_length", "_stride", "_radius")
_FLAGS = ("_blending", "_rotating", "_changed", "_unbounded")


class Interpolator:
    def __init__(self, graph: SceneGraph) -> None:
        self._graph = graph
        self._serial = 0
        self._now: Floats32 = np.empty((0, 4, 4), np.float32)
        self._step = self._now  # Since `store_previous`.
        # The squares of how far it has gone since then, and of how far in the step before.
        self._length: Floats32 = np.empty(0, np.float32)
        self._stride = self._length
        self._radius = self._length  # Of its bounds. Those that change are never culled.
        self._blending: Bools = np.empty(0, bool)
        self._rotating = self._changed = self._unbounded = self._blending
        self._blend = 1.0
        self.turn: Callable[[Ints, Floats32], None] | None = None  # Turns billboards, in place.
        # Gives the slots that a blend would put behind a wall, and how far to move them.
        self.shifts: Callable[[Placement], list[tuple[Ints, Floats]]] = lambda _: []
        self._shifted: list[tuple[Ints, Floats]] = []
        self._shifted_at: tuple[int, float] | None = None
        # Except for the unbounded (new, jumping or far faster than most), no point of any object...
        self.reach = 0.0  # ...is drawn farther than this from where it is,
        self.travel = 0.0  # ...or has gone farther than this in all.

    def store_previous(self) -> None:
        """Call this before a tick: what is drawn next lies between now and the end of that tick."""
        self._catch_up()
        self._stride, self._length = self._length, np.zeros_like(self._length)
        if len(rows := np.flatnonzero(self._blending)):
            self._step[self._selection(rows)] = 0.0
            self._changed |= self._blending
            self._blending[:] = self._rotating[:] = False
        self.reach, self._shifted_at = 0.0, None

    def measure(self, slots: Ints) -> None:
        """Take in the new bounds of those nodes, which the last cull knows nothing of."""
        corners = np.abs(self._graph.nodes.bounds[slots]).max(axis=1)
        self._radius[slots], self._unbounded[slots] = np.linalg.norm(corners, axis=1), True

    def reset(self, slots: Ints) -> None:
        """Clear the history of new nodes, lest they blend in from their slot's last owner."""
        self._grow()
        self._graph.update()
        nodes = self._graph.nodes
        self._now[slots] = nodes.world[slots].transpose(0, 2, 1)
        self.measure(slots)
        self._step[slots] = self._length[slots] = self._stride[slots] = 0.0
        self._blending[slots] = self._rotating[slots] = False

    def advance(self, blend: float) -> tuple[Bools, Bools]:
        """Start a frame. By slot: what is drawn elsewhere than last time, and what is unbounded."""
        self._catch_up()
        changed = self._changed | self._blending if blend != self._blend else self._changed
        unbounded, self._blend = self._unbounded, blend
        self._changed, self._unbounded = np.zeros_like(changed), unbounded & self._blending
        for slots, _ in self._shifts_at(blend):
            changed[slots] = unbounded[slots] = self._changed[slots] = True
        return changed, unbounded

    def matrices(self, slots: Ints, blend: float | None = None) -> Floats32:
        """Where those are drawn, by default with the blend of the last `advance`."""
        turn = self.turn if blend is None else None
        if blend is None:
            blend = self._blend
        else:
            self._catch_up()
        shown = self._blended(slots, blend)
        for shifted, shift in self._shifts_at(blend):
            shown[np.isin(slots, shifted), 3, :3] += shift
        if turn:
            turn(slots, shown)
        return shown

    def _shifts_at(self, blend: float) -> list[tuple[Ints, Floats]]:
        if self._shifted_at != (self._serial, blend):
            self._shifted_at, self._shifted = (self._serial, blend), []
            if blend < 1.0:
                self._shifted = self.shifts(lambda at: self._blended(at, blend).transpose(0, 2, 1))
        return self._shifted

    def _blended(self, slots: Ints, blend: float) -> Floats32:
        shown = self._now.take(slots, 0)
        if blend < 1.0:
            steps = self._step.take(slots, 0)
            if len(rotating := np.flatnonzero(self._rotating[slots])):
                ends = [each[rotating, :3, :3].transpose(1, 2, 0).copy() for each in (shown, steps)]
                axes = blend_axes(ends[0], ends[1], blend).transpose(2, 0, 1)
            steps *= np.float32(1.0 - blend)
            shown -= steps
            if len(rotating):
                shown[rotating, :3, :3] = axes
        return shown

    def _grow(self) -> None:
        if len(self._now) < (capacity := len(self._graph.nodes.alive)):
            for name in (*_BY_SLOT, *_FLAGS):
                setattr(self, name, grown(getattr(self, name), capacity))

    def _selection(self, rows: Ints) -> Any:
        """Those rows or all: gathering and scattering a quarter costs as much as the whole."""
        return slice(None) if 4 * len(rows) > len(self._now) else rows

    def _catch_up(self) -> None:
        graph, nodes = self._graph, self._graph.nodes
        graph.update()
        self._grow()
        if self._serial != nodes.serial:
            moved, self._serial = graph.moved_since(self._serial), nodes.serial
            if len(moved):
                with np.errstate(over="ignore", invalid="ignore"):
                    self._take_steps(self._selection(moved))

    def _take_steps(self, some: Any) -> None:
        now = self._graph.nodes.world[some].transpose(0, 2, 1).astype(np.float32, order="C")
        steps = now - self._now[some]
        squares, sizes = _squares(steps), _squares(now)
        # Not "greater than", so that a step that is not finite is a jump too.
        jumps = ~(squares[3] <= np.maximum(JUMP_RATIO**2 * self._stride[some], SHORTEST_JUMP**2))
        jumps |= ~(squares[:3] <= FLIPPING * sizes[:3]).all(axis=0)
        changed = squares.any(axis=0)
        self._now[some] = now
        self._step[some] += steps
        self._length[some] += squares[3]
        self._changed[some] |= changed
        self._blending[some] |= changed
        self._rotating[some] |= (squares[:3] > ROTATING * sizes[:3]).any(axis=0)
        if jumps.any():
            slots = np.arange(len(self._now))[some][jumps]
            self._step[slots] = 0.0
            self._blending[slots] = self._rotating[slots] = False

        # A point on an arc is up to a quarter farther along than its chord says.
        reach = np.sqrt(squares[3]) + 1.25 * self._radius[some] * np.sqrt(squares[:3].sum(axis=0))
        reach[jumps] = 0.0
        outliers = reach > _OUTLIER * reach.sum() / max(1, np.count_nonzero(changed))
        reach[outliers] = 0.0
        self._unbounded[some] |= jumps | outliers
        self.reach += (most := float(reach.max()))
        self.travel += most


def _squares(matrices: Floats32) -> Floats32:
    """(4, N): the square of each column's length. A matrix product would wake BLAS's threads."""
    each = np.square(matrices).reshape(-1, 4)
    return np.ascontiguousarray((each[:, 0] + each[:, 1] + each[:, 2]).reshape(-1, 4).T)


def blend_axes(axes: Floats32, steps: Floats32, blend: float) -> Floats32:
    """Blends the rotation apart from scale and shear, so that nothing shrinks on the way.

    The arrays are (3, 3, N): by axis, component and matrix, which keeps NumPy's loops long.
    """
    back = np.array((1.0, 0.0, 1.0 - blend), np.float32)[:, None]
    x, y, z = axes[:, :, None] - back * steps[:, :, None]  # Before, after and between.
    xx = _normalise(x)
    yx, zx = _take_out(y, x), _take_out(z, x)
    yy = _normalise(y)
    zy = _take_out(z, y)
    stretches = np.array((xx, yx, yy, zx, zy, _normalise(z)))
    xx, yx, yy, zx, zy, zz = stretches[:, 1] + back[2] * (stretches[:, 0] - stretches[:, 1])
    x, y, z = x[:, 2], y[:, 2], z[:, 2]
    return np.array((xx * x, yx * x + yy * y, zx * x + zy * y + zz * z))


def _normalise(vectors: Floats32) -> Floats32:
    """Normalise (3, ...) in place, and return the lengths."""
    lengths: Floats32 = np.sqrt((vectors * vectors).sum(axis=0))
    vectors /= lengths + np.float32(1e-30)
    return lengths


def _take_out(vectors: Floats32, units: Floats32) -> Floats32:
    """A step of Gram-Schmidt, in place. Returns how much of the units was in the vectors."""
    amounts: Floats32 = (vectors * units).sum(axis=0)
    vectors -= amounts * units
    return amounts
