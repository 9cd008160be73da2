"""Where the command may write, and saving the open file as a new one."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

import bpy

from ..replay.recording import is_recording
from .console import OutputError, blender_silenced, say

_BLEND_STARTS = (b"BLENDER", b"\x28\xb5\x2f\xfd", b"\x1f\x8b")  # Plain, Zstandard and gzip.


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


def check_replaceable(path: Path, what: str) -> None:
    """For a file that may be written over, unless it holds the user's work."""
    refusal = f"Cannot write the {what} to {path}: it would replace"
    with writing(path, what):
        if _is_blend(path):
            raise OutputError(f"{refusal} a .blend")
        if path.is_file() and is_recording(path):
            raise OutputError(f"{refusal} a recording")
    check_writable(path, what)


def check_writable(path: Path, what: str) -> None:
    """Before anything slow is done, and without changing a file that is already there."""
    with writing(path, what):
        if not path.exists():
            path.touch()
            path.resolve().unlink()
        elif path.is_file() or path.is_dir():
            path.open("a").close()


@contextlib.contextmanager
def writing(path: Path, what: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OutputError(f"Cannot write the {what} to {path}: {error.strerror or error}") from None


def save_copy(path: Path) -> None:
    try:
        with blender_silenced():
            # Blender would take "link/.." to be the folder that holds the link.
            bpy.ops.wm.save_as_mainfile(filepath=str(path.resolve()), copy=True)
    except RuntimeError as error:
        cause = str(error).rpartition(": ")[2].strip()
        raise OutputError(f"Cannot write {path}: {cause}") from None
    if bpy.app.version >= (5, 0) and not bpy.app.binary_path:
        say("Only Blender 4.5 and later open what bpy 5 saves. For an older one, install bpy 4.2.")


def _is_blend(path: Path) -> bool:
    if Path(os.path.realpath(path)).suffix.lower().startswith(".blend"):
        return True
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(8).startswith(_BLEND_STARTS)
