"""The cells that segments cut a rectangle into, and the pieces of floor that lie over each."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..arrays import Bools, Floats, Ints
from . import planar
from .planar import NEXT, Points

# A constrained Delaunay triangulation, of points, of segments between them that may cross, and the
# distance below which points are one. It gives its points, its anticlockwise triangles and, if
# asked to trace, rows of an edge's two ends and a segment that the edge is a part of.
Triangulate = Callable[[Points, Ints, float, bool], tuple[Points, Ints, Ints]]

# Near the centroid, but off any line that a level's own regular shapes are likely to lie on.
_SAMPLE = np.array([0.3183098862, 0.3465735903, 0.3351165235])


class Cells(NamedTuple):
    points: Points
    corners: Ints  # (N, 3).
    traces: Ints  # As `Triangulate` gives them.
    samples: Points  # A point that stands for each cell.

    def keys(self, starts: Ints, ends: Ints) -> Ints:
        """A number for each edge, in that direction."""
        return starts * len(self.points) + ends


class Frame(NamedTuple):
    """A rectangle about the origin, and the precision of what is worked out in it."""

    half: complex
    tolerance: float
    triangulate: Triangulate

    def outline(self) -> Points:
        half = self.half
        corners = np.array([half, -half.conjugate(), -half, half.conjugate()])
        return np.stack((corners, np.roll(corners, -1)), axis=1)

    def depths(self, points: Points) -> Floats:
        """(N, 4): how far inside each side the points are."""
        x, y, half = points.real, points.imag, self.half
        return np.stack((half.real - x, half.imag - y, half.real + x, half.imag + y), axis=1)

    def arrange(self, segments: Points, traced: int = 0) -> Cells:
        """Cut the rectangle along the segments. The first `traced` are traced."""
        inside, is_kept = planar.clipped(
            segments, self.depths(segments[:, 0]), self.depths(segments[:, 1])
        )
        ends = np.concatenate((inside, self.outline())).astype(np.complex64)
        points, edges = np.unique(ends.ravel(), return_inverse=True)
        found, corners, traces = self.triangulate(
            points.astype(np.complex128), edges.reshape(-1, 2), self.tolerance, traced > 0
        )
        kept = np.flatnonzero(is_kept[:traced])
        traces = traces[traces[:, 2] < len(kept)]
        traces[:, 2] = kept[traces[:, 2]]
        return Cells(found, corners, traces, self._samples(found[corners]))

    def _samples(self, triangles: Points) -> Points:
        """A sliver between lines that should be one is a part of what is beside all its length."""
        samples: Points = (triangles * _SAMPLE).sum(axis=1)
        sides = triangles[:, NEXT] - triangles
        longest = sides[np.arange(len(sides)), abs(sides).argmax(axis=1)]
        is_thin = planar.doubled_areas(triangles) < self.tolerance * abs(longest)
        samples[is_thin] -= 2j * self.tolerance * planar.unit(longest[is_thin])
        return samples


class Patches(NamedTuple):
    """Pieces of floor, each the whole of one cell at some height. They are in order of cell."""

    cells: Cells
    cell: Ints
    planes: Floats

    def only(self, is_kept: Bools) -> "Patches":
        return Patches(self.cells, self.cell[is_kept], self.planes[is_kept])

    def triangles(self) -> Points:
        return self.cells.points[self.cells.corners[self.cell]]

    def edges(self) -> Ints:
        """(3 * N, 2): the points that each edge runs between, with its patch on the left."""
        corners = self.cells.corners[self.cell]
        return np.stack((corners.ravel(), corners[:, NEXT].ravel()), axis=1)

    def facing(self) -> tuple[Ints, Floats, Bools]:
        """Each edge with each patch beyond it: the rise between them, and if they are one plane."""
        cells, ends = self.cells, self.edges()
        backwards = cells.keys(ends[:, 1], ends[:, 0])
        order = np.argsort(backwards, kind="stable")
        edges, places = planar.matches(cells.keys(ends[:, 0], ends[:, 1]), backwards[order])
        others = order[places] // 3
        change = self.planes[others] - self.planes[edges // 3]
        rises = planar.heights_on(change, cells.points[ends[edges]].mean(axis=1))
        is_flush = (abs(rises) < 1e-3) & (abs(change[:, 0]) + abs(change[:, 1]) < 1e-4)
        return edges, rises, is_flush

    def over(self, cells: Cells, gap: float) -> "Patches":
        """The same floor in other cells. Of two that are within `gap` in height, one is taken."""
        samples, triangles = cells.samples, self.triangles()
        cell, patch = planar.overlapping(
            planar.boxes_of(samples[:, None]), planar.boxes_of(triangles)
        )
        is_inside = planar.depths_in(triangles[patch], samples[cell]).min(axis=1) >= -1e-12
        cell, planes = cell[is_inside], self.planes[patch[is_inside]]
        heights = planar.heights_on(planes, samples[cell])
        order = np.lexsort((heights, cell))
        order = order[is_first_of_level(cell[order], heights[order], gap)]
        return Patches(cells, cell[order], planes[order])


def is_first_of_level(groups: Ints, heights: Floats, gap: float) -> Bools:
    """For rows in order of group and height: whether each is more than `gap` from the last."""
    is_first = np.ones(len(groups), bool)
    is_first[1:] = (groups[1:] != groups[:-1]) | (abs(heights[1:] - heights[:-1]) > gap)
    return is_first


def joined(points: Points, edges: Ints, tolerance: float) -> Points:
    """The edges as segments, whichever way they run, each straight run of them as one."""
    keys = np.unique(edges.min(axis=1) * len(points) + edges.max(axis=1))
    return points[straightened(points, np.stack(divmod(keys, len(points)), axis=1), tolerance)]


def straightened(
    points: Points, edges: Ints, tolerance: float, heights: Floats | None = None
) -> Ints:
    """The edges with each straight run as one. If they all run one way, so does that.

    With `heights` by point, a run that strays from its slope by 1 is not straight.
    """
    ends = edges.ravel()
    order = np.argsort(ends, kind="stable")
    a, b = order[np.bincount(ends)[ends[order]] == 2].reshape(-1, 2).T  # The two ends at a point.
    here = points[ends[a]]
    back, on = points[ends[a ^ 1]] - here, points[ends[b ^ 1]] - here
    is_straight = abs(planar.cross(back, on)) < tolerance * abs(on - back)
    is_straight &= planar.dot(back, on) < -0.99 * abs(back) * abs(on)
    a, b = a[is_straight], b[is_straight]
    runs = planar.connected(len(edges), a // 2, b // 2)
    is_outer = np.ones(len(ends), bool)
    is_outer[a] = is_outer[b] = False
    outer: Ints = np.flatnonzero(is_outer)
    outer = outer[np.lexsort((outer % 2, runs[outer // 2]))].reshape(-1, 2)
    chords = edges.copy()
    chords[runs[outer[:, 0] // 2]] = ends[outer]
    # A gentle curve is straight at each point, but not as a whole.
    whole = chords[runs.repeat(2)]
    shares = planar.shares_along(points[whole], points[ends])
    is_off = abs(planar.between(points[whole], shares) - points[ends]) > tolerance
    if heights is not None:
        is_off |= abs(planar.between(heights[whole], shares) - heights[ends]) > 1.0
    is_bent = np.bincount(runs.repeat(2), is_off, len(runs))[runs] > 0
    return np.concatenate((edges[is_bent], chords[np.unique(runs[~is_bent])]))
