"""Game properties as bricks compare and change them: a property keeps its type."""

import math
from typing import Any

import numpy as np

from ...blend.convert.text import first_value
from ...core.checks import LARGEST
from ...scene.objects import GameObject

MISSING: Any = object()
_HUGEST = 10**308  # Of whole numbers that can still be a float.


def plain(value: Any) -> Any:
    """Python's own number for one of NumPy's."""
    return value.item() if isinstance(value, np.generic) else value


def as_text(value: Any, float_format: str = "") -> str:
    if isinstance(value, float):
        return format(value, float_format)
    return str(value).upper() if isinstance(value, bool) else str(value)


def as_number(value: Any) -> Any:
    """A value as a number: of a text, the one it starts with or 0. Anything else but None is 1."""
    if isinstance(value, str):
        word = value.strip().upper()
        return word == "TRUE" if word in ("TRUE", "FALSE") else first_value(value, 0.0)
    if isinstance(value := plain(value), int | float):
        return value if isinstance(value, float) else min(max(value, -_HUGEST), _HUGEST)
    return float(value is not None)


def comparable(left: Any, right: Any) -> tuple[Any, Any]:
    """The two numbers in float32 if one has a fraction, since Blender stores no exact 0.1."""
    has_fraction = isinstance(left, float) or isinstance(right, float)
    if has_fraction and abs(left) < LARGEST and abs(right) < LARGEST:
        return np.float32(left), np.float32(right)
    return left, right


def assign(obj: GameObject, key: str, value: Any, float_format: str = "") -> None:
    old = plain(obj.get(key))
    if isinstance(old, str):
        value = as_text(value, float_format)
    elif isinstance(old, bool):
        value = bool(as_number(value))
    elif isinstance(old, int):
        value = int(number) if math.isfinite(number := as_number(value)) else old
    elif isinstance(old, float):
        value = float(as_number(value))
    obj[key] = value
