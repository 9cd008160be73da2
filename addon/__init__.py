"""What needs a window: the panel, the P key and the play loop."""

import atexit
from typing import Any

import bpy

from ..runtime.apps.cli import main
from ..runtime.blend import settings
from ..runtime.core import kernels
from ..runtime.session import file_handlers
from . import (
    cleanup,
    demo_operator,
    key_binding,
    logic,
    old_game,
    old_game_backup,
    old_game_notice,
    override_edits,
    preferences,
)
from .panels import (
    error_panel,
    follow_operators,
    main_panel,
    overlay_panel,
    physics_panel,
    record_panel,
    report_operators,
    report_panel,
    tree_operators,
    tree_panel,
)
from .play import baking, consent, consent_dialog, pointer, record_options, transport
from .play.operator import PLAYGRAPH_OT_play

_CLASSES = (
    preferences.PlaygraphPreferences,
    PLAYGRAPH_OT_play,
    baking.PLAYGRAPH_OT_finish_bake,
    *transport.CLASSES,
    *pointer.CLASSES,
    *consent_dialog.CLASSES,
    *demo_operator.CLASSES,
    *follow_operators.CLASSES,
    *key_binding.CLASSES,
    *tree_operators.CLASSES,
    *report_operators.CLASSES,
    *old_game_notice.CLASSES,
    *old_game_backup.CLASSES,
    *main_panel.CLASSES,
    *error_panel.CLASSES,
    *overlay_panel.CLASSES,
    *record_panel.CLASSES,
    *logic.CLASSES,
    *physics_panel.CLASSES,
    *tree_panel.CLASSES,
    *report_panel.CLASSES,
)
_commands: list[Any] = []


def register() -> None:
    if PLAYGRAPH_OT_play.is_registered:
        return
    settings.ensure_registered()
    for each in _CLASSES:
        bpy.utils.register_class(each)
    record_options.register()
    cleanup.register()
    override_edits.register()
    consent.register()
    old_game.register()
    old_game_notice.register()
    old_game_backup.register()
    if not bpy.app.binary_path:  # The bpy 4.2 module crashes as Python exits if a class is left.
        atexit.register(unregister)
    if preferences.PACKAGE.startswith("bl_ext."):
        kernels.cache_compiled_code_in(
            bpy.utils.extension_path_user(preferences.PACKAGE, path="numba")
        )
    _commands.append(bpy.utils.register_cli_command("playgraph", _run_command))
    demo_operator.register()
    key_binding.register()


def unregister() -> None:
    if not PLAYGRAPH_OT_play.is_registered:
        return
    file_handlers.close_all()
    key_binding.unregister()
    demo_operator.unregister()
    bpy.utils.unregister_cli_command(_commands.pop())
    old_game_backup.unregister()
    old_game_notice.unregister()
    old_game.unregister()
    consent.unregister()
    override_edits.unregister()
    cleanup.unregister()
    record_options.unregister()
    for each in reversed(_CLASSES):
        bpy.utils.unregister_class(each)
    settings.unregister()


def _run_command(argv: list[str]) -> int:
    return int(main(argv, inside_blender=True))
