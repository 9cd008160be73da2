"""Shows which links play leaves out: in red, and with the cause on the node that they end at."""

import time
from typing import Any

import bpy

from ...runtime.blend.settings.logic_tree.callbacks import TREE
from ...runtime.blend.settings.logic_tree.wiring import wires

# Seconds. Every node asks in every redraw, and an undo changes links without telling.
_LOOK_EVERY = 0.1
_seen: dict[tuple[int, int], dict[str, set[str]]] = {}  # By tree and moment, and then by node.


def faults_at(node: Any) -> list[str]:
    key = node.id_data.as_pointer(), int(time.monotonic() / _LOOK_EVERY)
    if key not in _seen:
        _seen.clear()
        _seen[key] = _faults(node.id_data)
    return sorted(_seen[key].get(node.name, ()))


def forget() -> None:
    _seen.clear()


def stop() -> None:
    if bpy.app.timers.is_registered(_redden_shown):
        bpy.app.timers.unregister(_redden_shown)


def _faults(tree: Any) -> dict[str, set[str]]:
    faults: dict[str, set[str]] = {}
    for wire in wires(tree):
        if wire.error:
            faults.setdefault(wire.end.name, set()).add(wire.error)
            # Blender makes it valid again after each change, and forbids a write while it draws.
            if wire.last_link.is_valid and not bpy.app.timers.is_registered(_redden_shown):
                bpy.app.timers.register(_redden_shown)
    return faults


def _redden_shown() -> None:
    windows = (window for manager in bpy.data.window_managers for window in manager.windows)
    for area in (area for window in windows for area in window.screen.areas):
        tree = getattr(area.spaces.active, "edit_tree", None)
        for wire in wires(tree) if tree and tree.bl_idname == TREE else ():
            if wire.error and wire.last_link.is_valid:
                wire.last_link.is_valid = False
                area.tag_redraw()
