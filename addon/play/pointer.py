"""Where the pointer is, and holding it in the view for mouse-look."""

from typing import Any

import bpy

from ..panels.layout import Sidebar
from .state import last_play, live_settings, window_manager

_TAB_WIDTH = 22  # Of the sidebar's tabs, in pixels at a scale of 1.


class Pointer:
    """Only Blender knows where the sidebar's panels end and the view shows through. A click there
    would reach its select tool and push an undo step, so a key binding asks it on every move."""

    def __init__(self, window: Any) -> None:
        self._window = window
        self.sidebar: Any = None  # The one that Blender gave the last move to, if any.
        self.is_captured = self.is_hidden = False
        self._binding: Any = None
        if key_config := window_manager().keyconfigs.addon:
            keymap = key_config.keymaps.new(name="3D View Generic", space_type="VIEW_3D")
            item = keymap.keymap_items.new("playgraph.note_pointer", "MOUSEMOVE", "ANY", any=True)
            self._binding = keymap, item

    def is_over_controls(self, context: Any, event: Any) -> bool:
        """The sidebar can change under a pointer that has not moved."""
        regions = (region for area in context.window.screen.areas for region in area.regions)
        if self.sidebar is None or self.sidebar not in regions:
            return False
        region, x = self.sidebar, event.mouse_x - self.sidebar.x
        from_edge = x if region.alignment == "LEFT" else region.width - x
        is_on_tabs = from_edge < _TAB_WIDTH * context.preferences.system.ui_scale
        is_ours = is_on_tabs or region.active_panel_category == Sidebar.bl_category
        return bool(0 <= x < region.width and is_ours)

    def hide(self, is_hidden: bool) -> None:
        if is_hidden and not self.is_hidden:
            self._window.cursor_modal_set("NONE")
        elif self.is_hidden and not is_hidden:
            self._window.cursor_modal_restore()
        self.is_hidden = is_hidden

    def close(self) -> None:
        if self._window in window_manager().windows[:]:
            self.hide(False)
        if self._binding:
            keymap, item = self._binding
            keymap.keymap_items.remove(item)
        self._binding = None


class PLAYGRAPH_OT_note_pointer(bpy.types.Operator):
    """Tell play whether the pointer is over its controls"""

    bl_idname = "playgraph.note_pointer"
    bl_label = "Note Pointer"
    bl_options = {"INTERNAL"}  # noqa: RUF012

    def invoke(self, context: Any, event: Any) -> set[Any]:
        if last_play.running and context.region.type == "UI":
            last_play.running.pointer.sidebar = context.region
        return {"PASS_THROUGH"}


class PLAYGRAPH_OT_capture_mouse(bpy.types.Operator):
    """Hold the pointer in the view for as long as play asks for that"""

    bl_idname = "playgraph.capture_mouse"
    bl_label = "Capture Mouse"
    # Blender grabs the pointer for such an operator, which works where moving it does not: Wayland.
    bl_options = {"INTERNAL", "BLOCKING", "GRAB_CURSOR"}  # noqa: RUF012

    @classmethod
    def poll(cls, context: Any) -> bool:
        return last_play.running is not None and not last_play.running.pointer.is_captured

    def invoke(self, context: Any, event: Any) -> set[Any]:
        assert last_play.running
        self._play = last_play.running
        self._play.pointer.is_captured = True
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
        self._play.pointer.is_captured = False


CLASSES = (PLAYGRAPH_OT_note_pointer, PLAYGRAPH_OT_capture_mouse)
