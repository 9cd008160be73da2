"""The points that a path needs, and no more."""

import math

import numpy as np

from ..arrays import Floats

SAG = 0.05  # How far a path may be from the ground's profile, for the sake of fewer points.


def bends(start: list[float], end: list[float], profile: Floats) -> Floats:
    """The points between two that keep a line on the ground: Douglas and Peucker's method."""
    length = math.hypot(end[0] - start[0], end[1] - start[1])
    profile = profile[(profile[:, 0] > 0) & (profile[:, 0] < length)]
    along, heights = np.concatenate(([(0.0, start[2])], profile, [(length, end[2])])).T
    kept, spans = [], [(0, len(along) - 1)]
    while spans:
        a, b = spans.pop()
        if b - a > 1:
            gaps = abs(heights[a:b] - np.interp(along[a:b], along[[a, b]], heights[[a, b]]))[1:]
            if gaps[worst := int(gaps.argmax())] > SAG:
                kept.append(a + 1 + worst)
                spans += (a, kept[-1]), (kept[-1], b)
    kept.sort()
    points: Floats = start + np.subtract(end, start) * (along[kept] / length)[:, None]
    points[:, 2] = heights[kept]
    return points


def without_straights(points: Floats) -> Floats:
    """Drop the points at which a path only turns through rounding."""
    kept, rows = [0], points.tolist()
    for index in range(1, len(rows) - 1):
        (x, y, z), here, after = rows[kept[-1]], rows[index], rows[index + 1]
        (a, b, c), (d, e, f) = ((p[0] - x, p[1] - y, p[2] - z) for p in (here, after))
        if math.hypot(b * f - c * e, c * d - a * f, a * e - b * d) > 1e-4 * math.hypot(d, e, f):
            kept.append(index)
    return points[[*kept, len(rows) - 1]]
