"""The editor's Add menu."""

from typing import Any

import bpy

from ...runtime.blend.settings import KINDS
from ...runtime.blend.settings.logic_tree.node_types import node_type
from .editor import is_brick_editor


class _Category:
    """A submenu of one category's bricks. Those below have no docstring: it would be a tooltip."""

    category: str
    layout: Any

    def draw(self, context: Any) -> None:
        for name, kind in KINDS[self.category].items():
            if name != "PLACEHOLDER":
                _add_item(self.layout, node_type(self.category, name), kind.label)
        self.layout.separator()
        label = f"Other Object's {self.category.title()}"
        _add_item(self.layout, node_type(self.category, None), label)


class PLAYGRAPH_MT_add_sensor(_Category, bpy.types.Menu):
    bl_label, category = "Sensor", "SENSOR"


class PLAYGRAPH_MT_add_controller(_Category, bpy.types.Menu):
    bl_label, category = "Controller", "CONTROLLER"


class PLAYGRAPH_MT_add_actuator(_Category, bpy.types.Menu):
    bl_label, category = "Actuator", "ACTUATOR"


class PLAYGRAPH_MT_add_layout(bpy.types.Menu):
    bl_label = "Layout"

    def draw(self, context: Any) -> None:
        _add_item(self.layout, "NodeFrame", "Frame")
        _add_item(self.layout, "NodeReroute", "Reroute")


def draw_in_add_menu(menu: Any, context: Any) -> None:
    if not is_brick_editor(context.space_data):
        return
    if context.space_data.edit_tree is None:
        menu.layout.operator("playgraph.new_bricks", icon="ADD")
        return
    for each in ("sensor", "controller", "actuator", "layout"):
        menu.layout.menu(f"PLAYGRAPH_MT_add_{each}")


def _add_item(layout: Any, node: str, label: str) -> None:
    add = layout.operator("node.add_node", text=label)
    add.type, add.use_transform = node, True
