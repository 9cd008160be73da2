"""What a tree holds that reading it leaves out, each with what the user can do about it."""

from collections.abc import Iterator
from typing import Any

from .wiring import wires

_EDIT = "Change it in the Logic Bricks editor"


def faults_of(tree: Any) -> Iterator[tuple[str, str]]:
    for node in tree.nodes:
        if node.bl_idname == "NodeUndefined":
            yield f'its brick "{node.name}" is of an unknown kind', "Update Playgraph"
    for wire in wires(tree):
        link = f"its link from {_named(wire.start)} to {_named(wire.end)} is left out"
        if wire.fault:
            yield f"{link}: {wire.fault.lower()}", _EDIT
        elif any(not node.kind and node.object is None for node in (wire.start, wire.end)):
            yield f"{link}: no other object is chosen", _EDIT


def _named(node: Any) -> str:
    return f'the {node.category.lower()} "{node.brick_name}"'
