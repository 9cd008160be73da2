"""The Navigation panel."""

import re
from typing import Any

import bpy

from ...runtime.blend.convert.geometry import MESH_TYPES
from .layout import ObjectPanel, alert, paragraph, split

_LEFT_BONE = re.compile(r"[._][Ll]$|Left")


class PLAYGRAPH_PT_navigation(ObjectPanel, bpy.types.Panel):
    """The active object's part in the walkable surface, and where it goes as an agent."""

    bl_label = "Navigation"
    bl_order = 36

    def draw(self, context: Any) -> None:
        layout, obj = split(self.layout), context.object
        stored = obj.playgraph.navigation
        layout.prop(stored, "role")
        if stored.role == "MESH":
            if obj.type in MESH_TYPES:
                paragraph(layout, context, "Paths reach its edges, so keep those clear of walls")
            else:
                alert(layout, context, "It has no faces to walk on")
        layout.prop(stored, "target")
        if stored.target is None:
            return
        if stored.target == obj:
            alert(layout, context, "An object cannot be its own target")
        layout.prop(stored, "mode")
        column = layout.column()
        for name in ("speed", "acceleration", "distance", "turn_speed", "forward"):
            column.prop(stored, name)
        if stored.forward == "Y" and faces_negative_y(obj):
            paragraph(layout, context, "Its rig seems to face -Y, so it would walk backwards")
        column = layout.column(align=True)
        column.prop(stored, "radius")
        column.prop(stored, "height")
        layout.prop(stored, "avoid")
        column = layout.column()
        column.prop(stored, "idle_action")
        column.prop(stored, "move_action")


class PLAYGRAPH_PT_navigation_surface(ObjectPanel, bpy.types.Panel):
    """The scene's size of agent, for which the walkable surface is computed."""

    bl_label = "Walkable Surface"
    bl_parent_id = "PLAYGRAPH_PT_navigation"
    bl_options = {"DEFAULT_CLOSED"}  # noqa: RUF012

    def draw(self, context: Any) -> None:
        layout = split(self.layout)
        column = layout.box().column()
        column.label(text="Whole Scene", icon="SCENE_DATA")
        for name in ("agent_radius", "agent_height", "agent_step", "agent_slope"):
            column.prop(context.scene.playgraph, name)
        layout.operator("playgraph.add_navigation_mesh", icon="MESH_GRID")


def faces_negative_y(obj: Any) -> bool:
    """Whether its rig's left bones are on its +X side, as those of most models are."""
    rig = next((each for each in (obj, *obj.children_recursive) if each.type == "ARMATURE"), None)
    if rig is None:
        return False
    matrix = obj.matrix_world.inverted_safe() @ rig.matrix_world
    left = (bone.head_local for bone in rig.data.bones if _LEFT_BONE.search(bone.name))
    return bool(sum((matrix.to_3x3() @ head).x for head in left) > 0)
