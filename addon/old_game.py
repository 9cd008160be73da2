"""The game data of the BGE or UPBGE file that is open, held from its opening until its import."""

from pathlib import Path
from typing import Any

import bpy
from bpy.app.handlers import persistent

from ..runtime.blend.convert.compression import NoZstdError
from ..runtime.blend.legacy.importing import OldGame, is_imported
from ..runtime.core.errors import InternalError, LoadError


class OpenedFile:
    def __init__(self) -> None:
        self.read("")

    def read(self, path: str) -> None:
        self.game: OldGame | None = None
        self.error = ""  # Why it cannot be read.
        self.path, self.is_saved_over, self.plays_without = path, False, False
        try:
            self.game = OldGame.read(Path(path)) if path and not is_imported() else None
        except NoZstdError:  # Hardly any compressed file is a game. Its first save makes a backup.
            pass
        except (LoadError, InternalError) as error:
            self.error = str(error)

    @property
    def is_at_risk(self) -> bool:
        """Whether saving would lose game data. An undo of the import makes this true again."""
        return bool(self.game or self.error) and not is_imported()


opened = OpenedFile()


@persistent  # type: ignore[untyped-decorator]
def _on_load(*_: Any) -> None:
    opened.read(bpy.data.filepath)  # Not the file that was read, which may be its autosave.
    if opened.is_at_risk and not bpy.app.background:
        bpy.app.timers.register(_show_notice, first_interval=0.1)


@persistent  # type: ignore[untyped-decorator]
def _on_save(path: str = "", *_: Any) -> None:
    if opened.is_at_risk:
        opened.is_saved_over |= Path(path).resolve() == Path(opened.path).resolve()


def _read_open_file() -> None:
    if opened.path != bpy.data.filepath:
        _on_load()


def _show_notice() -> None:
    context: Any = bpy.context
    operators: Any = bpy.ops
    if context.window_manager.windows and operators.playgraph.import_old_game.poll():
        with context.temp_override(window=context.window_manager.windows[0]):
            operators.playgraph.old_game_notice("INVOKE_DEFAULT")


def register() -> None:
    bpy.app.handlers.load_post.append(_on_load)
    bpy.app.handlers.save_post.append(_on_save)
    if not bpy.app.background:  # For a file that was opened while the extension was off.
        bpy.app.timers.register(_read_open_file)


def unregister() -> None:
    opened.read("")
    for timer in filter(bpy.app.timers.is_registered, (_read_open_file, _show_notice)):
        bpy.app.timers.unregister(timer)
    bpy.app.handlers.load_post.remove(_on_load)
    bpy.app.handlers.save_post.remove(_on_save)
