"""Field tables. A setting is described once, and its Blender property and checks follow from that.

The names of fields and the numbers of choices are the stored format: never change one.
"""

import math
from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy import props

from ...core.checks import checked_bits, checked_choice, checked_number, checked_numbers
from .updates import stamp

STATE_COUNT, GROUP_COUNT = 30, 16  # As in the old engine.
OVERRIDABLE: dict[str, Any] = {"override": {"LIBRARY_OVERRIDABLE"}}
# Each type of field, with Blender's property for it. Any other is a type of data-block.
_PROPERTIES: dict[str, tuple[Any, dict[str, Any]]] = {
    "BOOL": (props.BoolProperty, {}),
    "INT": (props.IntProperty, {}),
    "FLOAT": (props.FloatProperty, {}),
    "ANGLE": (props.FloatProperty, {"subtype": "ANGLE"}),
    "VECTOR": (props.FloatVectorProperty, {"subtype": "XYZ"}),
    "EULER": (props.FloatVectorProperty, {"subtype": "EULER"}),
    "AXES": (props.BoolVectorProperty, {"subtype": "XYZ"}),
    "CHOICE": (props.EnumProperty, {}),
    "STRING": (props.StringProperty, {}),
    "PROPERTY": (props.StringProperty, {}),  # The name of a custom property.
    "KEY": (props.StringProperty, {}),  # Its name or "NONE", as Blender may renumber its events.
    # These two are read as an integer with a bit for each.
    "STATES": (props.BoolVectorProperty, {"size": STATE_COUNT}),
    "GROUPS": (props.BoolVectorProperty, {"size": GROUP_COUNT, "subtype": "LAYER_MEMBER"}),
}


class Field(NamedTuple):
    """One setting of an object, a scene or a logic brick."""

    type: str  # See `_PROPERTIES`.
    default: Any
    label: str
    description: str
    modes: tuple[str, ...]  # It counts only if the brick's `mode` is one of these.
    keywords: dict[str, Any]  # For its Blender property: `min`, `max`, `items`, `unit`, ...

    @property
    def choices(self) -> tuple[str, ...]:
        return tuple(item[0] for item in self.keywords.get("items", ()))

    def blender_property(self, **keywords: Any) -> Any:
        """A property that cannot be animated. The field's own keywords win over these."""
        keywords |= {"name": self.label, "description": self.description, "options": set()}
        if self.type not in _PROPERTIES:
            return props.PointerProperty(type=getattr(bpy.types, self.type), **keywords)
        make, of_type = _PROPERTIES[self.type]
        return make(default=self.to_stored(self.default), **of_type | keywords | self.keywords)

    def to_stored(self, value: Any) -> Any:
        """A plain value, as its Blender property takes it."""
        if self.type in ("STATES", "GROUPS"):
            return [bool(value >> bit & 1) for bit in range(_PROPERTIES[self.type][1]["size"])]
        return value

    def checked(self, owner: str, name: str, value: Any) -> Any:
        """A script's value for a switch, a number, a choice, axes or groups, if it is allowed."""
        match self.type:
            case "BOOL":
                return bool(value)
            case "CHOICE":
                return checked_choice(owner, name, value, self.choices)
            case "AXES":
                return tuple(map(bool, checked_numbers(owner, name, value, (3,))))
            case "GROUPS":
                return checked_bits(owner, name, value, GROUP_COUNT)
        least, most = self.keywords.get("min", -math.inf), self.keywords.get("max", math.inf)
        if self.type == "INT":
            value = checked_bits(owner, name, value, int(min(most, 2**31 - 1)).bit_length())
            return int(checked_number(owner, name, value, least, most))
        return checked_number(owner, name, value, least, most)


# These return `Any`, so that a row of a `field_table` can be annotated with its value's type.
def field(type: str, default: Any, label: str, about: str, modes: str = "", **keywords: Any) -> Any:
    return Field(type, default, label, about, tuple(modes.split()), keywords)


def amount(default: float, label: str, about: str, modes: str = "", **keywords: Any) -> Any:
    """A number of its default's type, from 0 unless `min` is given."""
    kind = "INT" if isinstance(default, int) else "FLOAT"
    return field(kind, default, label, about, modes, **{"min": 0} | keywords)


def switch(label: str, about: str, modes: str = "", default: bool = False, **keywords: Any) -> Any:
    return field("BOOL", default, label, about, modes, **keywords)


def axes(label: str, about: str, default: bool = False) -> Any:
    return field("AXES", (default,) * 3, label, about)


def menu(items: Any, label: str, about: str, modes: str = "") -> Any:
    """One of `items`, each (name, label, description, stored number). The first is the default."""
    return field("CHOICE", items[0][0], label, about, modes, items=items)


def choice(names: str, label: str, about: str, modes: str = "") -> Any:
    """A `menu` of bare names. They are stored by their place, so add new ones at the end."""
    labels = (each.replace("NEGATIVE_", "-").replace("_", " ").title() for each in names.split())
    items = [(name, next(labels), "", place) for place, name in enumerate(names.split())]
    return menu(items, label, about, modes)


def field_table(settings: Any) -> dict[str, Field]:
    """Take the fields from a NamedTuple's defaults, and leave their default values there."""
    fields = {name: f for name, f in settings._field_defaults.items() if isinstance(f, Field)}
    settings._field_defaults |= {name: each.default for name, each in fields.items()}
    settings.__new__.__defaults__ = tuple(settings._field_defaults.values())
    return fields


def blender_properties(fields: dict[str, Field], **keywords: Any) -> dict[str, Any]:
    """The `__annotations__` of a property group that stores these fields."""
    return {name: each.blender_property(update=stamp, **keywords) for name, each in fields.items()}


def read_fields(stored: Any, fields: dict[str, Field]) -> dict[str, Any]:
    """The plain values of those fields of a property group."""
    values = {}
    for name, each in fields.items():
        value = getattr(stored, name)
        values[name] = _PLAIN[each.type](value) if each.type in _PLAIN else value
    return values


def as_typed(number: float) -> float:
    """The shortest decimal that is the same in single precision: 0.1, not 0.10000000149."""
    return float(str(np.float32(number)))


def as_bits(flags: Any) -> int:
    return sum(is_on << bit for bit, is_on in enumerate(flags))


_PLAIN: dict[str, Any] = {"VECTOR": tuple, "EULER": tuple, "AXES": tuple, "GROUPS": as_bits}
