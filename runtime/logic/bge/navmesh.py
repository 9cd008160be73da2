"""A game object that is a navigation mesh, and the queries that it shares with Steering."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from mathutils import Vector

from ...core.arrays import Floats
from ...core.errors import InvalidValueError
from ...core.navigation.mesh import NavMesh, Place
from ...scene.entities.table import Entity
from ...scene.objects import slot_of
from ...scene.runtime_scene import RuntimeScene
from ...session.level import Level
from .arguments import as_triple
from .constants import RM_TRIS, RM_WALLS
from .game_object import KX_GameObject

# How far from a point BGE looked for a face, along each of the mesh's own axes.
_REACH = np.array((2.0, 2.0, 4.0))
_BLACK = 0.0, 0.0, 0.0


def is_navmesh(entity: Entity) -> bool:
    own = entity.definition.settings.navigation
    return bool(own and own.role == "MESH" and entity.definition.type == "MESH")


def draw_lines(level: Level, lines: Iterable[Any], color: tuple[float, float, float]) -> None:
    level.lines += [(tuple(start), tuple(end), (*color, 1.0)) for start, end in lines]


class Surface(NamedTuple):
    """Faces to walk on, which answer as a navigation mesh did in BGE."""

    mesh: NavMesh
    reach: Floats = _REACH  # Along the world's axes.

    @classmethod
    def of_object(cls, runtime: RuntimeScene, entity: Entity, rebuild: bool = False) -> Surface:
        if entity.definition.type != "MESH":
            raise InvalidValueError(f'its navigation mesh "{entity.definition.name}" is no mesh')
        mesh = runtime.navigation.mesh_of(entity, rebuild)  # This also updates its matrix.
        return cls(mesh, np.abs(runtime.graph.nodes.world[entity.slot, :3, :3]) @ _REACH)

    def place(self, point: Any) -> Place | None:
        """The nearest place on it, or None if no face's box is within reach."""
        point = np.array(point)
        if place := self.mesh.nearest(point, self.reach.min()):
            return place
        offsets = self.mesh.corners - point
        is_near = (offsets.min(axis=1) <= self.reach) & (offsets.max(axis=1) >= -self.reach)
        return self.mesh.nearest(point) if is_near.all(axis=1).any() else None

    def path(self, start: Any, goal: Any, follows_ground: bool = False) -> list[Vector]:
        """The corners of the way, with both ends. It ends as near as it can to a goal cut off."""
        if (first := self.place(start)) is None or (last := self.place(goal)) is None:
            return []
        if (island := self.mesh.islands[first.triangle]) != self.mesh.islands[last.triangle]:
            last = self.mesh.nearest(goal, island=int(island)) or first
        points = self.mesh.path(first, last, follows_ground)
        return [] if points is None else [Vector(each) for each in points.tolist()]

    def clear_share(self, start: Any, goal: Any) -> float:
        place = self.place(start)
        return float(self.mesh.walk(place, np.array(goal))[0]) if place else 0.0

    def normal_at(self, point: Any) -> Vector | None:
        if (place := self.place(point)) is None:
            return None
        rise_x, rise_y, _ = self.mesh.planes[place.triangle].tolist()
        return Vector((-rise_x, -rise_y, 1.0)).normalized()

    def edges(self) -> Floats:
        """Each triangle's, as (n, 3, 2, 3)."""
        return np.stack((self.mesh.corners, np.roll(self.mesh.corners, -1, axis=1)), axis=2)

    def walls_near(self, point: Floats, distance: float, height: float) -> Floats:
        walls, reach = self.mesh.walls(), np.array((distance, distance, height))
        is_near = (walls.min(axis=1) <= point + reach) & (walls.max(axis=1) >= point - reach)
        return walls.compress(is_near.all(axis=1), axis=0)


class KX_NavMeshObject(KX_GameObject):
    __slots__ = ()

    def findPath(self, start: Any, goal: Any) -> list[Vector]:
        return _surface_of(self).path(*_ends(self, start, goal))

    def raycast(self, start: Any, goal: Any) -> float:
        """The share of the straight way that lies on the mesh, from 0 to 1."""
        return _surface_of(self).clear_share(*_ends(self, start, goal))

    def draw(self, mode: int = RM_TRIS) -> None:
        surface = _surface_of(self)
        lines = surface.mesh.walls() if mode == RM_WALLS else surface.edges().reshape(-1, 2, 3)
        draw_lines(self._adapter.level, lines.tolist(), _BLACK)

    def rebuild(self) -> None:
        """Read its faces again, after a script has changed or replaced its mesh."""
        _surface_of(self, rebuild=True)


def _surface_of(proxy: KX_NavMeshObject, rebuild: bool = False) -> Surface:
    slot_of(proxy._obj)
    return Surface.of_object(proxy._adapter.runtime, proxy._bge_entity, rebuild)


def _ends(proxy: KX_NavMeshObject, start: Any, goal: Any) -> tuple[Any, Any]:
    return as_triple(proxy._obj.name, "start", start), as_triple(proxy._obj.name, "goal", goal)
