"""BGE's lists, which can also be indexed by name."""

from __future__ import annotations

import builtins
import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from ...core.errors import NotFoundError
from .scene_adapter import SceneAdapter


class _ByName:
    """The methods that both kinds of list have."""

    __slots__ = ()

    def __add__(self: Any, other: Any) -> EXP_ListValue:
        return EXP_ListValue((*self, *other))

    def get(self: Any, key: str, default: Any = None) -> Any:
        return next((each for each in self if each.name == key), default)

    def from_id(self: Any, id: int) -> Any:
        for each in self:
            if builtins.id(each) == id:
                return each
        raise IndexError(f"Nothing in the list has the id {id}")

    def filter(self: Any, name: str = "", prop: str = "") -> EXP_ListValue:
        """Those whose name, and one of whose properties, match those regular expressions."""
        named = (each for each in self if not name or re.fullmatch(name, each.name))
        return EXP_ListValue(
            each
            for each in named
            if not prop or any(re.fullmatch(prop, key) for key in each.getPropertyNames())
        )


class EXP_ListValue(_ByName, list[Any]):
    """A list whose items can be found by their `name`."""

    __slots__ = ()

    def __getitem__(self, key: Any) -> Any:
        if not isinstance(key, str):
            return super().__getitem__(key)
        if (found := self.get(key)) is None:
            raise NotFoundError(f'The list has nothing called "{key}"')
        return found

    def __contains__(self, item: object) -> bool:
        return self.get(item) is not None if isinstance(item, str) else super().__contains__(item)


class ComponentList(EXP_ListValue):
    """Components, found by the name of the class, since a script may use `self.name` itself."""

    __slots__ = ()

    def get(self, key: str, default: Any = None) -> Any:
        return next((each for each in self if type(each).__name__ == key), default)


class SceneObjects(_ByName, Sequence[Any]):
    """A live list of objects, oldest first, in which a name is found without listing the scene."""

    __slots__ = ("_adapter", "_all", "_is_active")

    def __init__(self, adapter: SceneAdapter, is_active: bool) -> None:
        self._adapter, self._is_active = adapter, is_active
        self._all = partial(adapter.listed, is_active)

    def __repr__(self) -> str:
        return repr(self._all())

    def __len__(self) -> int:
        return len(self._all())

    def __iter__(self) -> Iterator[Any]:
        return iter(self._all())

    def __getitem__(self, key: Any) -> Any:
        if not isinstance(key, str):
            return self._all()[key]
        adapter, is_active = self._adapter, self._is_active
        if entity := adapter.named(key, is_active):
            return adapter.wrap(entity)
        kind, other = ("active", "objectsInactive") if is_active else ("inactive", "objects")
        hint = f"; it is in scene.{other}" if adapter.named(key, not is_active) else ""
        raise NotFoundError(f'The scene "{adapter.level.name}" has no {kind} object "{key}"{hint}')

    def __contains__(self, item: object) -> bool:
        return self.get(item) is not None if isinstance(item, str) else item in self._all()

    def __radd__(self, other: Any) -> EXP_ListValue:
        return EXP_ListValue((*other, *self))

    def get(self, key: str, default: Any = None) -> Any:
        entity = self._adapter.named(key, self._is_active)
        return self._adapter.wrap(entity) if entity else default
