"""A navigation mesh: linked triangles, with the nearest place on them and the ways across."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Floats, Ints, indices
from ..kernels.paths import PathKernels, Surface
from . import planar
from .planar import Points
from .polylines import SAG, bends, without_straights
from .search import Search, Spot

# What height above the surface counts for in a distance to it. An object's origin is over its feet,
# and it means the floor that it stands on rather than the top of a crate beside it.
_HEIGHT_WEIGHT = 1 / 3
CHUNK = 64  # Triangles that share a box.


_NO_PROFILE, _NO_TURNS = np.empty(0), np.empty(0, np.int64)


class Place(NamedTuple):
    triangle: int
    point: Floats  # (3,).


@dataclass(frozen=True, eq=False)
class NavMesh:
    corners: Floats  # (N, 3, 3), in world space, anticlockwise from above.
    neighbours: Ints  # (N, 3): the triangle beyond the edge from each corner to the next, or -1.
    islands: Ints  # By triangle: the same for those with a way between them.
    points: Points  # (N, 3): the corners from above.
    centres: Points
    planes: Floats
    kernels: PathKernels
    surface: Surface
    largest_fan: int  # The most triangles at one vertex.
    chunks: Ints  # (C, CHUNK): triangles that are near each other.
    chunk_boxes: Floats  # (2, 3, C).
    boxes: Floats  # (4, C, CHUNK): of their triangles, from above.

    def nearest(self, point: Any, within: float = math.inf, island: int = -1) -> Place | None:
        """The nearest place, on one island if that is given."""
        at, best = np.array(point, np.float64), None
        outside = np.maximum(self.chunk_boxes[0] - at[:, None], 0.0)
        outside += np.maximum(at[:, None] - self.chunk_boxes[1], 0.0) * (
            (1,),
            (1,),
            (_HEIGHT_WEIGHT,),
        )
        bounds = np.sqrt((outside * outside).sum(axis=0))
        if island >= 0:
            bounds[~(self.islands[self.chunks] == island).any(axis=1)] = math.nan
        while (is_near := bounds <= within).any():
            # Those that the point is over come first, as they mostly rule out the rest.
            is_next = bounds <= bounds[is_near].min() if best is None else is_near
            bounds[is_next] = math.nan
            triangles = self.chunks[is_next].ravel()
            triangles = triangles if island < 0 else triangles[self.islands[triangles] == island]
            points, distances = self._nearest_in(triangles, at)
            if distances[row := distances.argmin()] <= within:
                within, best = distances[row] - 1e-9, Place(int(triangles[row]), points[row])
        return best

    def under(self, points: Floats, above: Floats, below: Floats) -> Ints:
        """For each point, the highest triangle that it is over within those limits, or -1."""
        flat, boxes = planar.flat(points), self.chunk_boxes[:, :2].reshape(4, -1)
        rows, chunks = planar.overlapping(planar.boxes_of(flat[:, None]), boxes)
        at = flat[rows, None]
        pairs, places = np.nonzero(planar.meet(self.boxes[:, chunks], (at.real, at.imag) * 2))
        rows, triangles = rows[pairs], self.chunks[chunks[pairs], places]
        rises = planar.heights_on(self.planes[triangles], flat[rows]) - points[rows, 2]
        is_over = planar.depths_in(self.points[triangles], flat[rows]).min(axis=1) > -1e-6
        kept = np.flatnonzero(is_over & (rises <= above[rows]) & (rises >= -below[rows]))
        kept, found = kept[np.argsort(rises[kept], kind="stable")], np.full(len(points), -1)
        found[rows[kept]] = triangles[kept]
        return found

    def _nearest_in(self, triangles: Ints, at: Floats) -> tuple[Floats, Floats]:
        gaps = planar.gaps_to(self.points[triangles], point := complex(at[0], at[1]))
        heights = planar.heights_on(self.planes[triangles], point + gaps)
        rises = heights - at[2]
        distances = np.hypot(abs(gaps), np.maximum(rises, -rises * _HEIGHT_WEIGHT))
        return planar.lifted(point + gaps, heights), distances

    def inside(self, triangles: Any, points: Any) -> Any:
        """Points of those triangles, moved off the edges by a hair, as a search needs them."""
        return points + 1e-5 * (self.centres[triangles] - points)

    def begin(self, search: Search, source: Place, aim: Place | None = None) -> Search:
        """Set a search off from `source`: towards `aim`, or else all round."""
        search.begin(self.surface, self.largest_fan, self._spot(source), aim and self._spot(aim))
        return search

    @cached_property
    def _search(self) -> Search:
        return Search(self.kernels)

    def walls(self) -> Floats:
        """The edges of its outline, as (n, 2, 3), each with the surface on its left."""
        triangles, sides = np.nonzero(self.neighbours < 0)
        return self.corners[triangles[:, None], (sides[:, None] + (0, 1)) % 3]

    def count_near(self, point: complex, distance: float) -> int:
        """About how many triangles are that near a point, along x and y."""
        x, y = point.real, point.imag
        box = x - distance, y - distance, x + distance, y + distance
        return CHUNK * int(planar.meet(self.chunk_boxes[:, :2].reshape(4, -1), box).sum())

    def _spot(self, place: Place) -> Spot:
        point = complex(self.inside(place.triangle, complex(*place.point[:2])))
        return int(place.triangle), point.real, point.imag

    def path(self, start: Place, goal: Place, follows_ground: bool = True) -> Floats | None:
        """(N, 3): the shortest way, with its ends, and its turns or all its bends."""
        if self.islands[start.triangle] != self.islands[goal.triangle]:
            return None
        share, reached = self.walk(start, goal.point)
        if share == 1.0 and abs(reached.point[2] - goal.point[2]) < SAG:
            return self.through(start, _NO_TURNS, goal.point, follows_ground)
        search = self.begin(self._search, goal, start)
        search.advance()
        triangle, x, y = self._spot(start)
        spot = np.array([triangle]), np.array([complex(x, y)])
        (turns,), (length,) = search.routes(*spot, len(self.corners) + 2)
        if length == math.inf:
            return None
        return self.through(start, turns[turns >= 0], goal.point, follows_ground)

    def through(
        self, start: Place, turns: Ints, end: Floats, follows_ground: bool = True
    ) -> Floats:
        """(N, 3): a path by way of those vertices."""
        points = np.concatenate(([start.point], self.corners.reshape(-1, 3)[turns], [end]))
        if follows_ground and np.ptp(self.chunk_boxes[:, 2]) > SAG:
            profile, legs = np.empty(2 * len(self.corners) + 8), [points[:1]]
            room, triangles = self.kernels.vector(profile), [start.triangle, *(turns // 3).tolist()]
            for triangle, a, b in zip(
                triangles, points[:-1].tolist(), points[1:].tolist(), strict=True
            ):
                count = self.kernels.walk(self.surface, triangle, (*a[:2], *b[:2]), room)[2]
                legs += [bends(a, b, profile[: 2 * count].reshape(-1, 2)), np.array([b])]
            points = np.concatenate(legs)
        return without_straights(points)

    def walk(self, start: Place, towards: Any) -> tuple[float, Place]:
        """The share of a straight line that can be walked, and the place that it leads to."""
        line = x, y, u, v = tuple(map(float, (*start.point[:2], towards[0], towards[1])))
        room = self.kernels.vector(_NO_PROFILE)
        reached, triangle, _ = self.kernels.walk(self.surface, start.triangle, line, room)
        length = math.hypot(u - x, v - y)
        share = 1.0 if reached >= length - 1e-9 else reached / length
        x, y = x + share * (u - x), y + share * (v - y)
        return share, Place(int(triangle), np.array((x, y, self.planes[triangle] @ (x, y, 1.0))))

    def slide(self, triangles: Ints, goals: Points) -> tuple[Ints, Points]:
        """Where points get to that move from those triangles to goals close by, along any wall."""
        a, b, c = (self.points.take(triangles, 0) - goals[:, None]).T
        sides = np.minimum(
            np.minimum((a.conj() * b).imag, (b.conj() * c).imag), (c.conj() * a).imag
        )
        if len(rows := indices(sides < -1e-12)):  # One that walks along a wall is out by rounding.
            moved, points, vector = triangles[rows], goals[rows], self.kernels.vector
            self.kernels.slide(self.surface, vector(moved), vector(points.view(np.float64)))
            triangles, goals = triangles.copy(), goals.copy()
            triangles[rows], goals[rows] = moved, points
        return triangles, goals
