"""The baker: it samples a session after each tick, and builds a scene from the samples."""

from functools import partial
from typing import Any

from ...blend.convert.report import ReportLine
from ...scene.display.face_mesh import is_any_special
from ..level import Level
from ..session import Session
from .capture import Capture
from .samples import Samples
from .scene import build_scene
from .still import add_particles, prepare_still


class Baker:
    """Samples the main scene from the current tick on, without changing the game."""

    def __init__(self, session: Session, layer: Level | None = None) -> None:
        """With `layer`, it samples that level, for a picture that is put together from several."""
        self._layer = layer
        session.main.runtime.check_open()
        self._session: Session | None = session
        self._first_tick = session.tick
        self._samples = Samples((layer or session.main).runtime.clock)
        self._capture: Capture | None = None
        self._sample()
        session.after_tick.append(self._sample)

    @property
    def report(self) -> tuple[ReportLine, ...]:
        """What could not be baked. It is complete after `finish`."""
        return self._samples.report.lines()

    def stop(self) -> None:
        """Stop sampling."""
        if self._session and self._sample in self._session.after_tick:
            self._session.after_tick.remove(self._sample)
        self._session = self._capture = self._layer = None

    def finish(self, name: str | None = None) -> Any:
        """Stop, and return the new scene. The session may be open or closed."""
        self.stop()
        return build_scene(self._samples, name)

    def _sample(self) -> None:
        if (session := self._session) is None:
            return
        samples, tick = self._samples, session.tick - self._first_tick
        level = self._layer or session.main
        if self._capture is None or self._capture.level is not level:
            if self._capture:
                self._capture.end(tick)
            self._capture = Capture(samples, level, tick)
        self._capture.sample(tick)
        if self._layer:
            prepare_still(level.runtime, self._capture.tracks)
            samples.add_particles = partial(add_particles, level.runtime)
        samples.last_tick = tick
        self._report_omissions(session)

    def _report_omissions(self, session: Session) -> None:
        report, main = self._samples.report, self._layer or session.main
        for level in () if self._layer else session.levels:
            if level is not main:
                problem = f'it is shown with "{main.name}", and only that scene is in the picture'
                report.add(level.name, problem, "Play it by itself, and composite the two")
        if not self._layer and main.runtime.edits.is_any_shown:
            problem = "what scripts changed in meshes, materials and Blender objects is left out"
            report.add(main.name, problem, "Change values that can be animated")
        if not (self._layer or self._samples.last_tick) and is_any_special():
            problem = "its billboards do not turn, and its bitmap text is left out"
            report.add(main.name, problem, "Use Track To constraints and text objects")
        if not self._layer and main.runtime.emitters.pool.serial:
            report.add(main.name, "its particles are left out", "Add the emitters to the new scene")
        if main.viewports:
            problem = "its split views are left out, and only its camera is in the picture"
            report.add(main.name, problem, "Render once with each camera")
        if self._samples.last_tick and session.audio.has_played:
            report.add(main.name, "the sounds that it plays are left out", "Add them as strips")
        if main.lines:
            report.add(main.name, "the lines that scripts draw are left out", "Use objects")
