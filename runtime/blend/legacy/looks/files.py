"""The images, sounds and fonts of an old game, which was often made on another system."""

import os
from pathlib import Path, PureWindowsPath
from typing import Any

import bpy

from ....core.paths import in_any_case
from ...convert.report import Report

_KINDS = "images", "sounds", "fonts"


def mend_paths(library: Any) -> None:
    home = Path(bpy.path.abspath(library.filepath) if library else bpy.data.filepath).parent
    for block in filter(is_missing, _files(library)):
        if found := _search(block.filepath, home):
            block.filepath = bpy.path.relpath(found, start=str(home))


def keep_files(library: Any, used: list[Any], report: Report) -> None:
    """Keep through a save those that only the old data used, and report the missing images."""
    for block in _files(library):
        if block in used and is_missing(block):
            report.add(block, f"its file {block.filepath} is missing", "Find it, or choose another")
        elif not library and block not in used:
            block.use_fake_user = True


def _files(library: Any) -> list[Any]:
    blocks = (each for kind in _KINDS for each in getattr(bpy.data, kind))
    return [
        each
        for each in blocks
        if each.library == library
        and getattr(each, "source", "FILE") in ("FILE", "MOVIE", "SEQUENCE")
        and (each.packed_file or each.filepath not in ("", "<builtin>"))
    ]


def is_missing(block: Any) -> bool:
    path = bpy.path.abspath(block.filepath, library=block.library)
    return not (block.packed_file or os.path.isfile(path))  # noqa: PTH113


def _search(stored: str, home: Path) -> str | None:
    """Find a path in any letter case. Of one that has gone, try ever less of its end from home."""
    parts = PureWindowsPath(stored.removeprefix("//")).parts
    ends = (in_any_case(str(home.joinpath(*parts[start:]))) for start in range(len(parts)))
    return next(filter(os.path.isfile, ends), None)
