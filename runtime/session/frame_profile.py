"""Where the time of a frame goes."""

import time

from ..core.graph import STAGES
from ..core.time.profiler import Profiler

ROWS = (*STAGES, "removals", "callbacks", "bvh", "cull", "write", "depsgraph", "overlays")
# Seconds that are averaged. Shorter, and the figures could not be read.
_PERIOD = 0.5


class FrameProfile:
    """The profiler's rows and the rates of frames and ticks, averaged over the last period."""

    def __init__(self) -> None:
        self._sums = dict.fromkeys(ROWS, 0.0)
        self._started = time.perf_counter()
        self._frames = self.ticks = 0  # In the period so far.
        self.milliseconds = dict.fromkeys(ROWS, 0.0)  # For each frame.
        self.frame_rate = self.tick_rate = 0.0
        self.updated = 0  # Nodes that the last frame with a tick recomputed.

    def end_frame(self, profiler: Profiler) -> None:
        profiler.switch("")
        while profiler.seconds:
            row, seconds = profiler.seconds.popitem()
            self._sums[row] += seconds
        now = time.perf_counter()
        self._frames += 1
        if (period := now - self._started) >= _PERIOD:
            self.milliseconds = {row: 1e3 * self._sums[row] / self._frames for row in ROWS}
            self.frame_rate, self.tick_rate = self._frames / period, self.ticks / period
            self._sums = dict.fromkeys(ROWS, 0.0)
            self._started, self._frames, self.ticks = now, 0, 0
