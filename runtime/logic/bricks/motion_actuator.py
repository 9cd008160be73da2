"""The Motion actuator, which moves, rotates or pushes its object, or walks a character."""

from typing import Any

from mathutils import Vector

from ..bge.transforms import move, rotate
from .actuator import SCA_IActuator
from .attributes import Setting

_STILL = 0.0, 0.0, 0.0


class SCA_ObjectActuator(SCA_IActuator, kind="MOTION"):
    dLoc, useLocalDLoc = Setting("location"), Setting("local_location")
    dRot, useLocalDRot = Setting("rotation"), Setting("local_rotation")
    force, useLocalForce = Setting("force"), Setting("local_force")
    torque, useLocalTorque = Setting("torque"), Setting("local_torque")
    linV, useLocalLinV = Setting("linear_velocity"), Setting("local_linear_velocity")
    angV, useLocalAngV = Setting("angular_velocity"), Setting("local_angular_velocity")
    damping = Setting("damping")

    _IGNORES_REPEATS = True

    def _prepare(self) -> None:
        self._proxy: Any = None
        self._fractions: dict[bool, float] = {}  # How far damping has got, linear and angular.
        self._has_walked = self._has_jumped = False
        self._on_changed()

    def _on_changed(self) -> None:
        own = self._settings
        self._moves, self._rotates = any(own.location), any(own.rotation)
        self._pushes = any((*own.force, *own.torque, *own.linear_velocity, *own.angular_velocity))
        self._walks = own.mode == "CHARACTER"
        self._on_owner_altered()

    def _on_owner_altered(self) -> None:
        if self._batch_row is not None:
            self._batch_row = None
            if self in self._bricks.active:
                self._bricks.reorder()

    def _update(self, signal: bool | None) -> bool:
        if signal is False:
            self._deactivate()
            return False
        own, proxy = self._settings, self._proxy
        if proxy is None:
            proxy = self._proxy = self.owner
        if self._walks and (character := self._character()):
            self._walk(character)
        else:
            if self._pushes and not self._walks:
                self._push(proxy)
            if self._moves:
                move(proxy, own.location, own.local_location)
        if self._rotates:
            rotate(proxy, own.rotation, own.local_rotation)
        return True

    def _deactivate(self) -> None:
        is_last = self._has_walked and self._owner.walked_at != self._bricks.tick
        if is_last and (character := self._character()):
            character.walkDirection = _STILL
        self._fractions, self._has_walked, self._has_jumped = {}, False, False

    def _push(self, proxy: Any) -> None:
        own = self._settings
        if any(own.force):
            proxy.applyForce(own.force, own.local_force)
        if any(own.torque):
            proxy.applyTorque(own.torque, own.local_torque)
        if any(own.linear_velocity):
            local, wanted = own.local_linear_velocity, Vector(own.linear_velocity)
            now = proxy.getLinearVelocity(local)
            velocity = now + wanted if own.add else self._damped(False, now, wanted)
            proxy.setLinearVelocity(velocity, local)
        if any(own.angular_velocity):
            local, wanted = own.local_angular_velocity, Vector(own.angular_velocity)
            now = proxy.getAngularVelocity(local)
            proxy.setAngularVelocity(self._damped(True, now, wanted), local)

    def _damped(self, is_angular: bool, now: Vector, wanted: Vector) -> Vector:
        """This tick's velocity, rising from as much as the body had when the actuator came on."""
        if not (self._settings.damping and wanted.length_squared):
            return wanted
        part = self._fractions.get(is_angular, now.dot(wanted) / wanted.length_squared)
        self._fractions[is_angular] = part = min(part + 1.0 / self._settings.damping, 1.0)
        return wanted * part

    def _character(self) -> Any:
        if (character := self._bricks.api.constraints.getCharacter(self.owner)) is None:
            self._report("moves it plainly, since it is no character", "Make it a Character")
        return character

    def _walk(self, character: Any) -> None:
        """Walk and jump. One that only jumps or rotates leaves the walk to the others."""
        own, owner, tick = self._settings, self._owner, self._bricks.tick
        if self._moves or self._has_walked:
            step = (self._proxy.getAxisVect if own.local_location else Vector)(own.location)
            if own.add and owner.walked_at == tick and (before := character.walkDirection).length:
                step = (before + step).normalized() * before.length
            character.walkDirection, owner.walked_at, self._has_walked = step, tick, self._moves
        if own.jump:
            if not self._has_jumped:
                character.jump()
            self._has_jumped = not (self._has_jumped and character.onGround)
