"""Blender handlers that close games before its data is replaced, and keep them out of saves."""

import atexit
from typing import Any, Protocol

import bpy
from bpy.app.handlers import persistent

from ..blend.convert.temporary_ids import sweep
from ..blend.handlers import add_handlers, remove_handlers


class OpenGame(Protocol):
    """A session, as the handlers see it."""

    def close(self) -> None: ...

    def before_save(self) -> None: ...


_open: dict[OpenGame, None] = {}
_inside_handler = False


def any_open() -> bool:
    return bool(_open)


def watch(game: OpenGame) -> None:
    _open[game] = None
    add_handlers(_HANDLERS)


def release(game: OpenGame) -> None:
    _open.pop(game, None)
    # Blender walks a handler list by index, so a removal under way would skip someone else's.
    if not _open and not _inside_handler:
        remove_handlers(_HANDLERS)


def close_all() -> None:
    for game in list(_open):
        game.close()
    remove_handlers(_HANDLERS)


def _handler_calling(method: str) -> Any:
    def handler(*_: Any) -> None:
        global _inside_handler
        _inside_handler = True
        try:
            for game in list(_open):
                getattr(game, method)()
        finally:
            _inside_handler = False

    return persistent(handler)


def _sweep(*_: Any) -> None:
    """Remove what the undo step has brought back of the games that it closed."""
    if not _open:
        sweep()


_HANDLERS = dict.fromkeys(("load_pre", "undo_pre", "redo_pre"), _handler_calling("close"))
_HANDLERS |= dict.fromkeys(("undo_post", "redo_post"), persistent(_sweep))
_HANDLERS["save_pre"] = _handler_calling("before_save")

if not bpy.app.binary_path:  # The bpy 4.2 module crashes as Python exits if a handler is left.
    atexit.register(close_all)
