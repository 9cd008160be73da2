"""An object's custom properties."""

from typing import Any

import bpy
import numpy as np

from ..convert.channel import Channel
from ..convert.text import TEXT, as_body
from ..errors import InvalidValueError, NotFoundError
from .animated import Animated


class WithProperties(Animated):
    __slots__ = ()

    def __getitem__(self, key: str) -> Any:
        """A custom property. Each instance and spawned copy has its own."""
        properties, actor = self._properties(), self._actor
        if key not in properties:
            raise NotFoundError(f'"{self.name}" has no property {key!r}')
        if (actor.source.animation or actor.player) and self._is_animated(key):
            value = self.value(_path_of(key))
            return list(value) if isinstance(value, tuple) else value
        if key in actor.source.timers:
            return self._engine.roster.timer(actor, key)
        return properties[key]

    def __setitem__(self, key: str, value: Any) -> None:
        """Drivers that read it see a new number, and keys give way to it until `release`."""
        self._check()
        actor = self._actor
        properties, source = actor.own_properties or actor.properties, actor.source
        body = as_body(value) if key == TEXT and source.type == "FONT" else None
        if (source.is_read or source.animation or actor.player) and key in source.properties:
            self._override(key, value)
        is_new, properties[key] = key not in properties, value
        if is_new:
            self._engine.tags.on_property(actor, key)
            self._engine.on_altered(actor)
        if actor.on_property:
            actor.on_property(actor, key)
        if key in source.timers:
            self._engine.roster.restart_timer(actor, key)
        if body is not None:
            self._engine.reshaper.set_text(actor, body)

    def __delitem__(self, key: str) -> None:
        self[key]  # Raises if there is none.
        del self._properties()[key]
        self._engine.tags.on_property(actor := self._actor, key)
        self._engine.on_altered(actor)
        if actor.on_property:
            actor.on_property(actor, key)

    def __contains__(self, key: object) -> bool:
        return key in self._properties()

    def get(self, key: str, default: Any = None) -> Any:
        return self[key] if key in self else default  # noqa: SIM401

    def keys(self) -> list[str]:
        return list(self._properties())

    def _properties(self) -> dict[str, Any]:
        self._check()
        return self._actor.properties

    def _changes_by_itself(self, key: str) -> bool:
        actor = self._actor
        if key in actor.source.timers:
            return True
        is_numeric = _numeric_shape(actor.source.properties.get(key)) is not None
        if not (is_numeric and (actor.source.animation or actor.player)):
            return False
        return self._is_animated(key) or self._is_keyed(self._find(_path_of(key))[1])

    def _override(self, key: str, value: Any) -> None:
        if (shape := _numeric_shape(self._actor.source.properties[key])) is None:
            return
        if shape == _numeric_shape(value):
            self.set_value(_path_of(key), value)
        elif self._is_keyed(self._find(_path_of(key))[1]):
            raise InvalidValueError(f'"{self.name}": {key!r} is animated, and cannot be {value!r}')
        else:
            self.release(_path_of(key))

    def _is_animated(self, key: str) -> bool:
        """False while the stored value counts, which Blender's types and limits never alter."""
        if _numeric_shape(self._actor.source.properties.get(key)) is None:
            return False
        channels, player = self._find(_path_of(key))[1], self._actor.player
        if player and channels[0] in player.overrides:
            numbers = [player.overrides[each] for each in channels]
            return not np.array_equal(numbers, np.ravel(self._properties()[key]))
        return self._is_keyed(channels)

    def _is_keyed(self, channels: list[Channel]) -> bool:
        player, animation = self._actor.player, self._actor.source.animation
        keys = {*(player.played if player else ()), *(animation.channels if animation else ())}
        return not keys.isdisjoint(channels)


def _path_of(key: str) -> str:
    return f'["{bpy.utils.escape_identifier(key)}"]'


def _numeric_shape(value: Any) -> tuple[int, ...] | None:
    is_list = isinstance(value, list | tuple) and len(value) > 0
    is_numeric = all(
        isinstance(each, int | float) and abs(each) < 1e30
        for each in (value if is_list else [value])
    )
    return np.shape(value) if is_numeric else None
