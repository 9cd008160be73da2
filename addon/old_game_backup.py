"""The dialog that says where the original of an old game is kept, once it is saved over."""

from typing import Any

import bpy

from ..runtime.blend.legacy import backup
from .panels.layout import DIALOG_WIDTH, dialog_paragraph

_pending: list[backup.Backup] = []


class PLAYGRAPH_OT_backup_notice(bpy.types.Operator):
    """Say where the original BGE or UPBGE file is kept"""

    bl_idname = "playgraph.backup_notice"
    bl_label = "Original Game"
    bl_options = {"INTERNAL"}  # noqa: RUF012

    def invoke(self, context: Any, event: Any) -> Any:
        self._backups, _pending[:] = list(dict.fromkeys(_pending)), []
        return context.window_manager.invoke_popup(self, width=DIALOG_WIDTH)

    def execute(self, context: Any) -> set[Any]:
        return {"CANCELLED"}

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        for each in self._backups:
            if each.error:
                layout.label(text="The file is not saved", icon="CANCEL")
            else:
                layout.label(text="A backup was made", icon="FILE_BACKUP")
            dialog_paragraph(layout, str(each))
            layout.separator()
        layout.row().template_popup_confirm("", text="", cancel_text="OK", cancel_default=True)


def _on_backup(made: backup.Backup) -> None:
    _pending.append(made)
    if not bpy.app.timers.is_registered(_show_notice):  # It outlasts "save, then open another".
        bpy.app.timers.register(_show_notice, first_interval=0.1, persistent=True)


def _show_notice() -> None:
    context: Any = bpy.context
    operators: Any = bpy.ops
    with context.temp_override(window=context.window_manager.windows[0]):
        operators.playgraph.backup_notice("INVOKE_DEFAULT")


def register() -> None:
    backup.register()
    if not bpy.app.background:
        backup.listeners.append(_on_backup)


def unregister() -> None:
    backup.unregister()
    backup.listeners.clear()
    if bpy.app.timers.is_registered(_show_notice):
        bpy.app.timers.unregister(_show_notice)
