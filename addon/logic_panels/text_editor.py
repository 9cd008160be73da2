"""Showing a line of a script in a text editor."""

from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, IntProperty, StringProperty

from ...runtime.session.scripts.sources import text_of_file
from ..panels.layout import open_areas

_LINES_ABOVE = 5


class PLAYGRAPH_OT_show_script(bpy.types.Operator):
    """Show this place of the script in a text editor"""

    bl_idname = "playgraph.show_script"
    bl_label = "Show Script"
    bl_options = {"INTERNAL"}  # No undo step, which in play would hold the game.  # noqa: RUF012

    file: StringProperty(options={"SKIP_SAVE"})  # type: ignore[valid-type]
    line: IntProperty(default=1, options={"SKIP_SAVE"})  # type: ignore[valid-type]
    is_text: BoolProperty(options={"SKIP_SAVE"})  # type: ignore[valid-type]

    def execute(self, context: Any) -> set[Any]:
        text = bpy.data.texts.get(self.file) if self.is_text else _open(self.file)
        if text is None:
            kind = "text" if self.is_text else "readable file"
            self.report({"ERROR"}, f'There is no {kind} "{self.file}"')
            return {"CANCELLED"}
        if not bpy.app.background and not _editors(context):
            bpy.ops.wm.window_new()
            context.window_manager.windows[-1].screen.areas[0].ui_type = "TEXT_EDITOR"
        show(context, text, self.line)
        return {"FINISHED"}


def show(context: Any, text: Any, line: int) -> None:
    """Put the cursor on a line, and show that in a text editor if one is open."""
    index = min(max(line, 1), len(text.lines)) - 1
    for area in sorted(_editors(context), key=lambda each: each.spaces.active.text != text)[:1]:
        space = area.spaces.active
        space.text = text
        space.show_line_numbers = space.show_line_highlight = True
        space.top = max(index - _LINES_ABOVE, 0)
        area.tag_redraw()
    text.cursor_set(index)


def _editors(context: Any) -> list[Any]:
    return [area for area in open_areas(context) if area.type == "TEXT_EDITOR"]


def _open(file: str) -> Any:
    old = text_of_file(file)
    if old and (old.is_dirty or not old.is_modified or not old.name.startswith("//")):
        return old
    try:
        text = bpy.data.texts.load(file)
    except RuntimeError:
        return None
    if old:  # Blender's own Reload crashes outside a text editor.
        old.user_remap(text)
        bpy.data.texts.remove(old)
    path, folder = Path(file), Path(bpy.data.filepath).parent
    is_inside = bool(bpy.data.filepath) and path.is_relative_to(folder)
    # With a slash in its name it is no module, so it cannot take the place of any file.
    text.name = f"//{path.relative_to(folder).as_posix() if is_inside else path.name}"
    if is_inside:
        text.filepath = f"//{path.relative_to(folder)}"
    return text
