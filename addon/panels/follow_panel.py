"""The Follow panel."""

from typing import Any

import bpy

from ...runtime.blend import settings
from ...runtime.blend.settings.follow import RESPONSE_SETTINGS
from ...runtime.core.errors import PlaygraphError
from ...runtime.scene.systems.follow import response_of
from .layout import ObjectPanel, alert, draw_axes, split, users_object


class PLAYGRAPH_PT_follow(ObjectPanel, bpy.types.Panel):
    """The active object's target, channels and response."""

    bl_label = "Follow"
    bl_order = 35

    def draw(self, context: Any) -> None:
        layout, obj = split(self.layout), context.object
        follow = obj.playgraph.follow
        layout.prop(follow, "target")
        if follow.target is None:
            return
        if follow.target.type == "ARMATURE":
            layout.prop_search(follow, "bone", follow.target.data, "bones")
        column = layout.column()
        for channel in ("position", "rotation", "scale"):
            draw_axes(column, follow, channel, channel.title())
        row = layout.row(heading="Look At")
        row.active = any(follow.rotation) or not follow.look_at
        row.prop(follow, "look_at", text="")
        if follow.look_at:
            row.prop(follow, "forward", text="")
        layout.row(heading="Avoid Walls").prop(follow, "avoid_walls", text="")
        if follow.avoid_walls:
            layout.prop(follow, "clearance")
            column = layout.column()
            column.use_property_split = False
            column.prop(follow, "wall_mask")

        layout.prop(follow, "response")
        column = layout.column(align=True)
        if follow.response == "CURVE":
            column.operator("playgraph.edit_follow_curve", icon="FCURVE")
        for name in RESPONSE_SETTINGS[follow.response]:
            column.prop(follow, name)
        if problem := _problem(obj):
            alert(layout, context, problem)


class PLAYGRAPH_PT_follow_offset(ObjectPanel, bpy.types.Panel):
    """The follower's offset from its target."""

    bl_label = "Offset"
    bl_parent_id = "PLAYGRAPH_PT_follow"
    bl_options = {"DEFAULT_CLOSED"}  # noqa: RUF012

    @classmethod
    def poll(cls, context: Any) -> bool:
        return users_object(context).playgraph.follow.target is not None

    def draw(self, context: Any) -> None:
        layout, follow = split(self.layout), context.object.playgraph.follow
        for name in ("offset", "offset_space", "rotation_offset", "scale_offset", "snap"):
            layout.prop(follow, name)


def _problem(obj: Any) -> str:
    """What would stop play, as far as this object's own settings can tell."""
    follow = settings.read_without_bricks(obj).follow
    if follow is None:
        return ""
    if follow.target == obj:
        return "An object cannot follow itself"
    try:
        response_of(obj.name, follow, 1 / settings.read_scene(bpy.context.scene).tick_rate)
    except PlaygraphError as error:
        return str(error).removeprefix(f'"{obj.name}"').lstrip(": ").replace("cannot", "Cannot", 1)
    return ""
