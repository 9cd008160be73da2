"""Paths, walkable points and straight walks."""

import math
from collections.abc import Iterable
from typing import Any, TypeAlias

import bpy
from mathutils import Vector

from ...core.checks import checked_distance
from ...core.navigation.mesh import NavMesh, Place
from ..navigation.destinations import Destination, joined_places
from ..objects import GameObject
from ..objects.agent import checked_size, destination_of
from ..runtime_scene import RuntimeScene

Where: TypeAlias = "GameObject | str | bpy.types.Object | Vector | Iterable[float]"


class PathQueries:
    """The part of `Game` that asks where an agent can walk. A size left out is the scene's."""

    _runtime: RuntimeScene

    def find_path(
        self,
        start: Where,
        goal: Where,
        *,
        radius: float | None = None,
        height: float | None = None,
        step: float | None = None,
        slope: float | None = None,
        within: float = 2.0,
    ) -> list[Vector] | None:
        """The points of the shortest way over the walkable surface, or None if there is none.

        Each end moves to the nearest walkable point, if that is `within` so many metres.
        """
        found = _ends(
            self._runtime, "find_path", start, goal, (radius, height, step, slope), within
        )
        points = found and found[0].path(*found[1:])
        return None if points is None else list(map(Vector, points.tolist()))

    def can_walk(
        self,
        start: Where,
        goal: Where,
        *,
        radius: float | None = None,
        height: float | None = None,
        step: float | None = None,
        slope: float | None = None,
        within: float = 2.0,
    ) -> bool:
        """Whether walking in a straight line leads from `start` to `goal`."""
        sizes = radius, height, step, slope
        if not (found := _ends(self._runtime, "can_walk", start, goal, sizes, within, False)):
            return False
        mesh, first, last = found
        share, reached = mesh.walk(first, last.point)
        tall = checked_size(self._runtime, "can_walk", *sizes).height
        return share == 1.0 and bool(abs(reached.point[2] - last.point[2]) < tall / 2)

    def nearest_walkable(
        self,
        point: Where,
        *,
        radius: float | None = None,
        height: float | None = None,
        step: float | None = None,
        slope: float | None = None,
        within: float = math.inf,
    ) -> Vector | None:
        """The nearest point at which an agent can stand, if there is one `within` that distance."""
        runtime, owner = self._runtime, "nearest_walkable"
        size = checked_size(runtime, owner, radius, height, step, slope)
        at, limit = destination_of(runtime, owner, "point", point), checked_distance(owner, within)
        place = runtime.navigation.walkable_mesh(size).nearest(at.point, limit)
        return place and Vector(place.point.tolist())


def _ends(
    runtime: RuntimeScene,
    owner: str,
    start: Any,
    goal: Any,
    sizes: tuple[Any, ...],
    within: Any,
    picks_side: bool = True,
) -> tuple[NavMesh, Place, Place] | None:
    navigation, size = runtime.navigation, checked_size(runtime, owner, *sizes)
    limit = checked_distance(owner, within)
    first = destination_of(runtime, owner, "start", start)
    last = destination_of(runtime, owner, "goal", goal)
    solids = navigation.solids
    if first.entity and first.is_figure and first.entity not in solids.walkers:
        solids.count(solids.figures, first.entity, int(first.entity not in solids.figures))
    mesh = navigation.walkable_mesh(size)
    if picks_side:
        places = joined_places(mesh, size, first, last, limit)
        return places and (mesh, *places)
    here, there = (_straight_end(mesh, each, size.radius, limit) for each in (first, last))
    return (mesh, here, there) if here and there else None


def _straight_end(mesh: NavMesh, end: Destination, radius: float, limit: float) -> Place | None:
    """The place of an end. A point inside a wall or over a drop has none: nobody walks to that."""
    place = end.place(mesh, limit)
    return place if place and (end.entity or end.is_on(place, radius, math.inf)) else None
