"""The part of a game object that has its position, rotation and scale."""

from math import dist, hypot
from typing import Any

from mathutils import Vector

from ...core.checks import checked_number
from ...core.errors import NotFiniteError
from ...core.maths.scalar_rotation import Triple, conjugate, from_axes, rotated, rotation_rows
from ...core.maths.vectors import cross
from ...scene.objects import slot_of
from .arguments import as_triple, as_whole_number
from .live_math import refresh_held
from .proxy import ObjectProxy, as_point, carry_on, links_of, warn

# Shorter than this, a vector has no direction that was meant.
_NO_LENGTH = 1e-10
# The sine of the angle within which float32 cannot tell two directions apart.
_PARALLEL = 1e-6


def _attribute(name: str, written: str = "") -> Any:
    """A live attribute that reads `name`, and writes the same or `written`."""
    written = written or name
    is_triple = name.endswith(("Position", "Scale"))

    # These two run for thousands of objects a tick, and so call as little as they can.
    def read(self: ObjectProxy) -> Any:
        try:
            links = self._links
        except AttributeError:
            links = links_of(self)
        link = links[name]
        link.refresh(link.value)
        links.in_scene[link] = None
        return link.value

    def write(self: ObjectProxy, value: Any) -> None:
        try:
            link = self._links[written]
        except AttributeError:
            link = links_of(self)[written]
        if value is link.value:  # The second half of `+=`.
            return
        try:
            if not is_triple:
                link.assign(value)
                return
            if not (isinstance(value, Vector) and len(numbers := value[:]) == 3):
                numbers = as_triple(self._obj.name, written, value)
            link.write(numbers)
        except NotFiniteError as error:
            carry_on(self, written, error)
        refresh_held(link.siblings)

    return property(read, write)


class Transforms(ObjectProxy):
    __slots__ = ()

    worldPosition, localPosition = _attribute("worldPosition"), _attribute("localPosition")
    worldScale, localScale = _attribute("worldScale"), _attribute("localScale")
    worldOrientation = _attribute("worldOrientation")
    localOrientation = _attribute("localOrientation")
    worldTransform, localTransform = _attribute("worldTransform"), _attribute("localTransform")
    position = _attribute("worldPosition", written="localPosition")
    orientation = _attribute("worldOrientation", written="localOrientation")
    scaling = _attribute("worldScale", written="localScale")

    @property
    def timeOffset(self) -> float:
        return links_of(self).transform.slow_offset()

    @timeOffset.setter
    def timeOffset(self, offset: float) -> None:
        offset = checked_number(self._obj.name, "timeOffset", offset, 0.0)
        if offset and self._obj.parent is None:
            warn(self, "timeOffset", "it has no parent to lag behind")
        links_of(self).transform.set_slow_offset(offset)

    def applyMovement(self, movement: Any, local: bool = False) -> None:
        try:
            move(self, as_triple(links_of(self).name, "movement", movement), local)
        except NotFiniteError as error:
            carry_on(self, "applyMovement", error)

    def applyRotation(self, rotation: Any, local: bool = False) -> None:
        try:
            rotate(self, as_triple(links_of(self).name, "rotation", rotation), local)
        except NotFiniteError as error:
            carry_on(self, "applyRotation", error)

    def alignAxisToVect(self, vect: Any, axis: int = 2, factor: float = 1.0) -> None:
        """Rotate about the axis before that one (Z for X, X for Y, Y for Z) as far as it can."""
        links, name = links_of(self), self._obj.name
        try:
            goal = _direction(as_triple(name, "vect", vect))
        except NotFiniteError as error:
            carry_on(self, "alignAxisToVect", error)
            return
        axis = as_whole_number(name, "axis", axis, 0, 2)
        blend = min(checked_number(name, "factor", factor), 1.0)
        axes: list[Any] = list(rotation_rows(conjugate(links.transform.world_rotation())))
        if goal is None:
            warn(self, "alignAxisToVect", "it was given a zero vector, and stays as it is")
        elif blend > 0.0:
            between = [a + blend * (b - a) for a, b in zip(axes[axis], goal, strict=True)]
            axes[axis] = aim = _direction(between) or goal
            second = _direction(cross(axes[axis - 1], aim), _PARALLEL)
            axes[axis - 2] = second = second or _direction(cross(axes[axis - 2], aim))
            axes[axis - 1] = cross(aim, second)
            links.transform.set_world_rotation(from_axes(*axes))
            refresh_held(links.all)

    def getAxisVect(self, vect: Any) -> Vector:
        links = links_of(self)
        vector = as_triple(links.name, "vect", vect)
        return Vector(rotated(links.transform.world_rotation(), vector))

    def getDistanceTo(self, other: Any) -> float:
        return dist(links_of(self).transform.world_position(), as_point(self, "other", other))

    def getVectTo(self, other: Any) -> tuple[float, Vector, Vector]:
        """The distance, and the direction in the world and in its own axes."""
        transform = links_of(self).transform
        (x, y, z), (u, v, w) = transform.world_position(), as_point(self, "other", other)
        if (direction := _direction(offset := (u - x, v - y, w - z))) is None:
            return 0.0, Vector(), Vector()
        local = rotated(conjugate(transform.world_rotation()), direction)
        return hypot(*offset), Vector(direction), Vector(local)


def move(proxy: ObjectProxy, step: Triple, local: bool) -> None:
    """`applyMovement`, for a step that has been checked."""
    links, physics = links_of(proxy), proxy._adapter.runtime.physics.running
    record = physics and physics.records.get(slot_of(proxy._obj))
    if physics and record and record.mode in ("dynamic", "character"):
        step = rotated(links.transform.world_rotation(), step) if local else step
        step, local = physics.swept_moves.allowed(record.entity, step), False
    links.transform.move(step, local)
    refresh_held(links.all)


def rotate(proxy: ObjectProxy, angles: Triple, local: bool) -> None:
    """`applyRotation`, for angles that have been checked."""
    links = links_of(proxy)
    links.transform.rotate(angles, local)
    refresh_held(links.all)


def _direction(vector: Any, least: float = _NO_LENGTH) -> Triple | None:
    x, y, z = vector
    length = hypot(x, y, z)
    return (x / length, y / length, z / length) if length > least else None
