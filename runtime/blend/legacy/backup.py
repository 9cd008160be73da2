"""A lasting copy of a BGE or UPBGE file, made before a save destroys its game data."""

import atexit
import contextlib
import filecmp
import itertools
import os
import re
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import bpy
from bpy.app.handlers import persistent

from ..convert.compression import NoZstdError, has_old_layout
from ..handlers import add_handlers, remove_handlers
from .reading import read_old_file


class Backup(NamedTuple):
    """A copy of an old game, or the failure to make one."""

    file: Path  # That is being saved over.
    copy: Path
    error: str = ""  # Why the copy could not be written.
    is_checked: bool = True  # False if the file could not be read, and so may be no game.

    def __str__(self) -> str:
        if self.error:
            return (
                f"{self.file.name} is not saved, since that would destroy its BGE or UPBGE game "
                f"data, and no copy can be written to {self.copy}: {self.error}. "
                "Save it under another name or in another folder."
            )
        if not self.is_checked:
            return (
                f"{self.file.name} is compressed. Without Python's zstandard, Playgraph cannot "
                f"check it for UPBGE game data, which a save destroys, so it is kept as {self.copy}"
            )
        return f"The original BGE or UPBGE file {self.file.name} is kept as {self.copy}"


listeners: list[Callable[[Backup], None]] = []  # Told before each save that needs a copy.
_blockers: list[Path] = []


def back_up(file: Path) -> Backup | None:
    """Copy the game data that a save over `file` would destroy. None if none, or told before."""
    try:
        source, is_checked = file if _has_game_data(file) else _endangered_version(file), True
    except NoZstdError:  # It may be a game, until a save has had it copied once.
        source, is_checked = None if _copies_of(file) else file, False
    if source is None:
        return None
    try:
        same = (each for each in _copies_of(file) if filecmp.cmp(source, each, shallow=False))
        if copy := next(same, None):
            return Backup(file, copy) if source == file else None
        return Backup(file, _copy(source, _unused_name(file)), is_checked=is_checked)
    except OSError as error:
        return Backup(file, _unused_name(file), error.strerror or str(error))


def _has_game_data(file: Path) -> bool:
    try:
        old = read_old_file(file, with_looks=False)
    except NoZstdError:
        raise
    except Exception:  # A game engine saved it, and nothing shows that it is no game.
        return True
    return bool(old and old.has_game_data)


def _endangered_version(file: Path) -> Path | None:
    """The numbered version, such as .blend1, with a game that this save may push out."""
    context: Any = bpy.context
    count = context.preferences.filepaths.save_version
    versions = [Path(f"{file}{number}") for number in range(1, count + 1)]
    with contextlib.suppress(NoZstdError):
        if versions and has_old_layout(versions[-1]):
            return next(filter(_has_game_data, versions), None)
    return None


def _copies_of(file: Path) -> list[Path]:
    """The earlier copies. A symbolic link is none: it may lead to the file itself."""
    name = re.compile(rf"{re.escape(file.stem)}\.original(-\d+)?\.blend")
    found = (each for each in file.parent.glob("*.original*.blend") if name.fullmatch(each.name))
    return sorted(each for each in found if not each.is_symlink() and os.access(each, os.R_OK))


def _unused_name(file: Path) -> Path:
    """A free name beside the file, so that the copy's relative paths hold."""
    endings = itertools.chain([""], (f"-{number}" for number in itertools.count(2)))
    paths = (file.with_name(f"{file.stem}.original{ending}.blend") for ending in endings)
    return next(itertools.filterfalse(os.path.lexists, paths))


def _copy(source: Path, target: Path) -> Path:
    target.touch(exist_ok=False)
    try:
        with source.open("rb") as original, target.open("wb") as copy:
            shutil.copyfileobj(original, copy)
            copy.flush()
            os.fsync(copy.fileno())
    except BaseException:
        target.unlink()
        raise
    with contextlib.suppress(OSError):  # Some file systems keep no dates or permissions.
        shutil.copystat(source, target)
    return target


def _block_save(file: Path) -> None:
    """Make the save fail, which a handler cannot cancel: put a folder at its draft, NAME@."""
    blocker = Path(f"{file}@")
    with contextlib.suppress(OSError):  # Where this cannot be made, neither can Blender's file.
        blocker.unlink(missing_ok=True)
        blocker.mkdir()
        _blockers.append(blocker)


@persistent  # type: ignore[untyped-decorator]
def _before_save(path: str = "", *_: Any) -> None:
    if backup := path and back_up(Path(path).absolute()):
        if backup.error:
            _block_save(backup.file)
        for listener in listeners:
            listener(backup)
        print(f"Playgraph: {backup}", flush=True)


@persistent  # type: ignore[untyped-decorator]
def _after_failed_save(*_: Any) -> None:
    while _blockers:
        _blockers.pop().rmdir()


_HANDLERS = {"save_pre": _before_save, "save_post_fail": _after_failed_save}


def register() -> None:
    """Call `back_up` before every save from now on."""
    add_handlers(_HANDLERS)


def unregister() -> None:
    remove_handlers(_HANDLERS)


if not bpy.app.binary_path:  # The bpy 4.2 module crashes as Python exits if a handler is left.
    atexit.register(unregister)
