"""Joining loose triangles into a navigation mesh, wherever their edges meet within a step."""

from collections.abc import Generator
from typing import TypeVar

import numpy as np

from ..arrays import Floats, Ints, ranges
from ..kernels import Kernels
from . import planar
from .mesh import NavMesh, linked
from .planar import NEXT, Points

Result = TypeVar("Result")


def finished(steps: Generator[None, None, Result]) -> Result:
    """The result of work that is done in steps, at once."""
    try:
        while True:
            next(steps)
    except StopIteration as stop:
        return stop.value  # type: ignore[no-any-return]


def stitched(corners: Floats, step: float, kernels: Kernels) -> NavMesh:
    """The mesh of any triangles, (N, 3, 3), whichever way they face. Upright ones are left out."""
    return finished(stitch(corners, step, 1e-3, kernels))


def stitch(
    corners: Floats, step: float, tolerance: float, kernels: Kernels
) -> Generator[None, None, NavMesh]:
    """Yields between steps. Points that are within `tolerance`, from above, become one."""
    corners = np.asarray(corners, np.float64)
    areas = planar.doubled_areas(planar.flat(corners))
    corners = np.where(areas[:, None, None] < 0, corners[:, ::-1], corners)[areas != 0]
    yield
    ids: Ints
    points, ids = np.unique(planar.flat(corners).ravel(), return_inverse=True)
    heights, step = corners[..., 2].ravel(), step + 2 * tolerance
    yield
    loose = _twins(ids, heights, step) < 0
    yield
    # Only at a loose edge can there be anything to mend.
    rim = np.unique(ids[loose])
    boxes = planar.boxes_of(points[rim, None], tolerance / 2)
    a, b = planar.overlapping(boxes, boxes)
    yield
    ids = planar.connected(len(points), rim[a], rim[b])[ids]
    triangles = points[ids].reshape(-1, 3)
    longest = abs(triangles[:, NEXT] - triangles).max(axis=1, initial=0.0)
    is_kept = (planar.doubled_areas(triangles) > 1e-3 * tolerance * longest).repeat(3)
    ids, heights = ids[is_kept], heights[is_kept]
    yield
    twins = _twins(ids, heights, step)
    yield
    edges, added, shares = _junctions(points, ids, heights, twins, step, tolerance)
    yield
    if len(edges):
        ids, heights = _split(ids, heights, edges, added, shares)
        yield
        twins = _twins(ids, heights, step)
        yield
    return (
        yield from linked(planar.lifted(points[ids], heights).reshape(-1, 3, 3), twins, kernels)
    )


def _following(edges: Ints) -> Ints:
    return edges + np.where(edges % 3 == 2, -2, 1)


def _twins(ids: Ints, heights: Floats, step: float) -> Ints:
    """For each edge, the one that runs back along it at the nearest height, or -1."""
    ends, count = ids.reshape(-1, 3)[:, NEXT].ravel(), len(ids)
    middles = (heights + heights.reshape(-1, 3)[:, NEXT].ravel()) / 2
    keys = np.minimum(ids, ends) * (ids.max(initial=0) + 1) + np.maximum(ids, ends)
    order = np.argsort(keys, kind="stable")
    is_shared = keys[order[1:]] == keys[order[:-1]]
    if (is_shared[1:] & is_shared[:-1]).any():  # Storeys over each other.
        order = np.lexsort((middles, keys))
    a, b = order[:-1][is_shared], order[1:][is_shared]
    is_pair = (ids[a] == ends[b]) & (abs(middles[a] - middles[b]) <= step)
    a, b = a[is_pair], b[is_pair]
    is_first = np.ones(len(a), bool)
    is_first[1:] = a[1:] != b[:-1]
    twins = np.full(count, -1)
    twins[a[is_first]], twins[b[is_first]] = b[is_first], a[is_first]
    return twins


def _junctions(
    points: Points, ids: Ints, heights: Floats, twins: Ints, step: float, tolerance: float
) -> tuple[Ints, Ints, Floats]:
    """Where a loose edge ends in the middle of another: that edge, the point, and how far along."""
    loose = np.flatnonzero(twins < 0)
    ends = np.stack((loose, _following(loose)), axis=1)
    segments = points[ids[ends]]
    boxes = planar.boxes_of(segments, tolerance)
    ours, theirs = planar.overlapping(boxes, boxes)
    spans = planar.unit(segments[:, 1] - segments[:, 0])
    is_opposed = planar.dot(spans[ours], spans[theirs]) < -0.9
    ours, corners = ours[is_opposed].repeat(2), ends[theirs[is_opposed]].ravel()
    added = ids[corners]
    shares = planar.shares_along(segments[ours], points[added])
    is_on = abs(planar.between(segments[ours], shares) - points[added]) < tolerance
    is_on &= (shares > 0) & (shares < 1) & (added[:, None] != ids[ends[ours]]).all(axis=1)
    is_on &= abs(planar.between(heights[ends[ours]], shares) - heights[corners]) <= 2 * step
    edges, added, shares = loose[ours[is_on]], added[is_on], shares[is_on]
    unique = np.unique(edges * len(points) + added, return_index=True)[1]
    order = unique[np.lexsort((shares[unique], edges[unique]))]
    return edges[order], added[order], shares[order]


def _split(
    ids: Ints, heights: Floats, edges: Ints, added: Ints, shares: Floats
) -> tuple[Ints, Floats]:
    """Fan the triangles out from the corner opposite each edge that has points added."""
    ids, heights = ids.reshape(-1, 3), heights.reshape(-1, 3)
    holders = edges // 3  # The triangle that has each of the edges by now.
    for side in range(3):
        is_due, after = edges % 3 == side, (side + 1) % 3
        triangles = holders[is_due]
        counts = np.bincount(triangles, minlength=len(ids))
        firsts = (counts + 1).cumsum() - counts - 1
        order = np.argsort(triangles, kind="stable")
        triangles = triangles[order]
        levels = planar.between(heights[triangles][:, [side, after]], shares[is_due][order])
        pieces = firsts[triangles] + ranges(counts)[1]
        ids, heights = ids.repeat(counts + 1, axis=0), heights.repeat(counts + 1, axis=0)
        ids[pieces, after] = ids[pieces + 1, side] = added[is_due][order]
        heights[pieces, after] = heights[pieces + 1, side] = levels
        holders = firsts[holders] + np.where(edges % 3 == after, counts[holders], 0)
    return ids.ravel(), heights.ravel()
