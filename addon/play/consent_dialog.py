"""The question that P asks before a file's stored scripts first run."""

from typing import Any

import bpy

from ...runtime.blend.convert.file_scripts import components_in_file
from ..panels.layout import DIALOG_WIDTH, redraw_sidebars
from ..state.consent import consent

_MAX_NAMED = 10


class PLAYGRAPH_OT_ask_consent(bpy.types.Operator):
    """Ask whether this file's scripts may run, and then play"""

    bl_idname = "playgraph.ask_consent"
    bl_label = "Run This File's Scripts?"
    bl_options = {"INTERNAL"}  # noqa: RUF012

    def invoke(self, context: Any, event: Any) -> Any:
        self._names = components_in_file()
        return context.window_manager.invoke_popup(self, width=DIALOG_WIDTH)

    def execute(self, context: Any) -> set[Any]:
        return {"CANCELLED"}

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        layout.label(text="Run this file's scripts?", icon="ERROR")
        names = layout.box().column(align=True)
        for name in self._names[:_MAX_NAMED]:
            names.label(text=name, icon="SCRIPT", translate=False)
        if len(self._names) > _MAX_NAMED:
            names.label(text=f"And {len(self._names) - _MAX_NAMED} more", icon="BLANK1")
        words = layout.column(align=True)
        words.label(text="Scripts are not sandboxed. Like any program, they can read, change")
        words.label(text="and send your files. Run them only if you trust where this file is from.")
        layout.separator()
        row = layout.split()
        for answer, text in (("run", "Run Scripts"), ("skip", "Play Without")):
            # Return cancels, so that no stray key can say yes.
            options = {"text": text, "cancel_text": "", "cancel_default": True}
            row.row().template_popup_confirm("playgraph.play", **options).scripts = answer
        row.row().template_popup_confirm("", text="", cancel_text="Cancel", cancel_default=True)


class PLAYGRAPH_OT_forget_consent(bpy.types.Operator):
    """Have the next play ask again whether this file's scripts may run"""

    bl_idname = "playgraph.forget_consent"
    bl_label = "Ask Again"
    bl_options = {"INTERNAL"}  # noqa: RUF012

    def execute(self, context: Any) -> set[Any]:
        consent.give(None)
        redraw_sidebars(context)
        return {"FINISHED"}
