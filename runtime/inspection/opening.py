"""Converting a file without running any of its Python."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import bpy
from bpy.app.handlers import persistent

from ..convert.file_scripts import python_drivers_in_file
from ..game import Game
from ..loading import load
from ..settings import ensure_registered


@contextlib.contextmanager
def load_inert(path: Path, scene: str | None) -> Iterator[Game]:
    """The game is only to be read: neither step it nor have Blender evaluate the file.

    Even with auto-run off, Blender runs a driver's Python if it has only harmless names. That can
    still take for ever, so such drivers are muted at all times but while the game is read.
    """
    drivers: list[Any] = []

    @persistent  # type: ignore[untyped-decorator]
    def before_first_evaluation(*_: Any) -> None:
        drivers.extend(curve for _, curve in python_drivers_in_file())
        _mute(drivers, True)

    ensure_registered()
    bpy.app.handlers.load_post.insert(0, before_first_evaluation)
    try:
        game = load(path, "skip", scene=scene, kernels="numpy")  # Numba would compile for nothing.
    finally:
        bpy.app.handlers.load_post.remove(before_first_evaluation)
    with game:
        _mute(drivers, False)
        try:
            yield game
        finally:
            _mute(drivers, True)


def _mute(curves: list[Any], is_muted: bool) -> None:
    for curve in curves:
        curve.mute = is_muted
