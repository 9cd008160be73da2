"""The tree's Blender types, made from `KINDS`. Their names are the stored format."""

from typing import Any

import bpy
from bpy import props

from ..bricks import KINDS
from ..fields import Field, field
from ..script_links import on_function_named
from . import callbacks
from .counterparts import on_object_chosen

_STORED: dict[str, Any] = {"options": set()}  # Not to be animated.
_HIDDEN: dict[str, Any] = {"options": {"HIDDEN"}}
# What a brick's properties add to their fields', by type. For a string, also by name.
_KEYWORDS: dict[str, dict[str, Any]] = {
    "FLOAT": {"precision": 3},
    "VECTOR": {"precision": 2, "step": 1},
    "EULER": {"step": 100},
    "PROPERTY": {"search": callbacks.suggester("PROPERTY")},
    "material": {"search": callbacks.suggester("MATERIAL")},
    "actuator": {"search": callbacks.suggester("ACTUATOR")},
    "bone": {"search": callbacks.suggester("BONE")},
    "constraint": {"search": callbacks.suggester("CONSTRAINT")},
    "function": {"update": on_function_named},
}
INITIAL_STATES = field("STATES", 1, "Initial States", "The states that the object starts in")
_SOCKET_COLORS = {"SENSOR": (0.95, 0.75, 0.25, 1.0), "ACTUATOR": (0.35, 0.7, 0.95, 1.0)}


def node_type(category: str, kind: str | None) -> str:
    """The `bl_idname` of a kind of brick. With no kind, of the node for another object's brick."""
    return f"Playgraph{category.title()}{(kind or 'ELSEWHERE').title().replace('_', '')}"


def attribute(name: str) -> str:
    """The node's property for a field, prefixed as a node has a `location` and a `height`."""
    return f"field_{name}"


def shown_fields(node: Any) -> dict[str, Field]:
    """The fields that count in a brick's mode."""
    mode = getattr(node, attribute("mode"), None)
    kind = KINDS[node.category][node.kind]
    return {
        name: each
        for name, each in kind.fields.items()
        if not each.modes or mode in each.modes
        if name not in kind.switches or getattr(node, attribute(kind.switches[name]))
    }


def registered_tree_type() -> Any:
    """The registered tree class: perhaps another copy's of this package, or a disabled one's."""
    return bpy.types.NodeTree.bl_rna_get_subclass_py(callbacks.TREE)


def register() -> None:
    if registered_tree_type() is None:
        for each in _CLASSES:
            bpy.utils.register_class(each)


def unregister() -> None:
    """Unregister the types unless a tree uses them: Blender would crash on its evaluated copies."""
    is_used = any(tree.bl_idname == callbacks.TREE for tree in bpy.data.node_groups)
    if _CLASSES[0].is_registered and not is_used:
        for each in reversed(_CLASSES):
            bpy.utils.unregister_class(each)


def _property(name: str, of: Field) -> Any:
    by_name = _KEYWORDS.get(name, {}) if of.type == "STRING" else {}
    by_name = {"update": on_object_chosen} if name == "object" else by_name
    return of.blender_property(**_KEYWORDS.get(of.type, {}), **by_name)


def _type(name: str, bases: tuple[type, ...], label: str, about: str, **members: Any) -> Any:
    names = {"bl_idname": name, "bl_label": label, "bl_description": about, "__doc__": about}
    return type(name, bases, names | members)


def _node(category: str, kind: str | None, label: str, about: str, stored: dict[str, Any]) -> Any:
    if "object" in stored or attribute("object") in stored:
        stored["object_key"] = props.StringProperty(**_HIDDEN)
    if attribute("function") in stored:
        stored["script"] = props.PointerProperty(type=bpy.types.Text, **_HIDDEN)
    bases = callbacks.Node, bpy.types.Node
    members = {"category": category, "kind": kind, "__annotations__": stored}
    return _type(node_type(category, kind), bases, label, about, **members)


def _brick(category: str, kind: str) -> Any:
    label, description, fields, _ = KINDS[category][kind]
    stored = {attribute(name): _property(name, each) for name, each in fields.items()}
    stored["brick_name"] = props.StringProperty(
        name="Name",
        description="What expressions, scripts and other objects call this brick",
        update=callbacks.keep_name_unique,
        **_STORED,
    )
    return _node(category, kind, label, description, stored)


def _elsewhere(category: str) -> Any:
    stored = {
        "object": _property("object", field("Object", None, "Object", "Whose brick it is")),
        "brick_name": props.StringProperty(
            name=category.title(),
            description="The name of that object's brick",
            search=callbacks.suggester("BRICK"),
            **_STORED,
        ),
    }
    about = f"Stands for one of another object's {category.lower()}s, so that it can be linked"
    return _node(category, None, f"Other Object's {category.title()}", about, stored)


def _socket(category: str) -> Any:
    bases, color = (callbacks.Socket, bpy.types.NodeSocket), _SOCKET_COLORS[category]
    about = f"Joins {category.lower()}s and controllers"
    return _type(callbacks.SOCKETS[category], bases, category.title(), about, color=color)


def _tree() -> Any:
    return _type(
        callbacks.TREE,
        (callbacks.Tree, bpy.types.NodeTree),
        "Logic Bricks",
        "The active object's sensors, controllers and actuators",
        bl_icon="PLAY",
        __annotations__={
            "format_version": props.IntProperty(**_HIDDEN),
            "initial_states": INITIAL_STATES.blender_property(),
        },
    )


_CLASSES = (
    _tree(),
    *map(_socket, callbacks.SOCKETS),
    *(_brick(category, kind) for category, kinds in KINDS.items() for kind in kinds),
    *map(_elsewhere, KINDS),
)
