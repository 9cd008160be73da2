"""Keeps scripts from saving, loading or undoing in the middle of a redraw, which hangs Blender."""

import contextlib
from collections.abc import Iterator
from typing import NoReturn

import bpy

from ...runtime.core.errors import PlaygraphError


class _Refusal:
    """Takes the place of a group of operators, and raises for each of them."""

    def __init__(self, group: str) -> None:
        self._group = group

    def __getattr__(self, name: str) -> NoReturn:
        raise PlaygraphError(
            f"bpy.ops.{self._group}.{name} cannot be used in post_draw, while Blender is drawing. "
            "Call it from a component's update"
        )


@contextlib.contextmanager
def drawing_only() -> Iterator[None]:
    """Hide `bpy.ops.wm` and `.ed`. Groups are made up on demand, so a real attribute hides one."""
    groups = [each for each in ("wm", "ed") if each not in vars(bpy.ops)]
    vars(bpy.ops).update({each: _Refusal(each) for each in groups})
    try:
        yield
    finally:
        for each in groups:
            delattr(bpy.ops, each)
