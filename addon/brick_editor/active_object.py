"""Showing the active object's bricks in the editor, and assigning the tree chosen there."""

from typing import Any

import bpy

from ...runtime.blend.settings.logic_tree.reading import logic_tree
from ...runtime.blend.settings.logic_tree.storing import give_own_tree
from ..logic_panels.editing import why_not_editable
from ..state.playing import last_play
from .suggestions import owners

# For the moment between a change in the header and the message that Blender sends of it.
_chosen: list[tuple[Any, Any]] = []
_SUBSCRIBER = object()


def shown_tree(context: Any) -> tuple[Any, Any, Any]:
    space, obj = context.space_data, context.object
    if last_play.running and space:  # The active object is then none of the user's.
        return space.node_tree, space.id, space.id_from
    _chosen.clear()
    if obj is None:
        return None, None, None
    # The header's buttons set the editor's own tree, and clear its owner. So does a change of
    # editor, but then no message follows.
    if space and space.id is None:
        _chosen.append((obj, space.node_tree))
        bpy.msgbus.clear_by_owner(_SUBSCRIBER)
        key: Any = bpy.types.SpaceNodeEditor, "node_tree"
        bpy.msgbus.subscribe_rna(key=key, owner=_SUBSCRIBER, args=(), notify=_assign_chosen)
    return logic_tree(obj), obj, obj


def stop() -> None:
    _chosen.clear()
    bpy.msgbus.clear_by_owner(_SUBSCRIBER)


def _assign_chosen() -> None:
    while _chosen:
        obj, tree = _chosen.pop()
        if tree == logic_tree(obj) or why_not_editable(obj):
            continue
        if tree and not (tree.nodes or tree.library or owners(tree)):  # From the New button.
            bpy.data.node_groups.remove(tree)
            give_own_tree(obj)
        else:
            obj.playgraph.logic = tree
        bpy.ops.ed.undo_push(message="Choose Logic Bricks")
