"""The Overlays panel."""

from typing import Any

import bpy

from ..state.playing import last_play, live_settings
from .layout import Sidebar


def viewport_settings(context: Any) -> Any:
    return live_settings() if last_play.running else context.scene.playgraph.viewport


class PLAYGRAPH_PT_overlays(Sidebar, bpy.types.Panel):
    bl_label = "Overlays"
    bl_order = 10

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        settings, column = viewport_settings(context), layout.column()
        column.prop(settings, "show_bounds")
        row = column.split(factor=0.45)
        row.prop(settings, "show_bvh")
        levels = row.row()
        levels.active = settings.show_bvh
        levels.prop(settings, "bvh_levels")
        column.prop(settings, "show_links")
        column.prop(settings, "show_collision_shapes")
        column.prop(settings, "show_navigation")
        row = column.split(factor=0.45)
        row.prop(settings, "show_frustum")
        row.prop(settings, "freeze_frustum", toggle=True, icon="FREEZE")
        for name in ("show_ray", "show_watched", "show_profile"):
            column.prop(settings, name)
