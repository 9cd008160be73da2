"""All the Python of the open file, in any scene or none. It is read, and never run."""

from collections.abc import Iterator
from typing import Any

import bpy

from ..convert.scratch import is_temporary
from ..scripts import Reader
from ..settings import Logic, read_object
from .opening import python_drivers_in_file


def all_scripts(reader: Reader) -> Iterator[dict[str, Any]]:
    for (kind, name), objects in _attached().items():
        script: dict[str, Any] = {
            "kind": kind,
            "name": name,
            "objects": list(dict.fromkeys(objects)),
        }
        if kind == "component":
            _, place, problem, _ = reader.describe(name)
            script |= {"file": place and place.file, "line": place and place.line}
            script["problem"] = problem or None
        yield script
    for block, curve in python_drivers_in_file():
        if not is_temporary(block):
            where = {"name": curve.data_path, "index": curve.array_index, "owner": block.name}
            yield {"kind": "driver", **where, "expression": curve.driver.expression}
    for text in bpy.data.texts:  # Whatever its name, since a script can import or run any.
        about = {"lines": len(text.lines), "registered": text.use_module}
        yield {"kind": "text", "name": text.name, **about}


def _attached() -> dict[tuple[str, str], list[str]]:
    """The names of the objects that have each component and each Python controller."""
    users: dict[tuple[str, str], list[str]] = {}
    logics: dict[Any, Logic | None] = {}
    for obj in (obj for obj in bpy.data.objects if not is_temporary(obj)):
        stored = read_object(obj, logics)
        for component in stored.components:
            users.setdefault(("component", component.name), []).append(obj.name)
        for brick in stored.logic.bricks if stored.logic else ():
            if (brick.category, brick.kind) == ("CONTROLLER", "PYTHON"):
                text = brick.values["mode"] != "MODULE" and brick.values["text"]
                name = text.name if text else brick.values["function"] or brick.name
                users.setdefault(("controller", name), []).append(obj.name)
    return users
