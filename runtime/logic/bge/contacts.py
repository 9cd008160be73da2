"""Where two objects touch."""

from __future__ import annotations

from typing import TYPE_CHECKING

from mathutils import Vector

from ...core.maths.scalar_rotation import conjugate, rotated
from ...scene.objects import GameObject
from ...scene.objects.body import record_of

if TYPE_CHECKING:
    from ...scene.objects.body import Collision


class KX_CollisionContactPoint:
    __slots__ = ("_collision", "_obj")

    def __init__(self, obj: GameObject, collision: Collision) -> None:
        self._obj, self._collision = obj, collision

    @property
    def worldPoint(self) -> Vector:
        return self._collision.position.copy()

    @property
    def normal(self) -> Vector:
        """Into the other object."""
        return -self._collision.normal

    @property
    def appliedImpulse(self) -> float:
        return self._collision.impulse

    @property
    def localPointA(self) -> Vector:
        return self._seen_from(self._obj)

    @property
    def localPointB(self) -> Vector:
        return self._seen_from(self._collision.object)

    @property
    def combinedFriction(self) -> float:
        return float(self._obj.body.friction * self._collision.object.body.friction)

    @property
    def combinedRestitution(self) -> float:
        return float(self._obj.body.bounce * self._collision.object.body.bounce)

    def _seen_from(self, obj: GameObject) -> Vector:
        placement = record_of(obj.body).transform
        offset = self._collision.position - Vector(placement.world_position())
        return Vector(rotated(conjugate(placement.world_rotation()), offset[:]))
