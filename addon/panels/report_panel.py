"""The Report panel: what the last play left out."""

from typing import Any

import bpy

from ..state.playing import last_play
from .layout import Sidebar, paragraph
from .paging import draw_pager
from .report_operators import report_page


class PLAYGRAPH_PT_report(Sidebar, bpy.types.Panel):
    bl_label = "Report"
    bl_order = 40

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        if last_play.running is None and last_play.scene != context.scene.name:
            paragraph(layout, context, "Play to see what is left out")
            return
        which = "This" if last_play.running else "Last"
        paragraph(layout, context, f"{which} play: {last_play.summary}")
        if not last_play.report:
            layout.label(text="Nothing is left out", icon="CHECKMARK")
        page = report_page()
        if page.last > 1:
            draw_pager(layout, page, "playgraph.report_page")
        select = "playgraph.report_select" + ("_in_game" if last_play.running else "")
        for index in page.span:
            line, box = last_play.report[index], layout.box()
            box.operator(select, text=line.object, icon="ERROR", translate=False).line = index
            paragraph(box, context, f"{line.problem[0].upper()}{line.problem[1:]}. {line.advice}.")
