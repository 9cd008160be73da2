"""Components' arguments, from Python values to the stored fields and back."""

import ast
import math
from collections.abc import Mapping
from typing import Any

import bpy
from mathutils import Color, Vector

from ...core.checks import LARGEST
from ...core.errors import InvalidValueError
from .component_properties import FIELDS, ComponentSettings
from .fields import as_typed
from .pointers import pointed_to
from .properties import ensure_registered

_INTEGERS = range(-(2**31), 2**31)
_NOT_LITERAL = (ValueError, SyntaxError, TypeError, MemoryError, RecursionError, OverflowError)


def read_components(stored: Any) -> tuple[ComponentSettings, ...]:
    return tuple(
        ComponentSettings(
            each.name, {arg.name: read_argument(arg) for arg in each.args if arg.is_edited}
        )
        for each in stored
    )


def store_component(obj: Any, name: str, args: Mapping[str, Any] | None = None) -> Any:
    """Add a component to a Blender object, with these values in place of its script's defaults."""
    args = {} if args is None else args
    if not isinstance(name, str):
        raise InvalidValueError(f'"{obj.name}": a component is named "module.Class", not {name!r}')
    for key, value in args.items():
        if not isinstance(key, str) or kind_of(value) is None:
            given = " ".join(repr(value).split())
            raise InvalidValueError(f'"{obj.name}": {name} cannot store {key!r} as {given}')
    ensure_registered()
    if obj.override_library and name in obj.playgraph.components:  # Blender goes by the name.
        raise InvalidValueError(f'"{obj.name}" is a library override, so can hold {name} only once')
    component = obj.playgraph.components.add()
    component.name = name
    for key, value in args.items():
        argument = component.args.add()
        argument.name = key
        write_argument(argument, kind_of(value) or "", value)
    return component


def drop_components(copy: Any) -> Any:
    """Take components and bricks off a temporary copy: Blender would evaluate their targets."""
    if copy.id_type == "OBJECT" and copy.is_property_set("playgraph", ghost=False):
        # Blender 5 keeps an older file's settings a second time, as a custom property.
        old = copy.get("playgraph")
        for name in ("components", "logic", "counterparts"):
            copy.playgraph.property_unset(name)
            if hasattr(old, "to_dict"):
                old.pop(name, None)
    return copy


def kind_of(value: Any) -> str | None:
    """The kind of argument that gives this value back unchanged, if there is one."""
    if isinstance(value, bool):
        return "BOOLEAN"
    if isinstance(value, int) and int(value) in _INTEGERS:
        return "INTEGER"
    if isinstance(value, float) and _fits(value):
        return "FLOAT"
    if isinstance(value, str) and "\0" not in value and _is_unicode(value):
        return "STRING"
    if isinstance(value, bpy.types.ID):
        return "DATA_BLOCK"
    if isinstance(value, Color):
        return "COLOR"
    if isinstance(value, Vector) and len(value) <= 4:
        return f"VECTOR_{len(value)}"
    try:
        return "LITERAL" if ast.literal_eval(repr(value)) == value else None
    except _NOT_LITERAL:
        return None


def write_argument(argument: Any, kind: str, value: Any) -> None:
    """Store a value in an argument, which marks it as edited."""
    for field in set(FIELDS.values()):  # A hidden pointer would keep its data-block in the file.
        argument.property_unset(field)
    argument.kind = kind
    setattr(argument, FIELDS[kind], repr(value) if kind == "LITERAL" else value)


def read_argument(argument: Any) -> Any:
    """An argument's value. A literal that does not parse comes back as its text."""
    kind = argument.kind
    if kind == "DATA_BLOCK":
        return pointed_to(argument, FIELDS[kind])
    value = getattr(argument, FIELDS[kind])
    if kind == "FLOAT":
        return as_typed(value)
    if kind == "COLOR":
        return Color(value)
    if kind.startswith("VECTOR"):
        return Vector(value)
    if kind == "LITERAL":
        try:
            return ast.literal_eval(value.strip())
        except _NOT_LITERAL:
            pass
    return value


def _fits(number: float) -> bool:
    return math.isfinite(number) and abs(number) < LARGEST and as_typed(number) == number


def _is_unicode(text: str) -> bool:
    return text.encode(errors="replace").decode() == text
