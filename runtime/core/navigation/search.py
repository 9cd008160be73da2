"""One search of a navigation mesh, which can be run a little at a time."""

import math
import sys

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..kernels.paths import (
    AIM_TRIANGLE,
    AIM_X,
    AIM_Y,
    REACH,
    SOURCE,
    USED,
    Front,
    PathKernels,
    Surface,
)
from .planar import Points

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
        self._rows = rows = 512 + self._spare
        corners = len(surface.xs)
        self._is_done, self._latest = np.zeros(rows, bool), np.full(corners // 3, -1)
        counts, measures = np.zeros(3, np.int64), np.array([0.0, 0.0, math.inf, 0.0])
        counts[AIM_TRIANGLE], measures[AIM_X], measures[AIM_Y] = aim or (-1, 0.0, 0.0)
        self._lengths, parents = np.full(corners, math.inf), np.empty(corners, np.int64)
        self._front = Front(
            kernels.table(rows, 7, np.float64), kernels.table(rows, 3, np.int64),
            kernels.vector(self._is_done), kernels.heap(rows),
            *map(kernels.vector, (self._lengths, parents, self._latest, counts, measures)),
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
        kernels, front = self._kernels, self._front
        self._is_done = np.concatenate((self._is_done, np.zeros(self._rows, bool)))
        self._rows = rows = 2 * self._rows
        self._front = front._replace(
            cones=kernels.table(rows, 7, np.float64, front.cones),
            links=kernels.table(rows, 3, np.int64, front.links),
            is_done=kernels.vector(self._is_done),
            heap=kernels.heap(rows, front.heap),
        )
