"""The Game and Object panels."""

from typing import Any

import bpy

from ...runtime.session.scripts.consent import blender_trusts_file
from ..state.consent import consent
from ..state.playing import last_play
from ..state.record_options import record_settings
from .conversion_preview import relation_of
from .layout import ObjectPanel, Sidebar, labelled, split
from .overlay_panel import viewport_settings

_MODE_ICONS = {"PLAY": "PLAY", "RECORD": "REC", "REPLAY": "LOOP_BACK"}


class PLAYGRAPH_PT_game(Sidebar, bpy.types.Panel):
    """The Play button, or the controls of a running game, and the settings of play."""

    bl_label = "Game"

    def draw(self, context: Any) -> None:
        layout, play = split(self.layout), last_play.running
        row = layout.row(align=True)
        row.scale_y = 1.5
        if play:
            is_paused = play.loop.accumulator.is_paused
            row.operator("playgraph.stop", icon="SNAP_FACE")
            row.scale_x = 1.5
            row.operator("playgraph.pause", text="", icon="PAUSE", depress=is_paused)
            row.operator("playgraph.step", text="", icon="FRAME_NEXT")
            row.operator("playgraph.restart", text="", icon="FILE_REFRESH")
            layout.label(text=last_play.summary)
        else:
            mode = record_settings().mode
            row.operator("playgraph.play", text=mode.title(), icon=_MODE_ICONS[mode])
            if last_play.warming_up:
                layout.label(text=last_play.warming_up, icon="TIME")
            layout.prop(context.scene.playgraph, "tick_rate")
        for name in ("time_scale", "view", "capture_mouse"):
            layout.prop(viewport_settings(context), name)
        if consent.answer and not blender_trusts_file():
            row = layout.row()
            row.enabled = not play
            row.label(text="Scripts run" if consent.answer == "run" else "Scripts are off")
            row.operator("playgraph.forget_consent")


class PLAYGRAPH_PT_object(ObjectPanel, bpy.types.Panel):
    """The active object's parent and its general settings."""

    bl_label = "Object"
    bl_order = 30

    def draw(self, context: Any) -> None:
        layout, obj = split(self.layout), context.object
        layout.label(text=obj.name, icon="OBJECT_DATA", translate=False)
        layout.prop(obj, "parent")
        if obj.parent:
            layout.prop(obj, "parent_type", text="Type")
            if obj.parent_type == "BONE" and obj.parent.type == "ARMATURE":
                layout.prop_search(obj, "parent_bone", obj.parent.data, "bones", text="Bone")
        labelled(layout, "Relation").label(text=_relation(obj))
        row = layout.row()
        row.active = obj.parent is not None
        row.prop(obj.playgraph, "slow_offset")
        if obj.parent and obj.playgraph.slow_offset:
            layout.operator("playgraph.slow_parent_to_follower", icon="CON_CHILDOF")
        layout.prop(obj.playgraph, "animation_start")
        layout.prop(obj.playgraph, "invisible")
        column = layout.column()
        column.use_property_split = False
        column.prop(obj.playgraph, "groups")


def _relation(obj: Any) -> str:
    if obj.parent is None:
        return "None"
    name = relation_of(obj).title()
    return f"{name}, Slow" if obj.playgraph.slow_offset else name
