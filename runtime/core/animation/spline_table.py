"""Many F-curves as cubics between the same knots, so that one lookup serves them all."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..arrays import Bools, Floats, Floats32, Ints
from ..kernels.curves import SNAP_DISTANCE
from .curve_table import CurveTable

# A cubic goes through its curve at the first four of these times, and is checked at the rest.
_TIMES = np.array([0, 16, 44, 60, 6, 30, 53, 63]) / 64
_POWERS = _TIMES[:, None] ** np.arange(1, 4)
_FIT = np.linalg.inv(_POWERS[1:4])
TOLERANCE = 3e-6  # Of a value above 1. A chain of 30 bones must stay within 1e-4.
IK_TOLERANCE = 1e-6  # A chain that is nearly folded or straight magnifies an error in its target.
# A Bezier whose handles do not divide its time in thirds is no cubic in time, so its segment is
# halved until one fits. Each halving divides the error by 16.
_MOST_HALVINGS = 5
_MOST_CUBICS = 4_000_000  # 64 MB.


class _Splines(NamedTuple):
    knots: Floats32  # (S,). The segment of the last is level.
    rates: Floats32  # (S,): 1 / duration.
    cubics: Floats32  # (S, 4, K).
    unfit: Ints  # The columns that have to be evaluated as F-curves.
    extends: bool  # Some curve goes on changing beyond its keys.


class SplineTable:
    """Samples curves for many characters, each at its own frame. It is built when first used."""

    def __init__(self, curve_table: CurveTable, curves: Ints, tolerance: float = TOLERANCE) -> None:
        self._curve_table, self._curves, self._tolerance = curve_table, curves, tolerance

    def sample(self, frames: Floats) -> Floats:
        """(N, K): every curve at each frame."""
        if (splines := self._splines) is None:
            return self._curve_table.sample(self._curves, frames)
        knots, at = splines.knots, frames.astype(np.float32)
        within = np.minimum(np.maximum(at, knots[0]), knots[-1])
        segments = knots.searchsorted(within + 2 * SNAP_DISTANCE, "right") - 1
        elapsed = within - knots[segments]
        times = elapsed * splines.rates[segments]
        values = self._curve_table.kernels.poses.sample(splines.cubics, segments, times)
        if len(splines.unfit):
            values[:, splines.unfit] = self._curve_table.sample(self._curves[splines.unfit], frames)
        is_odd = (elapsed != 0.0) & (elapsed <= 2 * SNAP_DISTANCE)  # Some curves snap to a key.
        if splines.extends:
            is_odd |= at != within
        if is_odd.any():
            values[is_odd] = self._curve_table.sample(self._curves, frames[is_odd])
        return values

    @cached_property
    def _splines(self) -> _Splines | None:
        knots, is_smooth, extends = self._curve_table.knots(self._curves)
        curves = self._curves[is_smooth]
        if not 0 < len(knots) * len(self._curves) <= _MOST_CUBICS:
            return None
        starts, ends = knots, np.append(knots[1:], knots[-1])
        kept: list[tuple[Floats32, Floats32]] = []
        fits, count = np.ones(len(curves), bool), len(knots)
        for halvings_left in range(_MOST_HALVINGS, -1, -1):
            cubics, misses = self._fit(curves, starts, ends)
            is_halved = misses.any(axis=1) & (ends - starts > 200 * SNAP_DISTANCE)
            count += int(is_halved.sum())
            is_halved &= halvings_left > 0 and count * len(self._curves) <= _MOST_CUBICS
            fits &= ~misses[~is_halved].any(axis=0)
            kept.append((starts[~is_halved], cubics[~is_halved]))
            if not is_halved.any():
                break
            starts, ends = starts[is_halved], ends[is_halved]
            middles = (starts + ends) / 2
            starts, ends = np.append(starts, middles), np.append(middles, ends)
        knots, cubics = (np.concatenate(each) for each in zip(*kept, strict=True))
        order = np.argsort(knots)
        table = np.zeros((len(knots), 4, len(self._curves)), np.float32)
        table[:, :, is_smooth] = cubics[order]
        is_smooth[is_smooth] = fits
        rates = (1 / np.diff(knots[order], append=np.inf)).astype(np.float32)
        return _Splines(knots[order], rates, table, np.flatnonzero(~is_smooth), extends)

    def _fit(self, curves: Ints, starts: Floats32, ends: Floats32) -> tuple[Floats32, Bools]:
        """The cubics of those segments, and by segment and curve whether one misses."""
        frames = starts[:, None] + (ends - starts)[:, None] * _TIMES
        rounded = frames.astype(np.float32).astype(np.float64)
        values = self._curve_table.sample(curves, rounded.ravel()).reshape(*frames.shape, -1)
        changes = values[:, 1:] - values[:, :1]
        rising = _FIT @ changes[:, :3]
        errors = np.abs(_POWERS[4:] @ rising - changes[:, 3:]).max(axis=1)
        # Blender's own frames are float32, so it is no closer to the curve than this either.
        blur = np.abs(rounded - frames).max(axis=1) / np.maximum(ends - starts, SNAP_DISTANCE)
        allowed = self._tolerance * np.maximum(1.0, np.abs(values).max(axis=1))
        allowed += 4 * np.minimum(blur, 1e-4)[:, None] * np.abs(changes).max(axis=1)
        cubics = np.concatenate((values[:, :1], rising), axis=1).astype(np.float32)
        return cubics, ~(errors <= allowed)
