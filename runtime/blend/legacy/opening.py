"""Opening any .blend, or linking from it, by way of a repaired copy if it needs one."""

from pathlib import Path
from typing import Any

from ..convert.blend_file import check_blend, link_from, open_blend
from .repair import repaired


def open_game(path: Path, run_scripts: bool, save_as: Path | None = None) -> None:
    """With `save_as`, beside it, an old file opens unsaved under that name.

    The caller of that has asked the user about any unsaved changes.
    """
    check_blend(path)
    with repaired(path, is_main=True, name=save_as) as copy:
        open_blend(path, run_scripts, copy, keeps_changes=not save_as)


def link_game(path: Path, wanted: dict[str, str | None]) -> dict[str, list[Any]]:
    """As `link_from`."""
    with repaired(path.resolve(), is_main=False) as copy:
        return link_from(path, wanted, copy)
