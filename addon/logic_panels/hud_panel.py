"""The HUD panel: a scene's labels and bars, each of which shows a game property."""

from typing import Any

import bpy
from bpy.props import EnumProperty, IntProperty

from ...runtime.blend import settings
from ...runtime.blend.convert.object_def import custom_properties
from ...runtime.blend.settings.hud import HUD_FIELDS, stored_hud
from ...runtime.core.wording import unused_name
from ..panels.layout import Sidebar, alert, split
from ..state.playing import last_play

_ROW = 36  # How far below the others a new widget goes.


class PLAYGRAPH_PT_hud(Sidebar, bpy.types.Panel):
    bl_label = "HUD"
    bl_order = 90
    bl_options = {"DEFAULT_CLOSED"}  # noqa: RUF012

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        if last_play.running:
            layout.label(text="Stop the game to change these")
            return
        row = layout.row(align=True)
        for kind in HUD_FIELDS["kind"].choices:
            row.operator("playgraph.add_widget", text=kind.title(), icon="ADD").kind = kind
        for index, item in enumerate(stored_hud(context.scene)):
            _draw_item(layout.box(), context, item, index)


def _draw_item(box: Any, context: Any, item: Any, index: int) -> None:
    row, is_label = box.row(align=True), item.kind == "LABEL"
    row.prop(item, "name", text="", icon="FONT_DATA" if is_label else "REMOVE")
    row.operator("playgraph.remove_widget", text="", icon="X", emboss=False).index = index
    column = split(box.column())
    for name in ("object", "property", "text" if is_label else "maximum", "anchor", "offset"):
        column.prop(item, name)
    for name in ("font_size" if is_label else "size", "color"):
        column.prop(item, name)
    if item.object and not item.object.users_collection:
        alert(box, context, f'"{item.object.name}" is in no scene')
    elif item.object and item.property not in custom_properties(item.object):
        alert(box, context, f'"{item.object.name}" has no such property, unless a script adds it')
    elif not item.object and (item.property or not is_label):
        alert(box, context, "Choose an object")


class _HudOperator:
    bl_options: Any = {"UNDO", "INTERNAL"}  # noqa: RUF012

    @classmethod
    def poll(cls, context: Any) -> bool:
        is_newer = settings.read_scene(context.scene).format_version > settings.FORMAT_VERSION
        return not (last_play.running or context.scene.library or is_newer)


class PLAYGRAPH_OT_add_widget(_HudOperator, bpy.types.Operator):
    """Show a game property over the game, starting with one of the active object's"""

    bl_idname = "playgraph.add_widget"
    bl_label = "Add HUD Widget"

    kind: EnumProperty(name="Type", items=HUD_FIELDS["kind"].keywords["items"])  # type: ignore[valid-type]

    def execute(self, context: Any) -> set[Any]:
        hud, obj = context.scene.playgraph.hud, context.object
        keys = sorted(custom_properties(obj), key=str.casefold) if obj else []
        shown = {each.property for each in hud if each.object == obj}
        key = min(keys, key=shown.__contains__, default="")
        stem = key[:1].upper() + key[1:] or self.kind.title()
        name = unused_name(stem, hud)
        tops = [each.offset[1] + _ROW for each in hud if each.anchor == "TOP_LEFT"]
        item = hud.add()
        item.name, item.kind, item.offset = name, self.kind, (0, max(tops, default=0))
        item.object, item.property = obj if key else None, key
        item.text = f"{stem}: {{}}" if key else stem
        if self.kind == "BAR":
            item.color = 0.2, 0.5, 0.95, 1.0
        return {"FINISHED"}


class PLAYGRAPH_OT_remove_widget(_HudOperator, bpy.types.Operator):
    """Remove this widget from the HUD"""

    bl_idname = "playgraph.remove_widget"
    bl_label = "Remove HUD Widget"

    index: IntProperty(min=0, options={"HIDDEN"})  # type: ignore[valid-type]

    def execute(self, context: Any) -> set[Any]:
        if self.index >= len(stored_hud(context.scene)):
            return {"CANCELLED"}
        context.scene.playgraph.hud.remove(self.index)
        return {"FINISHED"}
