"""Every F-curve of a game, packed into the tables that the curve kernels read."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..arrays import Bools, Floats, Floats32, Ints, grown
from ..errors import InvalidValueError
from ..kernels import Kernels
from ..kernels import curves as kernel
from ..kernels.curves import BEZIER, CONSTANT, LINEAR, Records

# Automatic handles make the frame linear in t but for rounding. Up to this share of the duration,
# the one correction that every piece gets leaves an error (about its square) below float32's.
_NEARLY_LINEAR = 3e-4


class Easings(NamedTuple):
    """The settings of the easing interpolations, each (K,)."""

    easing: Ints
    back: Floats32
    amplitude: Floats32
    period: Floats32


class Cycles(NamedTuple):
    """A Cycles modifier. A count of 0 is forever."""

    mode_before: int
    count_before: int
    mode_after: int
    count_after: int


class Keyframes(NamedTuple):
    """One plain F-curve of K >= 1 keys. Points are (K, 2) frame and value; enums are Blender's.

    Keys are in order, and either on the same frame or over twice SNAP_DISTANCE apart.
    """

    points: Floats32
    left_handles: Floats32
    right_handles: Floats32
    interpolation: Ints
    easings: Easings | None = None  # Needed only if a key has an easing interpolation.
    extrapolates: bool = False
    cycles: Cycles | None = None


_ORIGIN = np.zeros((1, 2), np.float32)
_ALWAYS_ZERO = Keyframes(_ORIGIN, _ORIGIN, _ORIGIN, np.array([CONSTANT]))


class CurveTable:
    """Curves by id, evaluated in batches to the values of `FCurve.evaluate`."""

    def __init__(self, kernels: Kernels) -> None:
        self.kernels = kernels
        self._pending: list[Keyframes] = []
        self._curves, self._cycles = _Table(kernel.CURVE), _Table(kernel.CYCLES)
        self._pieces, self._keys = _Table(kernel.PIECE), _Table(kernel.KEY)
        self._functions: dict[int, Callable[[float], float]] = {}
        self._is_function: Bools = np.zeros(0, bool)

    def __len__(self) -> int:
        return len(self._curves.rows) + len(self._pending)

    def add(self, keyframes: Keyframes) -> int:
        """Add a curve, and return its id. All new curves are packed at the next evaluation."""
        self._pending.append(keyframes)
        return len(self) - 1

    def add_function(self, function: Callable[[float], float]) -> int:
        """Add a curve that only `function` can evaluate, a frame at a time, and return its id."""
        curve = self.add(_ALWAYS_ZERO)
        self._functions[curve] = function
        return curve

    def evaluate(self, curves: Ints, frames: Floats) -> Floats:
        """The value of `curves[row]` at `frames[row]`, for each row. Ids may repeat."""
        if len(curves) != len(frames):
            raise InvalidValueError(f"{len(curves)} curves need as many frames, not {len(frames)}")
        if not len(curves):
            return np.empty(0)
        if self._pending:
            self._pack_pending()
        values = self.kernels.curves.evaluate(
            self._curves.rows, self._pieces.rows, self._keys.rows, self._cycles.rows, curves, frames
        )
        if self._functions:
            (rows,) = self._is_function[curves].nonzero()
            calls = zip(curves[rows].tolist(), frames[rows].tolist(), strict=True)
            values[rows] = [self._functions[curve](frame) for curve, frame in calls]
        return values

    def sample(self, curves: Ints, frames: Floats) -> Floats:
        """(N, K): each of K curves at each of N frames."""
        if len(frames) == 1:
            return self.evaluate(curves, frames.repeat(len(curves)))[None]
        values = self.evaluate(curves.repeat(len(frames)), np.tile(frames, len(curves)))
        return np.ascontiguousarray(values.reshape(len(curves), len(frames)).T)

    def knots(self, curves: Ints) -> tuple[Floats32, Bools, bool]:
        """The frames of those curves' keys, and which curves are smooth from each to the next.

        Last comes whether any of those goes on changing beyond them.
        """
        if self._pending:
            self._pack_pending()
        rows, pieces = self._curves.rows[curves], self._pieces.rows
        first, last = rows["first"], rows["last"]
        keyed = [pieces[low + 1 : high + 1] for low, high in zip(first, last, strict=True)]
        is_smooth = np.array([each["kind"].max() <= BEZIER for each in keyed], bool)
        is_smooth &= ~self._is_function[curves]
        frames = [keyed[each]["origin"] for each in np.flatnonzero(is_smooth)]
        knots = np.unique(np.concatenate((np.empty(0, np.float32), *frames)))
        is_cyclic = rows["cycles"] >= 0
        if len(knots):  # One that repeats between these has corners that are not among them.
            spans_all = (pieces["origin"][first] == knots[0]) & (
                pieces["origin"][last] == knots[-1]
            )
            is_smooth &= spans_all | ~is_cyclic
        extends = is_cyclic | (pieces["y1"][first] != 0) | (pieces["y1"][last] != 0)
        return knots, is_smooth, bool(extends[is_smooth].any())

    def magnitudes(self, curves: Ints) -> Floats:
        """For each curve, a size that its value never exceeds. It is infinite if none is known."""
        if self._pending:
            self._pack_pending()
        found = np.full(len(curves), np.inf)
        for place, (first, last, _, cycles) in enumerate(self._curves.rows[curves].tolist()):
            own = self._pieces.rows[first : last + 1]
            rises = own["y1"][[0, -1]].any() or (cycles >= 0 and self._cycles.rows["rise"][cycles])
            if not (rises or self._is_function[curves[place]] or own["kind"].max() > BEZIER):
                y0, y1, y2, y3 = (own[f"y{power}"] for power in range(4))
                controls = y0, y0 + y1 / 3, y0 + (2 * y1 + y2) / 3, y0 + y1 + y2 + y3
                found[place] = np.abs(controls).max()
        return found

    def _pack_pending(self) -> None:
        # Blender's arithmetic overflows on huge keys too, and masked rows divide by zero.
        with np.errstate(all="ignore"):
            curves, pieces, keys, cycles = _pack(self._pending)
        for field in ("first", "last", "recent"):
            curves[field] += len(self._pieces.rows)
        curves["cycles"][curves["cycles"] >= 0] += len(self._cycles.rows)
        self._curves.extend(curves)
        self._pieces.extend(pieces)
        self._keys.extend(keys)
        self._cycles.extend(cycles)
        self._pending.clear()
        self._is_function = np.zeros(len(self), bool)
        self._is_function[list(self._functions)] = True


class _Table:
    """A growable array of records, with spare capacity so that appending seldom copies."""

    def __init__(self, dtype: np.dtype[np.void]) -> None:
        self.rows: Records = np.empty(0, dtype)
        self._storage = self.rows

    def extend(self, rows: Records) -> None:
        start, end = len(self.rows), len(self.rows) + len(rows)
        if end > len(self._storage):
            self._storage = grown(self.rows, max(end, 2 * start))
        self._storage[start:end] = rows
        self.rows = self._storage[:end]


def _pack(batch: list[Keyframes]) -> tuple[Records, Records, Records, Records]:
    """The CURVE, PIECE, KEY and CYCLES tables of these curves alone."""
    points = np.concatenate([curve.points for curve in batch], dtype=np.float32)
    left = np.concatenate([curve.left_handles for curve in batch], dtype=np.float32)
    right = np.concatenate([curve.right_handles for curve in batch], dtype=np.float32)
    interpolation = np.concatenate([curve.interpolation for curve in batch])
    extrapolates = np.array([curve.extrapolates for curve in batch])
    counts = np.array([len(curve.points) for curve in batch])
    last = np.cumsum(counts) - 1
    first = last - counts + 1

    pieces = _segments(points, right, np.roll(left, -1, axis=0), interpolation)
    second, previous = np.minimum(first + 1, last), np.maximum(last - 1, first)
    before = _lines(points[first], points[second], left[first], interpolation[first], extrapolates)
    after = _lines(points[last], points[previous], right[last], interpolation[last], extrapolates)
    before["low"], after["high"] = -np.inf, np.inf
    pieces[last] = after

    keys = _easing_keys(batch, first, interpolation)
    keys["snapped_value"] = _snapped_values(points, first, last)

    curves = np.empty(len(batch), kernel.CURVE)
    curves["first"] = curves["recent"] = first + np.arange(len(batch))
    curves["last"] = curves["first"] + counts
    curves["cycles"], cycles = _cycles(batch, points[first], points[last])
    return curves, np.insert(pieces, first, before), np.insert(keys, first, keys[first]), cycles


def _segments(
    start: Floats32, leaving: Floats32, arriving: Floats32, interpolation: Ints
) -> Records:
    """The piece from each key to the next, given the handles at its two ends."""
    end = np.roll(start, -1, axis=0)
    duration, change = (end - start).T
    is_bezier = (interpolation == BEZIER) & (duration > 0)
    leaving, arriving = _shortened(leaving, start, duration), _shortened(arriving, end, duration)
    x1, y1 = (3 * (leaving - start)).T
    x2, y2 = (3 * (start - 2 * leaving + arriving)).T
    x3, y3 = (end - start + 3 * (leaving - arriving)).T

    pieces = np.empty(len(start), kernel.PIECE)
    pieces["origin"], pieces["y0"] = start.T
    margin = 2 * kernel.SNAP_DISTANCE
    pieces["low"], pieces["high"] = start[:, 0] + margin, end[:, 0] - margin
    pieces["rate"] = np.where(duration > 0, 1 / duration, 0)
    pieces["x1"] = np.where(is_bezier, x1, duration)
    pieces["y1"] = np.where(is_bezier, y1, np.where(interpolation == CONSTANT, 0, change))
    for field, coefficient in (("x2", x2), ("x3", x3), ("y2", y2), ("y3", y3)):
        pieces[field] = np.where(is_bezier, coefficient, 0)
    bend = np.abs(x1 - duration) + np.abs(x2) + np.abs(x3)
    is_flat = (y1 == 0) & (y2 == 0) & (y3 == 0)
    needs_search = is_bezier & ~is_flat & (bend > _NEARLY_LINEAR * duration)
    pieces["kind"] = np.where(needs_search | (interpolation > BEZIER), interpolation, LINEAR)
    return pieces


def _shortened(handles: Floats32, points: Floats32, duration: Floats32) -> Floats32:
    """Handles that reach no further than the other key, so that time never runs backwards."""
    offset = points - handles
    reach, duration = np.abs(offset[:, :1]), duration[:, None]
    return np.where(reach > duration, points - duration / reach * offset, handles)


def _lines(
    ends: Floats32, neighbours: Floats32, handles: Floats32, kinds: Ints, extrapolates: Bools
) -> Records:
    """The piece beyond each end key: level, or in line with its neighbour or its outer handle."""
    guides = np.where((kinds == LINEAR)[:, None], neighbours, handles)
    run, rise = (guides - ends).T
    pieces = np.zeros(len(ends), kernel.PIECE)
    pieces["low"] = pieces["high"] = pieces["origin"] = ends[:, 0]
    pieces["rate"] = pieces["x1"] = 1
    pieces["y0"] = ends[:, 1]
    pieces["y1"] = np.where(extrapolates & (kinds != CONSTANT) & (run != 0), rise / run, 0)
    pieces["kind"] = LINEAR
    return pieces


def _easing_keys(batch: list[Keyframes], first: Ints, interpolation: Ints) -> Records:
    keys = np.zeros(len(interpolation), kernel.KEY)
    easings = [curve.easings for curve in batch if curve.easings]
    if easings:
        counts = np.diff(first, append=len(keys))
        has_easings = np.repeat([curve.easings is not None for curve in batch], counts)
        for field, columns in zip(Easings._fields, zip(*easings, strict=True), strict=True):
            keys[field][has_easings] = np.concatenate(columns)
    is_dynamic = np.isin(interpolation, (kernel.BACK, kernel.BOUNCE, kernel.ELASTIC))
    usual = np.where(is_dynamic, kernel.EASE_OUT, kernel.EASE_IN)
    keys["easing"] = np.where(keys["easing"] == kernel.EASE_AUTO, usual, keys["easing"])
    return keys


def _snapped_values(points: Floats32, first: Ints, last: Ints) -> Floats32:
    """The value on each key's frame, which is its own unless other keys share that frame."""
    frames, values = points[:, 0], points[:, 1].copy()
    shares_with_next = frames == np.roll(frames, -1)
    shares_with_next[last] = False
    for key in np.flatnonzero(shares_with_next):
        curve = np.searchsorted(last, key)
        own_points = points[first[curve] : last[curve] + 1]
        values[key : key + 2] = own_points[_key_met_first(own_points[:, 0], frames[key]), 1]
    return values


def _key_met_first(frames: Floats32, frame: float) -> int:
    """Of several keys on `frame`, the one that Blender's search finds: the ends, then by halves."""
    low, high = 0, len(frames)
    if frames[0] == frame:
        return 0
    if frames[-1] == frame:
        return high - 1
    while frames[middle := (low + high) // 2] != frame:
        low, high = (middle + 1, high) if frames[middle] < frame else (low, middle - 1)
    return middle


def _cycles(batch: list[Keyframes], starts: Floats32, ends: Floats32) -> tuple[Ints, Records]:
    """Each curve's row of the CYCLES table or -1, and that table."""
    has_modifier = np.array([curve.cycles is not None for curve in batch])
    cyclic = np.flatnonzero(has_modifier & (ends[:, 0] > starts[:, 0]))
    cycles = np.empty(len(cyclic), kernel.CYCLES)
    cycles["start"], cycles["end"] = starts[cyclic, 0], ends[cyclic, 0]
    cycles["rise"] = ends[cyclic, 1] - starts[cyclic, 1]
    cycles[list(Cycles._fields)] = [batch[curve].cycles for curve in cyclic]
    rows = np.full(len(batch), -1)
    rows[cyclic] = np.arange(len(cyclic))
    return rows, cycles
