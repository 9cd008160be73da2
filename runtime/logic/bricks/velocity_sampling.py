"""Choosing a velocity among obstacles, by trying many and scoring each one's time to impact.

This is the method of van den Berg, Lin and Manocha, "Reciprocal Velocity Obstacles for Real-Time
Multi-Agent Navigation" (2008), of which BGE's two simulations were forms. All is in the plane.
"""

from typing import Any, NamedTuple

import numpy as np

from ...core.arrays import Floats

HORIZON = 1.5  # Seconds. With more it swerves too early, and with less it has no time to.
# What a velocity costs. Standing must cost more than turning aside, or a crowd locks.
_STANDING_COST, _TURN_COST = 2.0, 0.6  # The second is for a radian.
_IMPACT_WEIGHT = 2.5
_CHANGE_WEIGHT = 0.5  # Keeps it to the side that it has chosen.
_LEFT_FACTOR = 1.3  # So that those who meet head on all go right.
_SPEEDS, _ANGLES = (
    each.ravel() for each in np.meshgrid((1.0, 0.6, 0.3, 0.0), np.arange(-20, 20) * np.pi / 20)
)
_FACTORS = _SPEEDS * np.exp(1j * _ANGLES)  # On the wanted velocity, as complex numbers.
_COSTS = _STANDING_COST * (1.0 - _SPEEDS)
_COSTS += _TURN_COST * np.maximum(_ANGLES * _LEFT_FACTOR, -_ANGLES)
_DANGER_OFFSET = 0.625  # Leaves a little at the horizon, so that it starts to swerve there.
_TINY = 1e-12


class Circles(NamedTuple):
    """Round obstacles, with a row for each."""

    centres: Floats
    radii: Floats
    velocities: Floats
    yields: Any  # Whether it steers too, and so does half of the avoiding.


def clear_velocity(
    wanted: Floats, now: Floats, circles: Circles, walls: Floats, horizon: float
) -> Floats:
    """The best velocity for a point at the origin. `walls` is (n, 2, 2), open on their left."""
    if not (len(circles.radii) or len(walls)):
        return wanted
    turned = _FACTORS * complex(*wanted)
    tried = np.stack((turned.real, turned.imag), axis=1)
    times = np.minimum(_times_to_circles(tried, now, circles), _times_to_walls(tried, walls))
    if times[_COSTS.argmin()] >= horizon:
        return wanted
    danger = np.where(times < horizon, 1.0 / (0.1 + times / HORIZON) - _DANGER_OFFSET, 0.0)
    change = np.hypot(*(tried - now).T) / np.hypot(*wanted)
    best: Floats = tried[np.argmin(_COSTS + _CHANGE_WEIGHT * change + _IMPACT_WEIGHT * danger)]
    return best


def _times_to_circles(tried: Floats, now: Floats, circles: Circles) -> Floats:
    """When each velocity first enters a circle. Within one, that is now if it goes further in."""
    share = circles.yields[:, None]
    relative = tried[:, None] + share * (tried[:, None] - now) - circles.velocities
    closing = (relative * circles.centres).sum(axis=2)
    gaps = (circles.centres**2).sum(axis=1) - circles.radii**2
    square = closing**2 - (relative**2).sum(axis=2) * gaps
    times = np.maximum(gaps, 0.0) / np.maximum(closing + np.sqrt(np.abs(square)), _TINY)
    first: Floats = np.where((closing > 0.0) & (square > 0.0), times, np.inf).min(1, initial=np.inf)
    return first


def _times_to_walls(tried: Floats, walls: Floats) -> Floats:
    """When each velocity first leaves through a wall. Coming back in is free."""
    (x, y), (along_x, along_y) = walls[:, 0].T, (walls[:, 1] - walls[:, 0]).T
    u, v = tried[:, :1], tried[:, 1:]
    outward = u * along_y - v * along_x
    rate = np.maximum(outward, _TINY)
    times, where = (x * along_y - y * along_x) / rate, (x * v - y * u) / rate
    is_hit = (outward > _TINY) & (times >= 0.0) & (where >= 0.0) & (where <= 1.0)
    first: Floats = np.where(is_hit, times, np.inf).min(1, initial=np.inf)
    return first
