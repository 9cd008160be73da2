"""Resamples a value for each tick into a key for each frame.

A frame between two ticks is a blend of them. As in the viewport, what cannot be blended, such as a
spawn or a jump, is as in the later one. So a switch that was keyed on a frame stays on that frame.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ...core.arrays import Bools, Floats, Ints
from ...scene.display.interpolation import JUMP_RATIO

_ON_A_TICK = 1e-4  # A frame rate such as 29.97 is stored as a rounded float32.


class Keys(NamedTuple):
    """Keyframes, one along the first axis of each array."""

    frames: Floats
    values: Floats
    holds: Bools  # Whether it is constant until the next key.

    def within(self, first: float, last: float) -> "Keys":
        """The keys between two frames, with one to either side for motion blur."""
        low, high = np.searchsorted(self.frames, (first - 1, last + 1))
        some = slice(min(low, len(self.frames) - 1), high + 1)
        return Keys(self.frames[some], self.values[some], self.holds[some])


class Blend(NamedTuple):
    """How to resample: for each key two rows of an array of ticks, and the share of the second."""

    frames: Floats
    before: Ints
    after: Ints
    share: Floats
    holds: Bools

    def keys(self, rows: Floats) -> Keys:
        share = self.share.reshape(-1, *[1] * (rows.ndim - 1))
        # From the later one, so that what is still or on a tick comes out exactly.
        values = rows[self.after] - (1.0 - share) * (rows[self.after] - rows[self.before])
        return Keys(self.frames, values, self.holds)


class Timing:
    """The frames of a bake, and the ticks that each of them shows."""

    def __init__(self, first_frame: int, ticks_per_frame: float, last_tick: int) -> None:
        self._ticks_per_frame = ticks_per_frame
        times = np.arange(int((last_tick + _ON_A_TICK) / ticks_per_frame) + 1) * ticks_per_frame
        self.times = np.where(np.abs(times - times.round()) <= _ON_A_TICK, times.round(), times)
        self.ticks = np.ceil(self.times).astype(np.intp)
        self.frames = first_frame + np.arange(len(times), dtype=np.float64)

    def blend(self, first_tick: int, jumps: Bools, extra_ticks: Floats | None = None) -> Blend:
        """The blend for rows from that tick on, with `jumps` between. Extra ticks get keys too."""
        low = max(0, int(np.searchsorted(self.times, first_tick, "right")) - 1)
        high = int(np.searchsorted(self.times, first_tick + len(jumps))) + 1
        times, frames = self.times[low:high], self.frames[low:high]
        if extra_ticks is not None:
            between = self.frames[0] + extra_ticks / self._ticks_per_frame
            # Blender takes keys within a hundredth of a frame to be one.
            is_apart = (np.abs(between - between.round()) > 0.02) & (between < frames[-1])
            frames = np.concatenate((frames, between[is_apart]))
            order = np.argsort(frames)
            times, frames = np.concatenate((times, extra_ticks[is_apart]))[order], frames[order]
        times = np.clip(times - first_tick, 0, len(jumps))
        after = np.ceil(times).astype(np.intp)
        arrives = np.concatenate(([False], jumps))
        share = np.where(arrives[after], 1.0, 1.0 - (after - times))
        holds = np.diff(np.cumsum(arrives)[after], append=0) > 0
        return Blend(frames, np.maximum(after - 1, 0), after, share, holds)

    def switches(self, changes: Sequence[tuple[int, Any]], before: Any) -> dict[int, Any]:
        """The state at each frame that shows a new one, by index into `frames`, from 0."""
        indices = np.searchsorted(self.ticks, [tick for tick, _ in changes]).tolist()
        latest = {0: before} | dict(zip(indices, (state for _, state in changes), strict=True))
        found: dict[int, Any] = {}
        for index, state in latest.items():
            if index < len(self.ticks) and (not found or state != before):
                found[index] = before = state
        return found


def find_jumps(steps: Floats) -> Bools:
    """Which of these distances between ticks are far longer than those on both sides."""
    if len(steps) < 2:
        return np.zeros(len(steps), bool)
    padded = np.concatenate(([0.0], steps, [0.0]))
    return np.asarray(steps > JUMP_RATIO * np.maximum(padded[:-2], padded[2:]))


def spread(ticks: Ints, last_tick: int) -> tuple[int, Ints]:
    """Given the ticks with changes: a first tick, and the change in force at each from then on.

    It leaves out the ticks at rest at both ends, but for one step, which tells a jump from a move.
    """
    if len(ticks) == 1:
        return int(ticks[0]), np.zeros(1, np.intp)
    first, last = max(ticks[0], ticks[1] - 2), max(ticks[-1], min(last_tick, ticks[-1] + 1))
    return int(first), np.searchsorted(ticks, np.arange(first, last + 1), "right") - 1
