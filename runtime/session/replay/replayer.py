"""The replayer: it feeds a game a recording's input, and checks its state in every tick."""

from pathlib import Path
from typing import Any

from ...core.errors import DivergenceError, InvalidValueError, LoadError
from ..save_game import SaveInMemory
from ..session import Session
from . import input_frame
from .recorder import header_of
from .recording import Recording
from .state_hash import differing_parts, state_hash


def check_replay(recording: Recording, scene: str, rate: Any, seed: Any) -> None:
    """Raise unless the scene, and any rate or seed that is given, are the recording's."""
    path, header = recording.path, recording.header
    if scene != header.scene:
        raise LoadError(f'{path} is a recording of {_origin(recording)}, not of "{scene}"')
    for name, asked, value in ("rate", rate, header.rate), ("seed", seed, header.seed):
        if asked is not None and asked != value:
            message = f"{path} was recorded with {name} {value}, so it cannot be {asked}"
            raise InvalidValueError(message)


class Replayer:
    """Replays a recording, to its end even after a divergence. The game ends with it."""

    def __init__(self, session: Session, recording: Recording) -> None:
        self._session, self.recording = session, recording
        self.divergence: DivergenceError | None = None
        self._own_header = header_of(session)
        parts = differing_parts(self._own_header.hash, recording.header.hash)
        if parts and recording.is_checked:
            raise LoadError(
                f"{recording.path} is a recording of {_origin(recording)}. This is another scene, "
                f"or it has changed: at the start it has other {_listed(parts)}{self._setup_note()}"
            )
        self._state = input_frame.read_state(session) | input_frame.read_pads(session)
        self._saves: list[str | None] = []
        self._viewer_scale = self._game_scale = session.time_scale
        session.save, session.input_log = SaveInMemory(), self
        session.has_ended = not recording.ticks

    @property
    def is_over(self) -> bool:
        return self._session.tick >= len(self.recording.ticks)

    def outcome(self) -> str:
        done, total = self._session.tick, len(self.recording.ticks)
        if self.divergence:
            return str(self.divergence)
        extent = f"all {total}" if done == total else f"the first {done} of {total}"
        cut = ", where it was cut off" * (self.recording.is_truncated and done == total)
        name = self.recording.path.name
        if self.recording.is_checked:
            return f"The same as {name} in {extent} ticks{cut}"
        return (
            f"Played the input of {name} in {extent} ticks{cut}. An earlier Playgraph recorded it, "
            "so the game was not checked against it and may differ"
        )

    def before_tick(self) -> None:
        session = self._session
        inputs = self.recording.ticks[session.tick].inputs
        self._state |= {name: inputs[name] for name in self._state if name in inputs}
        self._saves, self._viewer_scale = list(inputs.get("saves", ())), session.time_scale
        input_frame.apply(session, self._state, inputs)

    def read_save(self, path: Path) -> bytes | None:
        text = self._saves.pop(0) if self._saves else None
        try:
            return None if text is None else text.encode("utf-8", "surrogateescape")
        except UnicodeError:
            raise LoadError(f"{self.recording.path} holds a damaged saved game") from None

    def after_tick(self) -> None:
        session = self._session
        # Whoever watches can choose the speed, until the game next changes it.
        before, self._game_scale = self._game_scale, session.time_scale
        if before == self._game_scale:
            session.time_scale = self._viewer_scale
        if self.recording.is_checked and not self.divergence and (cause := self._difference()):
            self.divergence = DivergenceError(
                f"The replay of {self.recording.path.name} diverges at tick {session.tick}: "
                f"{cause}{self._setup_note()}",
                session.tick,
            )
            session.errors.raise_later(self.divergence)
        session.has_ended |= self.is_over

    def close(self) -> None:
        """Do nothing: the file was read whole, and is not open."""

    def _difference(self) -> str:
        session = self._session
        expected = self.recording.ticks[session.tick - 1].hash
        if parts := differing_parts(state_hash(session), expected):
            return f"the {_listed(parts)} differ"
        return "the game ends too soon" * (session.has_ended and not self.is_over)

    def _setup_note(self) -> str:
        then, now = self.recording.header, self._own_header
        named = {
            "scripts": "scripts allowed" if then.scripts else "scripts off",
            "kernels": f"the {then.kernels} kernels",
            "blender": f"Blender {then.blender}",
        }
        unlike = [text for name, text in named.items() if getattr(then, name) != getattr(now, name)]
        return f". Unlike this run, it was recorded with {_listed(unlike)}" if unlike else ""


def _origin(recording: Recording) -> str:
    return f'the scene "{recording.header.scene}" in {recording.header.file or "an unsaved file"}'


def _listed(words: list[str]) -> str:
    return " and ".join(filter(None, (", ".join(words[:-1]), *words[-1:])))
