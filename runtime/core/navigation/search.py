"""One search of a navigation mesh, which can be run a little at a time."""

import math
import mmap
import sys
from typing import Any

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..kernels.paths import (
    REACH,
    SOURCE,
    USED,
    Front,
    PathKernels,
    Surface,
)
from .planar import Points

_WINDOW_SIZE = 10  # Numbers.
_WINDOWS_A_CORNER = 5  # Enough for most floods. Room that is never written to costs nothing.

Spot = tuple[int, float, float]  # A triangle, and an x and y strictly inside it.


class Search:
    """Spreads from a source, nearest first. With an aim it makes for that, and ends there.

    It can be begun again, since to allocate and free its memory takes longer than many a search.
    """

    _windows: Floats
    _heap: Floats
    _is_done: Bools
    _lengths: Floats
    _latest: Ints

    def __init__(self, kernels: PathKernels) -> None:
        self._kernels = kernels
        self._counts, self._measures = np.zeros(3, np.int64), np.zeros(4)
        self._corners = self._rows = 0

    def begin(self, surface: Surface, largest_fan: int, source: Spot, aim: Spot | None) -> None:
        kernels, corners = self._kernels, len(surface.xs)
        self._surface, self._spare = surface, largest_fan + 4  # The most that one step opens.
        if corners > self._corners:
            self._corners = room = corners + corners // 4
            self._lengths, self._parents = _paged(room, np.float64), _paged(room, np.int64)
            self._latest = _paged(room // 3 + 1, np.int64)
            self._make_room(_WINDOWS_A_CORNER * room + 64, kept=0)
        self._is_done[: self._counts[USED]] = False
        self._lengths[:corners], self._latest[: corners // 3] = math.inf, -1
        triangle, x, y = aim or (-1, 0.0, 0.0)
        self._counts[:], self._measures[:] = (0, 0, triangle), (x, y, math.inf, 0.0)
        arrays = self._lengths, self._parents, self._latest, self._counts, self._measures
        self._front = Front(
            kernels.vector(self._windows), kernels.vector(self._is_done),
            kernels.heap(self._heap), *map(kernels.vector, arrays),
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
            while self._front.counts[USED] >= self._rows - self._spare:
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

    def _make_room(self, rows: int, kept: int) -> None:
        windows, is_done = _paged(_WINDOW_SIZE * rows, np.float64), _paged(rows, np.bool_)
        if kept:
            windows[: len(self._windows)], is_done[:kept] = self._windows, self._is_done
        self._rows, self._windows, self._is_done = rows, windows, is_done
        self._heap = _paged(2 * rows, np.float64)

    def _grow(self) -> None:
        kernels = self._kernels
        self._make_room(2 * self._rows, kept=self._rows)
        self._front = self._front._replace(
            windows=kernels.vector(self._windows),
            is_done=kernels.vector(self._is_done),
            heap=kernels.heap(self._heap, self._front.heap),
        )


def _paged(count: int, dtype: type) -> Any:
    """Zeros. NumPy would give many of them huge pages, whose first use takes several ticks."""
    size = count * np.dtype(dtype).itemsize
    return np.frombuffer(mmap.mmap(-1, size, access=mmap.ACCESS_COPY), dtype)
