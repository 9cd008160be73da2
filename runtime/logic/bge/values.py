"""Attributes that stand for one of Blender's animatable values."""

from collections.abc import Sequence
from typing import Any

from ...core.checks import checked_number
from .arguments import as_whole_number


class Value:
    """`path` is from the object, or from the owner's `_path` if it has one."""

    def __init__(self, path: str) -> None:
        self._path = path

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, holder: Any, owner: type) -> Any:
        if holder is None:
            return self
        return self._shown(holder._obj.value(self._whole_path(holder)))

    def __set__(self, holder: Any, value: Any) -> None:
        holder._obj.set_value(self._whole_path(holder), self._stored(holder._obj.name, value))

    def _whole_path(self, holder: Any) -> str:
        return f"{holder._path}.{self._path}" if isinstance(holder, Part) else self._path

    def _shown(self, value: Any) -> Any:
        return value

    def _stored(self, owner: str, value: Any) -> Any:
        return checked_number(owner, self._name, value)


class Scaled(Value):
    """One that scripts give in other units."""

    def __init__(self, path: str, factor: float) -> None:
        super().__init__(path)
        self._factor = factor

    def _shown(self, value: Any) -> Any:
        return value * self._factor

    def _stored(self, owner: str, value: Any) -> Any:
        return super()._stored(owner, value) / self._factor


class Switch(Value):
    def __init__(self, path: str, on: Any = True, off: Any = False) -> None:
        super().__init__(path)
        self._on, self._off = on, off

    def _shown(self, value: Any) -> Any:
        return value != self._off

    def _stored(self, owner: str, value: Any) -> Any:
        return self._on if value else self._off


class Choice(Value):
    """Scripts number the names, from `first`."""

    def __init__(self, path: str, names: Sequence[str], first: int = 0) -> None:
        super().__init__(path)
        self._names, self._first = names, first

    def _shown(self, value: Any) -> Any:
        return self._first + self._names.index(value)

    def _stored(self, owner: str, value: Any) -> Any:
        last = self._first + len(self._names) - 1
        number = as_whole_number(owner, self._name, value, self._first, last)
        return self._names[number - self._first]


class Part:
    """A struct inside an object, such as a bone or a constraint."""

    __slots__ = ("_obj", "_path")

    _obj: Any
    _path: str
