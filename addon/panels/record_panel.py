"""The Record and Bake panel."""

from typing import Any

import bpy

from ..play import last_play
from ..play.record_options import deck
from .layout import Sidebar, paragraph


class PLAYGRAPH_PT_deck(Sidebar, bpy.types.Panel):
    bl_label = "Record and Bake"
    bl_order = 60
    bl_options = {"DEFAULT_CLOSED"}  # noqa: RUF012

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        column = layout.column()
        column.enabled = last_play.running is None
        column.row().prop(deck(), "mode", expand=True)
        if deck().mode != "PLAY":
            column.prop(deck(), "filepath", text="")
        column.prop(deck(), "bake")
        for outcome in last_play.outcomes:
            paragraph(layout, context, outcome)


CLASSES = (PLAYGRAPH_PT_deck,)
