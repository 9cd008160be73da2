"""The part of a game object that has its forces and velocities."""

import math
from functools import partial
from typing import Any

from mathutils import Vector

from ...scene.objects.body import Body, record_of, set_velocity
from .arguments import as_triple
from .bodies import running_body
from .live_math import refresh_held
from .proxy import ObjectProxy, links_of, warn

_STILL = 0.0, 0.0, 0.0
_SAME_POINT = 1e-6  # As a fraction of its distance from the world's origin: float32's rounding.


def _velocity(name: str, is_angular: bool, reads_local: bool, writes_local: bool) -> Any:
    def read(self: "Motion") -> Any:
        get = partial(self._velocity, is_angular, reads_local)
        put = partial(self._set_velocity, name, is_angular, reads_local)
        return links_of(self).vector(name, get, put)

    def write(self: "Motion", velocity: Any) -> None:
        if (link := links_of(self).get(name)) is None or velocity is not link.value:
            self._set_velocity(name, is_angular, writes_local, velocity)

    return property(read, write)


class Motion(ObjectProxy):
    __slots__ = ()

    worldLinearVelocity = _velocity("worldLinearVelocity", False, False, False)
    localLinearVelocity = _velocity("localLinearVelocity", False, True, True)
    linearVelocity = _velocity("linearVelocity", False, True, False)
    worldAngularVelocity = _velocity("worldAngularVelocity", True, False, False)
    localAngularVelocity = _velocity("localAngularVelocity", True, True, True)
    angularVelocity = _velocity("angularVelocity", True, True, False)

    def getLinearVelocity(self, local: bool = False) -> Vector:
        return Vector(self._velocity(False, local))

    def getAngularVelocity(self, local: bool = False) -> Vector:
        return Vector(self._velocity(True, local))

    def setLinearVelocity(self, velocity: Any, local: bool = False) -> None:
        self._set_velocity("setLinearVelocity", False, local, velocity)

    def setAngularVelocity(self, velocity: Any, local: bool = False) -> None:
        self._set_velocity("setAngularVelocity", True, local, velocity)

    def getVelocity(self, point: Any = _STILL) -> Vector:
        """The velocity at a point, which is measured from the object along the world's axes."""
        offset = as_triple(self._obj.name, "point", point)
        body = running_body(self)
        return body.velocity_at(self._offset_point(offset)) if body else Vector()

    def applyForce(self, force: Any, local: bool = False) -> None:
        force = as_triple(self._obj.name, "force", force)
        if body := self._dynamic_body("applyForce", force):
            body.apply_force(force, local=local)

    def applyTorque(self, torque: Any, local: bool = False) -> None:
        torque = as_triple(self._obj.name, "torque", torque)
        if body := self._dynamic_body("applyTorque", torque, is_angular=True):
            body.apply_torque(torque, local=local)

    def applyImpulse(self, point: Any, impulse: Any, local: bool = False) -> None:
        """Push it. A `local` point is from the object but, as in BGE, along the world's axes."""
        point = as_triple(self._obj.name, "point", point)
        impulse = as_triple(self._obj.name, "impulse", impulse)
        if body := self._dynamic_body("applyImpulse", impulse):
            origin = self._offset_point(_STILL)
            point = self._offset_point(point) if local else point
            # The origin was the centre of mass, so scripts name it for a push with no spin.
            is_central = math.dist(point, origin) <= _SAME_POINT * (1.0 + math.hypot(*origin))
            body.apply_impulse(impulse, None if is_central else point, local=local)
            refresh_held(links_of(self).all)

    def _dynamic_body(self, member: str, vector: Any, is_angular: bool = False) -> Body | None:
        """Its body, if a force can move that. Otherwise it warns, unless the vector is zero."""
        body = running_body(self)
        if body is None and self._adapter.runtime.physics.is_off:
            why = "physics is off"
        elif not (body and body.dynamic):
            why = "it is not a dynamic body, or is suspended, parented or animated"
        elif is_angular and not record_of(body).can_spin:
            why = "only a Rigid Body is turned by physics"
        else:
            return body
        if any(vector):
            warn(self, member, f"{why}, so this does nothing")
        return None

    def _velocity(self, is_angular: bool, is_local: bool) -> Any:
        body = running_body(self)
        return record_of(body).velocity(is_angular, is_local) if body else _STILL

    def _set_velocity(self, member: str, is_angular: bool, is_local: bool, velocity: Any) -> None:
        velocity = as_triple(self._obj.name, member, velocity)
        if body := self._dynamic_body(member, velocity, is_angular):
            set_velocity(body, velocity, is_angular, is_local)
            refresh_held(links_of(self).all)

    def _offset_point(self, offset: Any) -> list[float]:
        position = links_of(self).transform.world_position()
        return [a + b for a, b in zip(position, offset, strict=True)]
