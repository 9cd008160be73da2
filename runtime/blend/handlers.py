"""Adding and removing Blender's application handlers, by the name of their list."""

from typing import Any

import bpy


def add_handlers(handlers: dict[str, Any]) -> None:
    for name, handler in handlers.items():
        if handler not in getattr(bpy.app.handlers, name):
            getattr(bpy.app.handlers, name).append(handler)


def remove_handlers(handlers: dict[str, Any]) -> None:
    for name, handler in handlers.items():
        if handler in getattr(bpy.app.handlers, name):
            getattr(bpy.app.handlers, name).remove(handler)
