"""`Object.playgraph.components`. The names are the stored format: never rename one."""

from typing import Any, NamedTuple

import bpy
from bpy import props

from .fields import OVERRIDABLE
from .script_links import on_component_named
from .updates import mark_edited

# Each kind of argument, and the field that holds it. The order is the stored format, too.
FIELDS = {
    "STRING": "text",
    "BOOLEAN": "flag",
    "INTEGER": "integer",
    "FLOAT": "number",
    "CHOICE": "text",
    "VECTOR_2": "vector_2",
    "VECTOR_3": "vector_3",
    "VECTOR_4": "vector_4",
    "COLOR": "color",
    "DATA_BLOCK": "block",
    "LITERAL": "text",  # Python's notation, for what no other field can hold.
}
EXTENSIBLE: Any = {"LIBRARY_OVERRIDABLE", "USE_INSERTION"}
_STORED: dict[str, Any] = {"options": set(), **OVERRIDABLE}


class ComponentSettings(NamedTuple):
    """A component as an object stores it."""

    name: str
    args: dict[str, Any]  # Only those that were edited.


def _field(kind: Any, **more: Any) -> Any:
    description = "What the component gets in the args of start()"
    return kind(name="Value", description=description, update=mark_edited, **_STORED, **more)


class PlaygraphComponentArgument(bpy.types.PropertyGroup):
    """One argument of a component. Its `name` is a key of the class's `args`."""

    __annotations__ = {
        "kind": props.EnumProperty(
            items=[(kind, kind.title(), "", number) for number, kind in enumerate(FIELDS)],
            **_STORED,
        ),
        "is_edited": props.BoolProperty(
            name="Edited", description="Use this value, not the script's default", **_STORED
        ),
        "text": _field(props.StringProperty),
        "flag": _field(props.BoolProperty),
        "integer": _field(props.IntProperty),
        "number": _field(props.FloatProperty, precision=3),
        "vector_2": _field(props.FloatVectorProperty, size=2, precision=3),
        "vector_3": _field(props.FloatVectorProperty, size=3, precision=3),
        "vector_4": _field(props.FloatVectorProperty, size=4, precision=3),
        "color": _field(props.FloatVectorProperty, subtype="COLOR", soft_min=0.0, soft_max=1.0),
        "block": _field(props.PointerProperty, type=bpy.types.ID),
    }


class PlaygraphComponent(bpy.types.PropertyGroup):
    """One component of an object."""

    __annotations__ = {
        # An override finds its components by this, so cannot change it.
        "name": props.StringProperty(
            name="Component",
            description="The class, as module.Class",
            update=on_component_named,
            options=set(),
        ),
        "script": props.PointerProperty(type=bpy.types.Text, options={"HIDDEN"}),
        "args": props.CollectionProperty(type=PlaygraphComponentArgument, override=EXTENSIBLE),
        "show_expanded": props.BoolProperty(
            name="Expand", description="Show the component's arguments", default=True, **_STORED
        ),
    }
