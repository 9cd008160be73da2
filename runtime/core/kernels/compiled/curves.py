"""F-curve evaluation in one loop over the rows."""

import math
from typing import Any

import numpy as np
from numba import njit

from ...arrays import Floats, Ints
from ..curves import (
    BACK,
    BEZIER,
    BOUNCE,
    CIRC,
    CUBIC,
    EASE_IN,
    EASE_IN_OUT,
    EASE_OUT,
    ELASTIC,
    EXPO,
    LINEAR,
    MIRROR,
    MOST_SOLVER_STEPS,
    NO_CYCLES,
    QUAD,
    QUART,
    QUINT,
    REPEAT_OFFSET,
    SNAP_DISTANCE,
    SOLVED_STEP,
    Records,
)


@njit(cache=True, error_model="numpy")
def evaluate(
    curves: Records, pieces: Records, keys: Records, cycles: Records, ids: Ints, frames: Floats
) -> Floats:
    values = np.empty(len(ids))
    for row in range(len(ids)):
        if not 0 <= ids[row] < len(curves):
            raise IndexError("there is no curve with this id")
        curve = curves[ids[row]]
        frame, lift = np.float32(frames[row]), np.float32(0)
        if curve["cycles"] >= 0:
            frame, lift = _cycled(cycles[curve["cycles"]], frame)
        index = curve["recent"]
        if not pieces[index]["low"] < frame < pieces[index]["high"]:
            index, snapped = _find_piece(pieces, curve["first"], curve["last"], frame)
            curve["recent"] = index
            if snapped:
                values[row] = keys[index]["snapped_value"] + lift
                continue
        piece = pieces[index]
        elapsed = frame - piece["origin"]
        if piece["kind"] == LINEAR:
            t = elapsed * piece["rate"]
            t += (elapsed - t * (piece["x1"] + t * (piece["x2"] + t * piece["x3"]))) * piece["rate"]
        elif piece["kind"] == BEZIER:
            t = np.float32(_bezier_parameter(piece, elapsed))
        else:
            values[row] = piece["y0"] + _eased(piece, keys[index], elapsed) + lift
            continue
        values[row] = piece["y0"] + t * (piece["y1"] + t * (piece["y2"] + t * piece["y3"])) + lift
    return values


@njit(cache=True, error_model="numpy")
def _cycled(cycles: Any, frame: np.float32) -> tuple[np.float32, np.float32]:
    """The frame between the keys that `frame` repeats, and what to add to the value there."""
    start, end, lift = cycles["start"], cycles["end"], np.float32(0)
    if frame < start:
        mode, count, near, far = cycles["mode_before"], cycles["count_before"], start, end
    elif frame > end:
        mode, count, near, far = cycles["mode_after"], cycles["count_after"], end, start
    else:
        return frame, lift
    span, beyond = end - start, frame - near
    laps = abs(np.float64(frame) - np.float64(near)) / span
    if mode == NO_CYCLES or 0 < count < laps:
        return frame, lift
    if mode == REPEAT_OFFSET:
        lift = np.copysign(np.ceil(abs(beyond / span)), beyond) * cycles["rise"]
    # Exactly fmod, as these are float32 numbers, at a fraction of its cost.
    phase = np.float32(beyond - np.trunc(np.float64(beyond) / span) * span)
    odd_lap = np.floor(laps) != 2 * np.floor(laps / 2)
    if phase == 0:
        return far if mode == MIRROR and odd_lap else near, lift
    frame = near - phase if mode == MIRROR and not odd_lap else start + phase
    return frame + span if frame < start else frame, lift


@njit(cache=True, inline="always")
def _find_piece(pieces: Records, first: int, last: int, frame: np.float32) -> tuple[int, bool]:
    """The piece that holds `frame` and False, or the piece whose key it snaps to and True."""
    if not frame > pieces[first]["origin"]:
        return first, False
    low, high = first + 1, last
    while low < high:
        middle = (low + high + 1) >> 1
        if pieces[middle]["origin"] <= frame:
            low = middle
        else:
            high = middle - 1
    if low == last:
        return low, False
    if pieces[low + 1]["origin"] - frame <= SNAP_DISTANCE:
        return low + 1, True
    return low, frame - pieces[low]["origin"] <= SNAP_DISTANCE


@njit(cache=True, error_model="numpy")
def _bezier_parameter(piece: Any, elapsed: np.float32) -> float:
    """Newton's method, which halves a bracket round the root whenever a step would leave it."""
    x1, x2, x3 = np.float64(piece["x1"]), np.float64(piece["x2"]), np.float64(piece["x3"])
    low, high = 0.0, 1.0
    t: float = np.float64(elapsed * piece["rate"])
    for _ in range(MOST_SOLVER_STEPS):
        excess = t * (x1 + t * (x2 + t * x3)) - elapsed
        if excess == 0:
            break
        low, high = (low, t) if excess > 0 else (t, high)
        previous = t
        t -= excess / (x1 + t * (2 * x2 + 3 * x3 * t))
        if not low <= t <= high:
            t = (low + high) / 2
        if abs(t - previous) < SOLVED_STEP:
            break
    return t


@njit(cache=True, error_model="numpy")
def _eased(piece: Any, key: Any, elapsed: np.float32) -> float:
    """The change in value since the key. Easing out is easing in, mirrored in its middle."""
    change: float = piece["y1"]
    progress, one = elapsed / piece["x1"], np.float32(1)
    if key["easing"] == EASE_IN:
        return _eased_in(piece, key, progress)
    if key["easing"] == EASE_OUT:
        return change - _eased_in(piece, key, one - progress)
    if progress < 0.5:
        return _eased_in(piece, key, 2 * progress) / 2
    return change - _eased_in(piece, key, 2 * (one - progress)) / 2


@njit(cache=True, error_model="numpy")
def _eased_in(piece: Any, key: Any, progress: float) -> float:
    """Robert Penner's easing equations, with Blender's changes to the exponential and elastic."""
    kind, t = piece["kind"], np.float64(progress)
    if kind == ELASTIC:
        return _elastic_in(piece, key, t)
    if kind == BACK:
        overshoot = key["back"] * (1.525 if key["easing"] == EASE_IN_OUT else 1.0)
        share = t * t * ((overshoot + 1) * t - overshoot)
    elif kind == BOUNCE:
        share = _bounce_in(t)
    elif kind == CIRC:
        share = 1 - math.sqrt(1 - t * t)
    elif kind == EXPO:
        share = (2 ** (10 * t) - 1) / 1023
    elif kind == QUAD:
        share = t**2
    elif kind == CUBIC:
        share = t**3
    elif kind == QUART:
        share = t**4
    elif kind == QUINT:
        share = t**5
    else:
        share = 1 - math.cos(t * math.pi / 2)
    return float(piece["y1"] * share)


@njit(cache=True)
def _bounce_in(t: float) -> float:
    """The highest of four parabolic hops, each half as wide as the next."""
    x = 2.75 * (1 - t)
    return max(
        1 - x**2, 1 / 4 - (x - 1.5) ** 2, 1 / 16 - (x - 2.25) ** 2, 1 / 64 - (x - 2.625) ** 2
    )


@njit(cache=True, error_model="numpy")
def _elastic_in(piece: Any, key: Any, t: float) -> float:
    duration, change = np.float64(piece["x1"]), np.float64(piece["y1"])
    amplitude, period = np.float64(key["amplitude"]), np.float64(key["period"])
    if period == 0:
        period = duration * (0.45 if key["easing"] == EASE_IN_OUT else 0.3)
    periods_left = (1 - t) * duration / period
    if amplitude > 0 and amplitude >= abs(change):
        swing, phase = amplitude, math.asin(change / amplitude)
    else:
        # Too small a swing to reach the key: it grows to the whole change in the last quarter wave.
        weight = min(4 * abs(periods_left), 1.0)
        swing = weight * amplitude * np.sign(change) + (1 - weight) * change
        phase = math.pi / 2
    return float(swing * 2 ** (10 * (t - 1)) * math.sin(2 * math.pi * periods_left + phase))
