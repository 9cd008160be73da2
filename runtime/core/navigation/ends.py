"""The ends of a way, and the places on a mesh that stand for them."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Floats
from . import planar
from .floors import MARKED, SHELL
from .mesh import NavMesh, Place
from .size import AgentSize
from .tiles import Solid

WITHIN = 2.0  # Metres. What is further from the surface is out of reach, unless a user says so.


class End(NamedTuple):
    point: Any  # For an object, the bottom of it, under its origin.
    reach: float = 0.0  # From there to its furthest side.

    def place(self, mesh: NavMesh, within: float, island: int = -1) -> Place | None:
        return mesh.nearest(self.point, within + self.reach, island)

    def is_on(self, place: Place, size: AgentSize) -> bool:
        """Whether it is at that place, or only as far off as the surface keeps from a corner."""
        x, y, z = (place.point - self.point).tolist()
        return math.hypot(x, y) <= 1.45 * size.radius and z <= size.step


@dataclass(frozen=True, eq=False)
class Ground:
    """A mesh, with the size and the solids that it was made for."""

    mesh: NavMesh
    size: AgentSize
    solids: list[Solid]

    def joined_places(self, start: End, goal: End, within: float) -> tuple[Place, Place] | None:
        """Places for the two that have a way between them."""
        mesh = self.mesh
        if not ((here := start.place(mesh, within)) and (there := goal.place(mesh, within))):
            return None
        there = self.near_side(goal, there, here.point, int(mesh.islands[here.triangle]))
        for island in dict.fromkeys(mesh.islands[[here.triangle, there.triangle]].tolist()):
            first = self.place_on(island, start, here, within)
            if last := first and self.place_on(island, goal, there, within):
                return first, last
        return None

    def way_out(self, end: End) -> Place | None:
        """The nearest place to one that is off the surface, unless a wall is between them."""
        place = end.place(self.mesh, math.inf)
        return None if place and self._is_walled_off(end, place) else place

    def near_side(self, end: End, nearest: Place, start: Any, island: int) -> Place:
        """An object that is cut out of the surface is met on the side that one comes from."""
        x, y = start[0] - end.point[0], start[1] - end.point[1]
        if not (end.reach and (x or y)) or end.is_on(nearest, self.size._replace(radius=1e-3)):
            return nearest
        share = min((end.reach + self.size.radius) / math.hypot(x, y), 1.0)
        outside = self.mesh.nearest(
            end.point + np.array((x, y, 0)) * share, self.size.radius, island
        )
        return (outside and self.beside(outside, end)) or nearest

    def beside(self, start: Place, end: End) -> Place | None:
        """Where a straight walk touches an object, if it does."""
        place = self.mesh.walk(start, end.point)[1]
        x, y, z = (place.point - end.point).tolist()
        is_near = math.hypot(x, y) <= end.reach + 1.05 * self.size.radius
        is_level = -self.size.height < z <= self.size.height / 2
        return place if is_near and is_level and not self._is_walled_off(end, place) else None

    def place_on(self, island: int, end: End, nearest: Place, within: float) -> Place | None:
        """An end's place there. What is inside a solid can be reached from any side of that."""
        place: Place | None = nearest
        if self.mesh.islands[nearest.triangle] != island:
            is_on = end.is_on(nearest, self.size)  # Then only what touches it will do.
            limit = 1.05 * self.size.radius if is_on else within
            place = None if is_on and not end.reach else end.place(self.mesh, limit, island)
        return None if place and self._is_walled_off(end, place) else place

    @cached_property
    def _extents(self) -> Floats:
        return np.reshape([each.box for each in self.solids], (-1, 4)).T

    def _is_walled_off(self, end: End, place: Place) -> bool:
        """Whether a level line from it to that place goes into a solid, as from a closet."""
        line = (place.point - end.point) * (1.0, 1.0, 0.0)
        if (length := math.hypot(*line)) < 0.95 * self.size.radius:
            return False
        start = np.append(end.point[:2], max(end.point[2], place.point[2]) + 1.05 * self.size.step)
        box = planar.boxes_of(planar.flat(np.array([[start, start + line]])))[:, 0]
        for index in np.flatnonzero(planar.meet(self._extents, box)).tolist():
            solid = self.solids[index]
            is_near = planar.meet(solid.boxes, box) & (solid.kinds != MARKED)
            corners = solid.corners[is_near] - start
            # On which side of each edge the line passes. A face that it goes into has all below 0.
            sides = np.cross(corners, corners[:, planar.NEXT]) @ line
            is_hit = (sides <= 0).all(axis=1)
            is_hit |= (sides >= 0).all(axis=1) & (solid.kinds[is_near] != SHELL)
            is_hit &= sides.any(axis=1)
            shares = np.linalg.det(corners[is_hit]) / sides[is_hit].sum(axis=1)
            x, y, u, v = solid.box
            own = end.reach if max(u - x, v - y) <= 2.01 * end.reach else 0.0  # It may be the end.
            if ((shares * length > own + 1e-6) & (shares < 1.0)).any():
                return True
        return False
