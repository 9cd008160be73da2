"""The frame loop, which plays a session in real time for a host that shows it."""

import time
from collections.abc import Callable, Mapping, Sequence

from ..core.errors import DivergenceError
from ..core.spatial import View
from ..core.time.accumulator import TickAccumulator
from . import schedule
from .frame_profile import FrameProfile
from .level import Level
from .session import Session


class FrameLoop:
    """Turns wall time into ticks, and keeps each level's display up to date. It knows no window.

    For each frame the host calls `pace`, `tick`, `present`, `evaluate` and `end_frame`, and does
    its own work in between. Scripts may close the session in `tick`, and handlers in `evaluate`.

    The host shows `display.scene`. When another level becomes the main one, `on_new_main` is
    called, and must leave the old scene before that is removed. `all_real` is as for a `Display`.
    """

    def __init__(
        self, session: Session, on_new_main: Callable[[], None], all_real: bool = False
    ) -> None:
        self.session, self._on_new_main, self._all_real = session, on_new_main, all_real
        self.accumulator, self.profile = TickAccumulator(session.rate), FrameProfile()
        self.tick_budget = 0.1  # Seconds for the ticks of one frame. Beyond it the game slows down.
        self._previous_ticks: dict[Level, int] = {}  # That each level is blended from.
        self._has_new_levels = False
        self._open_displays()
        session.on_levels_changed.append(self._on_levels_changed)

    def blend(self, level: Level) -> float:
        """How far through its last tick a level is drawn. A new or suspended one stands still."""
        tick = level.runtime.clock.tick
        return 1.0 if self._previous_ticks.get(level, tick) == tick else self.accumulator.blend

    def pace(self, seconds: float, time_scale: float) -> int:
        """Take in the wall time since the last frame, and return how many ticks are due."""
        return self.accumulator.ticks_for(seconds, time_scale)

    def tick(self, due: int) -> int:
        """Run those ticks, as far as the budget and the game last. Returns how many ran."""
        session, graph = self.session, self.session.main.runtime.graph
        serial = graph.nodes.serial
        if not self.accumulator.is_paused:
            session.audio.pause(False)
        ticks = self._run(due)
        if self.accumulator.is_paused:  # Each time, since a single step can start a sound.
            session.audio.pause(True)
            if gamepads := session.tick_input.gamepads:
                gamepads.pause()
        if ticks and session.profiler.is_on and not graph.closed:
            self.profile.updated = len(graph.moved_since(serial))
        self.profile.ticks += ticks
        return ticks

    def present(self, views: Mapping[Level, Sequence[View] | None], exact: bool = False) -> None:
        """Write the frame. A level that has `views` is culled by them, as in `Display.present`."""
        self.session.profiler.switch("write")
        if self._has_new_levels:  # One that was made while its predecessor existed got a number.
            self._has_new_levels = False
            for level, display in self.displays.items():
                display.scene.name = f"{level.name} (playing)"
        for level, display in self.displays.items():
            if level.is_open:
                display.present(self.blend(level), views.get(level), exact)

    def evaluate(self) -> None:
        """Have Blender evaluate the frame. Until now, the host may read `display.newly_linked`."""
        self.session.profiler.switch("depsgraph")
        for level, display in self.displays.items():
            display.newly_linked.clear()
            if level.is_open:  # One of the user's depsgraph handlers may have saved.
                display.scene.view_layers[0].update()
            if level.is_open and level.runtime.cameras.overlay and display.overlay_scene:
                display.overlay_scene.view_layers[0].update()

    def end_frame(self) -> None:
        """Add the frame to the profile, and tell scripts the frame rate."""
        self.profile.end_frame(self.session.profiler)
        self.session.frame_rate = self.profile.frame_rate or None

    def _run(self, due: int) -> int:
        session, deadline = self.session, time.perf_counter() + self.tick_budget
        for ticks in range(1, due + 1):
            if is_last := ticks == due or time.perf_counter() > deadline:
                session.profiler.switch("write")
                self._previous_ticks = {level: level.runtime.clock.tick for level in self.displays}
                for display in self.displays.values():
                    display.store_previous()
            try:
                schedule.step(session, 1)
            except DivergenceError as error:  # Paused there, so that it can be looked at.
                self.accumulator.pause()
                print(f"Playgraph: {error}", flush=True)
                return ticks
            if is_last or session.is_closed or session.has_ended:
                return ticks
        return 0

    def _open_displays(self) -> None:
        self.displays = {level: level.runtime.show(self._all_real) for level in self.session.levels}
        self.display, self._has_new_levels = self.displays[self.session.main], True

    def _on_levels_changed(self) -> None:
        if self.session.is_closed:
            return
        before = self.display
        try:
            self._open_displays()
            if self.display is not before:
                self._on_new_main()
        except BaseException:
            self.session.close()  # Or the host would be left showing a scene that is removed.
            raise
