"""A demo's script, which goes into its file as a text."""

from pathlib import Path
from typing import Any

import bpy

from ...blend.settings import store_component
from ...session.scripts.fields import reload_fields
from ...session.scripts.reading import Reader


def attach(obj: Any, name: str, args: dict[str, Any] | None = None) -> None:
    reload_fields(store_component(obj, name, args), Reader().describe(name))


def add_script(stem: str) -> str:
    """Add a demo's script as a text. Returns its module's name, which no text of the file had."""
    name, number = stem, 1
    while name in bpy.data.texts or f"{name}.py" in bpy.data.texts:
        number += 1
        name = f"{stem}{number}"
    text = bpy.data.texts.new(f"{name}.py")
    text.from_string(Path(__file__).with_name(f"{stem}.py").read_text("utf-8"))
    text.cursor_set(0)
    return name
