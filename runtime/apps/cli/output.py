"""The command's .blend files: which it reads, where it may write, and saving a new one."""

import itertools
import os
from pathlib import Path

import bpy

from ...blend.versions import SAVES_LARGE_BLOCKS
from ...core.errors import LoadError
from ...core.outputs import OutputError, check_writable
from .console import blender_silenced, say


def source_path(given: Path | None, usage: str) -> Path:
    """The file that was named, or else the one that Blender has open."""
    if given is None and not bpy.data.filepath:
        raise LoadError(f"No file is open: use {usage}")
    return given or Path(bpy.data.filepath)


def new_blend_path(wanted: Path, flag: str = "--output") -> Path:
    """The path for a new .blend. A taken one is refused, so no link or other spelling gets by."""
    if not wanted.name.strip("."):
        raise OutputError(f"{wanted} is a folder: give {flag} the name of a new file")
    path = wanted if wanted.suffix.lower() == ".blend" else Path(f"{wanted}.blend")
    if taken := taken_name(path):
        raise OutputError(f"{taken} exists, and nothing is replaced: choose another {flag}")
    if not os.path.isdir(path.parent):  # noqa: PTH112  (`is_dir` can raise.)
        raise OutputError(f"Cannot write {path}: there is no folder {path.parent}")
    check_writable(path, ".blend")
    return path


def taken_name(blend: Path) -> str | None:
    """Its name if that is taken, or the one with an @ that Blender writes to first."""
    return next(filter(os.path.lexists, (str(blend), f"{blend}@")), None)


def check_distinct(outputs: dict[str, Path | None]) -> None:
    """Raise if two outputs are one file. The keys say what each is to hold."""
    given = [(what, path) for what, path in outputs.items() if path]
    for (one, path), (other, second) in itertools.combinations(given, 2):
        is_linked = path.is_file() and second.is_file() and path.samefile(second)
        if is_linked or os.path.realpath(path) == os.path.realpath(second):
            raise OutputError(f"{second} cannot be both the {one} and the {other}")


def save_copy(path: Path) -> None:
    try:
        with blender_silenced():
            # Blender would take "link/.." to be the folder that holds the link.
            bpy.ops.wm.save_as_mainfile(filepath=str(path.resolve()), copy=True)
    except RuntimeError as error:
        cause = str(error).rpartition(": ")[2].strip()
        raise OutputError(f"Cannot write {path}: {cause}") from None
    if SAVES_LARGE_BLOCKS and not bpy.app.binary_path:
        say("Only Blender 4.5 and later open what bpy 5 saves. For an older one, install bpy 4.2.")
