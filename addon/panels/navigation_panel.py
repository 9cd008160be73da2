"""The Navigation panel."""

from typing import Any

import bpy

from .layout import ObjectPanel, alert, paragraph, split


class PLAYGRAPH_PT_navigation(ObjectPanel, bpy.types.Panel):
    """The active object's part in the walkable surface, and where it goes as an agent."""

    bl_label = "Navigation"
    bl_order = 36

    def draw(self, context: Any) -> None:
        layout, obj = split(self.layout), context.object
        stored = obj.playgraph.navigation
        layout.prop(stored, "role")
        if stored.role == "MESH" and obj.type == "MESH":
            paragraph(layout, context, "Paths go right to its edges, so keep those clear of walls")
        layout.prop(stored, "target")
        if problem := problem_of(obj, context.scene):
            alert(layout, context, problem)
        if stored.target is None:
            return
        layout.prop(stored, "mode")
        for names in ("speed", "acceleration", "distance"), ("forward", "turn_speed"):
            column = layout.column()
            for name in names:
                column.prop(stored, name)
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
        column = split(self.layout).box().column()
        column.label(text="Whole Scene", icon="SCENE_DATA")
        for name in ("agent_radius", "agent_height", "agent_step", "agent_slope"):
            column.prop(context.scene.playgraph, name)


def problem_of(obj: Any, scene: Any) -> str:
    """Why the object's settings cannot work, as far as they alone can tell."""
    stored = obj.playgraph.navigation
    if stored.target == obj:
        return "An object cannot be its own target"
    return ""
