"""One play in a window: shows the game's scene, makes its frames, and puts everything back."""

import time
import traceback
from typing import Any

import bpy
import numpy as np

from ...runtime.blend.convert.temporary_ids import is_valid
from ...runtime.blend.settings import copy_viewport_settings
from ...runtime.core.arrays import Floats
from ...runtime.core.errors import DivergenceError
from ...runtime.core.time.accumulator import MAX_CATCH_UP, TickAccumulator
from ...runtime.game import Game, recorder_of, replayer_of, session_of
from ...runtime.scene.objects import GameObject, slot_of
from ...runtime.session.bake.baker import Baker
from ...runtime.session.scripts.errors import ErrorRecord
from ..overlay import Overlay
from .autosave import AutosaveInPlay
from .displays import Displays
from .frusta import Frusta
from .game_input import GameInput
from .game_rect import Picture
from .layers import Layers
from .pointer import Pointer
from .profile import Profile
from .record_options import deck, game_options, offer_for_replay
from .regions import areas_showing, as_drawn, colours_by_name, main_regions
from .saved_windows import SavedWindows
from .shared_settings import SharedSettings
from .state import last_play, live_settings, window_manager
from .status import Status
from .viewpoint import Viewpoint

_FRAME_INTERVAL = 1 / 60
# The ticks of one frame get this many seconds. If they need more, the game slows down.
_TICK_BUDGET = 0.1


class Play:
    def __init__(self, window: Any, area: Any, kernels: str, scripts: str) -> None:
        self._window, self._screen, self.area = window, window.screen, area
        self._kernels, self._scripts = kernels, scripts
        self._manager, self._saved = window_manager(), SavedWindows(window.scene)
        self._autosave = AutosaveInPlay(self._saved)
        spaces = (each.spaces.active for each in areas_showing(window.scene))
        self._all_real = any(map(colours_by_name, spaces))
        self._active = active = window.view_layer.objects.active
        self._active_name = active.name if active else ""
        self.settings = live_settings()
        copy_viewport_settings(window.scene, self.settings)
        self.viewpoint, self.picture, self.profile = Viewpoint(area), Picture(), Profile()
        self.held: set[str] = set()
        self.hurries = self.wants_restart = self._has_new_levels = self._has_scripts = False
        self.hides_editor = False  # Blender's grid, gizmos and the like.
        self.selected: GameObject | None = None
        self._last_time = 0.0
        self._start_game()
        self.pointer, self._overlay, self.status = Pointer(window), Overlay(self), Status(window)
        self._timer = self._manager.event_timer_add(_FRAME_INTERVAL, window=window)
        self.session.before_close.append(self._put_back)
        last_play.running = self
        try:
            self._show_main()
            self._present(0.0)
        except BaseException:
            self.stop()
            raise

    @property
    def is_over(self) -> bool:
        return self.session.is_closed

    @property
    def blend(self) -> float:
        """How far through its last tick the main scene is drawn."""
        return self.displays.blend(self.session.main, self.accumulator.blend)

    @property
    def users_context(self) -> dict[str, Any]:
        """The scene and the active object that the window had before play, unless they are gone."""
        members = {"scene": self._saved.scene, "object": self._active}
        return members if self._active and all(map(is_valid, members.values())) else {}

    def stop(self) -> None:
        self.game.close()

    def lose_window(self) -> None:
        """A window that is closing still reads its scene, which so must outlast it."""
        self._stop_timer()
        self._overlay.close()
        bpy.app.timers.register(self.stop)
        self.session.dispose_scripts()  # If Blender is quitting, that timer never comes.

    def advance(self) -> None:
        """Run the ticks that wall time has paid for, and write the frame."""
        self._saved.sidebars.note_first_frame()
        if not self._is_still_shown():
            self.stop()
        elif self.wants_restart:
            self._restart()
        else:
            self._autosave.write_if_due()
        if self.is_over:
            return
        now, graph = time.perf_counter(), self._runtime.graph
        seconds, self._last_time, serial = now - self._last_time, now, graph.nodes.serial
        self.session.profiler.is_on = self.settings.show_profile
        self._shared.exchange()
        if not self.accumulator.is_paused:
            self.session.audio.pause(False)
        ticks = self._run(self.accumulator.ticks_for(seconds, self.settings.time_scale), now)
        if self.session.has_ended:
            self.stop()
        if self.is_over:
            return
        if self.accumulator.is_paused:  # Each time, since a single step can start a sound.
            self.session.audio.pause(True)
        if ticks and self.settings.show_profile and not graph.closed:
            self.profile.updated = len(graph.moved_since(serial))
        self._shared.exchange()
        if not replayer_of(self.game):
            self.input.follow_warps(self.accumulator.is_paused)
        self._present(min(seconds, MAX_CATCH_UP), has_changed=bool(ticks))
        self.profile.end_frame(self.session.profiler, ticks)
        self.session.frame_rate = self.profile.frame_rate or None

    def pick(self, x: int, y: int) -> None:
        """At a pixel of the window, counted from the bottom left as Blender's events are."""
        areas = (area for area in self._screen.areas if area.type == "VIEW_3D")
        for region in (region for area in areas for region in main_regions(area)):
            across, up = x - region.x, y - region.y
            if 0 <= across < region.width and 0 <= up < region.height:
                ray = as_drawn(region).pixel_ray(across, region.height - 1 - up)
                hit = self.game.ray_cast(*ray)
                self.selected = hit.object if hit else None

    def _start_game(self) -> None:
        """If this fails, the game that was running still is."""
        scene = self._saved.scene
        with bpy.context.temp_override(scene=scene, view_layer=self._saved.layer_of(self._window)):
            game = Game(scene, kernels=self._kernels, **game_options(self._scripts))
        try:
            baker = Baker(session_of(game)) if deck().bake else None
            self.displays = Displays(session_of(game), self._all_real)
        except BaseException:
            game.close()
            raise
        self.game, self.session, self.accumulator = (
            game,
            session_of(game),
            TickAccumulator(game.rate),
        )
        self.session.errors.listener = self._on_error
        self.session.on_levels_changed.append(self._on_levels_changed)
        self.input = GameInput(self.session, self.picture, self.settings)
        self._shared = SharedSettings(self.session, self.settings)
        self.layers = Layers(self.session, self.displays, self.picture)
        self.errors: list[ErrorRecord] = []
        last_play.scene, last_play.errors, last_play.error_page = scene.name, self.errors, 1
        last_play.baker, last_play.outcomes = baker, []
        if recorder := recorder_of(game):
            offer_for_replay(recorder.path)

    def _show_main(self) -> None:
        self._runtime = runtime = self.session.main.runtime
        self.display = self.displays.of[self.session.main]
        self.frusta, self.selected = Frusta(runtime, self.viewpoint), None
        self._window.scene = self.display.scene
        for space in (area.spaces.active for area in areas_showing(self.display.scene)):
            space.lock_camera = False  # The game places the camera.
            if definition := runtime.converted.definitions.get(
                self._saved.views.local_camera(space)
            ):
                entity = runtime.main.entities.get(definition)
                space.camera = self.display.object_of(entity) if entity else None
            elif space.use_local_camera:  # It is not in this scene.
                space.camera = self.display.scene.camera
        if followed := self.viewpoint.followed:
            self.viewpoint.followed = self.game.objects.get(followed.name)
        self._last_time = time.perf_counter()

    def _on_levels_changed(self) -> None:
        """The window must leave the old display before that is removed."""
        if self.is_over:
            return
        self._has_new_levels = True
        try:
            self.displays.open()
            if self._runtime is not self.session.main.runtime:
                self._show_main()
        except BaseException:
            self.stop()
            raise

    def _on_error(self, record: ErrorRecord, error: BaseException) -> None:
        self.errors.append(record)
        print(f"Playgraph: {record}", flush=True)
        traceback.print_exception(error)

    def _restart(self) -> None:
        before, was_paused, self.wants_restart = self.session, self.accumulator.is_paused, False
        self._shared.undo_time_scale()
        self.input.let_go()
        self._autosave.write()  # An edited script is about to run.
        self._start_game()
        self.session.before_close, before.before_close = before.before_close, []
        self.accumulator.pause(was_paused)
        self._has_new_levels = True
        try:
            self._show_main()
        finally:
            before.close()
        if not self.is_over:
            self._present(0.0, has_changed=True)

    def _run(self, owed: int, started: float) -> int:
        if owed:
            self.input.before_ticks()
        for ticks in range(1, owed + 1):
            is_last = ticks == owed or time.perf_counter() - started > _TICK_BUDGET
            if is_last:
                self.session.profiler.switch("write")
                self.displays.hold()
            try:
                self.game.step()
            except DivergenceError as error:  # Paused there, so that it can be looked at.
                self.accumulator.pause()
                print(f"Playgraph: {error}", flush=True)
                return ticks
            if is_last or self.is_over or self.session.has_ended:
                return ticks
        return 0

    def _present(self, seconds: float, has_changed: bool = False) -> None:
        display, settings, blend = self.display, self.settings, self.blend
        areas, profiler = areas_showing(display.scene), self.session.profiler
        profiler.switch("write")
        if self._has_new_levels:
            self._has_new_levels = False
            self.displays.tidy_names()
        has_changed |= self._move_view(seconds)
        self.picture.update(self.area, self.viewpoint.region, self._runtime.cameras)
        self.session.input.size = self.picture.size
        self.layers.plan(self.area.spaces.active, self.accumulator.blend)
        is_game_view = self._has_scripts and self.viewpoint.mode == "CAMERA"
        self.hides_editor = is_game_view or bool(self.layers.all)
        self._saved.views.hide_editor(self.area.spaces.active, self.hides_editor)
        self.frusta.freeze(settings.freeze_frustum, blend)
        views = self.frusta.of_areas(areas, display.scene, blend)
        if views and not settings.freeze_frustum:
            views += self.layers.views_of(self.session.main)
        display.present(blend, views, exact=settings.freeze_frustum)
        self.viewpoint.follow_camera(display.scene.camera)
        self.displays.present_others(self.accumulator.blend)
        for space in (area.spaces.active for area in areas):
            for obj in display.newly_linked if space.local_view else ():
                obj.local_view_set(space, True)
        display.newly_linked.clear()
        profiler.switch("depsgraph")
        self.displays.evaluate()
        profiler.switch("overlays")
        if not self.is_over:  # One of the user's depsgraph handlers may have saved.
            has_changed |= self._overlay.update()
            self.status.redraw(self, areas, has_changed or bool(display.counts.written))
        profiler.switch("")

    def _move_view(self, seconds: float) -> bool:
        viewpoint, mode = self.viewpoint, self.settings.view
        self._has_scripts |= bool(self.session.main.components.records or self.session.main.bricks)
        if mode == "AUTO":
            mode = "CAMERA" if self._has_scripts else "CURRENT"
        if mode == "CAMERA" and self.display.scene.camera is None:
            mode = "CURRENT"
        if mode != viewpoint.mode:
            subject = self.selected or self.game.objects.get(self._active_name)
            viewpoint.choose(mode, subject, self._place_of(subject))
            if mode == "CAMERA":
                self.picture.fit()
        place = self._place_of(viewpoint.followed)
        return viewpoint.advance(seconds, self.held, self.hurries, place)

    def _place_of(self, obj: GameObject | None) -> Floats | None:
        if obj is None or not obj.alive:
            return None
        drawn = self.display.matrices(np.array([slot_of(obj)]), self.blend)
        return drawn[0, :3, 3].astype(np.float64)

    def _is_still_shown(self) -> bool:
        """Comparing an area that has been closed does not touch it."""
        window = self._window
        is_there = window.screen == self._screen and self.area in self._screen.areas[:]
        return is_there and self.area.type == "VIEW_3D" and window.scene == self.display.scene

    def _stop_timer(self) -> None:
        if self._timer:
            self._manager.event_timer_remove(self._timer)
            self._timer = None

    def _put_back(self) -> None:
        last_play.running = None
        last_play.record(self.game)
        if recorder := recorder_of(self.game):
            last_play.outcomes.append(f"Recorded {self.game.tick} ticks to {recorder.path}")
        elif replayer := replayer_of(self.game):
            last_play.outcomes.append(replayer.outcome())
        self._overlay.close()
        self.pointer.close()
        self._stop_timer()
        self._saved.restore()
