"""Robert Penner's easing equations, with Blender's changes to the exponential and elastic."""

from collections.abc import Callable

import numpy as np

from ...arrays import Floats, Floats32
from .. import curves
from ..curves import EASE_IN_OUT, EASE_OUT, Records


def eased(pieces: Records, keys: Records, elapsed: Floats32) -> Floats:
    """The change in value since each key. Easing out is easing in, mirrored in its middle."""
    progress = elapsed / pieces["x1"]
    both_ways = keys["easing"] == EASE_IN_OUT
    mirrored = (keys["easing"] == EASE_OUT) | (both_ways & (progress >= 0.5))
    parts = both_ways + 1.0
    t = np.where(mirrored, 1 - progress, progress) * parts
    change = np.empty(len(t))
    for kind in np.flatnonzero(np.bincount(pieces["kind"])):
        rows = np.flatnonzero(pieces["kind"] == kind)
        if kind == curves.ELASTIC:
            change[rows] = _elastic_in(pieces.take(rows), keys.take(rows), t[rows])
        elif kind == curves.BACK:
            change[rows] = pieces["y1"][rows] * _back_in(keys.take(rows), t[rows])
        else:
            change[rows] = pieces["y1"][rows] * _SHARE_EASED_IN[int(kind)](t[rows])
    change /= parts
    return np.where(mirrored, pieces["y1"] - change, change)


def _back_in(keys: Records, t: Floats) -> Floats:
    overshoot: Floats = keys["back"] * np.where(keys["easing"] == EASE_IN_OUT, 1.525, 1.0)
    return t * t * ((overshoot + 1) * t - overshoot)


def _bounce_in(t: Floats) -> Floats:
    """The highest of four parabolic hops, each half as wide as the next."""
    x = 2.75 * (1 - t)
    hops = [1 - x**2, 1 / 4 - (x - 1.5) ** 2, 1 / 16 - (x - 2.25) ** 2, 1 / 64 - (x - 2.625) ** 2]
    highest: Floats = np.max(hops, axis=0)
    return highest


def _elastic_in(pieces: Records, keys: Records, t: Floats) -> Floats:
    duration, change = pieces["x1"], pieces["y1"].astype(np.float64)
    amplitude = keys["amplitude"]
    usual_period = duration * np.where(keys["easing"] == EASE_IN_OUT, 0.45, 0.3)
    periods_left = (1 - t) * duration / np.where(keys["period"] == 0, usual_period, keys["period"])
    reaches = (amplitude > 0) & (amplitude >= np.abs(change))
    phase = np.arcsin(np.divide(change, amplitude, out=np.ones(len(t)), where=reaches))
    # Too small a swing to reach the key grows to the whole change in the last quarter wave.
    weight = np.minimum(4 * np.abs(periods_left), 1)
    growing = weight * amplitude * np.sign(change) + (1 - weight) * change
    wave: Floats = np.exp2(10 * (t - 1)) * np.sin(2 * np.pi * periods_left + phase)
    return np.where(reaches, amplitude, growing) * wave


_SHARE_EASED_IN: dict[int, Callable[[Floats], Floats]] = {
    curves.BOUNCE: _bounce_in,
    curves.CIRC: lambda t: 1 - np.sqrt(1 - t * t),
    curves.EXPO: lambda t: (np.exp2(10 * t) - 1) / 1023,
    curves.QUAD: lambda t: t * t,
    curves.CUBIC: lambda t: t * t * t,
    curves.QUART: lambda t: (t * t) ** 2,
    curves.QUINT: lambda t: (t * t) ** 2 * t,
    curves.SINE: lambda t: 1 - np.cos(t * np.pi / 2),
}
