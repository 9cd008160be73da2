"""Where the time of a frame goes."""

import time

from ...runtime.core.graph import STAGES

ROWS = (*STAGES, "removals", "callbacks", "cull", "write", "depsgraph", "overlays")
# Seconds that are averaged. Shorter, and the figures could not be read.
_PERIOD = 0.5


class Profile:
    def __init__(self) -> None:
        self._sums = dict.fromkeys(ROWS, 0.0)
        self._started = self._last = time.perf_counter()
        self._frames = self._ticks = 0
        self.milliseconds = dict.fromkeys(ROWS, 0.0)  # For each frame.
        self.frame_rate = self.tick_rate = 0.0
        self.updated = 0  # Nodes that the last frame with a tick recomputed.

    def begin_frame(self) -> None:
        self._last = time.perf_counter()

    def lap(self, row: str) -> None:
        """The time since the last call counts towards that row."""
        before, self._last = self._last, time.perf_counter()
        self._sums[row] += self._last - before

    def end_frame(self, ticks: int) -> None:
        self._frames, self._ticks = self._frames + 1, self._ticks + ticks
        if (period := self._last - self._started) >= _PERIOD:
            self.milliseconds = {row: 1e3 * self._sums[row] / self._frames for row in ROWS}
            self.frame_rate, self.tick_rate = self._frames / period, self._ticks / period
            self._sums = dict.fromkeys(ROWS, 0.0)
            self._started, self._frames, self._ticks = self._last, 0, 0
