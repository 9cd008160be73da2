"""Building shader nodes from formulas. What is constant is worked out here, and gets no node."""

from __future__ import annotations

import operator
from collections import defaultdict
from collections.abc import Callable
from typing import Any

import bpy

from ...versions import ALWAYS_USES_NODES

Value = Any  # A number, a tuple of three, or an output socket.
_FOLDED = {"ADD": operator.add, "SUBTRACT": operator.sub, "MULTIPLY": operator.mul}
_NEUTRAL = {"ADD": 0.0, "SUBTRACT": 0.0, "MULTIPLY": 1.0, "DIVIDE": 1.0}
_SOCKET_TYPES = {float: "NodeSocketFloat", tuple: "NodeSocketColor", type(None): "NodeSocketVector"}
_GROUP_MARK = "playgraph_shader"
_COLUMN_WIDTH, _ROW_HEIGHT = 300, 26


def is_socket(value: Value) -> bool:
    return isinstance(value, bpy.types.NodeSocket)


def is_constant(value: Value, number: float) -> bool:
    return not is_socket(value) and value in (number, (number,) * 3)


def as_three(value: Any) -> tuple[float, ...]:
    return value[:3] if isinstance(value, tuple) else (value,) * 3


class Graph:
    """A node tree that is being built."""

    def __init__(self, tree: Any, is_linked: bool = False) -> None:
        self.tree, self._is_linked = tree, is_linked
        self._made: dict[Any, Any] = {}
        self._undone: dict[tuple[str, Any], Value] = {}
        tree.nodes.clear()

    @classmethod
    def of(cls, owner: Any, is_linked: bool) -> Graph:
        """The emptied tree of a material or a world, which may be for a library's data."""
        if owner.node_tree is None or not ALWAYS_USES_NODES:
            owner.use_nodes = True
        return cls(owner.node_tree, is_linked)

    def new(self, kind: str, inputs: dict[Any, Value] | None = None, **settings: Any) -> Any:
        node = self.tree.nodes.new(f"ShaderNode{kind}")
        for name, value in settings.items():
            setattr(node, name, value)
        for key, value in (inputs or {}).items():
            self.feed(node.inputs[key], value)
        return node

    def node(self, kind: str, inputs: dict[Any, Value] | None = None, **settings: Any) -> Any:
        """The outputs of a node, which is shared with any that is just the same."""
        key = kind, *(inputs or {}).items(), *settings.items()
        if key not in self._made:
            self._made[key] = self.new(kind, inputs, **settings).outputs
        return self._made[key]

    def feed(self, socket: Any, value: Value) -> None:
        if is_socket(value):
            self.tree.links.new(value, socket)
        elif value is not None and socket.type == "VALUE":
            socket.default_value = sum(value) / 3 if isinstance(value, tuple) else value
        elif value is not None:
            socket.default_value = (*as_three(value), 1.0)[: len(socket.default_value)]

    def math(self, operation: str, *values: Value, clamp: bool = False) -> Value:
        if not clamp and (short := _shortcut(operation, values)) is not None:
            return short
        return self.node("Math", dict(enumerate(values)), operation=operation, use_clamp=clamp)[0]

    def vector(self, operation: str, *values: Value) -> Value:
        if (short := _shortcut(operation, values)) is not None:
            return short
        outputs = self.node("VectorMath", dict(enumerate(values)), operation=operation)
        return outputs[operation in ("DOT_PRODUCT", "LENGTH")]

    def mix(self, blend: str, factor: Value, first: Value, second: Value, **settings: Any) -> Value:
        if is_constant(factor, 0.0):
            return first
        short = second if blend == "MIX" else _shortcut(blend, (first, second))
        if short is not None and is_constant(factor, 1.0) and not any(settings.values()):
            return short
        inputs = {0: factor, 6: first, 7: second}
        return self.node("Mix", inputs, data_type="RGBA", blend_type=blend, **settings)[2]

    def times(self, first: Value, second: Value) -> Value:
        """The product of two colours."""
        return self.mix("MULTIPLY", 1.0, first, second)

    def lerp(self, factor: Value, first: Value, second: Value) -> Value:
        """A mix of two numbers."""
        if is_constant(factor, 1.0) or first == second:
            return second
        if is_constant(first, 0.0):
            return self.math("MULTIPLY", factor, second)
        return self.node("Mix", {0: factor, 2: first, 3: second}, data_type="FLOAT")[0]

    def mix_shaders(self, factor: Value, first: Any, second: Any) -> Any:
        if is_constant(factor, 0.0) or is_constant(factor, 1.0):
            return second if factor else first
        return self.node("MixShader", {0: factor, 1: first, 2: second})[0]

    def add_shaders(self, first: Any, second: Any) -> Any:
        return self.node("AddShader", {0: first, 1: second})[0]

    def inverted(self, names: tuple[str, str], value: Value, make: Callable[[], Value]) -> Value:
        """The result of a conversion, the first of `names`. Undoing the second takes no node."""
        if (names[0], value) not in self._undone:
            self._undone[names[0], value] = result = make()
            self._undone[names[1], result] = value
        return self._undone[names[0], value]

    def group(
        self, name: str, defaults: dict[str, Any], body: Callable[..., Any], given: dict[str, Value]
    ) -> Any:
        """The output of the group that `body` builds from a graph and its inputs, by name."""
        name += " (linked)" * self._is_linked  # Those are not saved, so the two cannot share.
        groups = (each for each in bpy.data.node_groups if not each.library)
        tree = next((each for each in groups if each.get(_GROUP_MARK) == name), None)
        tree = tree or _new_group(name, defaults, body)
        inputs = {key: value for key, value in given.items() if key in defaults}
        return self.node("Group", inputs, node_tree=tree, width=200)[0]

    def finish(self, *outputs: Any) -> None:
        """Remove what the output nodes do not use, and lay the rest out from right to left."""
        sources = defaultdict(list)
        for link in self.tree.links:
            sources[link.to_node].append(link.from_node)
        depths, column, depth = dict[Any, int](), list(outputs), 0
        while column:
            depths |= dict.fromkeys(column, depth)
            column, depth = list({new: None for each in column for new in sources[each]}), depth + 1
        heights: dict[int, int] = defaultdict(int)
        for node in list(self.tree.nodes):
            if node not in depths:
                self.tree.nodes.remove(node)
                continue
            node.location = -_COLUMN_WIDTH * depths[node], -_ROW_HEIGHT * heights[depths[node]]
            rows = sum(each.enabled for each in (*node.inputs, *node.outputs))
            heights[depths[node]] += rows + (12 if node.type in ("MAPPING", "TEX_IMAGE") else 6)
            node.select = False


def _shortcut(operation: str, values: tuple[Value, ...]) -> Value:
    """The result if it needs no node, and otherwise None."""
    if operation not in _NEUTRAL:
        return None
    first, second = values[:2]
    if is_constant(second, _NEUTRAL[operation]):
        return first
    if operation in ("ADD", "MULTIPLY") and is_constant(first, _NEUTRAL[operation]):
        return second
    if operation == "MULTIPLY" and (is_constant(first, 0.0) or is_constant(second, 0.0)):
        return 0.0
    if is_socket(first) or is_socket(second) or operation not in _FOLDED:
        return None
    if isinstance(first, tuple) or isinstance(second, tuple):
        return tuple(map(_FOLDED[operation], as_three(first), as_three(second)))
    return _FOLDED[operation](first, second)


def _new_group(name: str, defaults: dict[str, Any], body: Callable[..., Any]) -> Any:
    tree: Any = bpy.data.node_groups.new(name, "ShaderNodeTree")
    tree[_GROUP_MARK] = name
    for key, default in defaults.items():
        socket = tree.interface.new_socket(key, socket_type=_SOCKET_TYPES[type(default)])
        if default is None:
            socket.hide_value = True
        else:
            socket.default_value = (*default, 1.0) if isinstance(default, tuple) else default
    graph = Graph(tree)
    inputs = tree.nodes.new("NodeGroupInput").outputs
    result = body(graph, {key: inputs[key] for key in defaults})
    kind = "Shader" if result.type == "SHADER" else "Color"
    tree.interface.new_socket(kind, in_out="OUTPUT", socket_type=f"NodeSocket{kind}")
    output = tree.nodes.new("NodeGroupOutput")
    graph.feed(output.inputs[0], result)
    graph.finish(output)
    return tree
