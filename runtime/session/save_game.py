"""Saved games: the global dictionary as JSON, so that loading one runs no code."""

import base64
import contextlib
import json
import math
import os
import shutil
import tempfile
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from mathutils import Color, Euler, Matrix, Quaternion, Vector

from ..core.errors import InvalidValueError, LoadError, PlaygraphError
from ..core.outputs import SAVE_SUFFIX, start_of_json

FORMAT, VERSION = "playgraph-save", 1
_MAX_DEPTH = 100
_MAX_INT = 10**4300  # Python neither writes nor reads more digits.
_WRAPPING_TEXT = ("$float", "$bytes")  # The others wrap a list.
_SEQUENCES = tuple, set, frozenset, Vector, Color, Quaternion  # Tagged as "$tuple" and so on.
_READERS: dict[str, Any] = {
    "$Vector": Vector,
    "$Color": Color,
    "$Quaternion": lambda parts: Quaternion(_counted(parts, 4)),
    "$tuple": tuple,
    "$set": lambda items: set(map(_as_key, items)),
    "$frozenset": lambda items: frozenset(map(_as_key, items)),
    "$dict": lambda pairs: {_as_key(key): item for key, item in map(_counted, pairs)},
    "$float": float,
    "$bytes": lambda text: base64.b64decode(text, validate=True),
    "$Matrix": Matrix,
    "$Euler": lambda parts: Euler(_counted(parts, 4)[:3], parts[3]),
}


def save_path() -> Path:
    if not bpy.data.filepath:
        raise PlaygraphError("A saved game goes beside the .blend, so save the .blend first")
    return Path(bpy.data.filepath).with_suffix(SAVE_SUFFIX)


def content_of(data: dict[Any, Any]) -> bytes:
    whole = {"format": FORMAT, "version": VERSION, "data": _encoded(data, "globalDict", 0)}
    text = json.dumps(whole, ensure_ascii=False, indent=1) + "\n"
    return text.encode("utf-8", "backslashreplace")


class SaveOnDisk:
    """The player's saved game, in a file."""

    def write(self, content: bytes, path: Path) -> None:
        """Replace the file atomically. One that cannot be read is backed up first."""
        try:
            self._back_up_if_unreadable(path)
            target = path.resolve()
            with tempfile.TemporaryDirectory(dir=target.parent, prefix=".playgraph-") as folder:
                partial = Path(folder) / "save"
                with partial.open("wb") as file:
                    file.write(content)
                    file.flush()
                    os.fsync(file.fileno())
                partial.replace(target)
        except OSError as error:
            raise PlaygraphError(f"Cannot save to {path}: {error.strerror or error}") from None

    def read(self, path: Path) -> bytes | None:
        """The file's content, or None if nothing has been saved."""
        try:
            return path.read_bytes()
        except FileNotFoundError:
            return None
        except OSError as error:
            raise LoadError(f"Cannot open {path}: {error.strerror or error}") from None

    def _back_up_if_unreadable(self, path: Path) -> None:
        try:
            if (content := self.read(path)) is not None:
                data_of(content, path)
        except LoadError:
            # Whatever has a save's name may be a damaged one. A link can lead to any other name.
            if not (os.path.realpath(path).endswith(SAVE_SUFFIX) or _starts_as_a_save(path)):
                cause = "it links to a file that is no saved game"
                raise PlaygraphError(f"Cannot save to {path}: {cause}") from None
            number = 1
            while os.path.lexists(copy := path.with_name(f"{path.name}.{number}")):
                number += 1
            shutil.copyfile(path, copy)


class SaveInMemory:
    """A saved game in memory, so that a test or a replay leaves the player's alone."""

    content: bytes | None = None

    def write(self, content: bytes, path: Path) -> None:
        self.content = content

    def read(self, path: Path) -> bytes | None:
        return self.content


def data_of(content: bytes, path: Path) -> dict[Any, Any]:
    try:
        whole = json.loads(content)
        if not (isinstance(whole, dict) and whole.get("format") == FORMAT):
            raise LoadError(f"{path} is not a game that Playgraph saved")
        if type(version := whole["version"]) not in (int, float):
            raise TypeError(f"its version must be a number, not {version!r:.40}")
        if version > VERSION:
            raise LoadError(f"{path} was saved by a newer Playgraph, in format {version!s:.40}")
        if version != VERSION:
            raise ValueError(f"its version is {version!s:.40}, and the first was 1")
        if not isinstance(data := _decoded(whole["data"]), dict):
            raise TypeError("its data is not a dictionary")
    except (ValueError, TypeError, LookupError, ArithmeticError, RecursionError) as error:
        causes = {KeyError: f"it lacks {error}", RecursionError: "it is nested too deep"}
        cause = causes.get(type(error), error)
        raise LoadError(f"{path} is damaged: {cause}") from None
    return data


def _starts_as_a_save(path: Path) -> bool:
    """Whether a file starts as a saved game does, or is still empty."""
    if not path.is_file():
        return False
    start = start_of_json(path)
    return not start or (start.startswith("{") and f'"{FORMAT}"' in start)


def _encoded(value: Any, where: str, depth: int) -> Any:
    def each_of(items: Any) -> list[Any]:
        return [_encoded(item, f"{where}[{at}]", depth + 1) for at, item in enumerate(items)]

    value = value.item() if isinstance(value, np.generic) else value
    if depth > _MAX_DEPTH:
        top = where.partition("]")[0]
        raise InvalidValueError(f"{top}] cannot be saved: it holds itself, or is nested too deep")
    if isinstance(value, float) and not math.isfinite(value):
        return {"$float": str(value)}
    if isinstance(value, int) and abs(value) >= _MAX_INT:
        raise InvalidValueError(f"{where} cannot be saved: it has too many digits")
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, list):
        return each_of(value)
    if isinstance(value, dict):
        are_plain = all(isinstance(key, str) and not key.startswith("$") for key in value)
        keys = list(value) if are_plain else each_of(value)
        items = [_encoded(item, f"{where}[{key!r}]", depth + 1) for key, item in value.items()]
        pairs = list(zip(keys, items, strict=True))
        return dict(pairs) if are_plain else {"$dict": pairs}
    if isinstance(value, bytes):
        return {"$bytes": base64.b64encode(value).decode()}
    if isinstance(value, Matrix):
        return {"$Matrix": each_of(np.array(value.copy()).tolist())}
    if isinstance(value, Euler):
        return {"$Euler": [*each_of(value), value.order]}
    for kind in _SEQUENCES:
        if isinstance(value, kind):
            tag, items = f"${kind.__name__}", each_of(value)
            # A set's order differs from one process to the next.
            return {tag: sorted(items, key=repr) if isinstance(value, set | frozenset) else items}
    raise InvalidValueError(f"{where} cannot be saved: a {type(value).__name__} is not plain data")


def _as_key(value: Any) -> Any:
    """Freeze any mathutils values, since only then can they be keys or be in a set."""
    if isinstance(value, tuple):
        return tuple(map(_as_key, value))
    return value.freeze() if hasattr(value, "freeze") else value


def _decoded(value: Any) -> Any:
    if isinstance(value, list):
        return [_decoded(item) for item in value]
    if not isinstance(value, dict):
        return value
    if len(value) == 1 and (tag := next(iter(value))) in _READERS:
        return _unwrapped(tag, _decoded(value[tag]))
    return {key: _decoded(item) for key, item in value.items()}


def _unwrapped(tag: str, content: Any) -> Any:
    with contextlib.suppress(ValueError, TypeError, ArithmeticError):
        if isinstance(content, str if tag in _WRAPPING_TEXT else list):
            return _READERS[tag](content)
    raise ValueError(f"its {tag} cannot hold {' '.join(repr(content).split()):.60}")


def _counted(parts: Any, count: int = 2) -> list[Any]:
    if not (isinstance(parts, list) and len(parts) == count):
        raise ValueError(f"not a list of {count}")
    return parts
