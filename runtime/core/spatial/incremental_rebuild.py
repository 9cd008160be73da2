"""Working out a new order for the objects of a tree, a slice at a time, while they go on moving."""

from collections.abc import Callable

import numpy as np

from ..arrays import Floats32, Ints
from ..kernels.spatial import NOTHING, SpatialKernels

# Runs up to this long are ordered in one call. Longer would make the least slice dearer, and
# shorter would pay NumPy's fixed costs more often.
BLOCK = 2048
# Halving this many objects costs about as much as putting one in order.
_HALVINGS_PER_ORDERING = 12
# A run's longest axis is judged from about this many of its objects.
_AXIS_SAMPLE = 256

SidesOf = Callable[[Ints, range], Floats32]
"""Takes ids and some of the six sides. Gives (sides, ids) of their boxes, empty for the absent."""


class IncrementalRebuild:
    """A rebuild under way. It halves long runs and orders short ones, as their objects then lie.

    With a `spacing`, one id in that many is listed twice. The duplicate is ordered beside its
    original and then becomes a free slot, so there is room to insert wherever there are objects.
    """

    def __init__(self, kernels: SpatialKernels, ids: Ints, spacing: int) -> None:
        self._kernels = kernels
        duplicates = ~ids[spacing - 1 :: spacing] if spacing else ids[:0]
        self.ids: Ints = np.concatenate([ids, duplicates])  # When done: by slot, NOTHING if free.
        self._runs = [(0, len(self.ids))]

    @property
    def done(self) -> bool:
        return not self._runs

    def advance(self, budget: float, sides_of: SidesOf) -> None:
        """Work until as much is spent as ordering `budget` objects would cost."""
        while self._runs and budget > 0:
            # Oldest first, which leaves the finest and most perishable ordering to the last.
            start, end = self._runs.pop(0)
            run = self.ids[start:end]
            if len(run) > BLOCK:
                half = 1 << (len(run) - 1).bit_length() - 1
                _halve(run, half, sides_of)
                self._runs += [(start, start + half), (start + half, end)]
                budget -= len(run) / _HALVINGS_PER_ORDERING
            else:
                boxes = np.ascontiguousarray(sides_of(_originals(run), range(6)).T)
                (order,) = self._kernels.slot_orders([boxes])
                run[:] = np.maximum(run.take(order), NOTHING)
                budget -= len(run)


def _originals(ids: Ints) -> Ints:
    return np.maximum(ids, ~ids)


def _halve(run: Ints, half: int, sides_of: SidesOf) -> None:
    """Split a run as `slot_orders` does. Empty boxes have NaN centres, which go last."""
    ids = _originals(run)
    with np.errstate(invalid="ignore"):
        sides = sides_of(ids[:: len(ids) // _AXIS_SAMPLE + 1], range(6))
        centres = sides[:3] + sides[3:]
        axis = int((np.fmax.reduce(centres, 1) - np.fmin.reduce(centres, 1)).argmax())
        low, high = sides_of(ids, range(axis, 6, 3))
        run[:] = run.take(np.argpartition(np.fmin(low + high, np.inf), half))
