"""The Script Errors panel: the exceptions of the last play, and the way to each one's line."""

from typing import Any

import bpy
from bpy.props import IntProperty

from ..state.playing import last_play
from .layout import Sidebar, paragraph
from .paging import Page, PageOperator, draw_pager

_PAGE_SIZE = 4  # An error takes about six rows.
_MAX_CAUSE = 300  # The console has all of it.


class PLAYGRAPH_PT_errors(Sidebar, bpy.types.Panel):
    """A page of the last play's script errors."""

    bl_label = "Script Errors"
    bl_order = 5

    @classmethod
    def poll(cls, context: Any) -> bool:
        return bool(last_play.errors)

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        page = Page.nearest(last_play.error_page, _PAGE_SIZE, len(last_play.errors))
        if page.last > 1:
            draw_pager(layout, page, "playgraph.error_page")
        for index in page.span:
            record, box = last_play.errors[index], layout.box()
            names = box.column(align=True)
            names.label(text=record.object + record.repeats, icon="ERROR", translate=False)
            names.label(text=record.component, icon="SCRIPT", translate=False)
            cut = "…" * (len(record.cause) > _MAX_CAUSE)
            paragraph(box, context, record.cause[:_MAX_CAUSE] + cut)
            if record.location:
                look = {"text": record.where, "icon": "TEXT", "translate": False}
                box.operator("playgraph.show_error", **look).index = index


class PLAYGRAPH_OT_show_error(bpy.types.Operator):
    """Show this line in a text editor. It stops the game, since nothing can be edited in play"""

    bl_idname = "playgraph.show_error"
    bl_label = "Show Line"
    bl_options = {"INTERNAL"}  # noqa: RUF012

    index: IntProperty(min=0, options={"HIDDEN"})  # type: ignore[valid-type]

    def execute(self, context: Any) -> set[Any]:
        errors, operators = last_play.errors, bpy.ops.playgraph  # type: ignore[attr-defined]
        if self.index >= len(errors) or (location := errors[self.index].location) is None:
            self.report({"WARNING"}, "That error is no longer in the list")
            return {"CANCELLED"}
        if last_play.running:
            last_play.running.stop()
        try:
            return set(operators.show_script(**location._asdict()))
        except RuntimeError as error:  # How an operator's own report reaches its caller.
            self.report({"ERROR"}, str(error).strip().removeprefix("Error: "))
            return {"CANCELLED"}


class PLAYGRAPH_OT_error_page(PageOperator, bpy.types.Operator):
    """Show another page of the errors"""

    bl_idname = "playgraph.error_page"
    bl_property = "page"  # Ready for typing. Blender does not look for this in a base class.

    def go_to(self, page: int) -> None:
        last_play.error_page = page
