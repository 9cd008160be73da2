"""What needs a window: the panel, the P key and the play loop."""

import atexit
from typing import Any

import bpy

from ..runtime import kernels, settings
from ..runtime.cli import main
from ..runtime.stage import lifetime
from . import follow_operators, leftovers, panels, preferences
from .play_operator import PLAYGRAPH_OT_play

_CLASSES = (
    preferences.PlaygraphPreferences,
    PLAYGRAPH_OT_play,
    *follow_operators.CLASSES,
    *panels.CLASSES,
)
_key_bindings: list[tuple[Any, Any]] = []
_commands: list[Any] = []


def register() -> None:
    if PLAYGRAPH_OT_play.is_registered:
        return
    settings.ensure_registered()
    for each in _CLASSES:
        bpy.utils.register_class(each)
    leftovers.register()
    if not bpy.app.binary_path:  # The bpy 4.2 module crashes as Python exits if a class is left.
        atexit.register(unregister)
    if preferences.PACKAGE.startswith("bl_ext."):
        kernels.cache_compiled_code_in(
            bpy.utils.extension_path_user(preferences.PACKAGE, path="numba")
        )
    _commands.append(bpy.utils.register_cli_command("playgraph", _run_command))
    # Only in object mode: P separates meshes in edit mode, and sets the parent in others.
    manager: Any = bpy.context.window_manager
    if key_config := manager.keyconfigs.addon:
        keymap = key_config.keymaps.new(name="Object Mode")
        _key_bindings.append((keymap, keymap.keymap_items.new("playgraph.play", "P", "PRESS")))


def unregister() -> None:
    if not PLAYGRAPH_OT_play.is_registered:
        return
    lifetime.close_all()
    while _key_bindings:
        keymap, item = _key_bindings.pop()
        keymap.keymap_items.remove(item)
    bpy.utils.unregister_cli_command(_commands.pop())
    leftovers.unregister()
    for each in reversed(_CLASSES):
        bpy.utils.unregister_class(each)
    settings.unregister()


def _run_command(argv: list[str]) -> int:
    return int(main(argv, inside_blender=True))
