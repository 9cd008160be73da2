"""What Blender calls on a logic tree and its nodes. Like `updates`, this must not import bpy."""

import re
from collections.abc import Container
from typing import Any, Protocol

from .counterparts import draw_counterpart

TREE = "PlaygraphLogicTree"
SOCKETS = {"SENSOR": "PlaygraphSensorSocket", "ACTUATOR": "PlaygraphActuatorSocket"}
NODE_WIDTH = 250
_TINTS = {
    "SENSOR": (0.25, 0.21, 0.13),
    "CONTROLLER": (0.19, 0.19, 0.19),
    "ACTUATOR": (0.13, 0.2, 0.26),
}


class Editor(Protocol):
    """What the add-on does for the brick editor, all of which needs a window."""

    def shown_tree(self, context: Any) -> Any: ...

    def on_change(self) -> None: ...

    def draw_node(self, node: Any, layout: Any) -> None: ...

    def suggestions(self, what: str, node: Any) -> list[str]: ...


class Tree:
    """The methods of a logic tree."""

    editor: Editor | None = None  # None while the add-on is off.
    bl_use_group_interface = False

    @classmethod
    def poll(cls, context: Any) -> bool:
        return cls.editor is not None

    @classmethod
    def get_from_context(cls, context: Any) -> Any:
        return cls.editor.shown_tree(context) if cls.editor else (None, None, None)

    def update(self) -> None:
        if self.editor:
            self.editor.on_change()


class Socket:
    """The methods of a brick's socket."""

    color: tuple[float, ...]

    def draw(self, context: Any, layout: Any, node: Any, text: str) -> None:
        layout.label(text=text)

    @classmethod
    def draw_color_simple(cls) -> tuple[float, ...]:
        return cls.color


class Node:
    """The methods of a brick's node."""

    category: str
    kind: str | None = None  # None if it stands for another object's brick.
    bl_width_default, bl_width_min = NODE_WIDTH, 160
    bl_label: Any
    brick_name: str
    id_data: Any
    inputs: Any
    outputs: Any

    @classmethod
    def poll(cls, tree: Any) -> bool:
        return bool(tree.bl_idname == TREE)

    def init(self, context: Any) -> None:
        if self.category == "SENSOR":
            self.outputs.new(SOCKETS["SENSOR"], "Controllers")
        elif self.category == "CONTROLLER":
            self._add_input("SENSOR", "Sensors")
            self.outputs.new(SOCKETS["ACTUATOR"], "Actuators")
        else:
            self._add_input("ACTUATOR", "Controllers")
        self.use_custom_color, self.color = True, _TINTS[self.category]
        if self.kind:
            self.brick_name = self.bl_label

    def copy(self, original: Any) -> None:
        if self.kind and self.id_data is not None:  # The clipboard's copy is in no tree.
            keep_name_unique(self, None)

    def draw_label(self) -> str:
        is_named = self.brick_name and not self.brick_name.startswith(self.bl_label)
        return f"{self.bl_label}: {self.brick_name}" if is_named else str(self.bl_label)

    def draw_buttons(self, context: Any, layout: Any) -> None:
        if editor := self.id_data.editor:
            editor.draw_node(self, layout)
            draw_counterpart(self, context.object, layout)

    def _add_input(self, socket: str, name: str) -> None:
        self.inputs.new(SOCKETS[socket], name, use_multi_input=True).link_limit = 0


def keep_name_unique(node: Any, _context: Any) -> None:
    """Keep a brick's name unique in its category. Blender's node names are so in the whole tree."""
    others = (each for each in node.id_data.nodes if getattr(each, "kind", None) and each != node)
    taken = {each.brick_name for each in others if each.category == node.category}
    name = free_name(node.brick_name or node.bl_label, taken)
    if name != node.brick_name:
        node.brick_name = name


def free_name(wanted: str, taken: Container[str]) -> str:
    name, stem, number = wanted, re.sub(r"\.\d{3}$", "", wanted), 0
    while name in taken:
        number += 1
        name = f"{stem}.{number:03}"
    return name


def suggester(what: str) -> Any:
    """A `search` callback for the names of such things as "PROPERTY", "BONE" or "BRICK"."""

    def suggest(node: Any, _context: Any, _text: str) -> list[str]:
        editor = node.id_data.editor
        return editor.suggestions(what, node) if editor else []

    return suggest


def is_logic_tree(_settings: Any, tree: Any) -> bool:
    return bool(tree.bl_idname == TREE)
