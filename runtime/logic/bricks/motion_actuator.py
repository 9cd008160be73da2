"""The Motion actuator, which moves, rotates or pushes its object, or walks a character."""

from typing import Any

from mathutils import Vector

from ...core.errors import InvalidValueError
from ..bge.transforms import move, rotate
from .actuator import SCA_IActuator
from .attributes import Setting, Target

_STILL = 0.0, 0.0, 0.0


def _force_limit(index: int) -> Any:
    """A servo's least and greatest force on an axis, and whether they count."""
    switch = Setting(f"limit_{'xyz'[index]}")

    def read(self: Any) -> list[Any]:
        own = self._settings
        return [own.least[index], own.most[index], switch.__get__(self, type(self))]

    def write(self: Any, limit: Any) -> None:
        if not (hasattr(limit, "__len__") and len(limit) == 3):
            wanted = "a force limit is two numbers and a switch"
            raise InvalidValueError(f'"{self._owner.obj.name}": {wanted}, not {limit!r}')
        for name, force in zip(("least", "most"), limit, strict=False):
            forces = getattr(self._settings, name)
            Setting(name).__set__(self, (*forces[:index], force, *forces[index + 1 :]))
        switch.__set__(self, limit[2])

    return property(read, write)


class SCA_ObjectActuator(SCA_IActuator, kind="MOTION"):
    dLoc, useLocalDLoc = Setting("location"), Setting("local_location")
    dRot, useLocalDRot = Setting("rotation"), Setting("local_rotation")
    force, useLocalForce = Setting("force"), Setting("local_force")
    torque, useLocalTorque = Setting("torque"), Setting("local_torque")
    linV, useLocalLinV = Setting("linear_velocity"), Setting("local_linear_velocity")
    angV, useLocalAngV = Setting("angular_velocity"), Setting("local_angular_velocity")
    damping, pid, reference = Setting("damping"), Setting("pid"), Target()
    forceLimitX, forceLimitY, forceLimitZ = map(_force_limit, range(3))

    _IGNORES_REPEATS = True
    _error = _error_sum = Vector().freeze()  # Of a servo.

    def _prepare(self) -> None:
        self._proxy: Any = None
        self._fractions: dict[bool, float] = {}  # How far damping has got, linear and angular.
        self._has_walked = self._has_jumped = False
        self._on_changed()

    def _on_changed(self) -> None:
        own = self._settings
        self._moves, self._rotates = any(own.location), any(own.rotation)
        self._pushes = any((*own.force, *own.torque, *own.linear_velocity, *own.angular_velocity))
        self._walks, self._is_servo = own.mode == "CHARACTER", own.mode.endswith("SERVO")
        if self._is_servo:
            self._moves = self._rotates = self._pushes = False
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
        elif self._is_servo:
            self._servo(proxy)
        else:
            if self._pushes and not self._walks:
                self._push(proxy)
            if self._moves:
                move(proxy, own.location, own.local_location)
        if self._rotates:
            rotate(proxy, own.rotation, own.local_rotation)
        return True

    def _deactivate(self) -> None:
        is_last = (
            self._owner.walked_at != self._bricks.tick or self._bricks.engine.walk_is_always_set
        )
        if self._has_walked and is_last and (character := self._character()):
            character.walkDirection = _STILL
        if self._is_servo:
            self._error = self._error_sum = Vector()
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

    def _servo(self, proxy: Any) -> None:
        """Push towards the wanted velocity: a PID controller, whose unit of time is a tick."""
        own = self._settings
        if not proxy.mass:
            return
        is_angular, other = own.mode == "ANGULAR_SERVO", self._target()
        if is_angular:
            local, wanted = own.local_angular_velocity, own.angular_velocity
            now = proxy.getAngularVelocity() - (other.getAngularVelocity() if other else Vector())
        else:
            local, wanted = own.local_linear_velocity, own.linear_velocity
            now = proxy.getLinearVelocity()
            if other:
                now -= other.getVelocity(proxy.worldPosition - other.worldPosition)
        error = Vector(wanted) - (now @ proxy.worldOrientation if local else now)
        total, (p, i, d) = self._error_sum + error, own.pid
        force = p * error + i * total + d * (error - self._error)
        force *= proxy.localInertia if is_angular else proxy.mass
        for axis, is_limited in enumerate((own.limit_x, own.limit_y, own.limit_z)):
            if is_limited and not own.least[axis] <= force[axis] <= own.most[axis]:
                force[axis] = own.most[axis] if force[axis] > own.most[axis] else own.least[axis]
                total[axis] = self._error_sum[axis]  # Or it would wind up while it is held back.
        self._error, self._error_sum = error, total
        setattr(own, "torque" if is_angular else "force", force[:])  # Scripts read it there.
        (proxy.applyTorque if is_angular else proxy.applyForce)(force, local)

    def _character(self) -> Any:
        if (character := self._bricks.api.constraints.getCharacter(self.owner)) is None:
            self._report("moves it plainly, since it is no character", "Make it a Character")
        return character

    def _walk(self, character: Any) -> None:
        """Walk and jump. One that only jumps or rotates may leave the walk to the others."""
        own, owner, tick = self._settings, self._owner, self._bricks.tick
        always = self._bricks.engine.walk_is_always_set
        if always or self._moves or self._has_walked:
            step = (self._proxy.getAxisVect if own.local_location else Vector)(own.location)
            # Not by `walkDirection`, which an old engine applied in each physics substep.
            walker, rate = owner.obj.body.character, self._bricks.level.runtime.clock.rate
            assert walker
            step *= rate
            before = Vector(walker.walk[:])
            if own.add and (always or owner.walked_at == tick) and before.length:
                step = (before + step).normalized() * before.length
            character.walkDirection = _STILL  # This ends a `setVelocity`.
            walker.walk, owner.walked_at, self._has_walked = step, tick, always or self._moves
        if own.jump:
            if not self._has_jumped:
                character.jump()
            self._has_jumped = not (self._has_jumped and character.onGround)
