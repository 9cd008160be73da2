"""A game object's forces and velocities. Reading one never starts the simulation."""

from __future__ import annotations

import math
from functools import partial
from typing import TYPE_CHECKING, Any

from mathutils import Vector

from ...core.checks import checked_number
from ...scene.objects import entity_of
from ...scene.objects.body import record_of, set_velocity
from .actions import Actions
from .arguments import as_triple
from .live_math import refresh_held

if TYPE_CHECKING:
    from ...scene.objects.body import Body

_STILL = 0.0, 0.0, 0.0
_SAME_POINT = 1e-6  # As a share of its distance from the world's origin: float32's rounding.


def _velocity(name: str, is_angular: bool, reads_local: bool, writes_local: bool) -> Any:
    def read(self: Motion) -> Any:
        get = partial(self._velocity, is_angular, reads_local)
        return self._live(name, get, partial(self._set_velocity, name, is_angular, reads_local))

    def write(self: Motion, velocity: Any) -> None:
        if (link := self._linked().get(name)) is None or velocity is not link.value:
            self._set_velocity(name, is_angular, writes_local, velocity)

    return property(read, write)


def _speed_limit(name: str, index: int) -> Any:
    def read(self: Motion) -> float:
        return self._scene._bodies.note(self._obj).speeds[index]

    def write(self: Motion, speed: Any) -> None:
        note = self._scene._bodies.note(self._obj)
        note.speeds[index] = checked_number(self._obj.name, name, speed, 0.0, 1e9)
        self._scene._bodies.limited[entity_of(self._obj)] = note
        self._scene._bodies.catch_up()

    return property(read, write)


class Motion(Actions):
    __slots__ = ()

    worldLinearVelocity = _velocity("worldLinearVelocity", False, False, False)
    localLinearVelocity = _velocity("localLinearVelocity", False, True, True)
    linearVelocity = _velocity("linearVelocity", False, True, False)
    worldAngularVelocity = _velocity("worldAngularVelocity", True, False, False)
    localAngularVelocity = _velocity("localAngularVelocity", True, True, True)
    angularVelocity = _velocity("angularVelocity", True, True, False)

    linVelocityMin = _speed_limit("linVelocityMin", 0)
    linVelocityMax = _speed_limit("linVelocityMax", 1)
    angularVelocityMin = _speed_limit("angularVelocityMin", 2)
    angularVelocityMax = _speed_limit("angularVelocityMax", 3)

    def getLinearVelocity(self, local: bool = False) -> Vector:
        return Vector(self._velocity(False, local))

    def getAngularVelocity(self, local: bool = False) -> Vector:
        return Vector(self._velocity(True, local))

    def setLinearVelocity(self, velocity: Any, local: bool = False) -> None:
        self._set_velocity("setLinearVelocity", False, local, velocity)

    def setAngularVelocity(self, velocity: Any, local: bool = False) -> None:
        self._set_velocity("setAngularVelocity", True, local, velocity)

    def getVelocity(self, point: Any = _STILL) -> Vector:
        """`point` is measured from the object, along the world's axes."""
        offset = as_triple(self._obj.name, "point", point)
        body = self._running_body()
        return body.velocity_at(self._beside(offset)) if body else Vector()

    def applyForce(self, force: Any, local: bool = False) -> None:
        force = as_triple(self._obj.name, "force", force)
        if body := self._heeding("applyForce", force):
            body.apply_force(force, local=local)

    def applyTorque(self, torque: Any, local: bool = False) -> None:
        torque = as_triple(self._obj.name, "torque", torque)
        if body := self._heeding("applyTorque", torque, is_angular=True):
            body.apply_torque(torque, local=local)

    def applyImpulse(self, point: Any, impulse: Any, local: bool = False) -> None:
        """A `local` point is measured from the object but, as it was, along the world's axes."""
        point = as_triple(self._obj.name, "point", point)
        impulse = as_triple(self._obj.name, "impulse", impulse)
        if body := self._heeding("applyImpulse", impulse):
            origin, point = self._beside(_STILL), self._beside(point) if local else point
            # The origin was the centre of mass, so scripts name it for a push with no spin.
            is_central = math.dist(point, origin) <= _SAME_POINT * (1.0 + math.hypot(*origin))
            body.apply_impulse(impulse, None if is_central else point, local=local)
            refresh_held(self._linked().all)

    def _running_body(self) -> Body | None:
        return self._obj.body if self._scene._bodies.is_simulated(self._obj) else None

    def _tune(self, member: str, setting: str, value: Any) -> None:
        if self._scene._level.runtime.physics.is_off:
            self._warn(member, "physics is off, so this does nothing")
        else:
            setattr(self._obj.body, setting, value)

    def _heeding(self, member: str, vector: Any, is_angular: bool = False) -> Body | None:
        body = self._running_body()
        if body is None and self._scene._level.runtime.physics.is_off:
            why = "physics is off"
        elif not (body and body.dynamic):
            why = "it is not a dynamic body, or is suspended, parented or animated"
        elif is_angular and body.type != "RIGID_BODY":
            why = "only a Rigid Body is turned by physics"
        else:
            return body
        if any(vector):
            self._warn(member, f"{why}, so this does nothing")
        return None

    def _velocity(self, is_angular: bool, is_local: bool) -> Any:
        body = self._running_body()
        return record_of(body).velocity(is_angular, is_local) if body else _STILL

    def _set_velocity(self, member: str, is_angular: bool, is_local: bool, velocity: Any) -> None:
        velocity = as_triple(self._obj.name, member, velocity)
        if body := self._heeding(member, velocity, is_angular):
            set_velocity(body, velocity, is_angular, is_local)
            refresh_held(self._linked().all)

    def _beside(self, offset: Any) -> list[float]:
        position = self._linked().transform.world_position()
        return [a + b for a, b in zip(position, offset, strict=True)]
