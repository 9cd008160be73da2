"""The trace: one JSON line per tick, from tick 0."""

from __future__ import annotations

import json
from pathlib import Path

import numpy as np

from ..errors import InvalidValueError
from ..game import Game
from .output import writing

# JSON allows these in a string, but many readers take them for the end of a line.
_LINE_BREAKS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


class Trace:
    def __init__(self, path: Path) -> None:
        self._path = path
        with writing(path, "trace"):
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
        with writing(self._path, "trace"):
            self._file.write((line if line.isascii() else line.translate(_LINE_BREAKS)) + "\n")

    def close(self) -> None:
        with writing(self._path, "trace"):
            self._file.close()
