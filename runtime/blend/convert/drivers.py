"""Drivers whose expressions are Python, and keeping Blender from evaluating them.

Even with auto-run off, Blender runs such an expression if it has only harmless names, and that can
take for ever. It does pass over a driver that is marked invalid. Unlike muting, that mark tags
nothing for an update, and is gone when the file is next opened.
"""

import contextlib
import itertools
from collections.abc import Iterable, Iterator
from typing import Any

import bpy

from .parts import Part, animated_parts


def is_python(curve: Any) -> bool:
    """Whether Blender can evaluate a driver's F-curve only by running Python."""
    driver = curve.driver
    if driver is None or driver.type != "SCRIPTED" or driver.is_simple_expression:
        return False
    try:
        return bool(driver.expression.strip())
    except UnicodeDecodeError:  # Damage here must not leave the other drivers running.
        return True


def python_drivers(block: Any) -> Iterator[Any]:
    """The F-curves of a block's Python drivers that are not muted."""
    for part in animated_parts(block).values():
        drivers = part.animation_data.drivers
        yield from (curve for curve in drivers if not curve.mute and is_python(curve))


def all_blocks() -> Iterator[Any]:
    """Every data-block of the file, linked or not, but for shape keys and embedded trees."""
    for kind in bpy.data.bl_rna.properties:
        if kind.type == "COLLECTION" and kind.identifier not in ("shape_keys", "all_ids"):
            yield from getattr(bpy.data, kind.identifier)


def disable_python_drivers() -> None:
    """Disable every Python driver of the open file, until it is opened again."""
    for block in all_blocks():
        for curve in python_drivers(block):
            curve.driver.is_valid = False


class SkippedDrivers:
    """The Python drivers of some of the user's data-blocks, while a game that skips them is open.

    The game's own copies are muted. These are for the data-blocks that its scenes share with the
    user, and are disabled only for the length of an evaluation.
    """

    is_converting = False  # Whether such a game is reading a scene at this moment.

    def __init__(self, blocks: Iterable[Any]) -> None:
        self._is_python: dict[Any, dict[Part, list[bool]]] = {block: {} for block in blocks}
        _open.append(self)

    def close(self) -> None:
        if self in _open:
            _open.remove(self)

    @contextlib.contextmanager
    def converting(self) -> Iterator[None]:
        SkippedDrivers.is_converting = True
        try:
            yield
        finally:
            SkippedDrivers.is_converting = False

    def drivers(self) -> Iterator[Any]:
        """The Python drivers, looked up each time, since Blender may have freed any of them."""
        for block, known in self._is_python.items():
            with contextlib.suppress(ReferenceError):
                for path, part in animated_parts(block).items():
                    curves = part.animation_data.drivers
                    if path not in known or len(known[path]) != len(curves):
                        known[path] = [*map(is_python, curves)]
                    yield from (each.driver for each in itertools.compress(curves, known[path]))


_open: list[SkippedDrivers] = []


@contextlib.contextmanager
def without_skipped_drivers() -> Iterator[None]:
    """Disable the skipped drivers for the length of one evaluation of a temporary scene."""
    valid = {each.as_pointer() for each in _skipped() if each.is_valid}
    try:
        _mark(valid, False)
        yield
    finally:
        _mark(valid, True)


def _skipped() -> Iterator[Any]:
    return (driver for each in _open for driver in each.drivers())


def _mark(addresses: set[int], is_valid: bool) -> None:
    for driver in _skipped() if addresses else ():
        if driver.as_pointer() in addresses:
            driver.is_valid = is_valid


def driver_omissions(obj: Any) -> Iterator[tuple[str, str]]:
    if SkippedDrivers.is_converting:  # Its report names them all.
        return
    for block in (obj, obj.data) if obj.data else (obj,):
        for curve in python_drivers(block):
            if bpy.app.autoexec_fail or not curve.driver.is_valid:
                advice = "Allow the file's scripts, or make it a simple expression"
                yield f"the Python driver of {curve.data_path} may not run", advice
