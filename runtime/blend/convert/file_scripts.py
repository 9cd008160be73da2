"""The Python that the open file holds, in any scene or none. Nothing here runs it."""

from collections.abc import Iterable, Iterator
from typing import Any

import bpy

from ..settings import Logic, ensure_registered, read_object
from .blend_file import note_object
from .drivers import all_blocks, python_drivers
from .temporary_ids import is_temporary

COMPONENT, CONTROLLER = "component", "Python controller"


def scripts_in_file() -> list[str]:
    """A phrase for each script that Blender or play would run, if it were allowed to."""
    drivers = named_drivers(python_drivers_in_file())
    return [*named_attached_scripts(), *named_registered_texts(), *drivers]


def named_attached_scripts() -> list[str]:
    return [f'the {what} "{name}"' for what, name in attached_scripts()]


def named_registered_texts() -> list[str]:
    return [f'the text "{text.name}"' for text in bpy.data.texts if text.use_module]


def named_drivers(found: Iterable[tuple[Any, Any]]) -> list[str]:
    drivers = dict.fromkeys((block, curve.data_path) for block, curve in found)
    return [f'the driver of {path} on "{block.name}"' for block, path in drivers]


def components_in_file() -> list[str]:
    """The name of each distinct stored component, and of what each Python controller runs."""
    return [name if what == COMPONENT else f"{name} ({what})" for what, name in attached_scripts()]


def attached_scripts() -> dict[tuple[str, str], list[Any]]:
    """The objects that have each script, by its kind and name. Components come first."""
    ensure_registered()
    components: dict[tuple[str, str], list[Any]] = {}
    controllers: dict[tuple[str, str], list[Any]] = {}
    logics: dict[Any, Logic | None] = {}
    for obj in (obj for obj in bpy.data.objects if not is_temporary(obj)):
        try:
            stored = read_object(obj, logics)
        except Exception as error:
            note_object(error, obj)
            raise
        for component in stored.components:
            components.setdefault((COMPONENT, component.name), []).append(obj)
        for brick in stored.logic.bricks if stored.logic else ():
            if brick.kind == "PYTHON" and brick.category == "CONTROLLER":
                text = brick.values["mode"] != "MODULE" and brick.values["text"]
                name = text.name if text else brick.values["function"] or brick.name
                controllers.setdefault((CONTROLLER, name), []).append(obj)
    return components | controllers


def python_drivers_in_file() -> Iterator[tuple[Any, Any]]:
    """Each Python driver of the file, as (data-block, F-curve)."""
    for block in all_blocks():
        yield from ((block, curve) for curve in python_drivers(block) if not is_temporary(block))
