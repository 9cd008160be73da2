"""One search of a navigation mesh, which can be run a little at a time."""

import math
import mmap
import sys

import numpy as np

from ..arrays import Bools, Floats, Ints, grown
from ..kernels.paths import (
    REACH,
    SOURCE,
    USED,
    Front,
    PathKernels,
    Surface,
)
from .planar import Points

_FEW_WINDOWS = 1 << 14

Spot = tuple[int, float, float]  # A triangle, and an x and y strictly inside it.


class Search:
    """Spreads from a source, nearest first. With an aim it makes for that, and ends there."""

    def __init__(
        self,
        kernels: PathKernels,
        surface: Surface,
        largest_fan: int,
        source: Spot,
        aim: Spot | None,
    ) -> None:
        self._kernels, self._surface = kernels, surface
        self._spare = largest_fan + 4  # The windows that one step can open.
        corners = len(surface.xs)
        # Enough for most. Memory that is never written to costs nothing, and growing takes time.
        self._rows = rows = (min(corners, _FEW_WINDOWS) if aim else 5 * corners) + 64 + self._spare
        self._windows, self._is_done = _table(rows), np.zeros(rows, bool)
        self._lengths, self._latest = np.full(corners, math.inf), np.full(corners // 3, -1)
        triangle, x, y = aim or (-1, 0.0, 0.0)
        counts, measures = np.array((0, 0, triangle), np.int64), np.array((x, y, math.inf, 0.0))
        arrays = self._lengths, np.empty(corners, np.int64), self._latest, counts, measures
        self._front = Front(
            kernels.vector(self._windows), kernels.vector(self._is_done), kernels.heap(rows),
            *map(kernels.vector, arrays),
        )  # fmt: skip
        kernels.begin(surface, self._front, *source)

    @property
    def reach(self) -> float:
        """The length up to which every path is known. It is infinite once the search has ended."""
        return float(self._front.measures[REACH])

    def advance(self, steps: int = sys.maxsize) -> int:
        """Take up to that many steps, and return how many."""
        taken = 0
        while taken < steps and self.reach < math.inf:
            if self._front.counts[USED] >= self._rows - self._spare:
                self._grow()
            room = self._rows - self._spare
            taken += self._kernels.advance(self._surface, self._front, steps - taken, room)
        return taken

    def has_entered(self, triangles: Ints) -> Bools:
        return self._latest[triangles] >= 0

    def routes(self, triangles: Ints, points: Points, most: int) -> tuple[Ints, Floats]:
        """For points strictly inside triangles: the first turns to the source, and the length.

        The turns are vertices, (N, most), and then SOURCE. An unknown way has an infinite length.
        """
        turns, lengths = np.full(len(triangles) * most, SOURCE), np.empty(len(triangles))
        arrays = triangles, points.view(np.float64), turns, lengths
        self._kernels.routes(self._front, *map(self._kernels.vector, arrays))
        return turns.reshape(-1, most), lengths

    def lengths_at(self, vertices: Ints) -> Floats:
        return self._lengths[vertices]

    def _grow(self) -> None:
        kernels, self._rows = self._kernels, 2 * self._rows
        windows, self._windows = self._windows, _table(self._rows)
        self._windows[: len(windows)] = windows
        self._is_done = grown(self._is_done, self._rows)
        self._front = self._front._replace(
            windows=kernels.vector(self._windows),
            is_done=kernels.vector(self._is_done),
            heap=kernels.heap(self._rows, self._front.heap),
        )


def _table(rows: int) -> Floats:
    """NumPy gives a large array huge pages, and the first write to each takes several ticks."""
    if rows < 2 * _FEW_WINDOWS:
        return np.empty(10 * rows)
    return np.frombuffer(mmap.mmap(-1, 80 * rows, access=mmap.ACCESS_COPY))
