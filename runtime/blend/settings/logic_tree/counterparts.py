"""The objects that bricks point to, kept a second time on each object that has those bricks.

When Blender duplicates objects or a scene, it points the copies at each other but shares their node
trees. So the copy of a switch finds the copy of its door here. Each choice of an object in a node
has a new key, under which it is listed. Like `updates`, this must not import bpy.
"""

import uuid
from collections.abc import Mapping
from typing import Any

from ..pointers import pointed_to
from ..updates import stamp

Counterparts = Mapping[str, Any]


def counterparts_of(obj: Any) -> Counterparts:
    stored = obj.playgraph
    is_set = stored.is_property_set("counterparts", ghost=False)
    return {each.name: pointed_to(each, "object") for each in stored.counterparts} if is_set else {}


def object_of(node: Any, counterparts: Counterparts) -> Any:
    return counterparts.get(node.object_key, _chosen(node))


def on_object_chosen(node: Any, context: Any) -> None:
    node.object_key = uuid.uuid4().hex
    tree = node.id_data
    for obj in context.blend_data.objects if tree.users else ():
        if _has_tree(obj, tree):
            _update_list(obj)


def on_tree_chosen(settings: Any, context: Any) -> None:
    """List the tree's objects. An unshared tree takes the counterparts, for the editor to show."""
    obj, tree = settings.id_data, pointed_to(settings, "logic")
    stamp(settings, context)
    if tree and tree.users - tree.use_fake_user == 1 and not tree.library:
        counterparts = counterparts_of(obj)
        for node in _pointing(tree):
            if (own := object_of(node, counterparts)) != _chosen(node):
                setattr(node, _pointer(node), own)
    _update_list(obj)


def draw_counterpart(node: Any, obj: Any, layout: Any) -> None:
    """Show the active object's counterpart if it differs. A pinned editor may show another tree."""
    if obj is not None and hasattr(node, "object_key") and _has_tree(obj, node.id_data):
        own = object_of(node, counterparts_of(obj))
        if own != _chosen(node):
            text = f"For {obj.name}: {own.name if own else 'none'}"
            layout.label(text=text, icon="DUPLICATE", translate=False)


def _has_tree(obj: Any, tree: Any) -> bool:
    return bool(pointed_to(pointed_to(obj, "playgraph"), "logic") == tree)


def _update_list(obj: Any) -> None:
    listed = obj.playgraph.counterparts
    wanted = {node.object_key: node for node in _pointing(pointed_to(obj.playgraph, "logic"))}
    if not obj.override_library:  # That cannot remove what its library has.
        for key in set(listed.keys()) - wanted.keys():
            listed.remove(listed.find(key))
    for key, node in wanted.items():
        if key not in listed and (chosen := _chosen(node)):
            entry = listed.add()
            entry.name, entry.object = key, chosen


def _pointing(tree: Any) -> list[Any]:
    return [node for node in tree.nodes if getattr(node, "object_key", "")] if tree else []


def _chosen(node: Any) -> Any:
    return pointed_to(node, _pointer(node))


def _pointer(node: Any) -> str:
    return "field_object" if node.kind else "object"
