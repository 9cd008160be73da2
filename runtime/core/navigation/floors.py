"""Where an agent of no width could stand: on a gentle slope, with headroom, inside nothing."""

import math
from typing import NamedTuple

import numpy as np

from ..arrays import Bools, Floats, Ints
from . import planar
from .arrangement import Frame, Patches
from .planar import NEXT, Points
from .size import AgentSize
from .steps import Steps

# What a triangle is a part of.
SHEET = 0  # Something open or hollow, which can be walked on from either side.
SHELL = 1  # The outside of something solid.
MARKED = 2  # A user's navigation mesh.

# Floors that are less than this share of the radius apart are joined. That bridges the cracks
# between planks and tiles, and the bevels of steps.
_CRACK = 1 / 3


class Floors(NamedTuple):
    patches: Patches
    is_walled: Bools  # By edge of a patch: whether something stands in the way along it.


class _Faces(NamedTuple):
    points: Points  # (N, 3), anticlockwise from above.
    heights: Floats  # (N, 3).
    planes: Floats  # Of those that are not upright.
    boxes: Floats
    is_upright: Bools
    is_floor: Bools
    is_solid: Bools
    windings: Ints  # 1 for the top of a shell, -1 for its underside, or else 0.


def find_floors(
    corners: Floats, kinds: Ints, size: AgentSize, frame: Frame, is_marked: bool
) -> Steps[Floors | None]:
    """If `is_marked`, only the marked triangles are floor."""
    faces = _faces(corners, kinds, size, frame.tolerance, is_marked)
    if not faces.is_floor.any():
        return None
    crack = 0.0 if is_marked else size.radius * _CRACK
    floor, face = _pairs(faces, size, crack, frame.tolerance)
    yield 200 + 3 * len(corners)
    walls, floor_of_wall = _walls(faces, floor, face, size, crack, frame.tolerance)
    floors = faces.points[faces.is_floor]
    rims = np.unique(np.sort(np.stack((floors.ravel(), floors[:, NEXT].ravel()), 1), 1), axis=0)
    is_both = faces.is_floor[face] & (floor < face)
    crossings = _crossings(faces, floor[is_both], face[is_both], frame.tolerance)
    mouths = _mouths(faces, crack, size.step, frame.tolerance)
    yield 400 + len(walls)
    cells = frame.arrange(np.concatenate((walls, rims, crossings, mouths)), traced=len(walls))
    yield 100 + 4 * len(cells.corners)
    cell, floor = _standing(faces, cells.samples, size, crack, frame.tolerance)
    yield 200 + 2 * len(cell)
    patches = Patches(cells, cell, faces.planes[floor])
    ends, traces, count = np.sort(patches.edges(), axis=1), cells.traces, len(corners)
    walled = cells.keys(*np.sort(traces[:, :2], axis=1).T) * count + floor_of_wall[traces[:, 2]]
    return Floors(patches, np.isin(cells.keys(*ends.T) * count + floor.repeat(3), walled))


def _faces(
    corners: Floats, kinds: Ints, size: AgentSize, tolerance: float, is_marked: bool
) -> _Faces:
    areas = planar.doubled_areas(planar.flat(corners))
    corners = np.where(areas[:, None, None] < 0, corners[:, ::-1], corners)
    points, heights = planar.flat(corners), corners[..., 2]
    is_upright = abs(areas) <= tolerance * abs(points[:, NEXT] - points).max(axis=1) / 16
    planes = np.zeros((len(corners), 3))
    planes[~is_upright] = planar.planes_of(points[~is_upright], heights[~is_upright])
    windings = np.where(kinds == SHELL, np.sign(areas), 0).astype(np.intp)
    is_floor = kinds == MARKED
    if not is_marked:
        is_gentle = np.arctan(np.hypot(planes[:, 0], planes[:, 1])) <= size.slope + 1e-4
        is_floor = is_gentle & (windings >= 0)
    boxes, is_floor = planar.boxes_of(points, tolerance), is_floor & ~is_upright
    return _Faces(points, heights, planes, boxes, is_upright, is_floor, kinds != MARKED, windings)


def _pairs(faces: _Faces, size: AgentSize, crack: float, tolerance: float) -> tuple[Ints, Ints]:
    """Each floor with each solid face that may be between it and an agent's head."""
    floors, solids = np.flatnonzero(faces.is_floor), np.flatnonzero(faces.is_solid)
    ours, theirs = planar.overlapping(
        planar.boxes_of(faces.points[floors], crack + tolerance), faces.boxes[:, solids]
    )
    floor, face = floors[ours], solids[theirs]
    above = _above(faces, floor, face)
    is_near = (above.max(axis=1) > tolerance) & (above.min(axis=1) < size.height)
    return floor[is_near], face[is_near]


def _above(faces: _Faces, floor: Ints, face: Ints) -> Floats:
    """(N, 3): how far over a floor's plane each corner of a face is."""
    return faces.heights[face] - planar.heights_on(faces.planes[floor], faces.points[face])


def _walls(
    faces: _Faces, floor: Ints, face: Ints, size: AgentSize, crack: float, tolerance: float
) -> tuple[Points, Ints]:
    """The outlines of what is too tall to step on and too low to pass under, and their floors."""
    low, high = size.step + tolerance, size.height - tolerance
    points, above = faces.points[face], _above(faces, floor, face)
    pairs, sides = np.nonzero(_is_silhouette(faces)[face])
    ends = pairs[:, None], np.stack((sides, (sides + 1) % 3), axis=1)
    limits = np.stack((above[ends] - low, high - above[ends]), axis=2)
    outlines, is_kept = planar.clipped(points[ends], limits[:, 0], limits[:, 1])
    (feet, lower), (heads, upper) = _contours(points, above - low), _contours(points, above - high)
    owners = floor[np.concatenate((pairs[is_kept], lower, upper))]
    return _on_floors(faces, np.concatenate((outlines, feet, heads)), owners, crack + tolerance / 4)


def _crossings(faces: _Faces, floor: Ints, other: Ints, tolerance: float) -> Points:
    """Where one floor comes up through another, as a ramp does that is sunk into the ground."""
    above = _above(faces, floor, other)
    is_through = above.min(axis=1) < -tolerance
    segments, rows = _contours(faces.points[other[is_through]], above[is_through])
    segments = _on_floors(faces, segments, floor[is_through][rows], tolerance / 4)[0]
    # Neighbours on a hillside seem to cross at the corner that they share.
    return segments.compress(abs(segments[:, 1] - segments[:, 0]) > 50 * tolerance, axis=0)


def _mouths(faces: _Faces, crack: float, step: float, tolerance: float) -> Points:
    """Segments across the ends of cracks, so that no cell is partly in one."""
    points, heights = faces.points[faces.is_floor], faces.heights[faces.is_floor]
    rows, sides = np.nonzero(~_is_inner(points, heights, np.ones(len(points), bool)))
    ends = rows[:, None], np.stack((sides, (sides + 1) % 3), axis=1)
    rims, heights = points[ends], heights[ends]
    corner, rim = planar.overlapping(planar.boxes_of(rims[:, :1], crack), planar.boxes_of(rims))
    starts, beside = rims[corner, 0], rims[rim]
    shares = planar.shares_along(beside, starts)
    across = np.stack((starts, planar.between(beside, shares)), axis=1)
    outside = planar.cross(starts - beside[:, 0], planar.unit(beside[:, 1] - beside[:, 0]))
    is_crack = (outside > tolerance) & (abs(across[:, 1] - starts) < crack)
    rises = planar.between(heights[rim], shares) - heights[corner, 0]
    return across.compress(is_crack & (abs(rises) <= step + tolerance), axis=0)


def _contours(triangles: Points, values: Floats) -> tuple[Points, Ints]:
    """Where a value, given at the corners, is 0: segments, and their triangles."""
    is_below = values < 0
    rows, sides = np.nonzero(is_below != is_below[:, NEXT])
    ends = rows[:, None], np.stack((sides, (sides + 1) % 3), axis=1)
    start, end = values[ends].T
    return planar.between(triangles[ends], start / (start - end)).reshape(-1, 2), rows[::2]


def _on_floors(faces: _Faces, segments: Points, floor: Ints, margin: float) -> tuple[Points, Ints]:
    triangles = faces.points[floor]
    depths = (planar.depths_in(triangles, segments[:, end]) + margin for end in (0, 1))
    parts, is_kept = planar.clipped(segments, *depths)
    return parts, floor[is_kept]


def _is_silhouette(faces: _Faces) -> Bools:
    """(N, 3): the edges that may bound a face from above. Those of floors are known anyway."""
    return ~_is_inner(faces.points, faces.heights, ~faces.is_upright) & ~faces.is_floor[:, None]


def _is_inner(points: Points, heights: Floats, counts: Bools) -> Bools:
    """(N, 3): the edges of the faces that count which another of those runs back along."""
    names, counts = points + heights * complex(math.pi, math.e), counts.repeat(3)
    starts, ends = names.ravel(), names[:, NEXT].ravel()
    return (np.isin(starts + 2.71j * ends, (ends + 2.71j * starts)[counts]) & counts).reshape(-1, 3)


def _standing(
    faces: _Faces, samples: Points, size: AgentSize, crack: float, tolerance: float
) -> tuple[Ints, Ints]:
    """Each sample with each floor that can be stood on there, in order of sample."""
    sloping = np.flatnonzero(~faces.is_upright)
    cell, face = planar.overlapping(
        planar.boxes_of(samples[:, None], crack), faces.boxes[:, sloping]
    )
    face = sloping[face]
    depths = planar.depths_in(faces.points[face], samples[cell]).min(axis=1)
    heights = planar.heights_on(faces.planes[face], samples[cell])
    near = np.flatnonzero((depths >= 0) | (faces.is_floor[face] & (depths > -crack)))
    near = near[np.lexsort((face[near], heights[near], cell[near]))]
    cell, face, heights, is_over = cell[near], face[near], heights[near], depths[near] >= 0

    # A floor that is only near counts if it is above those that are really there, across a crack.
    is_floor, reach = faces.is_floor[face] & is_over, size.step + tolerance
    real, beside = np.flatnonzero(is_floor), np.flatnonzero(~is_over)
    rows, places = planar.matches(cell[beside], cell[real])
    rises = heights[real[places]] - heights[beside[rows]]
    beside = np.delete(beside, rows[(rises > -crack / 4) & (rises <= reach)])
    near_floors = faces.points[face[beside]], samples, cell[beside], heights[beside]
    is_floor[beside] = _are_bridged(*near_floors, crack, reach)

    # Each floor, with each face in its column.
    floors, column = np.flatnonzero(is_floor), np.flatnonzero(is_over | is_floor)
    rows, places = planar.matches(cell[floors], cell[column])
    ours, theirs = floors[rows], column[places]
    rises, other = heights[theirs] - heights[ours], face[theirs]
    is_overhead = (rises > size.step + tolerance) & faces.is_solid[other]
    is_replaced = faces.is_floor[other] & (abs(rises) <= size.step + tolerance)
    is_replaced &= theirs > ours
    is_blocked = is_replaced | (is_overhead & (rises < size.height - tolerance))
    windings = np.bincount(
        rows, faces.windings[other] * (is_overhead & is_over[theirs]), len(floors)
    )
    free = floors[(np.bincount(rows, is_blocked, len(floors)) == 0) & (windings <= 0)]
    return cell[free], face[free]


def _are_bridged(
    triangles: Points, samples: Points, cell: Ints, heights: Floats, crack: float, step: float
) -> Bools:
    """For floors that end short of a cell's sample: whether another does on its far side."""
    gaps = planar.gaps_to(triangles, samples[cell])
    a, b = planar.matches(cell, cell)
    widths, is_level = abs(gaps), abs(heights[a] - heights[b]) <= step
    is_across = planar.dot(gaps[a], gaps[b]) < -0.4 * widths[a] * widths[b]
    return np.bincount(a, is_across & is_level & (widths[a] + widths[b] < crack), len(cell)) > 0
