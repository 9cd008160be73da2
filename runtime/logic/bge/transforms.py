"""Where a game object is, how it is turned and how large it is."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from math import dist, hypot
from typing import Any, NamedTuple

from mathutils import Vector

from ...core.checks import checked_number
from ...core.maths.scalar_matrix import Affine
from ...core.maths.scalar_rotation import Triple, conjugate, from_axes, rotated, rotation_rows
from ...scene.objects import runtime_of, slot_of, transform_of
from .arguments import as_transform, as_triple, as_turn, as_whole_number
from .live_math import LiveLink, MatrixLink, refresh_held
from .proxy import ObjectProxy

# Shorter than this, a vector has no direction that was meant.
_NO_LENGTH = 1e-10
# The sine of the angle within which float32 cannot tell two directions apart.
_PARALLEL = 1e-6


class _Form(NamedTuple):
    """How a value differs between scripts and `Transform`."""

    parse: Callable[[str, str, Any], Any]
    rows: Callable[[Any], Any] | None = None


def _four_rows(matrix: Affine) -> Any:
    numbers = tuple(matrix)
    return numbers[:4], numbers[4:8], numbers[8:], (0.0, 0.0, 0.0, 1.0)


_TRIPLE = _Form(as_triple)
_TURN = _Form(as_turn, rotation_rows)
_TRANSFORM = _Form(as_transform, _four_rows)
# By attribute: the method of `Transform` that reads it, and its form.
_ATTRIBUTES = {
    "worldPosition": ("world_position", _TRIPLE),
    "localPosition": ("local_position", _TRIPLE),
    "worldScale": ("world_scale", _TRIPLE),
    "localScale": ("local_scale", _TRIPLE),
    "worldOrientation": ("world_rotation", _TURN),
    "localOrientation": ("local_rotation", _TURN),
    "worldTransform": ("world_matrix", _TRANSFORM),
    "localTransform": ("local_matrix", _TRANSFORM),
}


class _Links(dict[str, LiveLink]):
    """Of one object, each made when it is first used."""

    __slots__ = ("all", "name", "transform", "watched")

    def __init__(self, proxy: ObjectProxy) -> None:
        self.transform, self.name = transform_of(proxy._obj), proxy._obj.name
        self.all: list[LiveLink] = []
        self.watched = proxy._scene._watched

    def __missing__(self, name: str) -> LiveLink:
        method, (parse, rows) = _ATTRIBUTES[name]
        read, write = getattr(self.transform, method), getattr(self.transform, f"set_{method}")
        if rows:
            parsed = partial(parse, self.name, name)
            link: LiveLink = MatrixLink(
                lambda: rows(read()), lambda new: write(parsed(new)), self.all
            )
        else:
            link = LiveLink(read, write, self.all)
        self[name] = link
        self.all.append(link)
        return link


def _attribute(name: str, written: str = "") -> Any:
    written = written or name
    is_triple = _ATTRIBUTES[name][1] is _TRIPLE

    # These two run for thousands of objects a tick, and so call as little as they can.
    def read(self: Transforms) -> Any:
        try:
            links = self._links
        except AttributeError:
            links = self._linked()
        link = links[name]
        link.refresh(link.value)
        links.watched[link] = None
        return link.value

    def write(self: Transforms, value: Any) -> None:
        try:
            link = self._links[written]
        except AttributeError:
            link = self._linked()[written]
        if value is link.value:  # The second half of `+=`.
            return
        if not is_triple:
            link.assign(value)
            return
        if not (isinstance(value, Vector) and len(numbers := value[:]) == 3):
            numbers = as_triple(self._obj.name, written, value)
        link.write(numbers)
        refresh_held(link.siblings)

    return property(read, write)


class Transforms(ObjectProxy):
    __slots__ = ("_links",)

    _links: _Links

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
        return self._linked().transform.slow_offset()

    @timeOffset.setter
    def timeOffset(self, offset: float) -> None:
        offset = checked_number(self._obj.name, "timeOffset", offset, 0.0)
        if offset and self._obj.parent is None:
            self._warn("timeOffset", "it has no parent to lag behind")
        self._linked().transform.set_slow_offset(offset)

    def applyMovement(self, movement: Any, local: bool = False) -> None:
        self._move(as_triple(self._linked().name, "movement", movement), local)

    def applyRotation(self, rotation: Any, local: bool = False) -> None:
        self._turn(as_triple(self._linked().name, "rotation", rotation), local)

    def _move(self, step: Triple, local: bool) -> None:
        links, physics = self._linked(), runtime_of(self._obj).physics
        entry = physics.running and physics.running.records.get(slot_of(self._obj))
        if entry and entry.mode in ("dynamic", "character"):
            step = rotated(links.transform.world_rotation(), step) if local else step
            step, local = physics.sweep_move(entry, step), False
        links.transform.move(step, local)
        refresh_held(links.all)

    def _turn(self, angles: Triple, local: bool) -> None:
        links = self._linked()
        links.transform.rotate(angles, local)
        refresh_held(links.all)

    def alignAxisToVect(self, vect: Any, axis: int = 2, factor: float = 1.0) -> None:
        """Turns about the axis before that one (Z for X, X for Y, Y for Z) as far as it can."""
        links, name = self._linked(), self._obj.name
        goal = _direction(as_triple(name, "vect", vect))
        axis = as_whole_number(name, "axis", axis, 0, 2)
        share = min(checked_number(name, "factor", factor), 1.0)
        axes: list[Any] = list(rotation_rows(conjugate(links.transform.world_rotation())))
        if goal is None:
            self._warn("alignAxisToVect", "it was given a zero vector, and stays as it is")
        elif share > 0.0:
            between = [a + share * (b - a) for a, b in zip(axes[axis], goal, strict=True)]
            axes[axis] = aim = _direction(between) or goal
            second = _direction(_cross(axes[axis - 1], aim), _PARALLEL)
            axes[axis - 2] = second = second or _direction(_cross(axes[axis - 2], aim))
            axes[axis - 1] = _cross(aim, second)
            links.transform.set_world_rotation(from_axes(*axes))
            refresh_held(links.all)

    def getAxisVect(self, vect: Any) -> Vector:
        links = self._linked()
        return Vector(
            rotated(links.transform.world_rotation(), as_triple(links.name, "vect", vect))
        )

    def getDistanceTo(self, other: Any) -> float:
        return dist(self._linked().transform.world_position(), self._point("other", other))

    def getVectTo(self, other: Any) -> tuple[float, Vector, Vector]:
        """The distance, and the direction in the world and in its own axes."""
        placement = self._linked().transform
        (x, y, z), (u, v, w) = placement.world_position(), self._point("other", other)
        if (direction := _direction(gap := (u - x, v - y, w - z))) is None:
            return 0.0, Vector(), Vector()
        local = rotated(conjugate(placement.world_rotation()), direction)
        return hypot(*gap), Vector(direction), Vector(local)

    def _linked(self) -> _Links:
        try:
            return self._links
        except AttributeError:
            self._links = _Links(self)
            return self._links

    def _live(self, name: str, read: Any, write: Any, follows_transform: bool = True) -> Any:
        """A vector that writes through, and is the same one at each read."""
        links = self._linked()
        if (link := links.get(name)) is None:
            siblings = links.all if follows_transform else []
            link = links[name] = LiveLink(read, write, siblings)
            siblings.append(link)
        link.refresh(link.value)
        links.watched[link] = None
        return link.value

    def _live_value(self, path: str) -> Any:
        """An animatable vector, such as a colour."""
        obj = self._obj
        return self._live(path, partial(obj.value, path), partial(obj.set_value, path), False)

    def _set_live_value(self, path: str, value: Any) -> None:
        if (link := self._linked().get(path)) is None or value is not link.value:
            self._obj.set_value(path, value)
            refresh_held([link] if link else [])

    def _point(self, name: str, given: Any) -> Any:
        """From a game object, its name or three numbers."""
        if isinstance(given, str):
            given = self._scene._wrap(self._scene._find(given))
        if isinstance(given, Transforms):
            return given._linked().transform.world_position()
        return as_triple(self._obj.name, name, given)

    def _warn(self, member: str, why: str) -> None:
        self._scene._level.session.warn(f"KX_GameObject.{member}", f'"{self._obj.name}": {why}')


def _direction(vector: Any, least: float = _NO_LENGTH) -> Triple | None:
    x, y, z = vector
    length = hypot(x, y, z)
    return (x / length, y / length, z / length) if length > least else None


def _cross(left: Any, right: Any) -> Triple:
    (a, b, c), (x, y, z) = left, right
    return b * z - c * y, c * x - a * z, a * y - b * x
