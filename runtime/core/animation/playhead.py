"""Playheads: which frame of an animation shows at a given tick."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Floats
from ..time.clock import Clock

TIMELINE, ONCE, LOOP, PING_PONG = range(4)
MODES = {"timeline": TIMELINE, "once": ONCE, "loop": LOOP, "ping_pong": PING_PONG}
# Positions are rounded to this many decimals, or a loop would restart a tick late by chance.
_DECIMALS = 9
# A frame this close ahead counts as reached. No rounded position is exactly this far from one.
_NEAR = 1.005e-7

# From a position that grows without bound to a frame; for numbers and for arrays alike.
_WRAPS: dict[int, Callable[[Any, Any, Any], Any]] = {
    ONCE: lambda at, low, high: np.minimum(np.maximum(at, low), high),
    LOOP: lambda at, low, high: low + (at - low) % (high - low),
    PING_PONG: lambda at, low, high: high - abs((at - low) % (2 * (high - low)) - (high - low)),
}


class Playhead(NamedTuple):
    """A frame as a function of the tick, so no error accumulates. `step` is in frames a tick."""

    origin: float
    origin_tick: int
    step: float
    low: float = 0.0
    high: float = 0.0
    mode: int = TIMELINE

    @classmethod
    def on_timeline(cls, clock: Clock, start_tick: int) -> "Playhead":
        step = clock.fps / clock.rate * clock.remap
        return cls(clock.frame_start * clock.remap, start_tick, step)

    def position(self, tick: int) -> float:
        return round(self.origin + max(0, tick - self.origin_tick) * self.step, _DECIMALS)

    def frame(self, tick: int) -> float:
        if self.mode == TIMELINE:
            return self.position(tick)
        if self.low == self.high:
            return self.low
        return float(_WRAPS[self.mode](self.position(tick), self.low, self.high))

    @property
    def length(self) -> float:
        return self.high - self.low

    def end_tick(self) -> float:
        """The tick at which it reaches its end for good, or infinity."""
        if self.mode != ONCE:
            return math.inf
        return self.tick_at(self.high if self.step > 0 else self.low)

    def tick_at(self, position: float) -> float:
        """The first tick in which it has got to that position, or infinity."""
        if not self.step:
            return math.inf
        ticks = min(max(0.0, (position - self.origin) / self.step), 1e18)
        return self.origin_tick + math.ceil(ticks - 10.0**-_DECIMALS)

    def next_positions(self, start: float, frame: float) -> list[float]:
        """Where it next gets to a frame, after `start`: once for each direction that passes it."""
        sign = math.copysign(1.0, self.step)
        if not self.step or not (self.mode == TIMELINE or self.low <= frame <= self.high):
            return []
        if self.mode in (TIMELINE, ONCE) or not self.length:
            return [frame - sign * _NEAR] if (frame - start) * sign > _NEAR else []
        period, places = self.length, {frame}
        if self.mode == PING_PONG:
            period *= 2
            places |= {2 * self.high - frame} if frame > self.low else set()
        return [start + sign * (((at - start) * sign - _NEAR) % period) for at in places]


def frames_at(playheads: Floats, tick: int | Floats) -> Floats:
    """`Playhead.frame` of each column of a (6, N) array."""
    origin, origin_tick, step, low, high, mode = playheads
    frames: Floats = (origin + np.maximum(0.0, tick - origin_tick) * step).round(_DECIMALS)
    wraps = np.unique(mode) if (mode != mode[:1]).any() else mode[:1]
    for wrapping in filter(None, wraps.tolist()):
        rows = slice(None) if len(wraps) == 1 else np.flatnonzero(mode == wrapping)
        first, last = low[rows], high[rows]
        is_still = first == last  # Then any length will do that does not divide by zero.
        frames[rows] = np.where(
            is_still, first, _WRAPS[wrapping](frames[rows], first, last + is_still)
        )
    return frames
