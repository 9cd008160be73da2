"""Joining loose triangles into a navigation mesh, wherever their edges meet within a step."""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints, ranges
from ..kernels import Kernels
from . import planar
from .linking import linked
from .mesh import NavMesh
from .planar import NEXT, Points
from .steps import Steps, finished

_PRIMES = np.array((0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F), np.uint64)
_MOST_ROUNDS = 6  # Mending a junction in a sliver can leave another.


class Sheet(NamedTuple):
    """Triangles that know their neighbours."""

    corners: Floats  # (N, 3, 3), anticlockwise from above.
    twins: Ints  # By edge: the one that runs back along it, or -1.


def stitched(corners: Floats, step: float, kernels: Kernels) -> NavMesh:
    """The mesh of any triangles, (N, 3, 3), whichever way they face. Upright ones are left out."""
    return finished(stitch(corners, step, kernels))


def stitch(corners: Floats, step: float, kernels: Kernels) -> Steps[NavMesh]:
    corners = np.asarray(corners, np.float64)
    areas = planar.doubled_areas(planar.flat(corners))
    corners = np.where(areas[:, None, None] < 0, corners[:, ::-1], corners)
    return (yield from linked(*(yield from mended(corners, step, 1e-3)), kernels))


def mended(corners: Floats, step: float, tolerance: float) -> Steps[Sheet]:
    """Points that are within `tolerance`, from above, become one. What is then flat is dropped."""
    ids: Ints
    points, ids = np.unique(planar.flat(corners).ravel(), return_inverse=True)
    heights, step, cost = corners[..., 2].ravel(), step + 2 * tolerance, 50 + len(corners) / 4
    for rounds_left in reversed(range(_MOST_ROUNDS)):
        yield cost
        triangles = points[ids].reshape(-1, 3)
        longest = abs(triangles[:, NEXT] - triangles).max(axis=1, initial=0.0)
        is_kept = (planar.doubled_areas(triangles) > 0.02 * tolerance * longest).repeat(3)
        ids, heights = ids[is_kept], heights[is_kept]
        loose = np.flatnonzero((twins := _twins(ids, heights, step)) < 0)
        if not rounds_left:
            break
        yield cost
        # Only at a loose edge is there anything to mend.
        boxes = planar.boxes_of(points[rim := np.unique(ids[loose]), None], tolerance / 2)
        a, b = planar.overlapping(boxes, boxes)
        yield cost
        if len(a) > len(rim):
            ids = planar.connected(len(points), rim[a], rim[b])[ids]
        elif len((junctions := _junctions(points, ids, heights, loose, step, tolerance))[0]):
            ids, heights = _split(ids, heights, *junctions)
        else:
            break
    return Sheet(planar.lifted(points[ids], heights).reshape(-1, 3, 3), twins)


def fitted(sheet: Sheet, seams: Ints, others: Floats, step: float) -> Steps[Sheet]:
    """A sheet whose edges in `seams` are split wherever one of another's ends on them.

    `others` are triangles, and their first edges lie exactly on the same lines along x or y.
    """
    corners, count = np.concatenate((sheet.corners, others)), len(sheet.twins)
    ids: Ints
    points, ids = np.unique(planar.flat(corners).ravel(), return_inverse=True)
    heights, loose = corners[..., 2].ravel(), np.append(seams, np.arange(count, len(ids), 3))
    yield (cost := 60 + len(corners) / 4)
    edges, added, shares = _junctions(points, ids, heights, loose, step, 1e-9)
    yield cost
    if not (is_own := edges < count).any():
        return sheet
    ids, heights = _split(
        ids[:count], heights[:count], edges[is_own], added[is_own], shares[is_own]
    )
    yield cost
    return Sheet(planar.lifted(points[ids], heights).reshape(-1, 3, 3), _twins(ids, heights, step))


def seamed(sheets: list[Sheet], seams: list[Ints], step: float) -> Steps[Sheet]:
    """Sheets as one. Each of the edges in `seams` runs back along another, or along none."""
    firsts = np.cumsum([0, *(len(each.twins) for each in sheets)])
    corners = np.concatenate([each.corners for each in sheets])
    yield 50 + len(corners) / 40
    twins = np.concatenate([each.twins for each in sheets])
    twins += firsts[:-1].repeat(np.diff(firsts)) * (twins >= 0)
    edges = np.concatenate(seams) + firsts[:-1].repeat([len(each) for each in seams])
    yield 50 + len(corners) / 40
    ends = corners.reshape(-1, 3).take(np.stack((edges, planar.following(edges))), 0)
    # Hashes, as sorting the points would take long. Both ends of an edge would have to collide.
    bits = (ends[..., :2] + 0.0).view(np.uint64) * _PRIMES
    bits = (bits ^ bits >> np.uint64(29)) * _PRIMES
    ids = ((bits[..., 0] + bits[..., 1]) >> np.uint64(34)).astype(np.int64)
    yield 30 + len(edges) / 20
    found = _paired(ids[0], ids[1], (ends[0, :, 2] + ends[1, :, 2]) / 2, step)
    twins[edges] = np.where(found < 0, -1, edges[found])
    yield 30 + len(edges) / 10
    return Sheet(corners, twins)


def halved(corners: Floats, axis: int, cut: float) -> tuple[Floats, Floats]:
    """The parts of triangles that are below a line along x or y, and those above."""
    starts = corners.reshape(-1, 3)
    ends = corners[:, NEXT].reshape(-1, 3)
    edges = np.flatnonzero((starts[:, axis] - cut) * (ends[:, axis] - cut) < 0)
    # From the lower end, so that the triangles on both sides of an edge get the same point.
    is_rising = (starts[edges, axis] < cut)[:, None]
    low, high = np.where(is_rising, (starts[edges], ends[edges]), (ends[edges], starts[edges]))
    added = low + (high - low) * ((cut - low[:, axis]) / (high[:, axis] - low[:, axis]))[:, None]
    added[:, axis] = cut
    # Each crossed triangle is a polygon of up to six points. Either side of it is a fan.
    crossed = np.unique(edges // 3)
    outlines = corners[crossed].repeat(2, axis=1)
    outlines[crossed.searchsorted(edges // 3), 2 * (edges % 3) + 1] = added
    whole, halves = np.delete(corners, crossed, axis=0), []
    for sign in (-1, 1):
        is_in = sign * (outlines[..., axis] - cut) >= 0
        order = np.argsort(~is_in, axis=1, kind="stable")
        order = np.where(np.take_along_axis(is_in, order, 1), order, order[:, :1])
        points = np.take_along_axis(outlines, order[..., None], 1)
        fans = points[:, [(0, each, each + 1) for each in range(1, 5)]].reshape(-1, 3, 3)
        is_whole = sign * (whole[..., axis].sum(axis=1) - 3 * cut) > 0
        halves.append(np.concatenate((whole[is_whole], fans)))
    return halves[0], halves[1]


def _twins(ids: Ints, heights: Floats, step: float) -> Ints:
    middles = (heights + heights.reshape(-1, 3)[:, NEXT].ravel()) / 2
    return _paired(ids, ids.reshape(-1, 3)[:, NEXT].ravel(), middles, step)


def _paired(ids: Ints, ends: Ints, middles: Floats, step: float) -> Ints:
    """For each edge, the one that runs back along it at the nearest height, or -1."""
    keys = (np.minimum(ids, ends) << 31) + np.maximum(ids, ends)
    order = np.argsort(keys)
    is_shared = keys[order[1:]] == keys[order[:-1]]
    if (is_shared[1:] & is_shared[:-1]).any():  # Storeys over each other.
        order = np.lexsort((middles, keys))
    a, b = order[:-1][is_shared], order[1:][is_shared]
    is_pair = (ids[a] == ends[b]) & (abs(middles[a] - middles[b]) <= step)
    a, b = a[is_pair], b[is_pair]
    is_first = np.ones(len(a), bool)
    is_first[1:] = a[1:] != b[:-1]
    twins = np.full(len(ids), -1)
    twins[a[is_first]], twins[b[is_first]] = b[is_first], a[is_first]
    return twins


def _junctions(
    points: Points, ids: Ints, heights: Floats, loose: Ints, step: float, tolerance: float
) -> tuple[Ints, Ints, Floats]:
    """Where a loose edge ends in the middle of another: that edge, the point, and how far along."""
    ends = np.stack((loose, planar.following(loose)), axis=1)
    segments = points[ids[ends]]
    boxes = planar.boxes_of(segments, tolerance)
    ours, theirs = planar.overlapping(boxes, boxes)
    spans = planar.unit(segments[:, 1] - segments[:, 0])
    is_along = (abs(planar.dot(spans[ours], spans[theirs])) > 0.9) & (ours != theirs)
    ours, corners = ours[is_along].repeat(2), ends[theirs[is_along]].ravel()
    added = ids[corners]
    shares = planar.shares_along(segments[ours], points[added])
    is_on = abs(planar.between(segments[ours], shares) - points[added]) < tolerance
    is_on &= (
        (shares > 0)
        & (shares < 1)
        & (added[:, None] != ids.reshape(-1, 3)[loose[ours] // 3]).all(axis=1)
    )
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
