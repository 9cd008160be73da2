"""The paths that scripts give, many of which were only ever tried on Windows."""

import os
from pathlib import Path
from typing import Any

import bpy

from ...core.paths import in_any_case
from .game_folder import folder_holding, game_file


def expand_path(path: str) -> str:
    """Make a script's path that starts with // absolute. It keeps a separator at its end."""
    path = os.fspath(path)
    is_relative = path.startswith("//")
    path = path.replace("\\", "/")
    if not is_relative:
        return in_any_case(path).replace("/", os.sep)
    relative = path.lstrip("/")
    whole = in_any_case(os.path.normpath(folder_holding(relative) / relative))
    return whole.rstrip(os.sep) + os.sep if path.endswith("/") else whole


def found_path(path: Any) -> Any:
    """The file that Windows would open, for a game that was started in its own folder."""
    if not isinstance(path, str | Path) or not path or os.path.lexists(path):
        return path
    text = os.fspath(path).replace("\\", "/")
    found = in_any_case(text)
    if bpy.data.filepath and not (Path(text).is_absolute() or os.path.lexists(found)):
        return expand_path("//" + text)
    own = Path(game_file().path).parent  # A converted game's files may be in its old folder.
    if own.is_absolute() and Path(found).is_relative_to(own) and not os.path.lexists(found):
        return expand_path(f"//{Path(found).relative_to(own)}")
    return found
