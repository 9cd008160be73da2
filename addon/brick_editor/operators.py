"""Giving the active object bricks, and showing them."""

import contextlib
from typing import Any

import bpy

from ...runtime.blend.settings.logic_tree.arranging import arrange
from ...runtime.blend.settings.logic_tree.callbacks import TREE
from ...runtime.blend.settings.logic_tree.storing import give_own_tree
from ...runtime.blend.settings.logic_tree.wiring import in_running_order
from ..logic_panels.editing import ObjectOperator
from ..panels.layout import Sidebar, open_areas
from .editor import is_brick_editor

_FIRST_DRAW = 0.3  # Seconds. A sidebar has no tabs before it.


class PLAYGRAPH_OT_new_bricks(ObjectOperator, bpy.types.Operator):
    """Give the active object logic bricks of its own: a copy of those it has, if it has any"""

    bl_idname = "playgraph.new_bricks"
    bl_label = "New Logic Bricks"

    def execute(self, context: Any) -> set[Any]:
        give_own_tree(context.object)
        for area in _editors(context):
            area.tag_redraw()
        return {"FINISHED"}


class PLAYGRAPH_OT_show_bricks(bpy.types.Operator):
    """Show the active object's logic bricks, in a new window if no editor has them"""

    bl_idname = "playgraph.show_bricks"
    bl_label = "Open Editor"
    bl_options = {"INTERNAL"}  # noqa: RUF012

    @classmethod
    def poll(cls, context: Any) -> bool:
        return not bpy.app.background

    def execute(self, context: Any) -> set[Any]:
        if areas := _editors(context):
            areas[0].spaces.active.pin = False
            self.report({"INFO"}, "The Logic Bricks editor is already open")
        else:
            bpy.ops.wm.window_new()
            area = context.window_manager.windows[-1].screen.areas[0]
            area.ui_type = TREE
            area.spaces.active.show_region_ui = True
            bpy.app.timers.register(_show_our_tab, first_interval=_FIRST_DRAW)
        return {"FINISHED"}


class PLAYGRAPH_OT_arrange_bricks(bpy.types.Operator):
    """Put the bricks in three columns, out of any frames. They keep their order"""

    bl_idname = "playgraph.arrange_bricks"
    bl_label = "Arrange"
    bl_options = {"UNDO", "INTERNAL"}  # noqa: RUF012

    @classmethod
    def poll(cls, context: Any) -> bool:
        tree = context.space_data.edit_tree if is_brick_editor(context.space_data) else None
        return tree is not None and tree.library is None

    def execute(self, context: Any) -> set[Any]:
        tree = context.space_data.edit_tree
        nodes = in_running_order(tree)
        for node in nodes:
            node.parent = None
        arrange(tree, nodes)
        return {"FINISHED"}


def _show_our_tab() -> None:
    for area in _editors(bpy.context):
        sidebar = next(region for region in area.regions if region.type == "UI")
        with contextlib.suppress(AttributeError, TypeError):  # It is still not drawn.
            sidebar.active_panel_category = Sidebar.bl_category
            sidebar.tag_redraw()


def _editors(context: Any) -> list[Any]:
    return [area for area in open_areas(context) if is_brick_editor(area.spaces.active)]
