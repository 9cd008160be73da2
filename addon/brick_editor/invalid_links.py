"""The links that play leaves out, shown in red and with the cause on the node they end at."""

import time
from typing import Any

import bpy

from ...runtime.blend.settings.logic_tree.callbacks import TREE
from ...runtime.blend.settings.logic_tree.wiring import wires
from ..panels.layout import open_areas

# Seconds. Every node asks in every redraw, and an undo changes links without telling.
_POLL_INTERVAL = 0.1
_cache: dict[tuple[int, int], dict[str, set[str]]] = {}  # By tree and moment, and then by node.


def errors_at(node: Any) -> list[str]:
    key = node.id_data.as_pointer(), int(time.monotonic() / _POLL_INTERVAL)
    if key not in _cache:
        _cache.clear()
        _cache[key] = _errors(node.id_data)
    return sorted(_cache[key].get(node.name, ()))


def clear_cache() -> None:
    _cache.clear()


def stop() -> None:
    if bpy.app.timers.is_registered(_mark_invalid):
        bpy.app.timers.unregister(_mark_invalid)


def _errors(tree: Any) -> dict[str, set[str]]:
    errors: dict[str, set[str]] = {}
    for wire in wires(tree):
        if wire.error:
            errors.setdefault(wire.end.name, set()).add(wire.error)
            # Blender makes it valid again after each change, and forbids a write while it draws.
            if wire.last_link.is_valid and not bpy.app.timers.is_registered(_mark_invalid):
                bpy.app.timers.register(_mark_invalid)
    return errors


def _mark_invalid() -> None:
    for area in open_areas(bpy.context):
        tree = getattr(area.spaces.active, "edit_tree", None)
        for wire in wires(tree) if tree and tree.bl_idname == TREE else ():
            if wire.error and wire.last_link.is_valid:
                wire.last_link.is_valid = False
                area.tag_redraw()
