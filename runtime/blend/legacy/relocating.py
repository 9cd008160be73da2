"""Pointing the open file at the new places of the files that it uses."""

import contextlib
from collections.abc import Callable
from pathlib import Path

import bpy

from ..convert.blend_file import path_of

_KINDS = ("libraries", "images", "sounds", "fonts", "texts", "movieclips", "volumes", "cache_files")


def relocate(moved: Callable[[Path], Path | None]) -> None:
    """`moved` gives a file's new place, or None if it stays. Libraries are not loaded again."""
    for block in (each for kind in _KINDS for each in getattr(bpy.data, kind)):
        is_outside = block.filepath and not (block.library or getattr(block, "packed_file", None))
        if is_outside and block.filepath != "<builtin>" and (path := moved(path_of(block))):
            stored = str(path)
            with contextlib.suppress(ValueError):  # On another drive.
                stored = bpy.path.relpath(stored)
            block.filepath = stored
