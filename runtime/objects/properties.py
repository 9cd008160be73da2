"""An object's custom properties."""

from typing import Any

import bpy
import numpy as np

from ..errors import InvalidValueError, NotFoundError
from .animated import Animated


class WithProperties(Animated):
    __slots__ = ()

    def __getitem__(self, key: str) -> Any:
        """A custom property. Each instance and spawned copy has its own."""
        properties = self._properties()
        if key not in properties:
            raise NotFoundError(f'"{self.name}" has no property {key!r}')
        if (self._actor.source.animation or self._actor.player) and self._is_animated(key):
            value = self.value(_path_of(key))
            return list(value) if isinstance(value, tuple) else value
        return properties[key]

    def __setitem__(self, key: str, value: Any) -> None:
        """Drivers that read it see the new number, and keys give way to it until `release`."""
        properties, source = self._properties(), self._actor.source
        if source.is_read or source.animation or self._actor.player:
            shape = _numeric_shape(source.properties.get(key))
            if shape is not None and shape == _numeric_shape(value):
                self.set_value(_path_of(key), value)
            elif self._is_animated(key):
                raise InvalidValueError(
                    f'"{self.name}": {key!r} is animated, and cannot be {value!r}'
                )
        properties[key] = value

    def __delitem__(self, key: str) -> None:
        self[key]
        del self._properties()[key]

    def __contains__(self, key: object) -> bool:
        return key in self._properties()

    def get(self, key: str, default: Any = None) -> Any:
        return self[key] if key in self else default  # noqa: SIM401

    def keys(self) -> list[str]:
        return list(self._properties())

    def _properties(self) -> dict[str, Any]:
        self._check()
        return self._actor.properties

    def _is_animated(self, key: str) -> bool:
        player, animation = self._actor.player, self._actor.source.animation
        keys = (*(player.keys if player else ()), *(animation.channels if animation else ()))
        return any(
            not isinstance(each, int) and (each.part, each.path, each.key) == ((), "", key)
            for each in keys
            if getattr(each, "is_custom", False)
        )


def _path_of(key: str) -> str:
    return f'["{bpy.utils.escape_identifier(key)}"]'


def _numeric_shape(value: Any) -> tuple[int, ...] | None:
    is_list = isinstance(value, list | tuple) and len(value) > 0
    is_numeric = all(isinstance(each, int | float) for each in (value if is_list else [value]))
    return np.shape(value) if is_numeric else None
