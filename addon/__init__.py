"""What needs a window: the panels, the P key, and playing in the viewport.

Each Blender class that a module here defines is registered, and then its `register` is called.
"""

import atexit
import importlib
import pkgutil
from typing import Any

import bpy

from ..runtime.apps.cli import main
from ..runtime.blend import settings
from ..runtime.core import kernels
from ..runtime.session import file_handlers
from .play.operator import PLAYGRAPH_OT_play
from .preferences import PACKAGE

# In alphabetical order, which panels of the same `bl_order` keep. The overlay has nothing to
# register, and importing all of it would load Rapier.
_MODULES = [
    importlib.import_module(each.name)
    for each in pkgutil.walk_packages(__path__, f"{__name__}.")
    if not each.name.startswith(f"{__name__}.overlay")
]
_CLASSES: list[Any] = [
    each
    for module in _MODULES
    for each in vars(module).values()
    if isinstance(each, type) and each.__module__ == module.__name__ and hasattr(each, "bl_rna")
]
_HOOKS = [module for module in _MODULES if hasattr(module, "register")]  # With `unregister`.
_commands: list[Any] = []


def register() -> None:
    if PLAYGRAPH_OT_play.is_registered:
        return
    settings.ensure_registered()
    for each in _CLASSES:
        bpy.utils.register_class(each)
    for module in _HOOKS:
        module.register()
    if not bpy.app.binary_path:  # The bpy 4.2 module crashes as Python exits if a class is left.
        atexit.register(unregister)
    if PACKAGE.startswith("bl_ext."):
        kernels.cache_compiled_code_in(bpy.utils.extension_path_user(PACKAGE, path="numba"))
    _commands.append(bpy.utils.register_cli_command("playgraph", _run_command))


def unregister() -> None:
    if not PLAYGRAPH_OT_play.is_registered:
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
