"""What `bge.constraints.getCharacter` gives."""

from __future__ import annotations

from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np
from mathutils import Vector

from ...core.checks import checked_number
from ...scene.objects.body import controller_of, in_world, physics_of
from .arguments import as_triple

if TYPE_CHECKING:
    from ...scene.objects.body import Character
    from .game_object import KX_GameObject


def _setting(name: str) -> Any:
    return property(
        lambda self: getattr(self._character, name),
        lambda self, value: setattr(self._character, name, value),
    )


class KX_CharacterWrapper:
    __slots__ = ("_character", "_owner")

    fallSpeed, jumpSpeed = _setting("fall_speed"), _setting("jump_speed")
    maxJumps, maxSlope = _setting("max_jumps"), _setting("max_slope")

    def __init__(self, owner: KX_GameObject, character: Character) -> None:
        self._owner, self._character = owner, character

    @property
    def onGround(self) -> bool:
        return self._character.on_ground

    @property
    def jumpCount(self) -> int:
        return self._character.jumps

    @property
    def gravity(self) -> Vector:
        return Vector(self._owner._gravity())

    @gravity.setter
    def gravity(self, gravity: Any) -> None:
        """In 2.79 it was a number, for the pull downwards."""
        is_number = isinstance(gravity, Real)
        self._owner._set_gravity((0.0, 0.0, -gravity) if is_number else gravity)

    @property
    def walkDirection(self) -> Vector:
        """In metres a tick."""
        return Vector((controller_of(self._character).walk * self._tick()).tolist())

    @walkDirection.setter
    def walkDirection(self, step: Any) -> None:
        step = as_triple(self._owner.name, "walkDirection", step)
        self._character.walk = [each / self._tick() for each in step]
        controller_of(self._character).timed_seconds = 0.0

    def jump(self) -> None:
        self._character.jump()

    def setVelocity(self, velocity: Any, time: float, local: bool = False) -> None:
        """In metres a second, in place of `walkDirection` until that is set again."""
        seconds = checked_number(self._owner.name, "time", time, 0.0)
        wanted = in_world(self._owner._obj.body, "velocity", velocity, local)
        character = controller_of(self._character)
        # Less half a tick, so that rounding cannot add one.
        character.timed_seconds = max(seconds - self._tick() / 2, min(seconds, self._tick() / 2))
        character.walk, character.timed_velocity = np.zeros(3), np.array(wanted)

    def reset(self) -> None:
        self.walkDirection = Vector()
        controller_of(self._character).vertical_speed = 0.0

    def _tick(self) -> float:
        return physics_of(self._character).simulation.dt
