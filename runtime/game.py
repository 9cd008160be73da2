"""`Game`, the public handle of a running game."""

from collections.abc import Mapping
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Any, Self

import bpy
import numpy as np

from .blend.convert.report import ReportLine
from .core.checks import SEEDS, checked_choice, is_within
from .core.errors import InvalidValueError, NotFoundError
from .core.kernels import load_kernels
from .core.outputs import check_replaceable
from .core.time.clock import RATES
from .game_scene import FileName as FileName
from .game_scene import Scene, SceneMembers
from .logic.bricks import Bricks, bge_with_bricks
from .scene.objects import GameObject
from .scene.runtime_scene import RuntimeScene
from .session import schedule
from .session.bake.baker import Baker
from .session.input import Input
from .session.level_changes import add_level, restart_game, start_file
from .session.messages import Message, new_message
from .session.replay.recorder import Recorder
from .session.replay.recording import is_recording, read_recording
from .session.replay.replayer import Replayer, check_replay
from .session.replay.state_hash import state_hash
from .session.session import Session
from .session.sound.handles import SoundCalls
from .session.ui.api import UI


class _Scenes(dict[str, Scene]):
    def __missing__(self, name: str) -> Scene:
        playing = ", ".join(f'"{each}"' for each in self)
        raise NotFoundError(f"The scene {name!r} is not in play; there is {playing}")


class Game(SceneMembers, SoundCalls):
    """A game that plays a Blender scene without changing it. Close it, or use it in a `with`.

    `rate` is in ticks per second, by default the scene's own setting. `kernels` is "numba",
    "numpy" or "auto". The scene's components and Python controllers run if `scripts` is "run", do
    not if it is "skip", and with "auto" follow Blender's Auto Run preference. "skip" also stops
    every driver that is not a simple expression; otherwise those run as far as Blender lets them.

    `record` names a file to write the game's input to, and `replay` one to take it from, along with
    the rate and the `seed` of the random numbers.
    """

    def __init__(
        self,
        scene: Any,
        rate: float | None = None,
        *,
        kernels: str = "auto",
        scripts: str = "auto",
        seed: int | None = None,
        record: FileName | None = None,
        replay: FileName | None = None,
    ) -> None:
        if not isinstance(scene, bpy.types.Scene):
            raise InvalidValueError(f"A game needs a bpy.types.Scene, not {scene!r}")
        check_options(rate, seed, record, replay)
        checked_choice(scene.name, "scripts", scripts, ("auto", "run", "skip"))
        if recording := None if replay is None else read_recording(Path(replay)):
            check_replay(recording, scene.name, rate, seed)
            rate, seed = recording.header.rate, recording.header.seed
            if kernels == "auto" and recording.header.kernels == "numpy":
                kernels = "numpy"  # The back ends can differ in the last digit, and so in hashes.
        chosen, seed = load_kernels(kernels), int(seed or 0)
        self._session = Session(
            scene, rate, chosen, scripts, seed, self, Scene, bge_with_bricks, Bricks
        )
        try:
            self._replayer = Replayer(self._session, recording) if recording else None
            self._recorder = None if record is None else Recorder(self._session, Path(record))
        except BaseException:
            self._session.close()
            raise
        self._audio = self._session.audio
        self._session.on_levels_changed.append(self._follow_main_scene)
        self._bind(self._session.main)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """End the game, and remove its temporary data-blocks."""
        self._session.close()
        self._session.errors.raise_pending()

    @property
    def scene(self) -> Scene:
        """The main scene: the first one, or whichever has replaced it."""
        return self._level.handle

    @property
    def scenes(self) -> Mapping[str, Scene]:
        """The scenes in play by name, from the back to the front."""
        return _Scenes((level.name, level.handle) for level in self._session.levels)

    @property
    def scene_name(self) -> str:
        """The name of the main scene. If a script replaces it, `objects` and queries follow."""
        return self._session.main.name

    @property
    def input(self) -> Input:
        return self._session.input

    @property
    def ui(self) -> UI:
        """The HUD and menus."""
        return UI(self._session.canvas)

    @property
    def global_dict(self) -> dict[Any, Any]:
        """The values that outlast a scene, and that `save` writes."""
        return self._session.global_dict

    @property
    def messages(self) -> tuple[Message, ...]:
        """The messages sent in the last tick, with `.subject`, `.body`, `.to` and `.sender`."""
        session = self._session
        return tuple(session.received if session.is_in_script else session.sent)

    @property
    def ended(self) -> bool:
        """Whether a script or a replay has ended the game. It can then be read, but not stepped."""
        return self._session.has_ended

    @property
    def report(self) -> tuple[ReportLine, ...]:
        """What the game could not honour. Each line has `.object`, `.problem` and `.advice`."""
        return self._session.report()

    @property
    def kernels(self) -> str:
        """The back end in use: "numba" or "numpy"."""
        return self._runtime.kernels.name

    @property
    def rate(self) -> float:
        """Ticks per second."""
        return self._runtime.clock.rate

    @property
    def tick(self) -> int:
        """The number of ticks run so far."""
        return self._session.tick

    @property
    def time(self) -> float:
        """The game time in seconds."""
        return self.tick / self.rate

    @property
    def time_scale(self) -> float:
        """How fast the game runs in a window, from 0.01 to 100. A tick's length stays the same."""
        return self._session.time_scale

    @time_scale.setter
    def time_scale(self, scale: float) -> None:
        self._session.set_time_scale(scale)

    def step(self, ticks: int = 1) -> None:
        """Advance the game by that many ticks."""
        if not isinstance(ticks, int | np.integer) or ticks < 0:
            raise InvalidValueError(f"ticks must be a whole number from 0, not {ticks!r}")
        schedule.step(self._session, int(ticks))

    def bake(self, ticks: int, *, name: str | None = None) -> bpy.types.Scene:
        """Run that many ticks, and return a new `bpy.types.Scene` that shows them as keyframes.

        The scene is yours, and outlasts the game. What could not be baked is added to `report`.
        """
        if name is not None and not (isinstance(name, str) and name and name.isprintable()):
            raise InvalidValueError(f"name must be the name of a new scene, not {name!r:.80}")
        baker = Baker(self._session)
        try:
            self.step(ticks)
        finally:
            baker.stop()
        scene: bpy.types.Scene = baker.finish(name)
        for line in baker.report:
            self._runtime.converted.report.add(*line)
        return scene

    def send(
        self,
        subject: str,
        body: Any = "",
        *,
        to: GameObject | str = "",
        sender: GameObject | str = "",
    ) -> None:
        """Send a message in the next tick: to one object, to those of a name, or to all."""
        self._open().sent.append(new_message(subject, body, to, sender))

    def add_scene(self, name: str, *, behind: bool = False) -> None:
        """Play a scene of the file over the others, or behind them, from the end of the tick."""
        add_level(self._open(), self._session.scene_named(name), not behind)

    def load_level(self, path: FileName, scene: str | None = None) -> None:
        """Play another .blend from the end of the tick, keeping `global_dict`."""
        start_file(self._open(), Path(self._session.full_path(path)), scene)

    def restart(self) -> None:
        """Start again from the first scene at the end of the tick, keeping `global_dict`."""
        restart_game(self._open())

    def end(self) -> None:
        """End the game after this tick."""
        self._open().end_game()

    def save(self) -> None:
        """Write `global_dict` to the saved game."""
        self._session.save_global_dict()

    def load_save(self) -> bool:
        """Replace what `global_dict` holds with the saved game. False if there is none."""
        return self._session.load_global_dict()

    def state_hash(self) -> str:
        """A hash of the active objects, their matrices and properties, and `global_dict`."""
        return state_hash(self._session)

    def _open(self) -> Session:
        self._runtime.check_open()
        return self._session

    def _follow_main_scene(self) -> None:
        if self._level is not self._session.main:
            self._bind(self._session.main)


def session_of(game: Game) -> Session:
    """The session behind a game. This is internal: `Game` shows only what the manual describes."""
    return game._session


def main_scene_of(game: Game) -> RuntimeScene:
    return game._session.main.runtime


def recorder_of(game: Game) -> Recorder | None:
    return game._recorder


def replayer_of(game: Game) -> Replayer | None:
    return game._replayer


def check_options(rate: Any, seed: Any, record: Any, replay: Any) -> None:
    if seed is not None and not (isinstance(seed, Integral) and int(seed) in SEEDS):
        raise InvalidValueError(f"seed must be a whole number from 0 to {SEEDS[-1]}, not {seed!r}")
    for name, path in ("record", record), ("replay", replay):
        if not (path is None or isinstance(path, str | PathLike)):
            raise InvalidValueError(f"{name} must name a file, not {path!r}")
    if record is not None and replay is not None:
        raise InvalidValueError("A game can record or replay, but not both")
    if record is not None:
        check_replaceable(Path(record), "recording", is_recording)
    low, high = RATES
    if rate is not None and not is_within(rate, low, high):
        limits = f"from {low:g} to {high:g} ticks a second"
        raise InvalidValueError(f"rate must be {limits}, not {rate!r}")
