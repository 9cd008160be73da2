"""The structs of a file, as blender-asset-tracer finds them. A field may be missing from any."""

from __future__ import annotations

import contextlib
import math
import os
import re
import struct
import traceback
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from ...core.errors import LoadError
from ...core.paths import in_any_case
from ..convert.blend_file import reading_contents
from ..settings import ENGINES, Engine
from ..settings.fields import as_typed
from .model import Ref

_UNSIGNED = {b"ushort": "H", b"uint": "I"}  # It has no reader for these.


class Records:
    """An open old file, and the structs in it."""

    def __init__(self, file: Any, path: Path, stack: contextlib.ExitStack, name: str = "") -> None:
        """`stack` closes the files that it links from. `name` is its own, if it is one of them."""
        self.file, self.name, self._stack = file, name, stack
        self.version: tuple[int, int] = file.header.version, file.file_subversion
        fork = max((each.whole("upbgeversion") for each in self.all("GLOB")), default=0)
        self.is_upbge_02 = fork >= 2 and self.version < (280, 0)
        is_fork = any(each.has("upbgeversion") for each in self.all("GLOB"))
        self.engine = "UPBGE_03" if self.version >= (280, 0) else "UPBGE_02" if is_fork else "BGE"
        self.libraries: dict[int, Path] = {}  # As stored, by the address of each linked data-block.
        self._opened: dict[Path, dict[str, Record]] = {}
        for block in file.blocks:
            if block.code == b"LI":
                stored = Record(self, block).text("name").replace("\\", "/")
                library = Path(os.path.normpath(path.parent / stored.removeprefix("//")))
            if block.code in (b"LI", b"ID"):
                self.libraries[block.addr_old] = library

    def original_of(self, linked: Record) -> Record | None:
        """A linked data-block's struct in its own file. Here it has nothing but its name."""
        if (library := self.libraries[linked.address]) not in self._opened:
            self._opened[library] = {}
            with contextlib.suppress(LoadError):  # Importing that file reports it.
                path = Path(in_any_case(str(library)))
                other = self._stack.enter_context(opened(path, library.name))
                blocks = (each for each in other.file.blocks if len(each.code) == 2)
                structs = (Record(other, each) for each in blocks)
                self._opened[library] = {each.text("id.name"): each for each in structs}
        return self._opened[library].get(linked.text("name"))

    def all(self, code: str) -> list[Record]:
        return [Record(self, block) for block in self.file.find_blocks_from_code(code.encode())]

    def at(self, address: int) -> Record | None:
        """The struct at an address, or None with no warning: old files are full of stale ones."""
        block = self.file.block_from_addr.get(address) if address else None
        return Record(self, block) if block else None


class Record:
    """One struct of the file. A path is the name of a field, or names joined by dots."""

    def __init__(self, records: Records, block: Any) -> None:
        self._records, self._block = records, block
        self.address: int = block.addr_old
        self.count: int = block.count  # Of the structs in the array that it begins.
        self.version = records.version  # Of the Blender that saved it, as (279, 1).

    @property
    def engine(self) -> Engine:
        return ENGINES[self._records.engine]

    @property
    def is_upbge_02(self) -> bool:
        return self._records.is_upbge_02

    def has(self, path: str) -> bool:
        return self._get(path) is not None

    def whole(self, path: str, default: int = 0) -> int:
        value = self._get(path)
        return round(value) if _is_number(value) else default

    def number(self, path: str, default: float = 0.0) -> float:
        value = self._get(path)
        return as_typed(value) if _is_number(value) else default

    def numbers(self, path: str, count: int = 3) -> tuple[float, ...]:
        values = self._get(path)
        padded = [*(values if isinstance(values, list) else ()), *[0.0] * count][:count]
        return tuple(as_typed(each) if _is_number(each) else 0.0 for each in padded)

    def fields(self, *paths: str) -> tuple[float, ...]:
        return tuple(map(self.number, paths))

    def column(self, name: str) -> Any:
        """A whole number or pointer of each struct, where this is the first of an array."""
        return self._table(self._block.dna_type, 0, self.count, name).astype(np.uint64)

    def rows(self, array: str, count: int, *names: str) -> list[tuple[Any, ...]]:
        """Some fields of the structs in an array within this one, or with "", that it begins."""
        kind, start = self._block.dna_type, 0
        if array:
            field, start = self._field(kind, array)
            kind, count = field.dna_type, min(count, field.name.array_size)
        columns = (self._table(kind, start, count, name).tolist() for name in names)
        return list(zip(*columns, strict=True))

    def bit(self, path: str, mask: int) -> bool:
        return bool(self.whole(path) & mask)

    def text(self, path: str) -> str:
        value = self._get(path)
        return _decoded(value) if isinstance(value, bytes) else ""

    def pointed_text(self, path: str) -> str | None:
        target = self.follow(path)
        return _decoded(target._block.as_bytes_string()) if target else None

    def pointed_bytes(self, path: str) -> bytes:
        target = self.follow(path)
        return bytes(target._block.raw_data()) if target else b""

    def pointed_floats(self, path: str) -> tuple[float, ...]:
        data = self.pointed_bytes(path)
        values = np.frombuffer(data, f"{self._order}f4", len(data) // 4)
        return tuple(np.nan_to_num(values).tolist())

    def at(self, address: int) -> Record | None:
        return self._records.at(address)

    def follow_each(self, name: str, count: int) -> list[Record | None]:
        """The structs that an array of pointers within this one points to."""
        if not self._block.dna_type.has_field(name.encode()):
            return []
        field, start = self._field(self._block.dna_type, name)
        layout = f"{self._order}u{self._records.file.header.pointer_size}"
        count = min(count, field.name.array_size)
        addresses = np.frombuffer(self._block.raw_data(), layout, count, start)
        return [self.at(each) for each in addresses.tolist()]

    def follow(self, path: str) -> Record | None:
        return self._records.at(self.whole(path))

    def follow_all(self, path: str, count: int) -> list[Record | None]:
        """The structs that an array of pointers points to."""
        if (array := self.follow(path)) is None:
            return [None] * max(count, 0)
        header, data = self._records.file.header, array._block.raw_data()
        size, order = header.pointer_size, "little" if header.is_little_endian else "big"
        pointers = (data[size * index : size * (index + 1)] for index in range(count))
        return [self._records.at(int.from_bytes(each, order)) for each in pointers]  # type: ignore[arg-type]

    def listed(self, path: str) -> list[Record]:
        found: dict[int, Record] = {}
        item = self.follow(f"{path}.first")
        while item and item.address not in found:
            found[item.address] = item
            item = item.follow("next")
        return list(found.values())

    def ref(self, path: str) -> Ref | None:
        target = self.follow(path)
        return target.as_ref() if target and len(target._block.code) == 2 else None

    def as_ref(self) -> Ref:
        name = self.text("id.name") or self.text("name")
        library = self._records.libraries.get(self.address)
        return Ref(name[:2], name[2:], library.name if library else self._records.name)

    def original(self) -> Record:
        """This data-block with all its fields, even if it is linked from another file."""
        is_linked = self.address in self._records.libraries
        return (self._records.original_of(self) if is_linked else None) or self

    @property
    def _order(self) -> str:
        return "<" if self._records.file.header.is_little_endian else ">"

    def _field(self, kind: Any, name: str) -> Any:
        return kind.field_from_path(self._records.file.header.pointer_size, name.encode())

    def _table(self, kind: Any, start: int, count: int, name: str) -> Any:
        data = self._block.raw_data()
        count = max(min(count, (len(data) - start) // max(kind.size, 1)), 0)
        if not (count and kind.has_field(name.encode())):
            return np.zeros(count)
        field, offset = self._field(kind, name)
        is_float = field.dna_type.dna_type_id == b"float" and not field.name.is_pointer
        layout = f"{self._order}{'f' if is_float else 'u'}{field.size}"
        return np.ndarray(count, layout, data, start + offset, (kind.size,))

    def _get(self, path: str) -> Any:
        steps = tuple(path.encode().split(b"."))
        try:
            return self._block.get(steps, None)
        except NotImplementedError as error:
            if (code := _UNSIGNED.get(error.dna_type.dna_type_id)) is None:  # type: ignore[attr-defined]
                return None
            start = self._block.abs_offset(steps)[0] - self._block.file_offset
            layout = self._records.file.header.endian_str.decode() + code
            return struct.unpack_from(layout, self._block.raw_data(), start)[0]


@contextlib.contextmanager
def opened(path: Path, name: str = "") -> Iterator[Records]:
    try:
        from blender_asset_tracer import blendfile
    except ImportError:
        raise LoadError(
            f"Cannot read the game data of {path}, since blender-asset-tracer is missing: "
            "install Playgraph again, with pip or from a zip that tools/build-extension made"
        ) from None
    with reading_contents(path):
        try:
            with blendfile.BlendFile(path) as file, contextlib.ExitStack() as stack:
                file.strict_pointer_mode = False
                yield Records(file, path.absolute(), stack, name)
        except OSError as error:
            cause = error.strerror or error
            raise LoadError(f"Cannot read the game data of {path}: {cause}") from None
        except Exception as error:
            if _is_damage(error):
                raise LoadError(f"{path} is damaged: its game data cannot be read") from error
            raise


def _is_damage(error: Exception) -> bool:
    """Whether the reader raised it. On wrong sizes it raises the same errors as a bug would."""
    frames = traceback.walk_tb(error.__traceback__)
    modules = (frame.f_globals.get("__name__", "") for frame, _ in frames)
    is_the_librarys = any(each.startswith("blender_asset_tracer") for each in modules)
    return is_the_librarys or isinstance(error, struct.error)


def file_name(path: str) -> str:
    """The last part of a path from any operating system."""
    return re.split(r"[/\\]", path)[-1]


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and math.isfinite(value)


def _decoded(data: bytes) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError:  # Blender used Latin-1 until 2.49.
        return data.decode("latin-1")
