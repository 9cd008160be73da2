"""The Logic Bricks panel of the 3D view, and the editor's own sidebar and header."""

from typing import Any

import bpy

from ...runtime.blend.settings.logic_tree.reading import logic_tree
from ..logic_panels.property_panel import draw_properties
from ..panels.layout import ObjectPanel, paragraph, split, users_object
from ..state.playing import last_play
from . import editor
from .add_menu import draw_in_add_menu
from .node_layout import draw_states
from .suggestions import owners

_owner_counts: dict[int, int] = {}  # By tree. Counting them in play would drop frames.


class PLAYGRAPH_PT_bricks(ObjectPanel, bpy.types.Panel):
    """The active object's tree, in the 3D view's sidebar."""

    bl_label = "Logic Bricks"
    bl_order = 33

    @classmethod
    def register(cls) -> None:
        editor.attach()
        bpy.types.NODE_MT_add.append(draw_in_add_menu)
        bpy.types.NODE_HT_header.append(_draw_in_header)

    @classmethod
    def unregister(cls) -> None:
        bpy.types.NODE_HT_header.remove(_draw_in_header)
        bpy.types.NODE_MT_add.remove(draw_in_add_menu)
        editor.detach()

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        _draw_choice(layout, context)
        layout.operator("playgraph.show_bricks", icon="NODETREE")


class _EditorPanel(ObjectPanel):
    """A panel of the brick editor, shown while that has the active object's tree."""

    bl_space_type: Any = "NODE_EDITOR"

    @classmethod
    def poll(cls, context: Any) -> bool:
        space = context.space_data
        is_pinned_elsewhere = space.pin and space.id != users_object(context)
        return super().poll(context) and editor.is_brick_editor(space) and not is_pinned_elsewhere


class PLAYGRAPH_PT_editor_bricks(_EditorPanel, bpy.types.Panel):
    """The active object's tree, and its initial states."""

    bl_label = "Logic Bricks"

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        layout.label(text=context.object.name, icon="OBJECT_DATA", translate=False)
        _draw_choice(layout, context)
        if tree := context.space_data.edit_tree:
            layout.label(text="Initial States")
            draw_states(layout, tree, "initial_states")
            layout.operator("playgraph.arrange_bricks", icon="ALIGN_JUSTIFY")


class PLAYGRAPH_PT_editor_properties(_EditorPanel, bpy.types.Panel):
    """The active object's game properties."""

    bl_label = "Game Properties"

    def draw(self, context: Any) -> None:
        draw_properties(self.layout, context.object)


class PLAYGRAPH_PT_editor_obstacles(_EditorPanel, bpy.types.Panel):
    """The active object's circle in the obstacle simulation, and the scene's settings for that."""

    bl_label = "Steering Obstacles"
    bl_options = {"DEFAULT_CLOSED"}  # noqa: RUF012

    def draw(self, context: Any) -> None:
        layout, own = split(self.layout), context.object.playgraph.navigation
        _draw_switched(layout, own, "is_obstacle", "obstacle_radius")
        box = layout.box()
        box.label(text="Whole Scene", icon="SCENE_DATA")
        scene = context.scene.playgraph
        _draw_switched(box, scene, "simulates_obstacles", "level_height", "shows_obstacles")


def _draw_switched(layout: Any, stored: Any, switch: str, *names: str) -> None:
    row = layout.row()
    row.use_property_split = False
    row.prop(stored, switch)
    column = layout.column()
    column.active = getattr(stored, switch)
    for name in names:
        column.prop(stored, name)


def _draw_choice(layout: Any, context: Any) -> None:
    layout.template_ID(context.object.playgraph, "logic", new="playgraph.new_bricks")
    tree = logic_tree(context.object)
    if tree and tree.library:
        paragraph(layout, context, "These bricks are linked from another file.")
        layout.operator("playgraph.new_bricks", text="Make a Local Copy", icon="DUPLICATE")
    elif tree and (count := _owner_count(tree)) > 1:
        paragraph(layout, context, f"{count} objects share these bricks: a change is for all.")
        layout.operator("playgraph.new_bricks", text="Make Single User", icon="DUPLICATE")


def _draw_in_header(header: Any, context: Any) -> None:
    space = context.space_data
    if editor.is_brick_editor(space) and space.edit_tree and _owner_count(space.edit_tree) > 1:
        header.layout.label(text=f"Shared by {_owner_count(space.edit_tree)} objects", icon="INFO")


def _owner_count(tree: Any) -> int:
    """How many objects use a tree. Blender 5 counts each twice in a file from Blender 4."""
    if last_play.running is None or tree.session_uid not in _owner_counts:
        _owner_counts[tree.session_uid] = len(owners(tree)) if tree.users > 1 else int(tree.users)
    return _owner_counts[tree.session_uid]
