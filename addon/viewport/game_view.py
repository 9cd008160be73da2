"""The 3D view that a game is played in."""

from typing import Any

import numpy as np

from ...runtime.core.arrays import Floats
from ...runtime.game import Game
from ...runtime.scene.objects import GameObject, slot_of
from ...runtime.session.frame_loop import FrameLoop
from .frusta import Frusta
from .game_rect import GameRect
from .layers import Layers
from .regions import areas_showing, as_drawn, main_regions
from .saved_views import SavedViews
from .viewpoint import Viewpoint


class GameView:
    """Shows a frame loop's main scene in a window, and gives the loop the views to cull by."""

    def __init__(self, window: Any, area: Any, settings: Any, saved: SavedViews) -> None:
        self.window, self._screen, self.area = window, window.screen, area
        self.settings, self._saved = settings, saved
        active = window.view_layer.objects.active
        self._active_name = active.name if active else ""
        self.viewpoint, self.rect = Viewpoint(area), GameRect()
        self.selected: GameObject | None = None
        self.hides_editor = False  # Blender's grid, gizmos and the like.
        self._has_scripts, self._shading = False, "CURRENT"

    def attach(self, game: Game, loop: FrameLoop) -> None:
        """Take the first game or a restarted one, which `show_main` then puts in the window."""
        self.game, self.loop, self.layers = game, loop, Layers(loop, self.rect)

    def show_main(self) -> None:
        self.display, self.runtime = self.loop.display, self.loop.session.main.runtime
        self.frusta, self.selected = Frusta(self.runtime, self.viewpoint), None
        self.window.scene = scene = self.display.scene
        for space in (area.spaces.active for area in areas_showing(scene)):
            space.lock_camera = False  # The game places the camera.
            camera = self._saved.local_camera(space)
            if definition := self.runtime.converted.definitions.get(camera):
                entity = self.runtime.main.entities.get(definition)
                space.camera = self.display.object_of(entity) if entity else None
            elif space.use_local_camera:  # It is not in this scene.
                space.camera = scene.camera
        if followed := self.viewpoint.followed:
            self.viewpoint.followed = self.game.objects.get(followed.name)

    @property
    def blend(self) -> float:
        """How far through its last tick the main scene is drawn."""
        return self.loop.blend(self.loop.session.main)

    def is_still_shown(self) -> bool:
        """Whether the area still shows the game. Comparing a closed area does not touch it."""
        is_there = self.window.screen == self._screen and self.area in self._screen.areas[:]
        return is_there and self.area.type == "VIEW_3D" and self.window.scene == self.display.scene

    def pick(self, x: int, y: int) -> None:
        """Select what is at a pixel of the window, counted from the bottom left."""
        areas = (area for area in self._screen.areas if area.type == "VIEW_3D")
        for region in (region for area in areas for region in main_regions(area)):
            across, up = x - region.x, y - region.y
            if 0 <= across < region.width and 0 <= up < region.height:
                ray = as_drawn(region).pixel_ray(across, region.height - 1 - up)
                hit = self.game.ray_cast(*ray)
                self.selected = hit.object if hit else None

    def present(self, seconds: float) -> bool:
        """Move the view, and have the loop write the frame. Returns whether either changed."""
        session, display, blend = self.loop.session, self.display, self.blend
        session.profiler.switch("write")
        self.areas, is_frozen = areas_showing(display.scene), self.settings.freeze_frustum
        if self.settings.shading != self._shading:  # In between, the user may choose another.
            self._shading = self.settings.shading
            self._saved.shade(self.area.spaces.active, self._shading)
        has_moved = self._move(seconds)
        self.rect.update(self.area, self.viewpoint.region, self.runtime.cameras)
        session.input.size = self.rect.size
        self.layers.plan(self.area.spaces.active)
        is_through_camera = self._has_scripts and self.viewpoint.mode == "CAMERA"
        self.hides_editor = is_through_camera or bool(self.layers.all or session.canvas.widgets)
        self._saved.hide_editor(self.area.spaces.active, self.hides_editor)
        self.frusta.freeze(is_frozen, blend)
        views = self.frusta.of_areas(self.areas, display.scene, blend)
        if views and not is_frozen:
            views += self.layers.views_of(session.main)
        self.loop.present({session.main: views}, exact=is_frozen)
        self.viewpoint.follow_camera(display.scene.camera)
        for space in (area.spaces.active for area in self.areas):
            for obj in display.newly_linked if space.local_view else ():
                obj.local_view_set(space, True)
        return has_moved or bool(display.counts.written)

    def _move(self, seconds: float) -> bool:
        viewpoint, mode, main = self.viewpoint, self.settings.view, self.loop.session.main
        has_ui = self.loop.session.canvas.widgets
        self._has_scripts |= bool(main.components.records or main.bricks or has_ui)
        if mode == "AUTO":
            mode = "CAMERA" if self._has_scripts else "CURRENT"
        if mode == "CAMERA" and self.display.scene.camera is None:
            mode = "CURRENT"
        if mode != viewpoint.mode:
            subject = self.selected or self.game.objects.get(self._active_name)
            viewpoint.choose(mode, subject, self._position_of(subject))
            if mode == "CAMERA":
                self.rect.fit()
        return viewpoint.advance(seconds, self._position_of(viewpoint.followed))

    def _position_of(self, obj: GameObject | None) -> Floats | None:
        if obj is None or not obj.alive:
            return None
        drawn = self.display.matrices(np.array([slot_of(obj)]), self.blend)
        return drawn[0, :3, 3].astype(np.float64)
