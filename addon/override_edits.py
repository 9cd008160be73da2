"""Tracking edits to library overrides, as no handler runs before a resync or an autosave."""

from typing import Any

import bpy

from ..runtime.blend.convert.temporary_ids import is_temporary
from ..runtime.blend.settings.overrides.handlers import keep


@bpy.app.handlers.persistent  # type: ignore[untyped-decorator]
def _on_update(scene: Any, depsgraph: Any) -> None:
    if bpy.data.libraries and not is_temporary(scene):
        keep(each.id.original for each in depsgraph.updates if each.id.id_type == "OBJECT")


def register() -> None:
    bpy.app.handlers.depsgraph_update_post.append(_on_update)


def unregister() -> None:
    if _on_update in bpy.app.handlers.depsgraph_update_post:
        bpy.app.handlers.depsgraph_update_post.remove(_on_update)
