"""From a node tree to `Logic`, without writing to the file."""

from typing import Any

from ..bricks import KINDS, Brick, End, Field, Logic
from ..fields import as_bits, as_typed
from ..pointers import pointed_to
from ..updates import FORMAT_VERSION
from .callbacks import TREE, free_name
from .counterparts import Counterparts, object_of
from .node_types import attribute
from .wiring import in_running_order, wires


def logic_tree(obj: Any) -> Any:
    """The node tree of the object's bricks, or None."""
    stored = pointed_to(obj, "playgraph")
    tree = None if stored is None else pointed_to(stored, "logic")
    return tree if tree is not None and (tree.bl_idname == TREE or tree.is_missing) else None


def is_too_new(tree: Any) -> bool:
    """Whether a tree is of a newer format, which an object of this one can be given."""
    return bool(getattr(tree, "format_version", 0) > FORMAT_VERSION)


def read_tree(tree: Any, counterparts: Counterparts) -> Logic | None:
    if is_too_new(tree):
        return None
    bricks: dict[str, dict[str, Brick]] = {category: {} for category in KINDS}
    ends: dict[Any, End] = {}
    for node in in_running_order(tree):
        category = node.category
        if node.kind and not node.mute:
            name = free_name(node.brick_name or node.bl_label, bricks[category])
            bricks[category][name] = Brick(category, node.kind, name, _values(node, counterparts))
            ends[node] = End(category, name)
        elif not node.kind and (other := object_of(node, counterparts)) is not None:
            ends[node] = End(category, node.brick_name, other)
    valid = (wire for wire in wires(tree) if not wire.error)
    links = ((ends[start], ends[end]) for start, end, _ in valid if start in ends and end in ends)
    own = tuple(brick for named in bricks.values() for brick in named.values())
    return Logic(own, tuple(dict.fromkeys(links)), as_bits(tree.initial_states)) if own else None


def _values(node: Any, counterparts: Counterparts) -> dict[str, Any]:
    fields = KINDS[node.category][node.kind].fields
    values = {name: _value(node, attribute(name), field) for name, field in fields.items()}
    return values | {"object": object_of(node, counterparts)} if "object" in values else values


def _value(node: Any, name: str, field: Field) -> Any:
    if not node.is_property_set(name):
        return field.default
    value = getattr(node, name)
    if field.type in ("FLOAT", "ANGLE"):
        return as_typed(value)
    if field.type in ("VECTOR", "EULER"):
        return tuple(map(as_typed, value))
    return as_bits(value) if field.type in ("STATES", "GROUPS") else value
