"""File > Import > BGE Game, which also opens the old files that would crash Blender."""

import itertools
import os
from functools import partial
from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, StringProperty

from ..runtime.blend.convert.blend_file import check_blend, reading_contents
from ..runtime.blend.convert.compression import has_old_layout
from ..runtime.blend.legacy import linked
from ..runtime.blend.legacy.importing import REPORT_TEXT, OldGame, import_for_saving
from ..runtime.blend.legacy.opening import open_game
from ..runtime.core.errors import LoadError, PlaygraphError
from .old_game import opened
from .state.playing import last_play

_HIDDEN: dict[str, Any] = {"options": {"HIDDEN", "SKIP_SAVE"}}


class PLAYGRAPH_OT_import_bge_game(bpy.types.Operator):
    """Open a game of Blender 2.7x or UPBGE as a new file. The original is never written to"""

    bl_idname = "playgraph.import_bge_game"
    bl_label = "Import BGE Game"

    filepath: StringProperty(subtype="FILE_PATH", **_HIDDEN)  # type: ignore[valid-type]
    filter_glob: StringProperty(default="*.blend", **_HIDDEN)  # type: ignore[valid-type]
    discard_changes: BoolProperty(**_HIDDEN)  # type: ignore[valid-type]

    @classmethod
    def poll(cls, context: Any) -> bool:
        return last_play.running is None

    def invoke(self, context: Any, event: Any) -> Any:
        if self.discard_changes:
            question = "The open file has unsaved changes. Close it without saving?"
            return context.window_manager.invoke_confirm(
                self, event, message=question, confirm_text="Don't Save", icon="WARNING"
            )
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def execute(self, context: Any) -> set[Any]:
        path, operators = Path(bpy.path.abspath(self.filepath)), bpy.ops
        try:
            check_blend(path)
            if not has_old_layout(path):
                raise LoadError(f"{path} was not saved by Blender 2.7x or UPBGE: use File > Open")
            if bpy.app.background:
                self.report({"INFO"}, _import(path))
            elif bpy.data.is_dirty and not self.discard_changes:
                ask = operators.playgraph.import_bge_game  # type: ignore[attr-defined]
                _later(partial(ask, "INVOKE_DEFAULT", filepath=str(path), discard_changes=True))
            else:  # Opening a file frees the operator that does it.
                _later(partial(_import_and_tell, path))
        except PlaygraphError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        return {"FINISHED"}


def _import(path: Path) -> str:
    endings = itertools.chain([""], (f"-{number}" for number in itertools.count(2)))
    names = (path.with_name(f"{path.stem}.imported{each}.blend") for each in endings)
    new = next(itertools.filterfalse(os.path.lexists, names))
    with reading_contents(path):
        open_game(path, run_scripts=False, save_as=new)
        opened.game = game = OldGame.read(path)
        count = len(import_for_saving(game).lines()) if game else 0
    lost = f' Not carried over: {count}; see "{REPORT_TEXT}".' * bool(count)
    return f"Imported {path.name}. Saving writes {new.name}.{lost}"


def _import_and_tell(path: Path) -> None:
    try:
        text, icon = _import(path), "INFO"
    except PlaygraphError as error:
        text, icon = str(error), "ERROR"

    def tell() -> None:
        if icon == "INFO":  # Or the first undo would take the import away.
            bpy.ops.ed.undo_push(message=PLAYGRAPH_OT_import_bge_game.bl_label)
        manager: Any = bpy.context.window_manager
        manager.popup_menu(lambda menu, _: menu.layout.label(text=text, translate=False), icon=icon)

    _later(tell)


def _later(action: Any) -> None:
    def run() -> None:
        context: Any = bpy.context
        with context.temp_override(window=context.window_manager.windows[0]):
            action()

    bpy.app.timers.register(run)


def _draw(menu: Any, context: Any) -> None:
    menu.layout.operator(PLAYGRAPH_OT_import_bge_game.bl_idname, text="BGE Game (.blend)")


def register() -> None:
    bpy.types.TOPBAR_MT_file_import.append(_draw)


def unregister() -> None:
    bpy.types.TOPBAR_MT_file_import.remove(_draw)
    linked.unregister()
