"""Opening an old file that would crash Blender, by way of a repaired copy.

The copy is opened as an autosave is recovered, so Blender takes it for the file that it names.
"""

import contextlib
import os
import struct
import tempfile
from pathlib import Path
from typing import Any

import bpy

from ...core.errors import LoadError
from ..convert.blend_file import check_blend, open_blend
from ..convert.compression import has_old_layout
from .blocks import path_of
from .records import Record, Records, opened

_SCREENS = ("SN", "SR")
_INTERFACE = (*_SCREENS, "WM", "WS")
_SKIPPED = b"REND"  # The code of a block that Blender passes over.
# UPBGE numbered its own shader nodes from here, and Blender has since used those numbers.
_FIRST_CLASH, _UNDEFINED = 194, -2


def open_game(path: Path, run_scripts: bool, save_as: Path | None = None) -> None:
    """Open any .blend. With `save_as`, beside it, an old one opens unsaved under that name.

    The caller of that has asked the user about any unsaved changes.
    """
    check_blend(path)
    files = _with_libraries(path)
    if not (files and save_as) and not any(files.values()):
        open_blend(path, run_scripts)
        return
    main, *libraries = files
    try:
        with tempfile.TemporaryDirectory() as folder:
            copied = list(files) if any(map(files.get, libraries)) else [main]
            copies = {file: Path(folder, f"{at}.blend") for at, file in enumerate(copied)}
            for file, copy in copies.items():
                name = (save_as or main).absolute() if file == main else file
                copy.write_bytes(_repaired(file, name, copies))
            open_blend(path, run_scripts, copies[main], keeps_changes=not save_as)
    except OSError as error:
        cause = f"it needs a repaired copy, which cannot be written: {error.strerror or error}"
        raise LoadError(f"Cannot open {path}: {cause}") from None
    originals = {copy: file for file, copy in copies.items()}
    for library in bpy.data.libraries:
        if original := originals.get(path_of(library)):
            library.filepath = bpy.path.relpath(str(original))


def old_files_of(path: Path) -> list[Path]:
    """An old file, and then the old ones that it links from. Nothing if it is not old."""
    return list(_with_libraries(path))


def _with_libraries(path: Path) -> dict[Path, bool]:
    """Those files, each with whether it would crash Blender."""
    crashes, waiting = {}, [main := Path(os.path.abspath(path))]  # noqa: PTH100
    for file in waiting:
        # Blender may open an unreadable one all the same, and importing it tells the cause.
        with contextlib.suppress(LoadError):
            if has_old_layout(file):
                with opened(file) as records:
                    is_linked_shown = file == main and _shows_linked_scene(records)
                    crashes[file] = is_linked_shown or bool(_clashing_nodes(records))
                    linked = {library_path(file, each) for each in records.all("LI")}
                waiting += sorted(linked.difference(waiting))
    return crashes


def _shows_linked_scene(records: Records) -> bool:
    """Blender converts a 2.7x screen before it has converted a linked scene that this shows."""
    screens = (screen for code in _SCREENS for screen in records.all(code))
    return any(each.whole("scene") in records.libraries for each in screens)


def _clashing_nodes(records: Records) -> list[Any]:
    kind = records.file.sdna_index_from_id.get(b"bNode")
    nodes = (each for each in records.file.blocks if each.sdna_index == kind)
    return [
        block
        for block in nodes
        if (node := Record(records, block)).whole("type") >= _FIRST_CLASH
        and (name := node.text("idname")).startswith("ShaderNode")
        and not hasattr(bpy.types, name)
    ]


def library_path(file: Path, library: Record) -> Path:
    stored = library.text("name").replace("\\", "/")
    return Path(os.path.normpath(file.parent / stored.removeprefix("//")))


def _repaired(path: Path, name: Path, copies: dict[Path, Path]) -> bytearray:
    """The file's bytes, uncompressed and without its screens, linking from `copies`."""
    with opened(path) as records:
        file = records.file
        file.fileobj.seek(0)
        data = bytearray(file.fileobj.read())

        def put(block: Any, field: bytes, value: bytes) -> None:
            start, size = block.abs_offset((field,))[0], _size_of(block, field)
            if len(value) > size:
                raise LoadError(f"Cannot open {path}: its path is too long. Move it higher up")
            data[start : start + size] = value.ljust(size, b"\0")

        for block in _clashing_nodes(records):
            put(block, b"type", struct.pack(f"{file.header.endian_str.decode()}h", _UNDEFINED))
        for block in file.blocks:
            if block.code.decode("latin-1") in _INTERFACE:
                start = block.file_offset - file.block_header_struct.size
                data[start : start + len(_SKIPPED)] = _SKIPPED
            elif block.code == b"LI":
                library = library_path(path, Record(records, block))
                if len(copies) > 1:  # A copy is in another folder, so its paths must be absolute.
                    put(block, b"name", os.fsencode(copies.get(library, library)) + b"\0")
            elif block.code == b"GLOB":
                put(block, b"curscreen", b"")
                put(block, b"filename", os.fsencode(name) + b"\0")
    return data


def _size_of(block: Any, field: bytes) -> int:
    return int(block.dna_type.field_from_path(block.bfile.header.pointer_size, field)[0].size)
