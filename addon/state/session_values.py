"""Values of properties, kept outside Blender's data so that no file can bring such a choice.

Blender 4.2 never lets go of a getter, and its bpy module crashes at exit if bpy is still in reach.
So this module must not import it.
"""

from typing import Any

values: dict[str, Any] = {}


def accessors(name: str, default: Any) -> dict[str, Any]:
    return {
        "get": lambda _: values.get(name, default),
        "set": lambda _, value: values.update({name: value}),
    }
