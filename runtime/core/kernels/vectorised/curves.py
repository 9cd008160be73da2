"""F-curve evaluation: every row as a plain cubic first, then the rows that need more."""

import numpy as np

from ...arrays import Bools, Floats, Floats32, Ints
from ..curves import (
    BEZIER,
    LINEAR,
    MIRROR,
    MOST_SOLVER_STEPS,
    NO_CYCLES,
    REPEAT_OFFSET,
    SNAP_DISTANCE,
    SOLVED_STEP,
    Records,
)
from .easing import eased

# Few enough rows that their pieces stay in the L2 cache, enough to hide the cost of a NumPy call.
_BLOCK_ROWS = 8192


def evaluate(
    curves: Records, pieces: Records, keys: Records, cycles: Records, ids: Ints, frames: Floats
) -> Floats:
    values = np.empty(len(ids))
    for start in range(0, len(ids), _BLOCK_ROWS):
        block = slice(start, start + _BLOCK_ROWS)
        values[block] = _evaluate_block(
            curves, pieces, keys, cycles, ids[block], frames[block].astype(np.float32)
        )
    return values


def _evaluate_block(
    curves: Records, pieces: Records, keys: Records, cycles: Records, ids: Ints, frames: Floats32
) -> Floats32:
    if not len(cycles):
        return _evaluate_keys(curves, pieces, keys, ids, frames)
    cycle_rows = curves["cycles"][ids]
    cyclic = np.flatnonzero(cycle_rows >= 0)
    frames[cyclic], lift = _cycled(cycles.take(cycle_rows[cyclic]), frames[cyclic])
    values = _evaluate_keys(curves, pieces, keys, ids, frames)
    values[cyclic] += lift
    return values


def _evaluate_keys(
    curves: Records, pieces: Records, keys: Records, ids: Ints, frames: Floats32
) -> Floats32:
    indices = curves["recent"][ids]
    chosen = pieces.take(indices)
    (moved,) = ((frames <= chosen["low"]) | (frames >= chosen["high"])).nonzero()
    if not len(moved):
        return _evaluate_pieces(chosen, keys, indices, frames - chosen["origin"])
    found, snaps = _find_pieces(pieces["origin"], curves.take(ids[moved]), frames[moved])
    curves["recent"][ids[moved]] = indices[moved] = found
    chosen = pieces.take(indices)
    snapped = moved[snaps]
    chosen["kind"][snapped] = LINEAR  # Their values are replaced, so they take the cheapest way.
    values = _evaluate_pieces(chosen, keys, indices, frames - chosen["origin"])
    values[snapped] = keys["snapped_value"][found[snaps]]
    return values


def _evaluate_pieces(pieces: Records, keys: Records, indices: Ints, elapsed: Floats32) -> Floats32:
    rate = pieces["rate"]
    t = elapsed * rate
    t += (elapsed - t * (pieces["x1"] + t * (pieces["x2"] + t * pieces["x3"]))) * rate
    (uneven,) = (pieces["kind"] != LINEAR).nonzero()
    easing = uneven
    if len(uneven):
        is_bezier = pieces["kind"][uneven] == BEZIER
        bezier, easing = uneven[is_bezier], uneven[~is_bezier]
        if len(bezier):
            t[bezier] = _bezier_parameters(pieces.take(bezier), elapsed[bezier])
    change: Floats32 = t * (pieces["y1"] + t * (pieces["y2"] + t * pieces["y3"]))
    if len(easing):
        change[easing] = eased(pieces.take(easing), keys.take(indices[easing]), elapsed[easing])
    change += pieces["y0"]
    return change


def _cycled(cycles: Records, frames: Floats32) -> tuple[Floats32, Floats32]:
    """The frames between the keys that `frames` repeat, and what to add to the values there."""
    start, end = cycles["start"], cycles["end"]
    before = frames < start
    mode = np.where(before, cycles["mode_before"], cycles["mode_after"])
    count = np.where(before, cycles["count_before"], cycles["count_after"])
    near, far = np.where(before, start, end), np.where(before, end, start)
    span, beyond = end - start, frames - near
    laps = np.abs(frames.astype(np.float64) - near) / span
    repeats = (before | (frames > end)) & (mode != NO_CYCLES) & ((count == 0) | (laps <= count))
    lift = np.copysign(np.ceil(np.abs(beyond / span)), beyond) * cycles["rise"]
    lift *= repeats & (mode == REPEAT_OFFSET)
    phase = np.fmod(beyond, span)
    mirrors, odd_lap = mode == MIRROR, np.floor(laps) != 2 * np.floor(laps / 2)
    within = np.where(mirrors & ~odd_lap, near - phase, start + phase)
    within = np.where(within < start, within + span, within)
    within = np.where(phase == 0, np.where(mirrors & odd_lap, far, near), within)
    return np.where(repeats, within, frames), lift


def _find_pieces(origins: Floats32, curves: Records, frames: Floats32) -> tuple[Ints, Bools]:
    """The piece that holds each frame and False, or the piece whose key it snaps to and True."""
    first, last = curves["first"].astype(np.intp), curves["last"].astype(np.intp)
    found = first
    for power in reversed(range(int((last - first).max()).bit_length())):
        probe = np.minimum(found + (1 << power), last)
        found = np.where(origins[probe] <= frames, probe, found)
    started = frames > origins[first]
    between = started & (found != last)
    snaps_ahead = between & (origins[found + between] - frames <= SNAP_DISTANCE)
    snaps_back = between & (frames - origins[found] <= SNAP_DISTANCE)
    return np.where(started, found + snaps_ahead, first), snaps_ahead | snaps_back


def _bezier_parameters(pieces: Records, elapsed: Floats32) -> Floats:
    """Newton's method, which halves a bracket round the root whenever a step would leave it."""
    x1, x2, x3 = (pieces[name].astype(np.float64) for name in ("x1", "x2", "x3"))
    goal, t = elapsed.astype(np.float64), (elapsed * pieces["rate"]).astype(np.float64)
    low, high = np.zeros(len(t)), np.ones(len(t))
    solved, rows = np.empty(len(t)), np.arange(len(t))
    with np.errstate(divide="ignore", invalid="ignore"):  # A vertical tangent; the bracket copes.
        for _ in range(MOST_SOLVER_STEPS):
            excess = t * (x1 + t * (x2 + t * x3)) - goal
            # t is inside the bracket, so these move one end to it, faster than np.where would.
            low, high = np.maximum(low, t * (excess <= 0)), np.minimum(high, t + (excess < 0))
            previous, t = t, t - excess / (x1 + t * (2 * x2 + 3 * x3 * t))
            t = np.where((low <= t) & (t <= high), t, (low + high) / 2)
            (unsolved,) = (np.abs(t - previous) >= SOLVED_STEP).nonzero()
            if not len(unsolved):
                break
            if 2 * len(unsolved) < len(t):
                solved[rows] = t
                rows, t, low, high, goal, x1, x2, x3 = (
                    column[unsolved] for column in (rows, t, low, high, goal, x1, x2, x3)
                )
    solved[rows] = t
    return solved
