"""Geometry as seen from above, in batches. A point is the complex number x + iy."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..arrays import Bools, Floats, Ints, ranges
from .steps import Steps, finished

Points: TypeAlias = NDArray[np.complex128]

NEXT, PREVIOUS = [1, 2, 0], [2, 0, 1]  # Of a triangle's corners.
_MOST_PAIRS = 1 << 16  # Up to this many, testing them all is quicker than dividing them.


def flat(vectors: Floats) -> Points:
    """(..., 2 or more) to (...)."""
    return np.ascontiguousarray(vectors[..., :2], np.float64).view(np.complex128)[..., 0]


def lifted(points: Points, heights: Floats) -> Floats:
    return np.stack((points.real, points.imag, heights), axis=-1)


def cross(a: Any, b: Any) -> Floats:
    return a.real * b.imag - a.imag * b.real  # type: ignore[no-any-return]


def dot(a: Any, b: Any) -> Floats:
    return a.real * b.real + a.imag * b.imag  # type: ignore[no-any-return]


def unit(vectors: Points) -> Points:
    """Of length 1, or 0 where they have none."""
    return vectors * (1.0 / np.maximum(abs(vectors), 1e-300))


def limited(vectors: Points, lengths: Floats) -> Points:
    return vectors * np.minimum(lengths / (abs(vectors) + 1e-30), 1.0)


def following(corners: Ints) -> Ints:
    """The next corner of the same triangle, where triangle t has 3 * t to 3 * t + 2."""
    return corners + np.where(corners % 3 == 2, -2, 1)


def doubled_areas(triangles: Points) -> Floats:
    return cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])


def planes_of(triangles: Points, heights: Floats) -> Floats:
    """(N, 3): the rise along x and along y, and the height at the origin. None may be upright."""
    sides, rises = triangles[:, 1:] - triangles[:, :1], heights[:, 1:] - heights[:, :1]
    slopes = 1j * (rises[:, 1] * sides[:, 0] - rises[:, 0] * sides[:, 1])
    slopes /= cross(sides[:, 0], sides[:, 1])
    return lifted(slopes, heights[:, 0] - dot(slopes, triangles[:, 0]))


def heights_on(planes: Floats, points: Points) -> Floats:
    """For points that are (N,) or (N, K)."""
    rows = planes.T if points.ndim == 1 else planes.T[..., None]
    return rows[0] * points.real + rows[1] * points.imag + rows[2]  # type: ignore[no-any-return]


def depths_in(triangles: Points, points: Points) -> Floats:
    """(N, 3): how far inside each edge of an anticlockwise triangle its point is."""
    return cross(unit(triangles[:, NEXT] - triangles), points[:, None] - triangles)


def gaps_to(triangles: Points, points: Points | complex) -> Points:
    """From each point to the nearest in its anticlockwise triangle."""
    spans = triangles[:, NEXT] - triangles
    local = (np.reshape(points, (-1, 1)) - triangles) / spans  # Along each edge, and to its left.
    gaps = (np.minimum(np.maximum(local.real, 0.0), 1.0) - local) * spans
    nearest: Points = gaps[np.arange(len(gaps)), abs(gaps).argmin(axis=1)]
    nearest[local.imag.min(axis=1) >= 0] = 0
    return nearest


def shares_along(segments: Points, points: Points) -> Floats:
    """Where on each segment, (N, 2), its point is nearest: from 0 to 1."""
    spans = segments[:, 1] - segments[:, 0]
    shares = dot(spans, points - segments[:, 0]) / np.maximum(dot(spans, spans), 1e-300)
    return np.minimum(np.maximum(shares, 0.0), 1.0)


def between(ends: Any, shares: Floats) -> Any:
    return ends[:, 0] + shares * (ends[:, 1] - ends[:, 0])


def clipped(segments: Points, starts: Floats, ends: Floats) -> tuple[Points, Bools]:
    """The parts of segments where K linear measures are positive, and which have such a part.

    `starts` and `ends` are the measures at the two ends, (N, K).
    """
    with np.errstate(divide="ignore", invalid="ignore"):
        zeros = starts / (starts - ends)
    low = np.where(starts < 0, zeros, 0.0).max(axis=1)
    high = np.where(ends < 0, zeros, 1.0).min(axis=1)
    is_kept = (low <= high) & ~((starts < 0) & (ends < 0)).any(axis=1)
    kept = segments[is_kept]
    return np.stack((between(kept, low[is_kept]), between(kept, high[is_kept])), axis=1), is_kept


def boxes_of(shapes: Points, margin: Any = 0.0) -> Floats:
    """(4, N) round (N, K) points: the lowest x and y, then the highest."""
    columns = np.array((shapes.real.T, shapes.imag.T))
    return np.concatenate((columns.min(axis=1) - margin, columns.max(axis=1) + margin))


def meet(boxes: Floats, others: Any) -> Bools:
    is_near = (boxes[0] <= others[2]) & (boxes[2] >= others[0])
    return is_near & (boxes[1] <= others[3]) & (boxes[3] >= others[1])  # type: ignore[no-any-return]


def overlapping(a: Floats, b: Floats) -> tuple[Ints, Ints]:
    """Every pair of a box of `a` and one of `b` that meet."""
    if a.shape[1] * b.shape[1] > _MOST_PAIRS and min(a.shape[1], b.shape[1]) > 8:
        if a.shape[1] < b.shape[1]:
            return overlapping(b, a)[::-1]
        centres = a[:2] + a[2:]
        halves = np.array_split(np.argsort(centres[np.ptp(centres, axis=1).argmax()]), 2)
        found = []
        for rows in halves:
            half = a[:, rows]
            near = np.flatnonzero(meet(b, (*half[:2].min(axis=1), *half[2:].max(axis=1))))
            ours, theirs = overlapping(half, b[:, near])
            found.append((rows[ours], near[theirs]))
        return np.concatenate([each[0] for each in found]), np.concatenate([e[1] for e in found])
    return divmod(np.flatnonzero(meet(a[:, :, None], b)), max(b.shape[1], 1))


def matches(keys: Ints, sorted_keys: Ints) -> tuple[Ints, Ints]:
    """Every pair of places at which the two have the same key."""
    starts = sorted_keys.searchsorted(keys)
    rows, places = ranges(sorted_keys.searchsorted(keys, "right") - starts)
    return rows, starts[rows] + places


def connected(count: int, a: Ints, b: Ints) -> Ints:
    """For each of `count` items, the lowest that the links from `a` to `b` join it to."""
    return finished(connecting(count, a, b))


def connecting(count: int, a: Ints, b: Ints) -> Steps[Ints]:
    labels = np.arange(count)
    while len(a):
        labels[np.maximum(a, b)] = np.minimum(a, b)
        while ((further := labels[labels]) != labels).any():
            labels = further
        yield 20 + count / 150
        apart = np.flatnonzero((a := labels[a]) != (b := labels[b]))
        a, b = a[apart], b[apart]
        yield len(a) / 100
    return labels
