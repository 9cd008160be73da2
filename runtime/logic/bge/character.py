"""A character controller, as `bge.constraints.getCharacter` gives it."""

from numbers import Real
from typing import Any

import numpy as np
from mathutils import Vector

from ...core.checks import checked_number
from ...scene.objects.body import Character, controller_of, in_world, physics_of
from .arguments import as_triple
from .dynamics import gravity_of, set_gravity
from .proxy import ObjectProxy
from .values import forwarded, read_only


class KX_CharacterWrapper:
    __slots__ = ("_character", "_owner")

    onGround, jumpCount = read_only("_character.on_ground"), read_only("_character.jumps")
    fallSpeed, jumpSpeed = forwarded("_character.fall_speed"), forwarded("_character.jump_speed")
    maxJumps, maxSlope = forwarded("_character.max_jumps"), forwarded("_character.max_slope")

    def __init__(self, owner: ObjectProxy, character: Character) -> None:
        self._owner, self._character = owner, character

    @property
    def gravity(self) -> Any:
        gravity = gravity_of(self._owner)
        is_number = self._owner._adapter.runtime.converted.engine.character_gravity_is_number
        return -gravity[2] if is_number else Vector(gravity)

    @gravity.setter
    def gravity(self, gravity: Any) -> None:
        """Take a vector, or as in 2.79 a number for the pull downwards."""
        is_number = isinstance(gravity, Real)
        set_gravity(self._owner, (0.0, 0.0, -gravity) if is_number else gravity)

    @property
    def walkDirection(self) -> Vector:
        """Its walk, in metres a substep."""
        return Vector((controller_of(self._character).walk * self._substep()).tolist())

    @walkDirection.setter
    def walkDirection(self, step: Any) -> None:
        step = as_triple(self._owner._obj.name, "walkDirection", step)
        self._character.walk = [each / self._substep() for each in step]
        controller_of(self._character).timed_seconds = 0.0

    def jump(self) -> None:
        self._character.jump()

    def setVelocity(self, velocity: Any, time: float, local: bool = False) -> None:
        """Move it in metres a second, in place of `walkDirection` until that is set again."""
        seconds = checked_number(self._owner._obj.name, "time", time, 0.0)
        wanted = in_world(self._owner._obj.body, "velocity", velocity, local)
        character = controller_of(self._character)
        # Less half a tick, so that rounding cannot add one.
        character.timed_seconds = max(seconds - self._dt() / 2, min(seconds, self._dt() / 2))
        character.walk, character.timed_velocity = np.zeros(3), np.array(wanted)

    def reset(self) -> None:
        self.walkDirection = Vector()
        self._character.vertical_speed = 0.0

    def _substep(self) -> float:
        return self._dt() / physics_of(self._character).simulation.logic_substeps

    def _dt(self) -> float:
        return physics_of(self._character).simulation.dt
