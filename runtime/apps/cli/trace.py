"""The trace: one JSON line per tick, from tick 0."""

import json
import os
import re
from pathlib import Path

import numpy as np

from ...core.errors import InvalidValueError
from ...core.outputs import check_replaceable, start_of_json, writing
from ...game import Game

# JSON allows these in a string, but many readers take them for the end of a line.
_LINE_BREAKS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}
_START = re.compile(r'\{\s*"tick":\s*0,\s*"time":\s*0(\.0)?,\s*"objects":\s*\[')
_DESCRIPTOR = re.compile(r"/(?:dev|proc/self)/fd/(\d{1,9})")
_STREAMS = {"/dev/stdout": 1, "/dev/stderr": 2}


def check_trace_path(path: Path) -> None:
    if (descriptor := _descriptor(path)) is None:
        check_replaceable(path, "trace", lambda file: bool(_START.match(start_of_json(file))))
    else:
        with writing(path, "trace"):
            os.write(descriptor, b"")


def _descriptor(path: Path) -> int | None:
    """The open descriptor that a path names. Reopening would empty a file being added to."""
    numbered = _DESCRIPTOR.fullmatch(str(path))
    return int(numbered[1]) if numbered else _STREAMS.get(str(path))


class Trace:
    def __init__(self, path: Path) -> None:
        self._path, descriptor = path, _descriptor(path)
        with writing(path, "trace"):
            file = path if descriptor is None else os.dup(descriptor)
            self._file = open(file, "w", encoding="utf-8", errors="backslashreplace", newline="\n")  # noqa: PTH123, SIM115

    def write(self, game: Game) -> None:
        objects, matrices = list(game.objects), game.world_matrices()
        if not np.isfinite(matrices).all():
            name = objects[int(np.isfinite(matrices).all(axis=(1, 2)).argmin())].name
            raise InvalidValueError(f'"{name}" has a NaN or infinite matrix at tick {game.tick}')
        ids = {obj: obj.id for obj in objects}
        rows = [
            {"id": obj.id, "name": obj.name, "parent": ids.get(obj.parent), "matrix_world": matrix}  # type: ignore[arg-type]
            for obj, matrix in zip(objects, matrices.tolist(), strict=True)
        ]
        line = json.dumps(
            {"tick": game.tick, "time": game.time, "objects": rows}, ensure_ascii=False
        )
        with writing(self._path, "trace"):
            self._file.write((line if line.isascii() else line.translate(_LINE_BREAKS)) + "\n")

    def close(self) -> None:
        with writing(self._path, "trace"):
            self._file.close()
