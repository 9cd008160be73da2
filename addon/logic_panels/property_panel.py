"""The Game Properties panel."""

from typing import Any

import bpy

from ...runtime.blend import settings
from ...runtime.blend.convert.object_def import custom_properties
from ..panels.layout import ObjectPanel
from .property_operators import path_of, type_of


class PLAYGRAPH_PT_properties(ObjectPanel, bpy.types.Panel):
    bl_label = "Game Properties"
    bl_order = 32

    def draw(self, context: Any) -> None:
        draw_properties(self.layout, context.object)


def draw_properties(layout: Any, obj: Any) -> None:
    watched = settings.read_without_bricks(obj).watched
    layout.operator_menu_enum("playgraph.add_property", "type", text="Add", icon="ADD")
    column = layout.column()
    for key in sorted(custom_properties(obj), key=str.casefold):
        row, kind = column.row(align=True), type_of(obj, key)
        halves = row.split(factor=0.5, align=True)
        icon = "TIME" if kind == "TIMER" else "NONE"
        edit = halves.operator("playgraph.edit_property", text=key, icon=icon, translate=False)
        edit.key = key
        if kind == "BOOLEAN":
            halves.prop(obj, path_of(key), text=str(obj[key]), toggle=True)
        elif kind:
            halves.prop(obj, path_of(key), text="")
        else:
            halves.label(text=_summary(obj[key]), translate=False)
        icon = "HIDE_OFF" if key in watched else "HIDE_ON"
        row.operator("playgraph.watch", text="", icon=icon, emboss=False).key = key
        row.operator("playgraph.remove_property", text="", icon="X", emboss=False).key = key


def _summary(value: Any) -> str:
    """A few words for a value that is edited in the Properties editor."""
    if isinstance(value, bpy.types.ID):
        return f" {value.name}"
    return f" {len(value)} values" if hasattr(value, "__len__") else " None"
