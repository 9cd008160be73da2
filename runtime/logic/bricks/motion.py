"""The Motion actuator."""

from typing import Any

from mathutils import Vector

from .actuator import SCA_IActuator
from .attributes import Setting

_STILL = 0.0, 0.0, 0.0


class SCA_ObjectActuator(SCA_IActuator):
    dLoc, useLocalDLoc = Setting("location"), Setting("local_location")
    dRot, useLocalDRot = Setting("rotation"), Setting("local_rotation")
    force, useLocalForce = Setting("force"), Setting("local_force")
    torque, useLocalTorque = Setting("torque"), Setting("local_torque")
    linV, useLocalLinV = Setting("linear_velocity"), Setting("local_linear_velocity")
    angV, useLocalAngV = Setting("angular_velocity"), Setting("local_angular_velocity")
    damping = Setting("damping")

    _IGNORES_REPEATS = True

    def _prepare(self) -> None:
        self._mover: Any = None
        self._shares: dict[bool, float] = {}  # How far damping has got, linear and angular.
        self._has_walked = self._has_jumped = False
        self._on_changed()

    def _on_changed(self) -> None:
        own = self._set
        self._moves, self._turns = any(own.location), any(own.rotation)
        self._pushes = any((*own.force, *own.torque, *own.linear_velocity, *own.angular_velocity))
        self._walks = own.mode == "CHARACTER"
        self._on_owner_altered()

    def _on_owner_altered(self) -> None:
        if self._row is not None:
            self._row = None
            if self in self._bricks.working:
                self._bricks.reorder()

    def _update(self, news: bool | None) -> bool:
        if news is False:
            self._let_go()
            return False
        own, mover = self._set, self._mover
        if mover is None:
            mover = self._mover = self.owner
        if self._walks and (character := self._character()):
            self._walk(character)
        else:
            if self._pushes and not self._walks:
                self._push(mover)
            if self._moves:
                mover._move(own.location, own.local_location)
        if self._turns:
            mover._turn(own.rotation, own.local_rotation)
        return True

    def _let_go(self) -> None:
        is_last = self._has_walked and self._board.walked_at != self._bricks.tick
        if is_last and (character := self._character()):
            character.walkDirection = _STILL
        self._shares, self._has_walked, self._has_jumped = {}, False, False

    def _push(self, mover: Any) -> None:
        own = self._set
        if any(own.force):
            mover.applyForce(own.force, own.local_force)
        if any(own.torque):
            mover.applyTorque(own.torque, own.local_torque)
        if any(own.linear_velocity):
            local, wanted = own.local_linear_velocity, Vector(own.linear_velocity)
            now = mover.getLinearVelocity(local)
            mover.setLinearVelocity(
                now + wanted if own.add else self._eased(False, now, wanted), local
            )
        if any(own.angular_velocity):
            local, wanted = own.local_angular_velocity, Vector(own.angular_velocity)
            mover.setAngularVelocity(
                self._eased(True, mover.getAngularVelocity(local), wanted), local
            )

    def _eased(self, is_angular: bool, now: Vector, wanted: Vector) -> Vector:
        """From as much of it as the body had when the actuator came on."""
        if not (self._set.damping and wanted.length_squared):
            return wanted
        share = self._shares.get(is_angular, now.dot(wanted) / wanted.length_squared)
        self._shares[is_angular] = share = min(share + 1.0 / self._set.damping, 1.0)
        return wanted * share

    def _character(self) -> Any:
        if (character := self._bricks.api.constraints.getCharacter(self.owner)) is None:
            self._complain("moves it plainly, since it is no character", "Make it a Character")
        return character

    def _walk(self, character: Any) -> None:
        """One that only jumps or turns leaves the walk to the others."""
        own, board, tick = self._set, self._board, self._bricks.tick
        if self._moves or self._has_walked:
            step = (
                self._mover.getAxisVect(own.location)
                if own.local_location
                else Vector(own.location)
            )
            if own.add and board.walked_at == tick and (before := character.walkDirection).length:
                step = (before + step).normalized() * before.length
            character.walkDirection, board.walked_at, self._has_walked = step, tick, self._moves
        if own.jump:
            if not self._has_jumped:
                character.jump()
            self._has_jumped = not (self._has_jumped and character.onGround)
