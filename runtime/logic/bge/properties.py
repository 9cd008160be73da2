"""Game properties as scripts set them. The old engines stored numbers and strings with a type."""

import math
from collections.abc import Iterator, MutableMapping
from typing import Any

from ...blend.convert.text import TEXT
from ...scene.objects import GameObject
from .proxy import ObjectProxy

_TYPED = bool, int, float, str


def has_type(proxy: ObjectProxy, key: Any) -> bool:
    """Whether it keeps its type. What a text says does not, unless its old file gave it one."""
    definition = proxy._bge_entity.definition
    if not proxy._adapter.runtime.converted.engine.keeps_property_types:
        return False
    if key == TEXT and definition.type == "FONT":
        return TEXT in definition.object
    return isinstance(key, str)


def as_type_of(old: Any, value: Any) -> Any:
    if not (isinstance(old, _TYPED) and isinstance(value, _TYPED)):
        return value
    if isinstance(old, str):
        if isinstance(value, bool):
            return str(value).upper()
        return f"{value:f}" if isinstance(value, float) else str(value)
    number = -1 if isinstance(value, str) else value  # As in BGE, whatever it says.
    if isinstance(old, bool):
        return bool(number)
    if isinstance(old, float):
        return float(number)
    return old if isinstance(number, float) and not math.isfinite(number) else int(number)


class OtherProperties(MutableMapping[Any, Any]):
    """`attrDict`: a live view of the properties that are no number or string."""

    def __init__(self, obj: GameObject) -> None:
        self._obj = obj

    def __getitem__(self, key: Any) -> Any:
        return self._obj[key]

    def __setitem__(self, key: Any, value: Any) -> None:
        self._obj[key] = value

    def __delitem__(self, key: Any) -> None:
        del self._obj[key]

    def __iter__(self) -> Iterator[Any]:
        obj, keys = self._obj, self._obj.keys()
        return (k for k in keys if not (isinstance(k, str) and isinstance(obj[k], _TYPED)))

    def __len__(self) -> int:
        return len(list(iter(self)))

    def __repr__(self) -> str:
        return repr(self.copy())

    def copy(self) -> dict[Any, Any]:
        return dict(self)
