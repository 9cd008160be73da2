"""Reading a stored pointer without writing. Like `updates`, this must not import bpy."""

from typing import Any


def pointed_to(struct: Any, name: str) -> Any:
    """A pointer's value, or None if it is not set: reading that would add it to the file."""
    is_set = struct is not None and struct.is_property_set(name, ghost=False)
    return getattr(struct, name) if is_set else None
