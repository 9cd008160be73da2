"""Listens to a session, and makes a scene of what it has heard."""

from typing import Any

from ...blend.convert.report import ReportLine
from ...core.errors import InvalidValueError
from ..session import Session
from .capture import Capture
from .scene import build_scene
from .take import Take


class Baker:
    """Notes the main scene of a session, from the present tick on, without changing the game."""

    def __init__(self, session: Session) -> None:
        session.main.runtime.check_open()
        self._session: Session | None = session
        self._first_tick = session.tick
        self._samples = Take(session.main.runtime.clock)
        self._capture: Capture | None = None
        self._sample()
        session.after_tick.append(self._sample)

    @property
    def report(self) -> tuple[ReportLine, ...]:
        """What could not be baked. It is complete after `finish`."""
        return self._samples.report.lines()

    def stop(self) -> None:
        """Note no more ticks."""
        if self._session and self._sample in self._session.after_tick:
            self._session.after_tick.remove(self._sample)
        self._session = self._capture = None

    def finish(self, name: str | None = None) -> Any:
        """Stop, and return the new scene. The session may be open or closed."""
        check_name(name)
        self.stop()
        return build_scene(self._samples, name)

    def _sample(self) -> None:
        if (session := self._session) is None:
            return
        take, tick = self._samples, session.tick - self._first_tick
        if self._capture is None or self._capture.level is not session.main:
            if self._capture:
                self._capture.end(tick)
            self._capture = Capture(take, session.main, tick)
        self._capture.sample(tick)
        take.last_tick = tick
        self._note_omissions(session)

    def _note_omissions(self, session: Session) -> None:
        report, main = self._samples.report, session.main
        for level in session.levels:
            if level is not main:
                problem = f'it is shown with "{main.name}", and only that scene is in the picture'
                report.add(level.name, problem, "Play it by itself, and composite the two")
        if main.viewports:
            problem = "its split views are left out, and only its camera is in the picture"
            report.add(main.name, problem, "Render once with each camera")
        if self._samples.last_tick and session.audio.has_handles:
            report.add(main.name, "the sounds that it plays are left out", "Add them as strips")
        if main.lines:
            report.add(main.name, "the lines that scripts draw are left out", "Use objects")


def check_name(name: Any) -> None:
    if name is not None and not (isinstance(name, str) and name and name.isprintable()):
        raise InvalidValueError(f"name must be the name of a new scene, not {name!r:.80}")
