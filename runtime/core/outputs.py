"""Which files Playgraph may write over: only an earlier output of the same kind."""

import contextlib
import json
import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from .errors import PlaygraphError

SAVE_SUFFIX = ".save.json"
_BLEND_SUFFIX = re.compile(r"\.blend\d*@?", re.IGNORECASE)


class OutputError(PlaygraphError):
    """A file that was to be written cannot be."""


def check_replaceable(path: Path, what: str, is_earlier: Callable[[Path], bool]) -> None:
    """Raise unless an output may go there. A link counts as its target; a pipe loses nothing."""
    with writing(path, what):
        target = Path(os.path.realpath(path))
        if _BLEND_SUFFIX.fullmatch(target.suffix):
            cause = f"it would replace a .blend, which is no {what}"
        elif target.name.lower().endswith(SAVE_SUFFIX):
            cause = "that is the name of a saved game"
        elif path.is_block_device() or (path.is_file() and _is_another(target, is_earlier)):
            cause = f"it would replace a file that is no {what} of Playgraph's"
        else:
            check_writable(path, what)
            return
    raise OutputError(f"Cannot write the {what} to {path}: {cause}")


def check_writable(path: Path, what: str) -> None:
    """Raise if it cannot be written, before any slow work and without changing a file there."""
    with writing(path, what):
        if not path.exists():
            path.touch()
            path.resolve().unlink()
        elif path.is_file() or path.is_dir():
            path.open("a").close()


@contextlib.contextmanager
def writing(path: Path, what: str) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError) as error:  # The second, for a null in the path.
        cause = getattr(error, "strerror", None) or error
        raise OutputError(f"Cannot write the {what} to {path}: {cause}") from None


def start_of_json(path: Path) -> str:
    """The start of a JSON file, which may be huge, in whichever encoding an editor left it."""
    with path.open("rb") as file:
        start = file.read(400)
    return start.decode(json.detect_encoding(start), "replace").lstrip()


def _is_another(file: Path, is_earlier: Callable[[Path], bool]) -> bool:
    """Whether it is not ours. `mktemp` or a crash leaves an empty file; an empty .py matters."""
    return not is_earlier(file) if file.stat().st_size else file.suffix.lower() == ".py"
