"""The game's clock: a whole number of ticks, and the scene frame that goes with it."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints

# Far beyond any use on either side, and well short of where frames overflow.
RATES = (0.001, 100_000.0)


@dataclass
class Clock:
    rate: float
    fps: float
    frame_start: int
    remap: float = 1.0  # The scene's time stretching: animation is read at the frame times this.
    tick: int = 0
    # Lags `tick` until the animation stage, so that logic sees one consistent moment.
    animated_tick: int = 0

    def frame(self, start_tick: int = 0) -> float:
        """The scene frame of something that began to play at `start_tick`."""
        return self.frame_start + max(0, self.animated_tick - start_tick) * self.fps / self.rate

    def frames(self, start_ticks: Ints) -> Floats:
        """`frame` for many."""
        ticks = np.maximum(0, self.animated_tick - start_ticks)
        return np.asarray(self.frame_start + ticks * self.fps / self.rate)
