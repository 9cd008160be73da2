"""The names that a brick's text fields offer. Any other may be typed."""

from collections.abc import Iterable
from typing import Any

import bpy

from ...runtime.blend.convert.object_def import custom_properties
from ...runtime.blend.settings.logic_tree.reading import logic_tree
from ...runtime.blend.settings.logic_tree.wiring import is_brick

# These look for a property on other objects.
_SPATIAL = {("SENSOR", kind) for kind in ("MOUSE", "COLLISION", "NEAR", "RADAR", "RAY")}
_SPATIAL |= {("ACTUATOR", "CONSTRAINT")}


def suggestions(what: str, node: Any) -> list[str]:
    if what == "BRICK":
        return brick_names(node.object, node.category)
    if what == "MATERIAL":
        return list(dict.fromkeys(bpy.data.materials.keys()))
    if what == "ACTUATOR":
        return brick_names(next(iter(owners(node.id_data)), None), what)
    if what in ("BONE", "CONSTRAINT"):
        bones = [bone for obj in owners(node.id_data) if obj.pose for bone in obj.pose.bones]
        constraints = (
            c for bone in bones if bone.name == node.field_bone for c in bone.constraints
        )
        return list({each.name: None for each in (bones if what == "BONE" else constraints)})
    is_spatial = (node.category, node.kind) in _SPATIAL
    return _property_names(bpy.data.objects if is_spatial else owners(node.id_data))


def owners(tree: Any) -> list[Any]:
    return [obj for obj in bpy.data.objects if logic_tree(obj) == tree]


def brick_names(obj: Any, category: str) -> list[str]:
    tree = logic_tree(obj) if obj else None
    nodes = filter(is_brick, tree.nodes if tree else ())
    return [node.brick_name for node in nodes if node.kind and node.category == category]


def _property_names(objects: Iterable[Any]) -> list[str]:
    names: set[str] = set()
    for obj in objects:
        names.update(custom_properties(obj), ["Text"] if obj.type == "FONT" else [])
    return sorted(names, key=str.casefold)
