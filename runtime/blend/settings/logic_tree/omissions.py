"""What a tree holds that reading it leaves out, each with what the user can do about it."""

from collections.abc import Iterator
from typing import Any

import bpy

from .counterparts import counterparts_of, object_of
from .node_types import attribute, shown_fields
from .reading import is_too_new
from .wiring import wires

_EDIT = "Change it in the Logic Bricks editor"
# The fields that hold a name, which renaming does not follow.
_NAMES = {"to": "object", "material": "material"}


def tree_omissions(tree: Any, obj: Any) -> Iterator[tuple[str, str]]:
    if is_too_new(tree):
        yield f"its bricks are of the newer format {tree.format_version}", "Update Playgraph"
        return
    counterparts = counterparts_of(obj)
    for node in tree.nodes:
        if node.bl_idname == "NodeUndefined":
            yield f'its brick "{node.name}" is of an unknown kind', "Update Playgraph"
        elif getattr(node, "kind", None) and not node.mute:
            yield from _stale_names(node)
    for wire in wires(tree):
        link = f"its link from {_named(wire.start)} to {_named(wire.end)} is left out"
        if wire.error:
            yield f"{link}: {wire.error.lower()}", _EDIT
        elif any(not node.kind and object_of(node, counterparts) is None for node in wire[:2]):
            yield f"{link}: no other object is chosen", _EDIT


def _stale_names(node: Any) -> Iterator[tuple[str, str]]:
    for field, kind in _NAMES.items():
        name = getattr(node, attribute(field), "")
        if name and field in shown_fields(node) and name not in getattr(bpy.data, f"{kind}s"):
            problem = f'{_named(node)} names the {kind} "{name}", which is not in the file'
            yield problem, f"{_EDIT}, unless a script loads that {kind}"


def _named(node: Any) -> str:
    return f'the {node.category.lower()} "{node.brick_name}"'
