"""Animation channels, and finding them by their data paths."""

import contextlib
import math
import re
from dataclasses import dataclass, field
from typing import Any

import bpy

from .parts import Part

_CUSTOM = re.compile(r'(.*?)\["((?:[^"\\]|\\.)*)"\]', re.DOTALL)
_TRUE_ABOVE = 1.0 - 2.0**-23  # Where Blender's animation turns a float into True.


@dataclass(frozen=True)
class Channel:
    """One animatable number of a data-block, other than an object's transform."""

    part: Part
    path: str  # From the part to the struct that holds the property.
    key: str
    is_custom: bool = False
    index: int = -1  # In an array.
    kind: type = field(default=float, compare=False)
    limits: tuple[float, float] = field(default=(-math.inf, math.inf), compare=False)
    items: dict[int, str] | None = field(default=None, compare=False)

    def value_of(self, number: float) -> Any:
        """What the property holds after an F-curve gives it `number`."""
        if self.kind is bool:
            return number > _TRUE_ABOVE
        if self.items is not None:
            return self.items.get(int(number))
        return self.kind(min(max(number, self.limits[0]), self.limits[1]))

    def number_of(self, value: Any) -> float:
        if self.items is None:
            return float(value)
        return next((number for number, name in self.items.items() if name == value), 0)

    def holder(self, part: Any) -> Any:
        """The struct with the property. None if a copy lacks it, as proxies lack constraints."""
        try:
            return part.path_resolve(self.path) if self.path else part
        except ValueError:
            return None

    def read(self, holder: Any) -> Any:
        value = holder[self.key] if self.is_custom else getattr(holder, self.key)
        return value if self.index < 0 else value[self.index]

    def write(self, holder: Any, value: Any) -> None:
        if self.index >= 0:
            (holder[self.key] if self.is_custom else getattr(holder, self.key))[self.index] = value
        elif self.is_custom:
            holder[self.key] = value
        elif value is not None:
            setattr(holder, self.key, value)
        if self.is_custom:
            holder.id_data.update_tag()  # Blender does not notice a write to a custom property.


def resolve(block: Any, path: str) -> tuple[Any, str, bool] | None:
    """The struct that holds the property at `path`, its name, and whether it is a custom one."""
    custom = _CUSTOM.fullmatch(path)
    holder_path, key = custom.groups() if custom else path.rpartition(".")[::2]
    try:
        holder = block.path_resolve(holder_path) if holder_path else block
    except ValueError:
        return None
    if not isinstance(holder, bpy.types.bpy_struct):
        return None
    return holder, bpy.utils.unescape_identifier(key) if custom else key, bool(custom)


def channels_at(
    part: Part, holder: Any, key: str, is_custom: bool, path: str = ""
) -> list[Channel]:
    """A channel for each number of a property; none if it is missing or cannot be animated."""
    try:
        value = holder[key] if is_custom else getattr(holder, key)
        rules = _custom_rules(holder, key) if is_custom else _rules(holder, key)
    except (LookupError, AttributeError, TypeError):
        return []
    is_array = hasattr(value, "__len__") and not isinstance(value, str)
    values = list(value) if is_array else [value]
    if rules is None or not all(isinstance(x, int | float) or "items" in rules for x in values):
        return []
    # One struct has many paths, by name or by number; Blender's own makes them compare equal.
    with contextlib.suppress(ValueError):
        path = "" if isinstance(holder, bpy.types.ID) else holder.path_from_id()
    return [
        Channel(part, path, key, is_custom, index if is_array else -1, type(each), **rules)
        for index, each in enumerate(values)
    ]


def keyed_channels(block: Any, part: Part, path: str) -> list[Channel]:
    """The channels that an F-curve's path names. Blender ignores a curve that names nothing."""
    found = resolve(block, path)
    if found is None or found[0].id_data != block:
        return []
    custom = _CUSTOM.fullmatch(path)
    return channels_at(part, *found, path=custom[1] if custom else path.rpartition(".")[0])


def _rules(holder: Any, key: str) -> dict[str, Any] | None:
    rna = holder.bl_rna.properties[key]
    if rna.is_readonly or not rna.is_animatable:
        return None
    if rna.type == "ENUM":
        items = {item.value: item.identifier for item in rna.enum_items}
        return None if rna.is_enum_flag else {"items": items}
    # These two claim to run from 0 to 1, as factors do, but work their real range out.
    if isinstance(holder, bpy.types.ShapeKey) and key == "value":
        return {"limits": (holder.slider_min, holder.slider_max)}
    if isinstance(holder, bpy.types.NodeSocket) and rna.subtype == "FACTOR":
        return {}
    return {"limits": (rna.hard_min, rna.hard_max)} if rna.type in ("FLOAT", "INT") else {}


def _custom_rules(holder: Any, key: str) -> dict[str, Any]:
    rules = holder.id_properties_ui(key).as_dict()
    return {"limits": (rules.get("min", -math.inf), rules.get("max", math.inf))}
