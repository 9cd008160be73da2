"""What needs a window: the panels, the P key, and playing in the viewport."""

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
    old_game,
    old_game_backup,
    old_game_notice,
    override_edits,
    preferences,
)
from .brick_editor import add_menu, key_picker
from .brick_editor import operators as brick_operators
from .brick_editor import panels as brick_panels
from .logic_panels import (
    component_operators,
    component_panel,
    property_operators,
    property_panel,
    text_editor,
)
from .panels import (
    error_panel,
    follow_operators,
    follow_panel,
    main_panel,
    overlay_panel,
    physics_panel,
    record_panel,
    report_operators,
    report_panel,
    tree_operators,
    tree_panel,
)
from .play import baking, consent_dialog, mouse_operators, operator, transport
from .state import consent, record_options

# Each Blender class that these define is registered. Panels of one `bl_order` keep this order.
_MODULES = (
    preferences, operator, baking, transport, mouse_operators, consent_dialog, record_options,
    demo_operator, key_binding, follow_operators, tree_operators, report_operators,
    old_game_notice, old_game_backup, main_panel, follow_panel, error_panel, overlay_panel,
    record_panel, text_editor, component_operators, component_panel, property_operators,
    property_panel, brick_operators, key_picker, add_menu, brick_panels, physics_panel, tree_panel,
    report_panel,
)  # fmt: skip
_CLASSES: tuple[Any, ...] = tuple(
    each
    for module in _MODULES
    for each in vars(module).values()
    if isinstance(each, type)
    and each.__module__ == module.__name__
    and issubclass(each, bpy.types.bpy_struct)
)
# These add handlers, properties, menu entries or keys, in `register`, and remove them again.
_HOOKS = (
    record_options, cleanup, override_edits, consent, old_game, old_game_notice, old_game_backup,
    demo_operator, key_binding,
)  # fmt: skip
_commands: list[Any] = []


def register() -> None:
    if operator.PLAYGRAPH_OT_play.is_registered:
        return
    settings.ensure_registered()
    for each in _CLASSES:
        bpy.utils.register_class(each)
    for module in _HOOKS:
        module.register()
    if not bpy.app.binary_path:  # The bpy 4.2 module crashes as Python exits if a class is left.
        atexit.register(unregister)
    if preferences.PACKAGE.startswith("bl_ext."):
        kernels.cache_compiled_code_in(
            bpy.utils.extension_path_user(preferences.PACKAGE, path="numba")
        )
    _commands.append(bpy.utils.register_cli_command("playgraph", _run_command))


def unregister() -> None:
    if not operator.PLAYGRAPH_OT_play.is_registered:
        return
    file_handlers.close_all()
    bpy.utils.unregister_cli_command(_commands.pop())
    for module in reversed(_HOOKS):
        module.unregister()
    for each in reversed(_CLASSES):
        bpy.utils.unregister_class(each)
    settings.unregister()


def _run_command(argv: list[str]) -> int:
    return int(main(argv, inside_blender=True))
