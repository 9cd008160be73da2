"""Importing, in memory, the game data of what is linked from old files. None of it is saved."""

import atexit
import functools
import os
from pathlib import Path
from typing import Any

import bpy
from bpy.app.handlers import persistent

from ...core.errors import LoadError
from ..convert.blend_file import path_of
from ..convert.drivers import all_blocks
from ..convert.report import Report
from ..convert.temporary_ids import is_temporary, remove_blocks
from ..handlers import add_handlers, remove_handlers
from ..settings import ENGINES, read_scene
from .blocks import Blocks, Identity, Names, identity_of
from .model import OldFile
from .opening import link_game
from .reading import read_old_file
from .storing import store_file

# On the data-blocks that are made for linked ones, such as their bricks. These have to be local.
_MADE = "_playgraph_for_linked_data"
_done: set[Identity] = set()
_reports: dict[int, Report] = {}  # By the `session_uid` of a library.


def import_linked() -> Report:
    """Import whatever has been linked since the last call, and report on all that is linked."""
    report = Report()
    while old_files := _with_new_data(report):  # Importing links what only game data uses.
        before = {each.session_uid for each in all_blocks()}
        for library, old in old_files.items():
            blocks = Blocks(Names(), library, _done)
            imported = [identity_of(each) for each in all_blocks() if each.library == library]
            store_file(old, blocks, _reports.setdefault(library.session_uid, Report()))
            _done.update(imported)
        for block in all_blocks():
            is_local = not (block.library or isinstance(block, bpy.types.Library))
            if is_local and block.session_uid not in before:
                block[_MADE], block.is_runtime_data, block.use_fake_user = True, True, False
        remove_unused()  # An undo may have brought some back.
        add_handlers(_HANDLERS)
    for library in bpy.data.libraries:
        report.absorb(_reports.get(library.session_uid) or Report())
    return report


def link_and_import(path: Path, kinds: tuple[str, ...], report: Report) -> dict[str, list[Any]]:
    """Link all of a file's data-blocks of those kinds, with any old game data that they have."""
    found = link_game(path, dict.fromkeys(kinds))
    report.absorb(import_linked())
    return found


def remove_unused() -> None:
    """Remove what was made for linked data that has gone."""
    while _done and (unused := [each for each in _made() if not each.users]):
        remove_blocks(unused)


def _with_new_data(report: Report) -> dict[Any, OldFile]:
    """The old files that belong to a game, and have data-blocks that are yet to be imported."""
    old_files = {}
    for library in bpy.data.libraries:
        try:
            if old := _read(path_of(library)):
                old_files[library] = old
        except LoadError as error:
            advice = "What is linked from it plays without its game data"
            report.add(path_of(library).name, str(error), advice)
    engines = (ENGINES[read_scene(scene).engine] for scene in bpy.data.scenes)
    if not any(old.is_game for old in old_files.values()) and not any(e.is_old for e in engines):
        return {}
    new = {each.library for each in all_blocks() if identity_of(each) not in _done}
    return {each: old._replace(is_game=True) for each, old in old_files.items() if each in new}


def _read(path: Path) -> OldFile | None:
    try:
        status = os.stat(path)  # noqa: PTH116
    except OSError:  # Conversion reports the missing data.
        return None
    return _read_version(path, status.st_mtime_ns, status.st_size)


@functools.lru_cache(64)
def _read_version(path: Path, *_version: int) -> OldFile | None:
    return read_old_file(path, is_library=True)


def _made() -> list[Any]:
    return [each for each in all_blocks() if _MADE in each]


@persistent  # type: ignore[untyped-decorator]
def _before_undo(*_: Any) -> None:
    """Undo leaves linked data as it is, which would then point to local data that it has freed."""
    _keep_for_local_users()
    if _done:
        remove_blocks(_made())
        _done.clear()


@persistent  # type: ignore[untyped-decorator]
def _keep_for_local_users(*_: Any) -> None:
    """Make ordinary data of what local data uses, as after Make Local or a library override."""
    users = bpy.data.user_map(subset=made) if (made := _made()) else {}
    while used := [each for each in made if any(map(_is_saved, users[each]))]:
        for block in used:
            del block[_MADE]
            block.is_runtime_data = False
            made.remove(block)


def _is_saved(block: Any) -> bool:
    return not (block.library or block.is_runtime_data or is_temporary(block))


_HANDLERS = {"undo_pre": _before_undo, "redo_pre": _before_undo, "save_pre": _keep_for_local_users}


def unregister() -> None:
    remove_handlers(_HANDLERS)


if not bpy.app.binary_path:  # The bpy 4.2 module crashes as Python exits if a handler is left.
    atexit.register(unregister)
