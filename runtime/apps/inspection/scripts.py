"""The `scripts` of the document. They are read, and never run."""

from collections.abc import Iterator
from typing import Any

import bpy

from ...blend.convert.file_scripts import COMPONENT, attached_scripts, python_drivers_in_file
from ...session.scripts.reading import Reader


def all_scripts(reader: Reader) -> Iterator[dict[str, Any]]:
    for (what, name), objects in attached_scripts().items():
        script: dict[str, Any] = {
            "kind": "component" if what == COMPONENT else "controller",
            "name": name,
            "objects": list(dict.fromkeys(obj.name for obj in objects)),
        }
        if what == COMPONENT:
            _, place, problem, _ = reader.describe(name)
            script |= {"file": place and place.file, "line": place and place.line}
            script["problem"] = problem or None
        yield script
    for block, curve in python_drivers_in_file():
        where = {"name": curve.data_path, "index": curve.array_index, "owner": block.name}
        yield {"kind": "driver", **where, "expression": curve.driver.expression}
    for text in bpy.data.texts:  # Whatever its name, since a script can import or run any.
        about = {"lines": len(text.lines), "registered": text.use_module}
        yield {"kind": "text", "name": text.name, **about}
