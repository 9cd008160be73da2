"""Ties what names a module to the text that holds it. Like `updates`, this must not import bpy.

The pointer brings the text along when the object is appended or linked. The text notes the module's
name, by which it is still found after it is renamed.
"""

from typing import Any

from .pointers import pointed_to
from .updates import stamp


def on_component_named(component: Any, context: Any) -> None:
    _tie(component, component.name, context)
    stamp(component, context)


def on_function_named(node: Any, context: Any) -> None:
    _tie(node, node.field_function, context)


def modules_of(text: Any) -> list[str]:
    """The module names under which components and Python controllers were given a text."""
    stored = pointed_to(text, "playgraph") if "playgraph" in text.bl_rna.properties else None
    return [] if stored is None else list(stored.modules.keys())


def _tie(holder: Any, name: str, context: Any) -> None:
    module = name.strip().rpartition(".")[0].removesuffix(".py")
    texts = context.blend_data.texts
    renamed = (each for each in texts if module in modules_of(each))
    text = texts.get(f"{module}.py") or texts.get(module) or next(renamed, None)
    holder.script = text
    if text and not text.library and module not in modules_of(text):
        text.playgraph.modules.add().name = module
