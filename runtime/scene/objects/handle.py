"""What every handle to an entity has, and the runtime's own way to what is behind one.

A handle shows users only what the manual describes, so other packages go through these functions.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import bpy

from ...core.errors import InvalidValueError, NotFoundError
from ...core.kernels.transforms import NONE
from ..copies.play_copies import play_copy_of
from ..entities.table import Entity
from ..entities.transform import Transform
from ..runtime_scene import RuntimeScene

if TYPE_CHECKING:
    from .game_object import GameObject


class Handle:
    """A user's reference to an entity. It owns no state."""

    __slots__ = ("_entity", "_runtime")

    def __init__(self, runtime: RuntimeScene, entity: Entity) -> None:
        self._runtime, self._entity = runtime, entity

    @property
    def name(self) -> str:
        """The name in Blender, which an object's instances and spawned copies share."""
        return self._entity.definition.name

    def _check(self) -> object:
        """Raise if the entity has been destroyed."""
        return self._runtime.table.slot_of(self._entity)


def entity_of(obj: Handle) -> Entity:
    """Its entity, alive or not."""
    return obj._entity


def runtime_of(obj: Handle) -> RuntimeScene:
    return obj._runtime


def slot_of(obj: GameObject) -> int:
    """Its slot, or an error if it has been destroyed."""
    return obj._runtime.table.slot_of(obj._entity)


def transform_of(obj: GameObject) -> Transform:
    return Transform(obj._runtime.table, obj._entity)


def object_at(runtime: RuntimeScene, slot: int) -> GameObject:
    client: GameObject = runtime.graph.client(slot)
    return client


def find_entity(runtime: RuntimeScene, given: Any) -> Entity:
    """The entity that a game object, a name or a Blender object means. Hidden ones count."""
    runtime.check_open()
    if isinstance(given, Handle) and given._runtime is runtime and given._entity.slot != NONE:
        given._check()
        return given._entity
    if play_copy_of(given):
        return runtime.edits.entity_for(given)
    name = given.name if isinstance(given, bpy.types.Object) else given
    if not isinstance(name, str):
        raise InvalidValueError(f"Expected an object of this game or a name, not {given!r}")
    if isinstance(given, bpy.types.Object):  # A linked object may share its name with another.
        alike = (each for each in runtime.table.named(name) if each.definition.object == given)
        if entity := runtime.templates.find(given, alike):
            return entity
    if entity := runtime.templates.find(name, runtime.table.named(name)):
        return entity
    raise missing(runtime, name)


def missing(runtime: RuntimeScene, name: str) -> NotFoundError:
    if any(definition.name == name for definition in runtime.converted.definitions.values()):
        return NotFoundError(f'"{name}" was destroyed')
    return NotFoundError(f'The scene "{runtime.converted.name}" has no object "{name}"')
