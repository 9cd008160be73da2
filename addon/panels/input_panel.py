"""The Input panel: the scene's actions, and what is bound to each."""

from typing import Any

import bpy

from ...runtime.blend.settings.input_actions import read_actions, stored_actions
from ..state.playing import last_play
from .key_picker import draw_key_adder, event_label
from .layout import Sidebar, alert, split


class PLAYGRAPH_PT_input(Sidebar, bpy.types.Panel):
    """Names for keys, mouse buttons and gamepad controls."""

    bl_label = "Input"
    bl_order = 80
    bl_options = {"DEFAULT_CLOSED"}  # noqa: RUF012

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        if last_play.running:
            layout.label(text="Stop the game to change these")
            return
        row = layout.row(align=True)
        for text in "Action", "Axis":
            add = row.operator("playgraph.add_input_action", text=text, icon="ADD")
            add.is_axis = text == "Axis"
        _, problems = read_actions(context.scene)
        for index, action in enumerate(stored_actions(context.scene)):
            box = layout.box()
            row = box.row(align=True)
            row.prop(action, "name", text="")
            row.operator("playgraph.remove_input_action", text="", icon="X").index = index
            is_axis = action.is_axis or action.negative
            for side in ("negative", "positive") if is_axis else ("positive",):
                column = box.column(align=True)
                if is_axis:
                    column.label(text=side.title())
                _draw_side(column, action, index, side)
            if index in problems:
                alert(box, context, problems[index])
        split(layout.column()).prop(context.scene.playgraph, "dead_zone")


def _draw_side(layout: Any, action: Any, index: int, side: str) -> None:
    for event in getattr(action, side).split():
        unbind = layout.operator("playgraph.unbind_event", text=event_label(event), icon="REMOVE")
        unbind.index, unbind.side, unbind.event = index, side, event
    row = layout.row(align=True)
    draw_key_adder(row, action, side)
    bind = row.operator_menu_enum("playgraph.bind_event", "event", text="Pad, Mouse")
    bind.index, bind.side = index, side
