"""One play in the editor, from its start through any restarts until everything is put back."""

import time
import traceback
from typing import Any

import bpy

from ...runtime.blend.settings import copy_viewport_settings
from ...runtime.core.time.accumulator import MAX_CATCH_UP
from ...runtime.game import Game, recorder_of, replayer_of, session_of
from ...runtime.session.bake.baker import Baker
from ...runtime.session.frame_loop import FrameLoop
from ...runtime.session.input.gamepads import Gamepads
from ...runtime.session.scripts.errors import ErrorRecord
from ..overlay.drawing import Overlay
from ..state.playing import last_play, live_settings
from ..state.record_options import game_options, offer_for_replay, record_settings
from ..viewport.game_view import GameView
from ..viewport.mouse import Mouse
from ..viewport.regions import areas_showing, colours_by_name, window_manager
from ..viewport.saved_windows import SavedWindows
from .autosave import AutosaveInPlay
from .game_input import GameInput
from .shared_settings import SharedSettings
from .status import Status

_FRAME_INTERVAL = 1 / 60


class Play:
    """The editor's host of a `FrameLoop`: it owns the game, and drives the loop from a timer."""

    def __init__(self, window: Any, area: Any, kernels: str, scripts: str) -> None:
        self._window, self._kernels, self._scripts = window, kernels, scripts
        self._manager, self.saved = window_manager(), SavedWindows(window)
        self._autosave = AutosaveInPlay(self.saved)
        spaces = (each.spaces.active for each in areas_showing(window.scene))
        self._all_real = any(map(colours_by_name, spaces))
        self.settings = live_settings()
        copy_viewport_settings(window.scene, self.settings)
        self.view = GameView(window, area, self.settings, self.saved.views)
        self.wants_restart, self._last_time = False, 0.0
        self._start_game()
        self.mouse, self.status = Mouse(window), Status(self.view)
        self._overlay = Overlay(self.view)
        self._timer = self._manager.event_timer_add(_FRAME_INTERVAL, window=window)
        self.session.before_close.append(self._restore)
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

    def stop(self) -> None:
        self.game.close()

    def lose_window(self) -> None:
        """Stop a moment later: a window that is closing still reads its scene."""
        self._stop_timer()
        self._overlay.close()
        bpy.app.timers.register(self.stop)
        # If Blender is quitting, that timer never comes.
        self.session.dispose_scripts(self.session.levels)

    def advance(self) -> None:
        """Make a frame: run the ticks that are due, and show the result."""
        self.saved.sidebars.note_first_frame()
        if not self.view.is_still_shown():
            self.stop()
        elif self.wants_restart:
            self._restart()
        else:
            self._autosave.write_if_due()
        if self.is_over:
            return
        loop, now = self.loop, time.perf_counter()
        seconds, self._last_time = now - self._last_time, now
        self._shared.exchange()
        self.session.profiler.is_on = self.settings.show_profile
        if due := loop.pace(seconds, self.settings.time_scale):
            self.input.before_ticks()
        ticks = loop.tick(due)
        if self.session.has_ended:
            self.stop()
        if self.is_over:
            return
        self._shared.exchange()
        if not replayer_of(self.game):
            self.input.follow_warps(loop.accumulator.is_paused)
        self._present(min(seconds, MAX_CATCH_UP), has_changed=bool(ticks))
        loop.end_frame()

    def _start_game(self) -> None:
        """Convert the user's scene. If this fails, the game that was running still is."""
        scene = self.saved.scene
        with bpy.context.temp_override(scene=scene, view_layer=self.saved.layer_of(self._window)):
            game = Game(scene, kernels=self._kernels, **game_options(self._scripts))
        session = session_of(game)
        try:
            baker = Baker(session) if record_settings().bake else None
            self.loop = FrameLoop(session, self._show_main, self._all_real)
        except BaseException:
            game.close()
            raise
        self.game, self.session = game, session
        if not replayer_of(game):
            session.tick_input.gamepads = Gamepads(session.tick_input.pending)
        self.view.attach(game, self.loop)
        session.errors.listener = self._on_error
        self.input = GameInput(session, self.view.rect, self.settings)
        self._shared = SharedSettings(session, self.settings)
        self.errors: list[ErrorRecord] = []
        last_play.scene, last_play.errors, last_play.error_page = scene.name, self.errors, 1
        last_play.baker, last_play.outcomes = baker, []
        if recorder := recorder_of(game):
            offer_for_replay(recorder.path)

    def _show_main(self) -> None:
        self.view.show_main()
        self._last_time = time.perf_counter()  # Loading is not made up for with ticks.

    def _on_error(self, record: ErrorRecord, error: BaseException) -> None:
        self.errors.append(record)
        print(f"Playgraph: {record}", flush=True)
        traceback.print_exception(error)

    def _restart(self) -> None:
        before, self.wants_restart = self.loop, False
        self._shared.undo_time_scale()
        self.input.close()
        self._autosave.write()  # An edited script is about to run.
        mouse = self.input.resting_place()
        self._start_game()
        self.input.start_at(mouse)
        self.session.before_close, before.session.before_close = before.session.before_close, []
        self.loop.accumulator.pause(before.accumulator.is_paused)
        self.loop.profile = before.profile
        try:
            self._show_main()
        finally:
            before.session.close()
        if not self.is_over:
            self._present(0.0, has_changed=True)

    def _present(self, seconds: float, has_changed: bool = False) -> None:
        has_changed |= self.view.present(seconds)
        self.loop.evaluate()
        self.session.profiler.switch("overlays")
        if not self.is_over:  # One of the user's depsgraph handlers may have saved.
            is_users = self.settings.capture_mouse and not self.input.has_captured
            is_aiming = self.mouse.is_captured and is_users
            has_changed |= self._overlay.update(self.errors, is_aiming)
            self.status.redraw(has_changed)

    def _stop_timer(self) -> None:
        if self._timer:
            self._manager.event_timer_remove(self._timer)
            self._timer = None

    def _restore(self) -> None:
        last_play.running = None
        last_play.summarise(self.game)
        if recorder := recorder_of(self.game):
            last_play.outcomes.append(f"Recorded {self.game.tick} ticks to {recorder.path}")
        elif replayer := replayer_of(self.game):
            last_play.outcomes.append(replayer.outcome())
        self._overlay.close()
        self.mouse.close()
        self._stop_timer()
        self.saved.restore()
