"""An object's custom properties."""

from typing import Any

import bpy
import numpy as np

from ...blend.convert.channel import Channel
from ...blend.convert.text import TEXT, as_body
from ...core.errors import InvalidValueError, NotFoundError
from .handle import Handle
from .values import Values, find_channels


class Properties(Handle):
    """The part of a game object that acts as a dictionary of its custom properties."""

    __slots__ = ()

    def __getitem__(self, key: str) -> Any:
        """A custom property. Each instance and spawned copy has its own."""
        properties, entity = self._properties(), self._entity
        if key not in properties:
            raise NotFoundError(f'"{self.name}" has no property {key!r}')
        if (entity.definition.animation or entity.player) and self._is_animated(key):
            value = self._values().value(_path_of(key))
            return list(value) if isinstance(value, tuple) else value
        if key in entity.definition.timers:
            return self._runtime.table.timer(entity, key)
        return properties[key]

    def __setitem__(self, key: str, value: Any) -> None:
        """Set a custom property. Drivers see the new number, and keys give way until `release`."""
        self._check()
        entity = self._entity
        properties, definition = entity.own_properties or entity.properties, entity.definition
        body = as_body(value) if key == TEXT and definition.type == "FONT" else None
        is_evaluated = definition.is_read or definition.animation or entity.player
        if is_evaluated and key in definition.properties:
            self._override(key, value)
        is_new, properties[key] = key not in properties, value
        if is_new:
            self._runtime.masks.on_property(entity, key)
            self._runtime.owner.on_altered(entity)
        if entity.on_property:
            entity.on_property(entity, key)
        if key in definition.timers:
            self._runtime.table.restart_timer(entity, key)
        if body is not None:
            self._runtime.mesh_swap.set_text(entity, body)

    def __delitem__(self, key: str) -> None:
        self[key]  # Raises if there is none.
        del self._properties()[key]
        self._runtime.masks.on_property(entity := self._entity, key)
        self._runtime.owner.on_altered(entity)
        if entity.on_property:
            entity.on_property(entity, key)

    def __contains__(self, key: object) -> bool:
        return key in self._properties()

    def get(self, key: str, default: Any = None) -> Any:
        return self[key] if key in self else default  # noqa: SIM401

    def keys(self) -> list[str]:
        return list(self._properties())

    def _properties(self) -> dict[str, Any]:
        self._check()
        return self._entity.properties

    def _values(self) -> Values:
        return Values(self._runtime, self._entity)

    def _override(self, key: str, value: Any) -> None:
        if (shape := _numeric_shape(self._entity.definition.properties[key])) is None:
            return
        if shape == _numeric_shape(value):
            self._values().set_value(_path_of(key), value)
        elif self._is_keyed(find_channels(self, _path_of(key))[1]):
            raise InvalidValueError(f'"{self.name}": {key!r} is animated, and cannot be {value!r}')
        else:
            self._values().release(_path_of(key))

    def _is_animated(self, key: str) -> bool:
        """Whether its value is animated. Blender's types and limits never alter a stored one."""
        if _numeric_shape(self._entity.definition.properties.get(key)) is None:
            return False
        channels, player = find_channels(self, _path_of(key))[1], self._entity.player
        if player and channels[0] in player.overrides:
            numbers = [player.overrides[each] for each in channels]
            return not np.array_equal(numbers, np.ravel(self._properties()[key]))
        return self._is_keyed(channels)

    def _is_keyed(self, channels: list[Channel]) -> bool:
        player, animation = self._entity.player, self._entity.definition.animation
        keys = {*(player.played if player else ()), *(animation.channels if animation else ())}
        return not keys.isdisjoint(channels)


def changes_by_itself(obj: Properties, key: str) -> bool:
    """Whether the property is a timer, or is animated."""
    entity = obj._entity
    if key in entity.definition.timers:
        return True
    is_numeric = _numeric_shape(entity.definition.properties.get(key)) is not None
    if not (is_numeric and (entity.definition.animation or entity.player)):
        return False
    return obj._is_animated(key) or obj._is_keyed(find_channels(obj, _path_of(key))[1])


def _path_of(key: str) -> str:
    return f'["{bpy.utils.escape_identifier(key)}"]'


def _numeric_shape(value: Any) -> tuple[int, ...] | None:
    is_list = isinstance(value, list | tuple) and len(value) > 0
    items = value if is_list else [value]
    is_numeric = all(isinstance(each, int | float) and abs(each) < 1e30 for each in items)
    return np.shape(value) if is_numeric else None
