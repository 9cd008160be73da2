"""The drawing and editing callbacks of the node types, which the runtime registers."""

from typing import Any

from ...runtime.blend.settings.logic_tree.callbacks import TREE, Editor
from ...runtime.blend.settings.logic_tree.node_types import registered_tree_type
from . import active_object, invalid_links, node_layout, suggestions


class _Editor:
    shown_tree = staticmethod(active_object.shown_tree)
    on_change = staticmethod(invalid_links.clear_cache)
    draw_node = staticmethod(node_layout.draw_node)
    suggestions = staticmethod(suggestions.suggestions)


_EDITOR: Editor = _Editor()


def is_brick_editor(space: Any) -> bool:
    return getattr(space, "tree_type", None) == TREE


def attach() -> None:
    registered_tree_type().editor = _EDITOR


def detach() -> None:
    if tree_type := registered_tree_type():
        tree_type.editor = None
    active_object.stop()
    invalid_links.stop()
