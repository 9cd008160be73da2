"""From `Logic` to a node tree."""

from typing import Any

import bpy

from ....core.errors import InvalidValueError
from ..bricks import KINDS, Brick, End, Logic
from ..properties import ensure_registered
from ..updates import FORMAT_VERSION
from .arranging import arrange
from .callbacks import TREE
from .node_types import INITIAL_STATES, attribute, node_type
from .reading import logic_tree
from .wiring import FOLLOWED_BY


def store_logic(obj: Any, logic: Logic) -> None:
    """Replace a Blender object's bricks. Objects that shared the old ones keep them."""
    ensure_registered()
    old, tree = logic_tree(obj), _new_tree(obj)
    try:
        _fill(tree, obj, logic)
    except (TypeError, ValueError) as error:
        bpy.data.node_groups.remove(tree)
        raise InvalidValueError(f'"{obj.name}": {error}') from None
    obj.playgraph.logic = tree
    if old is not None and not old.users and not old.library:
        bpy.data.node_groups.remove(old)
        tree.name = _tree_name(obj)


def give_own_tree(obj: Any) -> None:
    """Give an object a copy of the tree that it has, or an empty one."""
    old = logic_tree(obj)
    tree = _new_tree(obj) if old is None or old.is_missing else old.copy()
    tree.name, obj.playgraph.logic = _tree_name(obj), tree


def _new_tree(obj: Any) -> Any:
    groups: Any = bpy.data.node_groups
    tree = groups.new(_tree_name(obj), TREE)
    tree.format_version = FORMAT_VERSION
    return tree


def _tree_name(obj: Any) -> str:
    return f"{obj.name} Logic"


def _fill(tree: Any, obj: Any, logic: Logic) -> None:
    tree.initial_states = INITIAL_STATES.to_stored(logic.state)
    nodes: dict[End, Any] = {}
    for brick in logic.bricks:
        end = End(brick.category, brick.name)
        if end in nodes:
            raise InvalidValueError(f"there is more than one {_named(end)}")
        nodes[end] = _add_brick(tree, brick)
    for link in logic.links:
        start, end = (each._replace(object=None) if each.object == obj else each for each in link)
        is_own = start.object is None or end.object is None
        if FOLLOWED_BY.get(start.category) != end.category or not is_own:
            raise InvalidValueError(f"the {_named(start)} cannot be linked to the {_named(end)}")
        for each in (start, end):
            if each not in nodes:
                nodes[each] = _add_proxy(tree, each)
        tree.links.new(nodes[start].outputs[0], nodes[end].inputs[0], verify_limits=False)
    arrange(tree, list(nodes.values()))


def _add_brick(tree: Any, brick: Brick) -> Any:
    kind = KINDS.get(brick.category, {}).get(brick.kind)
    if kind is None:
        raise InvalidValueError(f"the {_named(brick)} is of the unknown kind {brick.kind!r}")
    node = _add_node(tree, brick.category, brick.kind)
    node.brick_name = brick.name
    for name, value in brick.values.items():
        if name not in kind.fields:
            raise InvalidValueError(f"the {_named(brick)} has no field {name!r}")
        try:
            setattr(node, attribute(name), kind.fields[name].to_stored(value))
        except (TypeError, ValueError, OverflowError, RuntimeError):
            cause = f"the {_named(brick)} cannot store {value!r} as its {name}"
            raise InvalidValueError(cause) from None
    return node


def _add_proxy(tree: Any, end: End) -> Any:
    if not isinstance(end.object, bpy.types.Object):
        raise InvalidValueError(f"there is no {_named(end)} to link")
    node = _add_node(tree, end.category, None)
    node.object, node.brick_name = end.object, end.name
    return node


def _add_node(tree: Any, category: str, kind: str | None) -> Any:
    node = tree.nodes.new(node_type(category, kind))
    node.select = False
    return node


def _named(brick: Brick | End) -> str:
    return f'{brick.category.lower()} "{brick.name}"'
