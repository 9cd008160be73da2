"""The operators through which play learns where the mouse is, and captures it."""

from typing import Any

import bpy

from ..state.playing import last_play, live_settings


class PLAYGRAPH_OT_note_pointer(bpy.types.Operator):
    """Tell play whether the pointer is over its controls"""

    bl_idname = "playgraph.note_pointer"
    bl_label = "Note Pointer"
    bl_options = {"INTERNAL"}  # noqa: RUF012

    def invoke(self, context: Any, event: Any) -> set[Any]:
        if last_play.running and context.region.type == "UI":
            last_play.running.mouse.sidebar = context.region
        return {"PASS_THROUGH"}


class PLAYGRAPH_OT_capture_mouse(bpy.types.Operator):
    """Hold the pointer in the view for as long as play asks for that"""

    bl_idname = "playgraph.capture_mouse"
    bl_label = "Capture Mouse"
    # Blender grabs the mouse for such an operator, which works where moving it does not: Wayland.
    bl_options = {"INTERNAL", "BLOCKING", "GRAB_CURSOR"}  # noqa: RUF012

    @classmethod
    def poll(cls, context: Any) -> bool:
        return last_play.running is not None and not last_play.running.mouse.is_captured

    def invoke(self, context: Any, event: Any) -> set[Any]:
        assert last_play.running
        self._play = last_play.running
        self._play.mouse.is_captured = True
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Any) -> set[Any]:
        if event.type == "WINDOW_DEACTIVATE" and last_play.running:
            live_settings().capture_mouse = False
        if last_play.running is self._play and live_settings().capture_mouse:
            return {"PASS_THROUGH"}
        self.cancel(context)
        return {"FINISHED", "PASS_THROUGH"}

    def cancel(self, context: Any) -> None:
        self._play.mouse.is_captured = False
