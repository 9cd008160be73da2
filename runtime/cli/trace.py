"""The trace: one JSON line per tick, from tick 0."""

from __future__ import annotations

import contextlib
import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ..errors import InvalidValueError
from ..game import Game
from ..replay.recording import is_recording
from .console import OutputError

# JSON allows these in a string, but many readers take them for the end of a line.
_LINE_BREAKS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


def check_trace_path(path: Path, blend: Path | None) -> None:
    """Before anything slow is done, and without touching a trace that is already there."""
    with _as_output_error(path):
        is_blend = path.resolve().suffix.lower().startswith(".blend")
        if is_blend or (blend and blend.exists() and path.exists() and path.samefile(blend)):
            raise OutputError(f"Cannot write the trace to {path}: it would replace a .blend")
        if path.is_file() and is_recording(path):
            raise OutputError(f"Cannot write the trace to {path}: it would replace a recording")
        if not path.exists():
            path.touch()
            path.resolve().unlink()
        elif path.is_file() or path.is_dir():
            path.open("a").close()


class Trace:
    def __init__(self, path: Path) -> None:
        self._path = path
        with _as_output_error(path):
            self._file = path.open("w", encoding="utf-8", errors="backslashreplace", newline="\n")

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
        with _as_output_error(self._path):
            self._file.write((line if line.isascii() else line.translate(_LINE_BREAKS)) + "\n")

    def close(self) -> None:
        with _as_output_error(self._path):
            self._file.close()


@contextlib.contextmanager
def _as_output_error(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OutputError(f"Cannot write the trace to {path}: {error.strerror or error}") from None
