"""Where each object is drawn: part of the way through the last tick.

Matrices here are (N, 4, 4) float32 and column-major, as Blender's: three axes, then the position.
"""

from typing import Any

import numpy as np

from ...core.arrays import Bools, Floats32, Ints, grown
from ...core.graph import SceneGraph

# A step is a jump, and is shown at once, if it is this many times the step before it...
JUMP_RATIO = 8.0
# ...and longer than this many units. A bullet's first step counts too, which nobody can see.
_SHORTEST_JUMP = 1.0
# The square of an axis's step, over that of its length. From a turn of 10 degrees a tick, a plain
# blend would shrink it by 0.4%; beyond 120 degrees there is no telling which way it went.
_TURNING, _FLIPPING = 0.03, 3.0
# What goes this many times as far as the average mover would widen the culling for all the others.
_OUTRUNNING = 4.0
_BY_SLOT = (
    "_now", "_step", "_length", "_stride", "_radius", "_gliding", "_turning", "_changed", "_wild",
)  # fmt: skip


class Motion:
    def __init__(self, graph: SceneGraph) -> None:
        self._graph = graph
        self._serial = 0
        self._now: Floats32 = np.empty((0, 4, 4), np.float32)
        self._step = self._now  # Since `hold`.
        # The squares of how far it has gone since `hold`, and of how far in the step before.
        self._length: Floats32 = np.empty(0, np.float32)
        self._stride = self._length
        self._radius = self._length  # Of its bounds. Those that change are never culled.
        self._gliding: Bools = np.empty(0, bool)
        self._turning = self._changed = self._wild = self._gliding
        self._blend = 1.0
        # Apart from the wild ones, no point of any object...
        self.reach = 0.0  # ...is drawn farther than this from where it is,
        self.travel = 0.0  # ...or has gone farther than this in all.

    def hold(self) -> None:
        """Before a tick: what is drawn next lies between now and the end of that tick."""
        self._catch_up()
        self._stride, self._length = self._length, np.zeros_like(self._length)
        if len(rows := np.flatnonzero(self._gliding)):
            self._step[self._cheapest(rows)] = 0.0
            self._changed |= self._gliding
            self._gliding[:] = self._turning[:] = False
        self.reach = 0.0

    def measure(self, slots: Ints) -> None:
        """For nodes with new bounds, which the last cull knows nothing of."""
        corners = np.abs(self._graph.nodes.bounds[slots]).max(axis=1)
        self._radius[slots], self._wild[slots] = np.linalg.norm(corners, axis=1), True

    def start_in_place(self, slots: Ints) -> None:
        """For new nodes, which must not glide in from where their slot's last owner was."""
        self._grow()
        self._graph.update()
        nodes = self._graph.nodes
        self._now[slots] = nodes.world[slots].transpose(0, 2, 1)
        self.measure(slots)
        self._step[slots] = self._length[slots] = self._stride[slots] = 0.0
        self._gliding[slots] = self._turning[slots] = False

    def advance(self, blend: float) -> tuple[Bools, Bools]:
        """By slot: what is drawn elsewhere than last time, and what is new, jumped or outruns."""
        self._catch_up()
        changed = self._changed | self._gliding if blend != self._blend else self._changed
        wild, self._blend = self._wild, blend
        self._changed, self._wild = np.zeros_like(changed), wild & self._gliding
        return changed, wild

    def matrices(self, slots: Ints, blend: float | None = None) -> Floats32:
        """By default with the blend of the last `advance`."""
        if blend is None:
            blend = self._blend
        else:
            self._catch_up()
        shown = self._now.take(slots, 0)
        if blend < 1.0:
            steps = self._step.take(slots, 0)
            if len(turning := np.flatnonzero(self._turning[slots])):
                axes = _turned(shown[turning, :3, :3], steps[turning, :3, :3], blend)
            steps *= np.float32(1.0 - blend)
            shown -= steps
            if len(turning):
                shown[turning, :3, :3] = axes
        return shown

    def _grow(self) -> None:
        if len(self._now) < (capacity := len(self._graph.nodes.alive)):
            for name in _BY_SLOT:
                setattr(self, name, grown(getattr(self, name), capacity))

    def _cheapest(self, rows: Ints) -> Any:
        """Gathering and scattering a quarter of the rows costs as much as going through all."""
        return slice(None) if 4 * len(rows) > len(self._now) else rows

    def _catch_up(self) -> None:
        graph, nodes = self._graph, self._graph.nodes
        graph.update()
        self._grow()
        if self._serial != nodes.serial:
            moved, self._serial = graph.moved_since(self._serial), nodes.serial
            if len(moved):
                with np.errstate(over="ignore", invalid="ignore"):
                    self._take_steps(self._cheapest(moved))

    def _take_steps(self, some: Any) -> None:
        now = self._graph.nodes.world[some].transpose(0, 2, 1).astype(np.float32, order="C")
        steps = now - self._now[some]
        squares, sizes = _squares(steps), _squares(now)
        # Not "greater than", so that a step that is not finite is a jump too.
        jumps = ~(squares[3] <= np.maximum(JUMP_RATIO**2 * self._stride[some], _SHORTEST_JUMP**2))
        jumps |= ~(squares[:3] <= _FLIPPING * sizes[:3]).all(axis=0)
        changed = squares.any(axis=0)
        self._now[some] = now
        self._step[some] += steps
        self._length[some] += squares[3]
        self._changed[some] |= changed
        self._gliding[some] |= changed
        self._turning[some] |= (squares[:3] > _TURNING * sizes[:3]).any(axis=0)
        if jumps.any():
            slots = np.arange(len(self._now))[some][jumps]
            self._step[slots] = 0.0
            self._gliding[slots] = self._turning[slots] = False

        # A point on an arc is up to a quarter farther along than its chord says.
        reach = np.sqrt(squares[3]) + 1.25 * self._radius[some] * np.sqrt(squares[:3].sum(axis=0))
        reach[jumps] = 0.0
        outruns = reach > _OUTRUNNING * reach.sum() / max(1, np.count_nonzero(changed))
        reach[outruns] = 0.0
        self._wild[some] |= jumps | outruns
        self.reach += (most := float(reach.max()))
        self.travel += most


def _squares(matrices: Floats32) -> Floats32:
    """(4, N): the square of each column's length. A matrix product would wake BLAS's threads."""
    each = np.square(matrices).reshape(-1, 4)
    return np.ascontiguousarray((each[:, 0] + each[:, 1] + each[:, 2]).reshape(-1, 4).T)


def _turned(axes: Floats32, steps: Floats32, blend: float) -> Floats32:
    """Blends the rotation apart from scale and shear, so that nothing shrinks on the way."""
    before, after = _split(axes - steps)[1], _split(axes)[1]
    rotation = _split(axes - np.float32(1.0 - blend) * steps)[0]
    return np.asarray((before + np.float32(blend) * (after - before)) @ rotation)


def _split(axes: Floats32) -> tuple[Floats32, Floats32]:
    """Gram-Schmidt, without a call to LAPACK for each: `axes = stretch @ rotation`."""
    rotation = axes.copy()
    for axis in range(3):
        row = rotation[:, axis]
        for done in rotation[:, :axis].transpose(1, 0, 2):
            row -= done * np.einsum("ni,ni->n", row, done)[:, None]
        row /= np.sqrt(np.einsum("ni,ni->n", row, row))[:, None] + np.float32(1e-30)
    return rotation, axes @ rotation.transpose(0, 2, 1)
