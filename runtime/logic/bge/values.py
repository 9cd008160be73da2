"""Attributes that stand for another attribute, or for one of Blender's animatable values."""

import logging
from collections.abc import Callable, Sequence
from functools import partial
from operator import attrgetter
from typing import Any

from ...core.checks import checked_number
from .arguments import as_whole_number
from .live_math import refresh_held
from .proxy import ObjectProxy, links_of


def read_only(path: str) -> Any:
    """An attribute that gives the one at that dotted path from its holder."""
    return property(attrgetter(path))


def forwarded(path: str) -> Any:
    """An attribute that reads and writes the one at that dotted path from its holder."""
    start, _, name = path.rpartition(".")
    target = attrgetter(start)
    return property(attrgetter(path), lambda holder, value: setattr(target(holder), name, value))


def live_vector(path: str) -> Any:
    """A game object's attribute for an animatable vector, such as a colour."""

    def read(proxy: ObjectProxy) -> Any:
        get, put = partial(proxy._obj.value, path), partial(proxy._obj.set_value, path)
        return links_of(proxy).vector(path, get, put, follows_transform=False)

    def write(proxy: ObjectProxy, value: Any) -> None:
        if (link := links_of(proxy).get(path)) is None or value is not link.value:
            proxy._obj.set_value(path, value)
            refresh_held([link] if link else [])

    return property(read, write)


class Value:
    """An animatable value. `path` starts at the game object, or at the `_path` of a part of one.

    `shown` turns it into what scripts see, and `stored` checks what they give and turns it back.
    """

    def __init__(
        self,
        path: str,
        shown: Callable[[Any], Any] = lambda value: value,
        stored: Callable[[str, str, Any], Any] = checked_number,
    ) -> None:
        self._path, self._shown, self._stored = path, shown, stored

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, holder: Any, owner: type) -> Any:
        return self if holder is None else self._shown(holder._obj.value(self._full_path(holder)))

    def __set__(self, holder: Any, value: Any) -> None:
        stored = self._stored(holder._obj.name, self._name, value)
        holder._obj.set_value(self._full_path(holder), stored)

    def _full_path(self, holder: Any) -> str:
        return self._path if isinstance(holder, ObjectProxy) else f"{holder._path}.{self._path}"


def scaled(path: str, factor: float) -> Value:
    """A number that scripts give in other units."""
    return Value(path, lambda value: value * factor, lambda *given: checked_number(*given) / factor)


def switch(path: str, on: Any = True, off: Any = False) -> Value:
    """A value that scripts see as true or false."""
    return Value(path, lambda value: value != off, lambda owner, name, value: on if value else off)


def choice(path: str, names: Sequence[str], first: int = 0) -> Value:
    """An enum, whose names scripts know by number, counted from `first`."""

    def stored(owner: str, name: str, value: Any) -> str:
        return names[as_whole_number(owner, name, value, first, first + len(names) - 1) - first]

    return Value(path, lambda value: first + names.index(value), stored)


class _Kept:
    def __init__(self, default: Any, why: str) -> None:
        self._default, self._why = default, why

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, holder: Any, owner: type) -> Any:
        return self if holder is None else getattr(holder, "_bge_kept", {}).get(self, self._default)

    def __set__(self, holder: Any, value: Any) -> None:
        if self._why and value != self._default:
            holder._adapter.level.session.warn(f"{type(holder).__name__}.{self._name}", self._why)
        holder._bge_kept = getattr(holder, "_bge_kept", {}) | {self: value}


def kept(default: Any, why: str = "") -> Any:
    """A setting that has no effect here, in the slot `_bge_kept`. With `why`, changing it warns."""
    return _Kept(default, why)


class Computed:
    """A computed attribute that a script's subclass may still assign its own value to."""

    def __init__(self, compute: Callable[[Any], Any]) -> None:
        self._compute = compute

    def __get__(self, holder: Any, owner: type) -> Any:
        return self if holder is None else self._compute(holder)


def logger_members(name_of: Callable[[Any], str]) -> tuple[Any, Any]:
    """UPBGE's `loggerName` and `logger`."""
    name = Computed(lambda holder: f"{type(holder).__name__}[{name_of(holder)}]")
    return name, Computed(lambda holder: logging.getLogger(holder.loggerName))
