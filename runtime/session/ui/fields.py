"""The settings of widgets and of the theme: each is checked, and says when it has changed."""

import math
import os
import re
from collections.abc import Callable, Sequence
from typing import Any, Generic, TypeVar

import bpy

from ...core.checks import checked_choice, checked_number, checked_numbers
from ...core.errors import InvalidValueError

Color = Sequence[float] | str
FontSource = str | os.PathLike[str] | bpy.types.VectorFont
ImageSource = str | os.PathLike[str] | bpy.types.Image
Size = tuple[float | None, float | None]
Check = Callable[[str, str, Any], Any]  # Takes the owner's name, the field's, and the value.
T = TypeVar("T")

# How far across and down each anchor is, in halves.
ANCHORS = {
    "top_left": (0, 0), "top": (1, 0), "top_right": (2, 0),
    "left": (0, 1), "center": (1, 1), "right": (2, 1),
    "bottom_left": (0, 2), "bottom": (1, 2), "bottom_right": (2, 2),
}  # fmt: skip
_FARTHEST = 100_000


class Field(Generic[T]):
    """An attribute that is kept in its owner's `_values`, and set through its `_set`."""

    def __init__(self, default: T, check: Check, kinds: str = "", resizes: bool = False) -> None:
        self.default, self._check = default, check
        self.kinds = kinds.split()  # Of the widgets that have it. None named means all.
        self.resizes = resizes  # Whether a change needs a layout, and not only a repaint.

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, owner: Any, _: type) -> T:
        return self if owner is None else owner._get(self)  # type: ignore[return-value]

    def __set__(self, owner: Any, value: T) -> None:
        owner._set(self, value)

    def checked(self, owner: str, value: Any) -> Any:
        return None if value is self.default is None else self._check(owner, self.name, value)


class TextField(Field[str]):
    def __set__(self, owner: Any, value: object) -> None:
        owner._set(self, value)


def fields_of(kind: type) -> dict[str, Field[Any]]:
    return {name: each for name, each in vars(kind).items() if isinstance(each, Field)}


def unchecked(owner: str, name: str, value: Any) -> Any:
    return value


def flag(owner: str, name: str, value: Any) -> bool:
    return bool(value)


def string(owner: str, name: str, value: Any) -> str:
    return str(value)


def length(owner: str, name: str, value: Any) -> float:
    return checked_number(owner, name, value, 0, _FARTHEST)


def font_size(owner: str, name: str, value: Any) -> float:
    return checked_number(owner, name, value, 1, 500)


def anchor(owner: str, name: str, value: Any) -> str:
    return checked_choice(owner, name, value, ANCHORS)


def offset(owner: str, name: str, value: Any) -> tuple[float, ...]:
    pair = checked_numbers(owner, name, value, (2,)).tolist()
    return tuple(checked_number(owner, name, each, -_FARTHEST, _FARTHEST) for each in pair)


def extent(owner: str, name: str, value: Any) -> tuple[float, ...]:
    pair = checked_numbers(owner, name, value, (2,)).tolist()
    return tuple(checked_number(owner, name, each, 1, _FARTHEST) for each in pair)


def size(owner: str, name: str, value: Any) -> tuple[float | None, ...]:
    try:
        width, height = (None, None) if value is None else value
    except (TypeError, ValueError):
        message = f'"{owner}": {name} must be a width and a height, not {value!r:.80}'
        raise InvalidValueError(message) from None
    return tuple(
        each if each is None or each == math.inf else length(owner, name, each)
        for each in (width, height)
    )


def color(owner: str, name: str, value: Any) -> tuple[float, ...]:
    try:
        is_hex = isinstance(value, str) and re.fullmatch("#([0-9a-fA-F]{2}){3,4}", value)
        parts = [each / 255 for each in bytes.fromhex(value[1:])] if is_hex else value[:]
        if len(parts) in (3, 4) and all(0 <= each <= 1 for each in parts):
            return (*map(float, parts), 1.0)[:4]
    except (TypeError, ValueError, LookupError):
        pass
    wanted = '3 or 4 numbers from 0 to 1, or like "#ff8000"'
    raise InvalidValueError(f'"{owner}": {name} must be {wanted}, not {value!r:.80}')


def function(owner: str, name: str, value: Any) -> Any:
    if not callable(value):
        raise InvalidValueError(f'"{owner}": {name} must be a function, not {value!r:.80}')
    return value
