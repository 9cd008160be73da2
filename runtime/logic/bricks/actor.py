"""The object that a Steering actuator moves, and how each kind of object is given a velocity."""

from typing import Any

from mathutils import Vector

from ...scene.objects.body import physics_of, record_of
from ..bge.bodies import running_body
from ..bge.proxy import links_of
from ..bge.transforms import move

_HELD_BACK = 0.5  # A body with less than this share of its velocity may have met a wall.
_STOPPED = 0.1


class Actor:
    """A dynamic body, a character or a plain object, as it is in one tick."""

    def __init__(self, proxy: Any) -> None:
        self.proxy, self.position = proxy, Vector(links_of(proxy).transform.world_position())
        self.dt = 1.0 / proxy._adapter.runtime.clock.rate
        record = record_of(body) if (body := running_body(proxy)) else None
        self.is_dynamic = bool(record and record.mode == "dynamic")
        self._character = record.character if record and record.mode == "character" else None
        # Whether physics, and not steering, decides its height.
        self.walks = self.is_dynamic or bool(self._character and self._character.can_fall)

    def flattened(self, offset: Vector) -> Vector:
        """As much of an offset as steering can make up."""
        return offset.xy.to_3d() if self.walks else offset

    def is_blocked(self, given: Vector) -> bool:
        """Whether physics has all but stopped it, since it was given that velocity."""
        return bool(self.walks and self.proxy.getLinearVelocity().length < _STOPPED * given.length)

    def drive(self, velocity: Vector, locks_z: bool) -> None:
        if self.is_dynamic:
            now, body = self.proxy.getLinearVelocity(), self.proxy.playgraph.body
            if now.dot(velocity) < _HELD_BACK * velocity.length_squared:
                velocity = physics_of(body).swept_moves.along_walls(record_of(body), velocity)
            self.proxy.setLinearVelocity((velocity.x, velocity.y, 0.0 if locks_z else now.z))
        elif self._character:
            self._character.steer(velocity[:])
        else:
            move(self.proxy, (velocity * self.dt)[:], False)
