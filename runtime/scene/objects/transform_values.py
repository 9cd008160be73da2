"""The vectors and rotations of an object's transform, as values that write through.

Components read and write these for thousands of objects a tick. So an object keeps the link of
each, and hands out the same value again unless somebody still holds it.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from struct import Struct
from sys import getrefcount
from typing import TYPE_CHECKING, Any, Protocol, TypeVar
from weakref import ref

from mathutils import Euler, Matrix

from ...core.checks import LARGEST, checked_vector
from ...core.errors import InvalidValueError
from ...core.maths.channels import CHANNEL_COUNT, CHANNELS, ROTATION_MODES
from .handle import transform_of
from .write_through import UNHELD, Link, linked_value

if TYPE_CHECKING:
    from .game_object import GameObject

T = TypeVar("T")
_ALL, _set_order = slice(None), vars(Euler)["order"].__set__
_ORDERS = {mode: name if len(name) == 3 else "XYZ" for name, mode in ROTATION_MODES.items()}
Access = tuple[Callable[[], Any], Callable[[Any], None]]  # To read the numbers, and to write them.


class _KeptLink(Link):
    __slots__ = ("value",)

    value: Any

    def itself(self) -> Link:
        return self


class TransformValue(Protocol[T]):
    """The type of such an attribute. It can be set to any sequence of numbers."""

    def __get__(self, obj: Any, owner: Any) -> T: ...

    def __set__(self, obj: Any, value: T | Iterable[float]) -> None: ...


def transform_value(kind: type[T], name: str) -> TransformValue[T]:
    """A channel, named and meant as in bpy, or the position or rotation in the world."""

    def new_link(obj: GameObject, read: Any, write: Any) -> _KeptLink:
        link = obj._links[name] = _KeptLink(kind, read, write, read())
        link.value = linked_value(kind, link.shown, ref(link))
        return link

    def read(self: GameObject) -> Any:
        if (link := self._links.get(name)) is None:
            return new_link(self, *_access(self, name)).value
        if getrefcount(link.value) > UNHELD:  # It must stay as it is, and now owns its link.
            vars(link.value)["_link"], link.value = link.itself, None
            return new_link(self, link.read, link.write).value
        if (numbers := link.read()) != link.shown:
            link.show(link.value, _ALL, numbers)
            link.shown = numbers
        return link.value

    def read_euler(self: GameObject) -> Any:
        value, modes = read(self), self._runtime.graph.nodes.cells.rotation_mode
        if value.order != (order := _ORDERS[modes[self._entity.slot]]):
            _set_order(value, order)
        return value

    def write(self: GameObject, value: Any) -> None:
        link = self._links.get(name) or new_link(self, *_access(self, name))
        if value is link.value:  # Mostly the second half of `+=`. The link has the exact numbers.
            if link.read() != link.shown:
                link.write(link.shown)
        elif isinstance(value, kind) and len(numbers := value[:]) == len(link.shown):  # type: ignore[index]
            link.write(numbers)
        elif name == "world_rotation" and isinstance(value, Euler | Matrix):
            link.write(value.to_quaternion()[:])
        else:
            link.write(checked_vector(self.name, name, value, len(link.shown)))

    return property(read_euler if kind is Euler else read, write)


def _access(obj: GameObject, name: str) -> Access:
    if name in CHANNELS:
        return _channel_access(obj, name)
    transform, owner = transform_of(obj), obj.name
    if name == "world_position":
        return transform.world_position, transform.set_world_position

    def write(numbers: Any) -> None:
        w, x, y, z = checked_vector(owner, name, numbers, 4)
        if not (length := math.hypot(w, x, y, z)):
            raise InvalidValueError(f'"{owner}": {name} must not be a quaternion of zeros')
        transform.set_world_rotation((w / length, x / length, y / length, z / length))

    return transform.world_rotation, write


def _channel_access(obj: GameObject, name: str) -> Access:
    table, entity, slot, columns = obj._runtime.table, obj._entity, obj._slot(), CHANNELS[name]
    graph, generation, length = table.graph, entity.generation, columns.stop - columns.start
    cells, at = graph.nodes.cells, 8 * (slot * CHANNEL_COUNT + columns.start)
    layout = Struct(f"{length}d")
    unpack, pack, schedule, hypot = (
        layout.unpack_from,
        layout.pack_into,
        graph.schedule_one,
        math.hypot,
    )
    animation = entity.definition.animation
    is_driven = bool(animation and animation.blender_columns)

    def read() -> Any:
        if cells.generation[slot] != generation or graph.closed:
            table.slot_of(entity)  # Raises.
        if is_driven:
            graph.update()
        return unpack(cells.channels, at)

    def write(numbers: Any) -> None:
        if cells.generation[slot] != generation or graph.closed:
            table.slot_of(entity)
        if not hypot(*numbers) < LARGEST:
            checked_vector(entity.definition.name, name, numbers, length)  # Raises.
        pack(cells.channels, at, *numbers)
        schedule(slot)

    return read, write
