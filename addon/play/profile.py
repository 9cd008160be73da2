"""Where the time of a frame goes."""

import time

from ...runtime.core.graph import STAGES
from ...runtime.core.time.profiler import Profiler

ROWS = (*STAGES, "removals", "callbacks", "bvh", "cull", "write", "depsgraph", "overlays")
# Seconds that are averaged. Shorter, and the figures could not be read.
_PERIOD = 0.5


class Profile:
    def __init__(self) -> None:
        self._sums = dict.fromkeys(ROWS, 0.0)
        self._started = time.perf_counter()
        self._frames = self._ticks = 0
        self.milliseconds = dict.fromkeys(ROWS, 0.0)  # For each frame.
        self.frame_rate = self.tick_rate = 0.0
        self.updated = 0  # Nodes that the last frame with a tick recomputed.

    def end_frame(self, profiler: Profiler, ticks: int) -> None:
        while profiler.seconds:
            row, seconds = profiler.seconds.popitem()
            self._sums[row] += seconds
        now = time.perf_counter()
        self._frames, self._ticks = self._frames + 1, self._ticks + ticks
        if (period := now - self._started) >= _PERIOD:
            self.milliseconds = {row: 1e3 * self._sums[row] / self._frames for row in ROWS}
            self.frame_rate, self.tick_rate = self._frames / period, self._ticks / period
            self._sums = dict.fromkeys(ROWS, 0.0)
            self._started, self._frames, self._ticks = now, 0, 0
