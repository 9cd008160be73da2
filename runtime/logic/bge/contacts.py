"""A contact point of two objects, as collision callbacks are given it."""

from mathutils import Vector

from ...core.maths.scalar_rotation import conjugate, rotated
from ...scene.objects import GameObject
from ...scene.objects.body import Collision, record_of


class KX_CollisionContactPoint:
    __slots__ = ("_collision", "_obj")

    def __init__(self, obj: GameObject, collision: Collision) -> None:
        self._obj, self._collision = obj, collision

    @property
    def worldPoint(self) -> Vector:
        return self._collision.position.copy()

    @property
    def normal(self) -> Vector:
        """The direction into the other object."""
        return -self._collision.normal

    @property
    def appliedImpulse(self) -> float:
        return self._collision.impulse

    @property
    def localPointA(self) -> Vector:
        return self._local_point(self._obj)

    @property
    def localPointB(self) -> Vector:
        return self._local_point(self._collision.object)

    @property
    def combinedFriction(self) -> float:
        return float(self._obj.body.friction * self._collision.object.body.friction)

    @property
    def combinedRollingFriction(self) -> float:
        own, its = (record_of(each.body).settings for each in (self._obj, self._collision.object))
        return own.rolling_friction * its.friction + its.rolling_friction * own.friction

    @property
    def combinedRestitution(self) -> float:
        return float(self._obj.body.bounce * self._collision.object.body.bounce)

    def _local_point(self, obj: GameObject) -> Vector:
        transform = record_of(obj.body).transform
        offset = self._collision.position - Vector(transform.world_position())
        return Vector(rotated(conjugate(transform.world_rotation()), offset[:]))
