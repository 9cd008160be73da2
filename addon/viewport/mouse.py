"""The mouse cursor in play."""

from typing import Any

from .regions import SIDEBAR_TAB, window_manager

_TAB_WIDTH = 22  # Of the sidebar's tabs, in pixels at a scale of 1.


class Mouse:
    """Whether the mouse is over the sidebar's panels, hidden, or captured for mouse-look.

    Only Blender knows where the panels end and the view shows through. A click there would reach
    its select tool and push an undo step, so a key binding asks it on every move.
    """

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
        """Whether it is on our tab, or the tabs. The sidebar can change under a still mouse."""
        regions = (region for area in context.window.screen.areas for region in area.regions)
        if self.sidebar is None or self.sidebar not in regions:
            return False
        region, x = self.sidebar, event.mouse_x - self.sidebar.x
        from_edge = x if region.alignment == "LEFT" else region.width - x
        is_on_tabs = from_edge < _TAB_WIDTH * context.preferences.system.ui_scale
        is_ours = is_on_tabs or region.active_panel_category == SIDEBAR_TAB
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
