"""One animatable number of a data-block, other than an object's transform."""

import math
import re
from dataclasses import dataclass, field
from typing import Any

import bpy

_CUSTOM = re.compile(r'(.*?)\["((?:[^"\\]|\\.)*)"\]', re.DOTALL)
_TRUE_ABOVE = 1.0 - 2.0**-23  # Where Blender's animation turns a float into True.


@dataclass(frozen=True)
class Channel:
    part: tuple[
        str, ...
    ]  # From the data-block to the one that is animated: ("data", "shape_keys").
    path: str  # From that to the struct that holds the property.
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

    def holder(self, part: Any) -> Any:
        """None if this copy of the part lacks it, as a shown copy lacks its constraints."""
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


def part_of(block: Any, path: tuple[str, ...]) -> Any:
    for name in path:
        block = getattr(block, name)
    return block


def find_channel(part: Any, part_path: tuple[str, ...], path: str, index: int) -> Channel | None:
    """The channel that an F-curve names, or None if it names nothing: Blender ignores that."""
    custom = _CUSTOM.fullmatch(path)
    holder_path, key = custom.groups() if custom else path.rpartition(".")[::2]
    try:
        holder = part.path_resolve(holder_path) if holder_path else part
        key = bpy.utils.unescape_identifier(key) if custom else key
        value = holder[key] if custom else getattr(holder, key)
        if hasattr(value, "__len__") and not isinstance(value, str):
            value = value[index]
        else:
            index = -1
        rules = _custom_rules(holder, key) if custom else _rules(holder.bl_rna.properties[key])
    except (ValueError, LookupError, AttributeError, TypeError):
        return None
    if rules is None or not (isinstance(value, int | float) or "items" in rules):
        return None
    return Channel(part_path, holder_path, key, bool(custom), index, type(value), **rules)


def _rules(rna: Any) -> dict[str, Any] | None:
    if rna.is_readonly or not rna.is_animatable:
        return None
    if rna.type == "ENUM":
        return {"items": {item.value: item.identifier for item in rna.enum_items}}
    return {"limits": (rna.hard_min, rna.hard_max)} if rna.type in ("FLOAT", "INT") else {}


def _custom_rules(holder: Any, key: str) -> dict[str, Any]:
    rules = holder.id_properties_ui(key).as_dict()
    return {"limits": (rules.get("min", -math.inf), rules.get("max", math.inf))}
