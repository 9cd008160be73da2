"""Open games must let go of Blender's data before it is replaced, and stay out of saved files."""

import atexit
from typing import Any, Protocol

import bpy
from bpy.app.handlers import persistent


class Open(Protocol):
    def close(self) -> None: ...

    def before_save(self) -> None: ...


_open: dict[Open, None] = {}
_inside_handler = False


def any_open() -> bool:
    return bool(_open)


def watch(game: Open) -> None:
    _open[game] = None
    for name, handler in _HANDLERS.items():
        if handler not in getattr(bpy.app.handlers, name):
            getattr(bpy.app.handlers, name).append(handler)


def release(game: Open) -> None:
    _open.pop(game, None)
    # Blender walks a handler list by index, so a removal under way would skip someone else's.
    if not _open and not _inside_handler:
        _remove_handlers()


def close_all() -> None:
    for game in list(_open):
        game.close()
    _remove_handlers()


def _remove_handlers() -> None:
    for name, handler in _HANDLERS.items():
        if handler in getattr(bpy.app.handlers, name):
            getattr(bpy.app.handlers, name).remove(handler)


def _tell_all(method: str) -> None:
    global _inside_handler
    _inside_handler = True
    try:
        for game in list(_open):
            getattr(game, method)()
    finally:
        _inside_handler = False


@persistent  # type: ignore[untyped-decorator]
def _before_replace(*_: Any) -> None:
    _tell_all("close")


@persistent  # type: ignore[untyped-decorator]
def _before_save(*_: Any) -> None:
    _tell_all("before_save")


_HANDLERS = {
    "load_pre": _before_replace,
    "undo_pre": _before_replace,
    "redo_pre": _before_replace,
    "save_pre": _before_save,
}

if not bpy.app.binary_path:  # The bpy 4.2 module crashes as Python exits if a handler is left.
    atexit.register(close_all)
