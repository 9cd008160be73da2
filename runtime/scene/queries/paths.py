"""Paths, walkable points and straight walks."""

import math
from collections.abc import Iterable
from typing import Any, TypeAlias

import bpy
from mathutils import Vector

from ...core.checks import checked_number
from ...core.navigation.ends import WITHIN, End
from ...core.navigation.mesh import NavMesh, Place
from ...core.navigation.size import AgentSize
from ..entities.table import Entity
from ..objects import GameObject
from ..objects.agent import checked_size, entity_or_point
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
        within: float = WITHIN,
    ) -> list[Vector] | None:
        """The points of the shortest way over the walkable surface, or None if there is none.

        Each end moves to the nearest walkable point, if that is `within` so many metres.
        """
        runtime, owner = self._runtime, "find_path"
        size = checked_size(runtime, owner, radius, height, step, slope)
        ends, limit = _ends(runtime, owner, start, goal), _checked_within(owner, within)
        ground = runtime.navigation.ground(size)
        points = (places := ground.joined_places(*ends, limit)) and ground.mesh.path(*places)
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
        within: float = WITHIN,
    ) -> bool:
        """Whether walking in a straight line leads from `start` to `goal`."""
        runtime, owner = self._runtime, "can_walk"
        size = checked_size(runtime, owner, radius, height, step, slope)
        ends, limit = _ends(runtime, owner, start, goal), _checked_within(owner, within)
        mesh = (ground := runtime.navigation.ground(size)).mesh
        first, last = (_exact_place(mesh, size, each, limit) for each in ends)
        if not (first and last):
            return False
        if ends[1].reach:
            return ground.beside(first, ends[1]) is not None
        share, reached = mesh.walk(first, last.point)
        return share == 1.0 and bool(abs(reached.point[2] - last.point[2]) < size.height / 2)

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
        given = entity_or_point(runtime, owner, "point", point)
        end, limit = _end(runtime, given), _checked_within(owner, within)
        place = runtime.navigation.walkable_mesh(size).nearest(end.point, limit)
        return place and Vector(place.point.tolist())


def _checked_within(owner: str, within: Any) -> float:
    is_endless = isinstance(within, float) and within == math.inf
    return within if is_endless else checked_number(owner, "within", within, 0.0)


def _ends(runtime: RuntimeScene, owner: str, start: Any, goal: Any) -> tuple[End, End]:
    first = entity_or_point(runtime, owner, "start", start)
    last = entity_or_point(runtime, owner, "goal", goal)
    if isinstance(first, Entity):
        runtime.navigation.take_for_figure(first)
        runtime.navigation.solids.look_round(first)
    return _end(runtime, first), _end(runtime, last)


def _end(runtime: RuntimeScene, given: Any) -> End:
    if not isinstance(given, Entity):
        return End(given)
    extent = runtime.navigation.extents.of(given)
    return End(runtime.graph.nodes.world[given.slot, :3, 3] - (0.0, 0.0, extent.foot), extent.reach)


def _exact_place(mesh: NavMesh, size: AgentSize, end: End, within: float) -> Place | None:
    """A point inside a wall or over a drop has none: nobody walks straight to that."""
    place = end.place(mesh, within)
    return (
        place if place and (end.reach or end.is_on(place, size._replace(step=math.inf))) else None
    )
