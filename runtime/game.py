"""`Game`, the public handle of a running game."""

import os
from numbers import Integral
from pathlib import Path
from typing import Any, Self

import bpy
import numpy as np
from mathutils import Vector

from .blend.convert.report import ReportLine
from .core.arrays import Floats, Floats32, read_only
from .core.checks import SEEDS, checked_choice, is_within
from .core.errors import InvalidValueError
from .core.graph import STAGES, Controller, Rank
from .core.kernels import load_kernels
from .core.outputs import check_replaceable
from .core.time.clock import RATES
from .logic.bricks import Bricks, bge_with_bricks
from .scene.objects import GameObject, Objects, World, find_entity, object_at
from .scene.objects.body import join
from .scene.objects.write_through import bound
from .scene.queries.rays import RayQueries
from .scene.queries.regions import RegionQueries
from .scene.queries.screen import ScreenQueries
from .scene.runtime_scene import RuntimeScene
from .session import schedule
from .session.bake.baker import Baker
from .session.input import Input
from .session.replay.recorder import Recorder
from .session.replay.recording import is_recording, read_recording
from .session.replay.replayer import Replayer, check_replay
from .session.replay.state_hash import state_hash
from .session.session import Message, Session

FileName = str | os.PathLike[str]


class Game(RayQueries, RegionQueries, ScreenQueries):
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
        self._session = Session(scene, rate, chosen, scripts, seed, bge_with_bricks, Bricks)
        try:
            self._replayer = Replayer(self._session, recording) if recording else None
            self._recorder = None if record is None else Recorder(self._session, Path(record))
        except BaseException:
            self._session.close()
            raise
        self._session.on_levels_changed.append(self._follow_main_scene)
        self._runtime = self._session.main.runtime
        self._objects = Objects(self._runtime)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """End the game, and remove its temporary data-blocks."""
        self._session.close()
        self._session.errors.raise_pending()

    @property
    def objects(self) -> Objects:
        """The active objects, by name or by index."""
        return self._objects

    @property
    def scene_name(self) -> str:
        """The name of the main scene. If a script replaces it, `objects` and queries follow."""
        return self._session.main.name

    @property
    def input(self) -> Input:
        return self._session.input

    @property
    def global_dict(self) -> dict[Any, Any]:
        """The dictionary that scripts know as `bge.logic.globalDict`."""
        return self._session.global_dict

    @property
    def messages(self) -> tuple[Message, ...]:
        """The messages sent in the last tick, with `.subject`, `.body`, `.to` and `.sender`."""
        return tuple(self._session.sent)

    @property
    def ended(self) -> bool:
        """Whether a script or a replay has ended the game. It can then be read, but not stepped."""
        return self._session.has_ended

    @property
    def world(self) -> World | None:
        return World(self._runtime, self._runtime.world) if self._runtime.world else None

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
    def camera(self) -> GameObject | None:
        """The active camera. Assign one to override the scene's, or None to end the override."""
        self._runtime.check_open()
        entity = self._runtime.cameras.current()
        return object_at(self._runtime, entity.slot) if entity else None

    @camera.setter
    def camera(self, camera: GameObject | str | None) -> None:
        entity = None if camera is None else find_entity(self._runtime, camera)
        self._runtime.cameras.chosen = entity

    def step(self, ticks: int = 1) -> None:
        """Advance the game by that many ticks."""
        if not isinstance(ticks, int | np.integer) or ticks < 0:
            raise InvalidValueError(f"ticks must be a whole number from 0, not {ticks!r}")
        schedule.step(self._session, int(ticks))

    def bake(self, ticks: int, *, name: str | None = None) -> Any:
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
        scene = baker.finish(name)
        for line in baker.report:
            self._runtime.converted.report.add(*line)
        return scene

    def spawn(self, template: GameObject | str) -> GameObject:
        """Copy an object, hidden or not, with all its descendants, and return the copy.

        The copy has no parent, is where the template is, and plays its animation from the start.
        """
        copy = self._runtime.spawner.spawn(find_entity(self._runtime, template))
        return object_at(self._runtime, copy.slot)

    @property
    def gravity(self) -> Any:
        physics = self._runtime.physics
        return bound(Vector, lambda: physics.gravity, lambda new: setattr(physics, "gravity", new))

    @gravity.setter
    def gravity(self, gravity: Any) -> None:
        self._runtime.physics.gravity = gravity

    def add_joint(
        self,
        kind: str,
        obj: GameObject | str,
        to: GameObject | str | None = None,
        *,
        pivot: Any = None,
        axis: Any = (1.0, 0.0, 0.0),
        collide: bool = False,
    ) -> Any:
        """Join two bodies, or one to the world, in place. `pivot` and `axis` are in world space."""
        joined = object_at(self._runtime, find_entity(self._runtime, obj).slot)
        base = None if to is None else object_at(self._runtime, find_entity(self._runtime, to).slot)
        return join(kind, joined, base, pivot, axis, collide)

    def add_controller(self, controller: Controller) -> None:
        """Add a controller. It runs after its stage's systems, and those added before it."""
        self._runtime.check_open()
        name = type(controller).__name__
        if not isinstance(controller, Controller):
            raise InvalidValueError(f"A controller must be a playgraph.Controller, not a {name}")
        if controller.stage not in STAGES:
            known, stage = ", ".join(STAGES), controller.stage
            raise InvalidValueError(f"{name}.stage must be one of {known}, not {stage!r}")
        self._runtime.graph.callbacks.add(controller, Rank.USER)

    def remove_controller(self, controller: Controller) -> None:
        self._runtime.graph.callbacks.remove(controller)

    def world_matrices(self) -> Floats:
        """A read-only (N, 4, 4) snapshot of the world matrices, in the order of `objects`."""
        runtime = self._runtime
        runtime.check_open()
        runtime.graph.update()
        slots, world = runtime.table.active_slots(), runtime.graph.nodes.world
        is_contiguous = len(slots) and slots[-1] == len(slots) - 1
        return read_only(world[: len(slots)].copy() if is_contiguous else world.take(slots, 0))

    def gpu_matrices(self) -> Floats32:
        """The world matrices as (N, 16) column-major float32, the layout of a GLSL mat4."""
        columns = np.ascontiguousarray(self.world_matrices().transpose(0, 2, 1), np.float32)
        return read_only(columns.reshape(-1, 16))

    def state_hash(self) -> str:
        """A hash of the active objects, their matrices and properties, and `global_dict`."""
        return state_hash(self._session)

    def _follow_main_scene(self) -> None:
        if self._runtime is not (runtime := self._session.main.runtime):
            self._runtime, self._objects = runtime, Objects(runtime)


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
        if not (path is None or isinstance(path, str | os.PathLike)):
            raise InvalidValueError(f"{name} must name a file, not {path!r}")
    if record is not None and replay is not None:
        raise InvalidValueError("A game can record or replay, but not both")
    if record is not None:
        check_replaceable(Path(record), "recording", is_recording)
    low, high = RATES
    if rate is not None and not is_within(rate, low, high):
        limits = f"from {low:g} to {high:g} ticks a second"
        raise InvalidValueError(f"rate must be {limits}, not {rate!r}")
