"""Runs the other modules before Blender compares overrides, and after it has rebuilt them."""

import atexit
import contextlib
from collections.abc import Iterator
from typing import Any

import bpy

from ...versions import HAS_IMPORT_HANDLERS, SIGNALS_END_OF_RELOAD
from . import backup
from .curves import note_curve, restore_curve
from .groups import match_groups, reference_of
from .modifiers import unpair_modifiers
from .targets import remap_targets


def keep(objects: Any) -> None:
    """Put the settings of the overrides among these into a form that outlasts a rebuild."""
    overrides = _own(_overrides(objects))
    unpair_modifiers(overrides)
    match_groups(overrides)
    for obj in overrides:
        note_curve(obj)


@contextlib.contextmanager
def prepared_for_saving() -> Iterator[None]:
    """Do what the save handlers do, for a save that calls none."""
    try:
        _before_save()
        yield
    finally:
        _after_save()


def _overrides(objects: Any) -> list[Any]:
    return list(filter(reference_of, objects)) if bpy.data.libraries else []


def _own(overrides: list[Any]) -> list[Any]:
    """The overrides of this file: one can itself be linked from another."""
    return [each for each in overrides if not each.library]


def _restore() -> None:
    backup.restore()
    overrides = _overrides(bpy.data.objects)
    remap_targets(overrides)
    for obj in overrides:
        restore_curve(obj)
    unpair_modifiers(_own(overrides))


def _before_save(*_: Any) -> None:
    overrides = _own(_overrides(bpy.data.objects))
    keep(overrides)
    backup.back_up(overrides)


def _after_save(*_: Any) -> None:
    backup.discard()


def _after_load(*_: Any) -> None:
    _restore()
    match_groups(_own(_overrides(bpy.data.objects)))


def _is_reload(context: Any) -> bool:
    """Whether it is a reload, not a link or append, which a game can do and must write nothing."""
    return "USE_PLACEHOLDERS" in context.options


def _before_import(context: Any, *_: Any) -> None:
    if _is_reload(context) and SIGNALS_END_OF_RELOAD:
        _before_save()
    elif _is_reload(context):  # Nothing would discard a backup.
        keep(bpy.data.objects)


def _after_import(context: Any, *_: Any) -> None:
    if _is_reload(context):
        _after_load()
    else:
        _restore()


_HANDLERS = {
    "save_pre": _before_save,
    "save_post": _after_save,
    "save_post_fail": _after_save,
    "load_post": _after_load,
}
if HAS_IMPORT_HANDLERS:
    _HANDLERS |= {"blend_import_pre": _before_import, "blend_import_post": _after_import}


def register() -> None:
    for name, handler in _HANDLERS.items():
        getattr(bpy.app.handlers, name).append(bpy.app.handlers.persistent(handler))
    if not bpy.app.binary_path:  # The bpy 4.2 module crashes as Python exits if a handler is left.
        atexit.register(unregister)
    # The open file was read without Playgraph. Its data is out of reach while an add-on is enabled.
    if isinstance(bpy.data, bpy.types.BlendData):
        _after_load()
    else:
        bpy.app.timers.register(_after_load)


def unregister() -> None:
    atexit.unregister(unregister)
    for name, handler in _HANDLERS.items():
        if handler in getattr(bpy.app.handlers, name):
            getattr(bpy.app.handlers, name).remove(handler)
    if bpy.app.timers.is_registered(_after_load):
        bpy.app.timers.unregister(_after_load)
