"""The recorder: it writes a recording as the game runs, so that a crash loses only one tick."""

import contextlib
from pathlib import Path
from typing import Any

import bpy

from ...core.outputs import OutputError, writing
from ..session import Session
from . import input_frame
from .recording import Header, Tick, header_line, last_line, tick_line
from .state_hash import state_hash


class Recorder:
    def __init__(self, session: Session, path: Path) -> None:
        self._session, self.path = session, path
        self._state: dict[str, Any] = {"pads": []}
        self._settings = {**input_frame.read_settings(session), "bindings": {}}
        self._inputs: dict[str, Any] = {}
        self._ticks = 0
        header = header_of(session)
        with writing(path, "recording"):
            self._file = path.open("w", encoding="ascii", newline="\n", buffering=1)
            self._file.write(header_line(header))
        session.input_log = self

    def before_tick(self) -> None:
        self._note_changes(self._state, input_frame.read_state(self._session))
        self._note_changes(self._settings, input_frame.read_settings(self._session))
        self._inputs |= input_frame.read_events(self._session)

    def read_save(self, path: Path) -> bytes | None:
        """Read a saved game and record it, since the game may save over it before a replay."""
        content = self._session.save.read(path)
        text = None if content is None else content.decode("utf-8", "surrogateescape")
        self._inputs.setdefault("saves", []).append(text)
        return content

    def after_tick(self) -> None:
        self._note_changes(self._state, input_frame.read_pads(self._session))
        self._settings = input_frame.read_settings(self._session)  # Scripts will change them again.
        inputs, self._inputs = self._inputs, {}
        self._ticks += 1
        self._write(tick_line(Tick(state_hash(self._session), inputs)))

    def close(self) -> None:
        self._write(last_line(self._ticks))
        self._file.close()

    def _note_changes(self, known: dict[str, Any], now: dict[str, Any]) -> None:
        self._inputs |= {name: value for name, value in now.items() if known.get(name) != value}
        known |= now

    def _write(self, line: str) -> None:
        if self._file.closed:
            return
        try:
            with writing(self.path, "recording"):
                self._file.write(line)
        except OutputError as error:
            with contextlib.suppress(OSError):
                self._file.close()
            self._session.errors.raise_later(error)


def header_of(session: Session) -> Header:
    return Header(
        file=Path(bpy.data.filepath).name,
        scene=session.main.name,
        rate=session.rate,
        seed=session.rng.seed,
        scripts=session.allows_scripts,
        kernels=session.kernels.name,
        blender=".".join(map(str, bpy.app.version)) + " as a module" * (not bpy.app.binary_path),  # noqa: TID251
        hash=state_hash(session),
    )
