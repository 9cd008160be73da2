"""Shrinking the floor by an agent's radius, away from walls and drops."""

import math

import numpy as np

from ..arrays import Bools, Floats, Ints
from . import planar
from .arrangement import Frame, Patches, is_first_of_level, joined, straightened
from .floors import Floors
from .planar import Points
from .size import AgentSize
from .steps import Steps

# The agent is a polygon inside its circle, so no gap that it fits through is closed. More sides
# would follow the circle better than to 3.4%, and give every path more corners.
_SIDES = 12
_CORNERS = np.exp(2j * math.pi * np.arange(_SIDES + 1) / _SIDES).round(15)
_NORMALS = planar.unit(_CORNERS[:-1] + _CORNERS[1:])
_INRADIUS = math.cos(math.pi / _SIDES)


def eroded(
    floors: Floors, size: AgentSize, outer: Frame, inner: Frame, keeps_rims: bool
) -> Steps[list[Patches]]:
    """What is left inside `inner`. Marked floor keeps its own rims."""
    patches = floors.patches
    points, ends = patches.cells.points, patches.edges()
    edges, rises, is_flush = patches.facing()
    is_open = ~floors.is_walled
    is_linked = np.zeros(len(ends), bool)
    is_linked[edges[abs(rises) <= size.step + outer.tolerance]] = True
    is_inside = outer.depths(points[ends].mean(axis=1)).min(axis=1) > 2 * outer.tolerance
    is_border = is_inside & (~is_open if keeps_rims else ~(is_open & is_linked))
    is_crease = is_inside & ~is_border
    is_crease[edges[is_flush]] = False
    borders = np.flatnonzero(is_border)
    gap = max(size.height / 2, size.step)  # Floors over each other are further apart than this.
    cuts = joined(points, ends[is_crease], outer.tolerance)
    if len(borders):
        heights = planar.heights_on(patches.planes[borders // 3], points[ends[borders]])
        # A point is a vertex of each storey that has a border there.
        order = np.lexsort((heights.ravel(), (ids := ends[borders].ravel())))
        is_first = is_first_of_level(ids[order], heights.ravel()[order], gap)
        points, levels = points[ids[order[is_first]]], heights.ravel()[order[is_first]]
        ids[order] = is_first.cumsum() - 1
        ends = straightened(points, ids.reshape(-1, 2), 2 * outer.tolerance, levels * (3 / gap))
        segments, heights = points[ends], levels[ends]
        cuts = np.concatenate((cuts, _offsets(points, ends, size.radius)))
    yield 400 + len(is_open) / 2
    cells = inner.arrange(cuts)
    yield (cost := 100 + 3 * len(cells.corners))
    patches = patches.over(cells, size.step)
    yield cost
    if len(borders):
        patches = patches.only(~_is_near(patches, segments, heights, size.radius, gap))
        yield cost
    storeys = [patches]
    if (patches.cell[1:] == patches.cell[:-1]).any():  # Or each would be cut as the others are.
        levels = planar.heights_on(patches.planes, cells.samples[patches.cell])
        bands = np.floor(levels / size.height / 0.99 + 0.382)
        storeys = [patches.only(bands == each) for each in np.unique(bands)]
    elif not len(borders):
        return storeys
    for index, storey in enumerate(storeys):
        storeys[index] = yield from _simplified(storey, inner, size.step)
    return storeys


def _offsets(points: Points, ends: Ints, radius: float) -> Points:
    """The outline of all that the agent covers as its middle goes along the borders."""
    segments = points[ends]
    spans = planar.unit(segments[:, 1] - segments[:, 0])
    furthest = _CORNERS[np.rint(np.angle(1j * spans) * _SIDES / (2 * math.pi)).astype(int) % _SIDES]
    # At a point, a side of the polygon shows unless it is swept along a border from there.
    order = np.argsort(ends.ravel(), kind="stable")
    firsts = np.flatnonzero(np.diff(ends.ravel()[order], prepend=-1))
    away = np.stack((spans, -spans), axis=1).ravel()[order]
    is_shown = np.logical_and.reduceat(planar.dot(away[:, None], _NORMALS) < 1e-6, firsts)
    rows, sides = np.nonzero(is_shown)
    centres = points[ends.ravel()[order[firsts[rows]]]]
    arcs = centres[:, None] + radius * _CORNERS[np.stack((sides, sides + 1), axis=1)]
    return np.concatenate((segments + radius * furthest[:, None], arcs))


def _is_near(
    patches: Patches, borders: Points, heights: Floats, radius: float, gap: float
) -> Bools:
    """Whether an agent in each patch would touch a border of the same storey."""
    samples = patches.cells.samples[patches.cell]
    patch, border = planar.overlapping(
        planar.boxes_of(samples[:, None]), planar.boxes_of(borders, radius)
    )
    shares = planar.shares_along(borders[border], samples[patch])
    nearest = planar.between(borders[border], shares)
    near = np.flatnonzero(abs(nearest - samples[patch]) < radius)
    patch, border, shares, nearest = patch[near], border[near], shares[near], nearest[near]
    levels = planar.heights_on(patches.planes[patch], np.stack((samples[patch], nearest), axis=1))
    is_level = abs(levels - planar.between(heights[border], shares)[:, None]).min(axis=1) < gap
    starts, ends = (samples[patch, None] - borders[border]).T
    beyond = np.minimum(*(planar.dot(each[:, None], _NORMALS) for each in (starts, ends)))
    spans = planar.unit(starts - ends)
    reach = radius * planar.cross(spans[:, None], _CORNERS).max(axis=1)
    is_touching = (beyond.max(axis=1) < radius * _INRADIUS) & (
        abs(planar.cross(spans, starts)) < reach
    )
    return np.bincount(patch, is_level & is_touching, len(samples)) > 0


def _simplified(patches: Patches, frame: Frame, step: float) -> Steps[Patches]:
    """The same floor, cut only along its borders and creases."""
    if not len(patches.cell):
        return patches
    edges, _, is_flush = patches.facing()
    is_needed = np.ones(3 * len(patches.cell), bool)
    is_needed[edges[is_flush]] = False
    cuts = joined(patches.cells.points, patches.edges()[is_needed], frame.tolerance)
    yield 250 + len(is_needed) / 2
    cells = frame.arrange(cuts)
    yield 100 + 4 * len(cells.corners)
    return patches.over(cells, step)
