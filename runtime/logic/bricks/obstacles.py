"""A scene's obstacle simulation: the circles that Steering actuators keep their objects out of."""

import numpy as np
from mathutils import Vector

from ...core.arrays import Floats
from ...scene.entities.table import Entity
from ...session.level import Level
from ..bge.navmesh import Surface, draw_lines, is_navmesh
from .velocity_sampling import HORIZON, Circles, clear_velocity

_BLUE = 0.0, 0.0, 1.0
_NO_WALLS = np.empty((0, 2, 3))
_TURN = np.linspace(0.0, 2.0 * np.pi, 33)
_RING = np.stack((np.cos(_TURN), np.sin(_TURN), 0.0 * _TURN), axis=1)


class Obstacles:
    """The active objects with Create Obstacle. There are none while the simulation is off."""

    def __init__(self, level: Level) -> None:
        self._level, self._runtime = level, level.runtime
        self._settings = level.runtime.converted.settings
        self._radii: dict[Entity, float] = {}
        self._steered_at: dict[Entity, int] = {}
        # As they were at the first need of the tick, so that the order of actuators has no say.
        self._tick, self._rows = -2, dict[Entity, int]()
        self._positions: Floats = np.empty((0, 3))
        self._circles: Circles
        self.enter([each for each in level.runtime.table.by_slot if each and each.alive])

    def __contains__(self, entity: Entity) -> bool:
        return entity in self._radii

    def enter(self, entities: list[Entity]) -> None:
        for entity in entities if self._settings.simulates_obstacles else ():
            own = entity.definition.settings.navigation
            if own and own.is_obstacle and self._runtime.table.active[entity.slot]:
                self._radii[entity] = own.obstacle_radius

    def leave(self, entity: Entity) -> None:
        self._radii.pop(entity, None)
        self._steered_at.pop(entity, None)

    def avoiding(
        self, entity: Entity, wanted: Vector, now: Vector, room: float, surface: Surface | None
    ) -> Vector:
        """The velocity in the plane that is nearest to `wanted`, and clear of the others.

        It minds what it would meet within `room`, and the walls of `surface`.
        """
        if (tick := self._runtime.clock.tick) != self._tick or entity not in self._rows:
            self._sample()
        self._steered_at[entity], row = tick, self._rows[entity]
        if not (speed := wanted.xy.length):
            return wanted.xy
        here, circles, height = self._positions[row], self._circles, self._settings.level_height
        horizon = min(HORIZON, room / speed)
        offsets, radii = circles.centres - here[:2], circles.radii + circles.radii[row]
        reach = radii + horizon * (2.0 * speed + np.hypot(*circles.velocities.T))
        is_near = np.hypot(*offsets.T) < reach
        is_near &= np.abs(self._positions[:, 2] - here[2]) <= height
        is_near[row] = False
        near = Circles(*(each[is_near] for each in circles._replace(centres=offsets, radii=radii)))
        walls = surface.walls_near(here, speed * horizon, height) if surface else _NO_WALLS
        ends = walls[..., :2] - here[:2]
        best = clear_velocity(np.array(wanted.xy), np.array(now.xy), near, ends, horizon)
        return Vector(best.tolist())

    def draw(self) -> None:
        """Draw the circles and the navigation meshes' walls, if the scene asks for that."""
        if not (self._settings.simulates_obstacles and self._settings.shows_obstacles):
            return
        runtime, table = self._runtime, self._runtime.table
        for position, radius in zip(self._world_positions(), self._radii.values(), strict=True):
            ring = position + radius * _RING
            draw_lines(self._level, np.stack((ring[:-1], ring[1:]), axis=1).tolist(), _BLUE)
        for entity in (table.by_slot[slot] for slot in table.active_slots().tolist()):
            if is_navmesh(entity):
                walls = Surface.of_object(runtime, entity).mesh.walls()
                draw_lines(self._level, walls.tolist(), _BLUE)

    def _world_positions(self) -> Floats:
        self._runtime.graph.update()
        slots = np.array([each.slot for each in self._radii], np.intp)
        positions: Floats = self._runtime.graph.nodes.world[slots, :3, 3]
        return positions

    def _sample(self) -> None:
        """Read where they are. Their velocities are how they have moved since the last tick."""
        tick, positions = self._runtime.clock.tick, self._world_positions()
        velocities = np.zeros((len(positions), 2))
        if tick == self._tick + 1:
            before = np.array([self._rows.get(each, -1) for each in self._radii])
            moves = positions[before >= 0] - self._positions[before[before >= 0]]
            velocities[before >= 0] = moves[:, :2] * self._runtime.clock.rate
        yields = np.array([self._steered_at.get(each, -2) >= tick - 1 for each in self._radii])
        radii = np.array(list(self._radii.values()))
        self._circles = Circles(positions[:, :2], radii, velocities, yields)
        self._tick, self._positions = tick, positions
        self._rows = {each: row for row, each in enumerate(self._radii)}
