"""Reading a stored pointer without writing. Like `updates`, this must not import bpy."""

from typing import Any


def pointed_to(struct: Any, name: str) -> Any:
    """None if it is not set: merely reading such a pointer would add it to the user's file."""
    return getattr(struct, name) if struct.is_property_set(name, ghost=False) else None
