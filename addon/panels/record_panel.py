"""The Record and Bake panel."""

from typing import Any

import bpy

from ..state.playing import last_play
from ..state.record_options import record_settings
from .layout import Sidebar, paragraph


class PLAYGRAPH_PT_deck(Sidebar, bpy.types.Panel):
    bl_label = "Record and Bake"
    bl_order = 60
    bl_options = {"DEFAULT_CLOSED"}  # noqa: RUF012

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        column = layout.column()
        column.enabled = last_play.running is None
        column.row().prop(record_settings(), "mode", expand=True)
        if record_settings().mode != "PLAY":
            column.prop(record_settings(), "filepath", text="")
        column.prop(record_settings(), "bake")
        for outcome in last_play.outcomes:
            paragraph(layout, context, outcome)
