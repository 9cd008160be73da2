"""The view frusta to cull by, in the frame that is about to be drawn."""

from typing import Any

import numpy as np

from ...runtime.core.errors import InvalidValueError
from ...runtime.core.spatial import View
from ...runtime.scene.runtime_scene import RuntimeScene
from .regions import as_drawn, camera_view, main_regions, needs_all_objects, window_manager
from .viewpoint import Viewpoint

# Blender moves a view after the frame has been written, and says so only once it is drawn. So
# nothing is culled until the view has been left alone for this many frames.
_FRAMES_TO_SETTLE = 6


class Frusta:
    def __init__(self, runtime: RuntimeScene, viewpoint: Viewpoint) -> None:
        self._runtime, self._viewpoint = runtime, viewpoint
        self._frames_to_wait = _FRAMES_TO_SETTLE
        self._state: Any = None
        self.frozen: View | None = None

    def suspend_culling(self) -> None:
        self._frames_to_wait = _FRAMES_TO_SETTLE

    def freeze(self, frozen: bool, blend: float) -> None:
        if not frozen:
            self.frozen = None
        elif self.frozen is None:
            self.frozen = self.of_game(blend) or as_drawn(self._viewpoint.region)

    def of_game(self, blend: float, size: tuple[int, int] | None = None) -> View | None:
        """The view of the game's camera, as drawn. None if there is none, or it is degenerate."""
        cameras, display = self._runtime.cameras, self._runtime.show()
        if (camera := cameras.current()) is None:
            return None
        world = display.matrices(np.array([camera.slot]), blend)[0]
        try:
            return cameras.view(camera, size, world, square_pixels=size is not None)
        except InvalidValueError:
            return None

    def of_areas(self, areas: list[Any], scene: Any, blend: float) -> list[View] | None:
        """The view of each region of those areas, or None if nothing may be culled."""
        if self.frozen:
            return [self.frozen]
        pairs = [(area.spaces.active, region) for area in areas for region in main_regions(area)]
        state = [self._state_of(space, region) for space, region in pairs]
        windows = window_manager().windows
        running = (each.bl_idname for window in windows for each in window.modal_operators if each)
        if state != self._state or any(name.startswith("VIEW3D_OT") for name in running):
            self.suspend_culling()
        self._state, self._frames_to_wait = state, max(0, self._frames_to_wait - 1)
        if self._frames_to_wait or any(needs_all_objects(space, scene) for space, _ in pairs):
            return None
        try:
            views = [self._of_region(space, region, blend) for space, region in pairs]
        except InvalidValueError:  # A region that has not been drawn yet.
            return None
        return [view for view in views if view] if all(views) else None

    def _of_region(self, space: Any, region: Any, blend: float) -> View | None:
        if region.data.view_perspective != "CAMERA":
            return self._viewpoint.moved(region, as_drawn(region))
        camera = self._runtime.cameras.current()
        if space.use_local_camera or not (camera and camera.definition.type == "CAMERA"):
            return None
        view = self.of_game(blend, (max(1, region.width), max(1, region.height)))
        return view and camera_view(view, region.data)

    def _state_of(self, space: Any, region: Any) -> Any:
        """All that decides what a region sees, other than what the game or our own rig moves."""
        view = region.data
        state = [region.width, region.height, view.view_perspective]
        if view.view_perspective == "CAMERA":
            return *state, view.view_camera_zoom, *view.view_camera_offset
        state += space.lens, space.clip_start, space.clip_end
        if not self._viewpoint.steers(region):
            state += *view.view_location, *view.view_rotation, view.view_distance
        return tuple(state)
