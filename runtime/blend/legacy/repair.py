"""Repaired copies of the old files that Blender would crash on, refuse, or not find."""

import contextlib
import functools
import os
import struct
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import bpy

from ...core.errors import LoadError
from ...core.paths import in_any_case
from ..convert.blend_file import path_of
from ..convert.compression import has_old_layout
from .records import Record, Records, opened

_SCREENS = ("SN", "SR")
_INTERFACE = (*_SCREENS, "WM", "WS")
_SKIPPED = b"REND"  # The code of a block that Blender passes over.
# UPBGE numbered its own shader nodes from here, and Blender has since used those numbers.
_FIRST_CLASH, _UNDEFINED = 194, -2
_NAVIGATION_LAYER = 24  # Of a navigation mesh's faces. Blender 5.2 takes it for damage.


class _Survey(NamedTuple):
    """What opening an old file depends on."""

    libraries: list[Path]  # As they are stored.
    has_bad_data: bool
    has_bad_screen: bool


def old_files_of(path: Path) -> list[Path]:
    """An old file, and then the old ones that it links from. Nothing if it is not old."""
    return list(_surveys(path))


@contextlib.contextmanager
def repaired(path: Path, is_main: bool, name: Path | None = None) -> Iterator[Path | None]:
    """A copy for Blender to read in its place, or None if it needs none and gets no new `name`.

    Afterwards Blender's libraries name the original files.
    """
    surveys = _surveys(path)
    own, others = next(iter(surveys.values()), None), list(surveys.values())[1:]
    linked = [file for each in surveys.values() for file in each.libraries]
    copies_all = any(each.has_bad_data for each in others)
    copies_all |= any(in_any_case(str(file)) != str(file) for file in linked)
    if not (own and (name or copies_all or own.has_bad_data or (is_main and own.has_bad_screen))):
        yield None
        return
    with contextlib.ExitStack() as stack:
        try:
            folder = stack.enter_context(tempfile.TemporaryDirectory())
            files = list(surveys) if copies_all else list(surveys)[:1]
            copies = {file: Path(folder, f"{at}.blend") for at, file in enumerate(files)}
            for file, copy in copies.items():
                recovered_as = (name or file).absolute() if is_main and file == files[0] else None
                relinks = copies if copies_all or not recovered_as else None
                copy.write_bytes(_repaired(file, recovered_as, relinks))
        except OSError as error:
            cause = f"it needs a repaired copy, which cannot be written: {error.strerror or error}"
            raise LoadError(f"Cannot open {path}: {cause}") from None
        # So that Blender adds to a library that it has already.
        stored = {}
        for library in bpy.data.libraries if not is_main else ():
            if twin := copies.get(path_of(library)):
                stored[twin], library.filepath = library.filepath, str(twin)
        try:
            yield copies[files[0]]
        finally:
            originals = {copy: file for file, copy in copies.items()}
            for library in bpy.data.libraries:
                if original := originals.get(twin := path_of(library)):
                    relative = bpy.path.relpath(str(original)) if is_main else stored.get(twin)
                    library.filepath = relative or str(original)


def _surveys(path: Path) -> dict[Path, _Survey]:
    surveys, waiting = {}, [Path(os.path.abspath(path))]  # noqa: PTH100
    for file in waiting:
        # Blender may open an unreadable one all the same, and importing it tells the cause.
        with contextlib.suppress(LoadError, OSError):
            status = file.stat()
            if survey := _survey(file, status.st_mtime_ns, status.st_size):
                surveys[file] = survey
                found = {Path(in_any_case(str(each))) for each in survey.libraries}
                waiting += sorted(found.difference(waiting))
    return surveys


@functools.lru_cache(256)
def _survey(file: Path, *_version: int) -> _Survey | None:
    if not has_old_layout(file):
        return None
    with opened(file) as records:
        screens = (screen for code in _SCREENS for screen in records.all(code))
        return _Survey(
            list(dict.fromkeys(records.libraries.values())),
            bool(_clashing_nodes(records) or _navigation_layers(records)),
            # Blender converts a 2.7x screen before the linked scene that it shows.
            any(each.whole("scene") in records.libraries for each in screens),
        )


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


def _navigation_layers(records: Records) -> list[tuple[Record, Record, int]]:
    """Each mesh that has one, with its array of face layers and the place in that."""
    return [
        (mesh, layers, place)
        for mesh in records.all("ME")
        if (layers := mesh.follow("pdata.layers"))
        for place, kind in enumerate(layers.column("type"))
        if kind == _NAVIGATION_LAYER
    ]


def _repaired(path: Path, name: Path | None, copies: dict[Path, Path] | None) -> bytearray:
    """The file's bytes, uncompressed and without its screens.

    `name` is the path that it is to be recovered as. With `copies` it links from those, and by
    absolute paths, since only a recovered file is taken to be in its own folder.
    """
    with opened(path) as records:
        file, blocks = records.file, records.file.block_from_addr
        file.fileobj.seek(0)
        data, order = bytearray(file.fileobj.read()), file.header.endian_str.decode()

        def put(block: Any, field: str, value: bytes) -> None:
            steps = tuple(field.encode().split(b"."))
            size = block.dna_type.field_from_path(file.header.pointer_size, steps)[0].size
            if len(value) > size:
                raise LoadError(f"Cannot open {path}: its path is too long. Move it higher up")
            start = block.abs_offset(steps)[0]
            data[start : start + size] = value.ljust(size, b"\0")

        for block in _clashing_nodes(records):
            put(block, "type", struct.pack(f"{order}h", _UNDEFINED))
        for mesh, layers, place in _navigation_layers(records):
            start, size = blocks[layers.address].file_offset, blocks[layers.address].dna_type.size
            after = data[start + (place + 1) * size : start + layers.count * size]
            data[start + place * size : start + place * size + len(after)] = after
            put(blocks[mesh.address], "pdata.totlayer", struct.pack(f"{order}i", layers.count - 1))
        for block in file.blocks:
            if block.code.decode("latin-1") in _INTERFACE:
                start = block.file_offset - file.block_header_struct.size
                data[start : start + len(_SKIPPED)] = _SKIPPED
            elif block.code == b"LI" and copies:
                library = Path(in_any_case(str(records.libraries[block.addr_old])))
                put(block, "name", os.fsencode(copies.get(library, library)) + b"\0")
            elif block.code == b"GLOB" and name:
                put(block, "curscreen", b"")
                put(block, "filename", os.fsencode(name) + b"\0")
    return data
