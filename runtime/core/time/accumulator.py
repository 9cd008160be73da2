"""The accumulator of a fixed time step: it converts wall time into whole ticks."""

# A slow frame is made up for by at most this much wall time. Beyond it the game slows down, since
# running ever more ticks per frame would only make the next frame slower still.
MAX_CATCH_UP = 0.25


class TickAccumulator:
    def __init__(self, rate: float) -> None:
        self._rate = rate
        self.is_paused, self._steps = False, 0
        self.blend = 1.0  # How far through the last tick the picture should be.

    def pause(self, paused: bool = True) -> None:
        """Pause or resume. A paused game shows its last tick as it is, and resumes from there."""
        self.is_paused, self._steps = paused, 0
        if paused:
            self.blend = 1.0

    def step(self) -> None:
        """Pause, and let one more tick through."""
        self.is_paused, self.blend = True, 1.0
        self._steps += 1

    def ticks_for(self, seconds: float, time_scale: float = 1.0) -> int:
        if self.is_paused:
            ticks, self._steps = self._steps, 0
            return ticks
        owed = self.blend + min(seconds, MAX_CATCH_UP) * time_scale * self._rate
        self.blend = owed % 1.0
        return int(owed)
