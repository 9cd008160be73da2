"""The Steering actuator, which moves its object towards another, away from it, or along a path."""

import math
from typing import Any

from mathutils import Vector

from ...core.errors import InvalidValueError
from ..bge.navmesh import Surface, draw_lines
from ..bge.proxy import entity_behind, links_of
from .actor import Actor
from .actuator import SCA_IActuator
from .attributes import Numbered, Setting, Target
from .brick import SCA_ILogicBrick
from .constants import BEHAVIORS, FACING_AXES
from .facing import facing_rotation, turned_towards
from .route import Route
from .walker import Walker

_WAYPOINT_RADIUS = 0.25  # BGE's. Among obstacles, nothing can aim at a corner more exactly.
_BLOCKED_RADIUS = 0.5  # A body that is wider than its mesh allows for cannot touch a corner.
_RED, _GREEN = (1.0, 0.0, 0.0), (0.0, 1.0, 0.0)


class _Mesh(Target):
    """A game object that has faces to walk on."""

    def _stored(self, brick: SCA_ILogicBrick, owner: str, label: str, value: Any) -> Any:
        entity = super()._stored(brick, owner, label, value)
        if entity and entity.definition.type != "MESH":
            name = entity.definition.name
            raise InvalidValueError(f'"{owner}": {label} must be a mesh, which "{name}" is not')
        return entity


class SCA_SteeringActuator(SCA_IActuator, kind="STEERING"):
    behavior, facingMode = Numbered("mode", BEHAVIORS), Numbered("facing", FACING_AXES)
    target, navmesh = Target(), _Mesh(field="navmesh")
    distance, velocity = Setting("distance"), Setting("velocity")
    acceleration, turnspeed = Setting("acceleration"), Setting("turn_speed")
    selfterminated, lockZVelocity = Setting("self_terminated"), Setting("lock_z_velocity")
    pathUpdatePeriod, enableVisualization = Setting("update_period"), Setting("visualize")
    pathLerpFactor = 0.0  # Scripts for the latest UPBGE may set it. It has no effect.

    def _prepare(self) -> None:
        self._is_on = False  # Also once it has terminated itself, until it is turned off.
        self._route = Route()
        self._walker: Walker | None = None
        self._direction, self._last_velocity = Vector(), Vector()

    @property
    def steeringVec(self) -> Vector:
        return self._direction.copy() if self._is_on else Vector()

    @property
    def path(self) -> list[Vector]:
        return [each.copy() for each in self._route.points]

    def _update(self, signal: bool | None) -> bool:
        if signal and not self._is_on:
            self._is_on = True
            if self._settings.mode == "PATH_FOLLOWING":
                self._walker_for_target()  # So that all who start together share one build.
            return True  # BGE only started its clock in this tick.
        target = None if signal is False else self._needed_target()
        if target is not None and (self._steer(target) or not self._settings.self_terminated):
            return True
        self._is_on &= signal is not False
        self._route.restart()
        self._last_velocity.zero()
        return False

    def _steer(self, target: Any) -> bool:
        """Move it for one tick. Returns whether it has further to go."""
        own, actor = self._settings, Actor(self.owner)
        offset = Vector(links_of(target).transform.world_position()) - actor.position
        heading, speed, room = None, own.velocity, math.inf
        if own.mode == "FLEE":
            if has_more := offset.xy.length < own.distance:
                heading = -offset
        elif own.mode == "SEEK":
            if has_more := (room := offset.xy.length - own.distance) > 0.0:
                heading = offset
        elif has_more := (room := offset.length - own.distance) > 0.0:
            heading, has_more = self._follow(actor, actor.position + offset)
            if heading is not None and self._route.is_finished:
                speed = min(speed, heading.length / actor.dt)  # Or it would shake about the end.
        if heading is None:
            self._direction.zero()
            self._last_velocity.zero()
            return bool(has_more)
        self._direction[:] = actor.flattened(heading).normalized()
        self._last_velocity[:] = velocity = self._velocity(actor, speed, room)
        self._face(actor, velocity)
        actor.drive(velocity, own.lock_z_velocity)
        return bool(has_more)

    def _follow(self, actor: Actor, goal: Vector) -> tuple[Vector | None, bool]:
        """The way to the next point of its path, if any, and whether it has further to go."""
        own, route, engine = self._settings, self._route, self._bricks.engine
        if own.navmesh is None and not engine.has_walkable_surface:
            self._report("has no navigation mesh to find a path on")
            return None, False
        if own.navmesh is not None and self._needed_target("navmesh") is None:
            return None, False
        now = self._bricks.tick * actor.dt
        if route.is_due(now, own.update_period / 1000) and (surface := self._surface()):
            keeps_height = engine.keeps_height_on_path
            points = surface.path(actor.position, goal, keeps_height and not actor.walks)
            route.replace(points, now, actor.position if keeps_height else None)
        if route.is_finished:
            return None, True
        is_loose = engine.steers_at_once or self._owner.entity in self._bricks.obstacles
        radius, step = _WAYPOINT_RADIUS * is_loose, own.velocity * actor.dt
        if actor.is_blocked(self._last_velocity):
            step = max(step, _BLOCKED_RADIUS)
        heading = route.advance(actor.position, radius, step, actor.flattened)
        if own.visualize:
            draw_lines(self._bricks.level, zip(route.points, route.points[1:], strict=False), _RED)
        return heading, not route.is_finished

    def _surface(self) -> Surface | None:
        """What it walks on. It reports a navigation mesh that it cannot use."""
        if walker := self._walker_for_target():
            return walker.surface()
        if self._settings.navmesh is None or (navmesh := self._needed_target("navmesh")) is None:
            return None
        return Surface.of_object(self._bricks.level.runtime, entity_behind(navmesh))

    def _walker_for_target(self) -> Walker | None:
        """Its part in the scene's own surface, if that is what it walks on."""
        if self._settings.navmesh is not None or not self._bricks.engine.has_walkable_surface:
            return None
        self._walker = self._walker or Walker(self._bricks.level.runtime, self._owner.entity)
        if (target := self._target()) is not None:
            self._walker.aim(entity_behind(target))
        return self._walker

    def _velocity(self, actor: Actor, speed: float, room: float) -> Vector:
        """This tick's, for an object that has `room` to go before it stops."""
        own, obstacles, entity = self._settings, self._bricks.obstacles, self._owner.entity
        is_sudden, gain = self._bricks.engine.steers_at_once, own.acceleration * actor.dt
        gain = gain if gain or is_sudden else math.inf
        if entity not in obstacles:
            limit = math.inf if is_sudden else self._last_velocity.length + gain
            return self._direction * min(speed, limit)
        # A path keeps within the walls by itself.
        walled = self._surface() if own.navmesh and own.mode != "PATH_FOLLOWING" else None
        wanted = self._direction * speed
        now = actor.proxy.getLinearVelocity() if actor.is_dynamic else self._last_velocity
        change = obstacles.avoiding(entity, wanted, now, room, walled) - now.xy
        if change.length > gain:
            change.length = gain
        velocity = Vector((now.x + change.x, now.y + change.y, wanted.z))
        for each, color in ((wanted, _RED), (velocity, _GREEN)) if own.visualize else ():
            self._bricks.level.draw_line(actor.position, actor.position + each, color)
        return velocity

    def _face(self, actor: Actor, velocity: Vector) -> None:
        own, owner = self._settings, actor.proxy
        surface = self._surface() if own.normal_up else None
        normal = surface.normal_at(actor.position) if surface else None
        if own.facing == "NONE" and normal is None:
            return
        if not self._bricks.engine.steers_at_once and own.mode == "PATH_FOLLOWING":
            velocity = velocity.xy.to_3d()  # Only Normal Up tilts it on a slope.
        now = owner.worldOrientation.to_quaternion()
        if (goal := facing_rotation(now, own.facing, velocity, normal)) is not None:
            if own.turn_speed and not self._bricks.engine.steers_at_once:
                goal = turned_towards(now, goal, math.radians(own.turn_speed) * actor.dt)
            owner.worldOrientation = goal
