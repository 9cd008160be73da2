"""Paths that were only ever tried on Windows, which ignores the case of letters."""

import os


def in_any_case(path: str) -> str:
    """The path, with each step that exists only in another letter case spelt as it is on disk."""
    folder, name = os.path.split(path)
    if os.path.lexists(path) or folder == path:
        return path
    folder = in_any_case(folder)
    try:
        names = sorted(os.listdir(folder or "."))  # noqa: PTH208
    except (OSError, ValueError):
        names = []
    alike = (each for each in names if each.casefold() == name.casefold())
    return os.path.join(folder, name if name in names else next(alike, name))  # noqa: PTH118
