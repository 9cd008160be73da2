"""The images, sounds and fonts of an old game, which was often made on another system."""

from pathlib import Path, PureWindowsPath
from typing import Any

import bpy

from ...convert.report import Report

_KINDS = "images", "sounds", "fonts"


def keep_files(library: Any, used: list[Any], report: Report) -> None:
    """Mend their paths, and keep through a save those that only the old data used."""
    home = Path(bpy.path.abspath(library.filepath) if library else bpy.data.filepath).parent
    for block in (each for kind in _KINDS for each in getattr(bpy.data, kind)):
        is_external = block.filepath not in ("", "<builtin>")
        is_external &= getattr(block, "source", "FILE") not in ("GENERATED", "VIEWER", "TILED")
        if block.library != library or not (is_external or block.packed_file):
            continue
        if not library and block not in used:
            block.use_fake_user = True
        if block.packed_file or Path(bpy.path.abspath(block.filepath, library=library)).is_file():
            continue
        if found := _search(block.filepath, home):
            block.filepath = bpy.path.relpath(str(found), start=str(home))
        elif block in used:
            report.add(block, f"its file {block.filepath} is missing", "Find it, or choose another")


def _search(stored: str, home: Path) -> Path | None:
    """Find a path in any letter case. Of one that has gone, try ever less of its end from home."""
    parts = PureWindowsPath(stored.removeprefix("//")).parts
    for start in range(len(parts)):
        path = home
        for part in parts[start:]:
            path = _child(path, part)
        if path.is_file():
            return path
    return None


def _child(folder: Path, name: str) -> Path:
    try:
        if not (folder / name).exists():
            return next(each for each in folder.iterdir() if each.name.lower() == name.lower())
    except (OSError, StopIteration):
        pass
    return folder / name
