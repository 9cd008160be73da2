"""Blender's and scripts' values as JSON's."""

import math
from collections.abc import Mapping
from typing import Any

import bpy
from mathutils import Color, Euler, Matrix, Quaternion, Vector

from ...session.scripts.arguments import choices_of
from ...session.scripts.evaluation import Unreadable

_DEEPEST = 50  # Parsers of JSON have limits of their own.
_MOST_BITS = 2000  # Python refuses to print an integer much longer.
_NOT_FINITE = {"nan": "NaN", "inf": "Infinity", "-inf": "-Infinity"}


def plain(value: Any, depth: int = 0) -> Any:
    """The value in JSON's types. What JSON cannot hold becomes text."""
    if isinstance(value, float):
        return value if math.isfinite(value) else _NOT_FINITE[str(value)]
    if isinstance(value, int):
        return value if value.bit_length() <= _MOST_BITS else hex(value)
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if isinstance(value, bpy.types.ID):
        return value.name
    if isinstance(value, Unreadable):
        return value.source
    if depth == _DEEPEST:
        return "..."
    if isinstance(value, Mapping):
        return {str(plain(key, depth + 1)): plain(each, depth + 1) for key, each in value.items()}
    if isinstance(value, set | frozenset):
        value = choices_of(value)
    if isinstance(value, list | tuple | Color | Euler | Matrix | Quaternion | Vector):
        return [plain(each, depth + 1) for each in value[:]]
    return str(value)
