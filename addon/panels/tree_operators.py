"""The buttons of the Scene Graph panel. Only selecting outside play touches the file."""

import weakref
from collections.abc import MutableMapping
from typing import Any

import bpy
from bpy.props import BoolProperty, IntProperty, StringProperty

from ...runtime.game import main_scene_of
from ...runtime.scene.objects import object_at
from ..state.playing import last_play
from .game_tree import GameTree, Siblings
from .layout import redraw_sidebars
from .paging import PageOperator
from .scene_tree import SceneTree
from .selection import Outcome, select
from .tree_rows import TOP, Outline, Tree

_GONE = Outcome(False, "That object is no longer in the graph")
# By `session_uid`, which no scene of a file that is opened later can have.
_scene_outlines: dict[int, Outline] = {}
# For each play, an outline of each scene that it has shown.
_plays: MutableMapping[Any, tuple[dict[str, Outline], Siblings]] = weakref.WeakKeyDictionary()


def shown_tree(context: Any) -> tuple[Tree, Outline]:
    """The tree and outline of the running game, or else of the scene."""
    if (play := last_play.running) is None:
        return SceneTree(context.scene, context.view_layer), _outline_of(context.scene)
    outlines, siblings = _plays.setdefault(play, ({}, {}))
    if (name := play.game.scene_name) not in outlines:
        authored = _outline_of(main_scene_of(play.game).converted.scene)
        outlines[name] = GameTree(play.game, None, {}).outline_like(authored)
    return GameTree(play.game, play.view.selected, siblings), outlines[name]


def _outline_of(scene: Any) -> Outline:
    return _scene_outlines.setdefault(scene.session_uid, Outline())


class _OnNode:
    """An operator that acts on the node with that `key`."""

    bl_options: Any = {"INTERNAL"}  # noqa: RUF012

    key: StringProperty(options={"HIDDEN"})  # type: ignore[valid-type]
    tooltip: StringProperty(options={"HIDDEN", "SKIP_SAVE"})  # type: ignore[valid-type]

    @classmethod
    def description(cls, context: Any, properties: Any) -> str:
        return str(properties.tooltip or cls.__doc__)

    def execute(self, context: Any) -> set[Any]:
        tree, outline = shown_tree(context)
        node = tree.find(self.key)
        outcome = _GONE if node is None else self.apply(context, tree, outline, node)
        redraw_sidebars(context)
        return outcome.reported_by(self)

    def apply(self, context: Any, tree: Tree, outline: Outline, node: Any) -> Outcome:
        raise NotImplementedError


class PLAYGRAPH_OT_tree_select(_OnNode, bpy.types.Operator):
    """Select this object, and make it active"""

    bl_idname = "playgraph.tree_select"
    bl_label = "Select Object"
    bl_options = {"UNDO", "INTERNAL"}  # noqa: RUF012

    @classmethod
    def poll(cls, context: Any) -> bool:
        return last_play.running is None

    def apply(self, context: Any, tree: Tree, outline: Outline, node: Any) -> Outcome:
        return select(context, node[-1], instancer=node[0] if len(node) > 1 else None)


class PLAYGRAPH_OT_tree_select_in_game(_OnNode, bpy.types.Operator):
    """Highlight this object in the game"""

    bl_idname = "playgraph.tree_select_in_game"
    bl_label = "Select Object"

    @classmethod
    def poll(cls, context: Any) -> bool:
        return last_play.running is not None

    def apply(self, context: Any, tree: Tree, outline: Outline, node: Any) -> Outcome:
        assert last_play.running
        last_play.running.view.selected = object_at(main_scene_of(last_play.running.game), node)
        return Outcome(True)


class PLAYGRAPH_OT_tree_toggle(_OnNode, bpy.types.Operator):
    """Show or hide this object's controllers and children"""

    bl_idname = "playgraph.tree_toggle"
    bl_label = "Expand or Collapse"

    depth: IntProperty(options={"HIDDEN", "SKIP_SAVE"})  # type: ignore[valid-type]

    def apply(self, context: Any, tree: Tree, outline: Outline, node: Any) -> Outcome:
        outline.toggle(tree, node, self.depth)
        return Outcome(True)


class PLAYGRAPH_OT_tree_page(PageOperator, bpy.types.Operator):
    """Show another page of the tree"""

    bl_idname = "playgraph.tree_page"
    bl_property = "page"  # Ready for typing. Blender does not look for this in a base class.

    key: StringProperty(options={"HIDDEN"})  # type: ignore[valid-type]

    def go_to(self, page: int) -> None:
        shown_tree(bpy.context)[1].pages[self.key] = page


class PLAYGRAPH_OT_tree_up(bpy.types.Operator):
    """Show the parent of the topmost object here"""

    bl_idname = "playgraph.tree_up"
    bl_label = "Up"
    bl_options = {"INTERNAL"}  # noqa: RUF012

    to_roots: BoolProperty(options={"HIDDEN", "SKIP_SAVE"})  # type: ignore[valid-type]

    @classmethod
    def description(cls, context: Any, properties: Any) -> str:
        return "Show the graph from its roots" if properties.to_roots else str(cls.__doc__)

    def execute(self, context: Any) -> set[Any]:
        tree, outline = shown_tree(context)
        if self.to_roots:
            outline.top = TOP
        else:
            outline.go_up(tree)
        redraw_sidebars(context)
        return {"FINISHED"}


class PLAYGRAPH_OT_tree_show_active(bpy.types.Operator):
    """Expand the tree and turn its pages to show the active object, or in play the selected one"""

    bl_idname = "playgraph.tree_show_active"
    bl_label = "Show Active"
    bl_options = {"INTERNAL"}  # noqa: RUF012

    def execute(self, context: Any) -> set[Any]:
        tree, outline = shown_tree(context)
        if (node := tree.selected()) is None:
            return Outcome(False, "Select an object first").reported_by(self)
        outline.reveal(tree, node)
        redraw_sidebars(context)
        return {"FINISHED"}


class PLAYGRAPH_OT_tree_collapse(bpy.types.Operator):
    """Collapse everything, and show the graph from its roots"""

    bl_idname = "playgraph.tree_collapse"
    bl_label = "Collapse All"
    bl_options = {"INTERNAL"}  # noqa: RUF012

    def execute(self, context: Any) -> set[Any]:
        outline = shown_tree(context)[1]
        outline.expanded, outline.pages, outline.top = set(), {}, TOP
        redraw_sidebars(context)
        return {"FINISHED"}
