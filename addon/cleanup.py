"""Cleanup after play: temporary data that an undo step or a quit kept, and the last results."""

from typing import Any

import bpy
from bpy.app.handlers import persistent

from ..runtime.blend.convert.temporary_ids import sweep
from ..runtime.session import file_handlers
from .state.playing import last_play


@persistent  # type: ignore[untyped-decorator]
def _sweep(*_: Any) -> None:
    if not file_handlers.any_open():
        sweep()


@persistent  # type: ignore[untyped-decorator]
def _forget_last_play(*_: Any) -> None:
    last_play.clear()


_HANDLERS = (
    ("load_post", _forget_last_play),
    ("load_post", _sweep),
    ("undo_post", _sweep),
    ("redo_post", _sweep),
)


def register() -> None:
    for name, handler in _HANDLERS:
        getattr(bpy.app.handlers, name).append(handler)
    # For a file that was opened while the extension was off. Its data cannot be read just yet.
    if not bpy.app.background:
        bpy.app.timers.register(_sweep)


def unregister() -> None:
    if bpy.app.timers.is_registered(_sweep):
        bpy.app.timers.unregister(_sweep)
    for name, handler in _HANDLERS:
        if handler in getattr(bpy.app.handlers, name):
            getattr(bpy.app.handlers, name).remove(handler)
