"""Where the command may write, and saving the open file as a new one."""

import os
from pathlib import Path

import bpy

from .console import OutputError, blender_silenced


def new_blend_path(wanted: Path, flag: str = "--output") -> Path:
    """Never one that is taken, so no link to a file nor other spelling of it gets through."""
    if not wanted.name.strip("."):
        raise OutputError(f"{wanted} is a folder: give {flag} the name of a new file")
    path = wanted if wanted.suffix.lower() == ".blend" else Path(f"{wanted}.blend")
    for each in (path, f"{path}@"):  # Blender writes to the second, and renames it.
        if os.path.lexists(each):
            raise OutputError(f"{each} exists, and nothing is replaced: choose another {flag}")
    if not os.path.isdir(path.parent):  # noqa: PTH112  (`is_dir` can raise.)
        raise OutputError(f"Cannot write {path}: there is no folder {path.parent}")
    return path


def check_writable(path: Path) -> None:
    """Before anything slow is done, and without changing a file that is already there."""
    try:
        if not path.exists():
            path.touch()
            path.resolve().unlink()
        elif path.is_file() or path.is_dir():
            path.open("a").close()
    except OSError as error:
        raise OutputError(f"Cannot write {path}: {error.strerror or error}") from None


def save_copy(path: Path) -> None:
    try:
        with blender_silenced():
            # Blender would take "link/.." to be the folder that holds the link.
            bpy.ops.wm.save_as_mainfile(filepath=str(path.resolve()), copy=True)
    except RuntimeError as error:
        cause = str(error).rpartition(": ")[2].strip()
        raise OutputError(f"Cannot write {path}: {cause}") from None
