"""The settings of a scene that are read as play starts."""

from typing import Any

import bpy

from ..state.playing import last_play
from .key_picker import draw_key
from .layout import Sidebar, split


class PLAYGRAPH_PT_scene(Sidebar, bpy.types.Panel):
    """The engine that the game behaves as, and how it starts."""

    bl_label = "Scene"
    bl_order = 70
    bl_options = {"DEFAULT_CLOSED"}  # noqa: RUF012

    def draw(self, context: Any) -> None:
        layout = split(self.layout)
        if last_play.running:
            layout.label(text="Stop the game to change these")
            return
        stored = context.scene.playgraph
        layout.prop(stored, "engine")
        layout.prop(stored.viewport, "shading")
        row = layout.split(factor=0.4)
        row.alignment = "RIGHT"
        row.label(text="Exit Key")
        draw_key(row.column(), stored, "exit_key")
        layout.prop(stored, "shows_mouse")
