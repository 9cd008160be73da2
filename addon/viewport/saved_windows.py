"""What the windows showed as play began, to put back as it ends."""

import contextlib
from collections.abc import Iterator
from typing import Any

import bpy

from ...runtime.blend.convert.temporary_ids import is_temporary, is_valid
from .regions import areas_showing, window_manager
from .saved_sidebars import SavedSidebars
from .saved_views import SavedViews


class SavedWindows:
    def __init__(self, window: Any) -> None:
        self.scene, self._manager = window.scene, window_manager()
        self._active = window.view_layer.objects.active
        self._layers = {each.as_pointer(): each.view_layer.name for each in self._manager.windows}
        self.views = SavedViews([each.spaces.active for each in areas_showing(self.scene)])
        self.sidebars = SavedSidebars()

    def users_context(self) -> dict[str, Any]:
        """The scene and the active object that the window had before play, unless they are gone."""
        members = {"scene": self.scene, "object": self._active}
        return members if self._active and all(map(is_valid, members.values())) else {}

    def layer_of(self, window: Any) -> Any:
        """The user's view layer in that window, which does not tell while it shows the game."""
        layers = self.scene.view_layers
        return layers.get(self._layers[window.as_pointer()], layers[0])

    def restore(self) -> None:
        for area in (area for screen in bpy.data.screens for area in screen.areas):
            area.header_text_set(None)
            area.tag_redraw()
        for window in self._manager.windows:
            with bpy.context.temp_override(window=window):
                window.workspace.status_text_set(None)
        self._show_users_scene()
        self.sidebars.restore()

    @contextlib.contextmanager
    def as_before_play(self) -> Iterator[None]:
        """Show the user's scene, for a save in the middle of play. Nothing is drawn meanwhile."""
        shown = {each: each.scene for each in self._manager.windows if is_temporary(each.scene)}
        areas = (area for scene in set(shown.values()) for area in areas_showing(scene))
        views = SavedViews([each.spaces.active for each in areas])
        self._show_users_scene()
        try:
            yield
        finally:
            for window, scene in shown.items():
                window.scene = scene
            views.restore()

    def _show_users_scene(self) -> None:
        for window in self._manager.windows:
            if is_temporary(window.scene) and is_valid(self.scene):
                window.scene = self.scene
        for window in (each for each in self._manager.windows if each.scene == self.scene):
            layer = self.scene.view_layers.get(self._layers.get(window.as_pointer(), ""))
            if layer and window.view_layer != layer:
                window.view_layer = layer
        self.views.restore()
