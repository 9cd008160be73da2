"""From what a caller passes to what the engine takes."""

from typing import Any

import bpy

from ...blend.settings import GROUP_COUNT
from ...core.arrays import Ints
from ...core.checks import checked_bits
from ...core.errors import InvalidValueError
from ...core.spatial import EVERYTHING, QueryFilter
from ..entities.table import Entity
from ..objects import GameObject, missing
from ..runtime_scene import RuntimeScene


class WithRuntime:
    _runtime: RuntimeScene

    def _entity(self, given: Any) -> Entity:
        return entity_of(self._runtime, given)

    def _query_filter(self, mask: Any, prop: Any, ignore: Any) -> QueryFilter:
        runtime = self._runtime
        runtime.check_open()
        if mask is None and prop is None and ignore is None:
            return EVERYTHING
        if not isinstance(prop, str | None):
            raise InvalidValueError(f"prop must be the name of a custom property, not {prop!r}")
        if mask is not None:
            mask = checked_bits(runtime.converted.name, "mask", mask, GROUP_COUNT)
        is_many = hasattr(ignore, "__iter__") and not isinstance(ignore, str | bpy.types.Object)
        given = ignore if is_many else [] if ignore is None else [ignore]
        # A bullet may well outlive the gun that it is to ignore.
        living = (each for each in given if not isinstance(each, GameObject) or each.alive)
        return runtime.tags.query_filter(
            mask, prop, tuple(self._entity(each).slot for each in living)
        )

    def _objects_at(self, slots: Ints) -> list[GameObject]:
        return self._runtime.graph.clients(slots)


def entity_of(runtime: RuntimeScene, given: Any) -> Entity:
    """From a game object, a name or a Blender object; hidden ones count."""
    runtime.check_open()
    if isinstance(given, GameObject) and given._runtime is runtime:
        given._slot()
        return given._entity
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
