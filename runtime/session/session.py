"""The session: what lasts for a whole game, while its levels come and go."""

from __future__ import annotations

import contextlib
import os
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

import bpy

from ..blend.convert.drivers import SkippedDrivers
from ..blend.convert.file_scripts import named_drivers, python_drivers_in_file
from ..blend.convert.linked_library import users_scenes
from ..blend.convert.report import ReportLine
from ..blend.legacy.linked import import_linked
from ..blend.settings import ENGINES, ensure_registered, read_scene
from ..blend.settings.viewport import VIEWPORT_FIELDS
from ..core.errors import InvalidValueError, NotFoundError
from ..core.kernels import Kernels
from ..core.time.profiler import Profiler
from ..scene.copies.play_copies import keyed_actions
from ..scene.copies.play_materials import PlayMaterials
from . import file_handlers, save_game
from .input import Input, PendingInput, TickInput
from .level import Level, LevelBricks
from .libraries import Libraries
from .messages import Inbox, Message
from .rng import Rng
from .save_game import SaveInMemory, SaveOnDisk
from .scripts.consent import blender_trusts_file
from .scripts.errors import ErrorLog
from .scripts.game_folder import converted_copy
from .scripts.paths import expand_path
from .scripts.runner import ScriptApi, ScriptCallback, ScriptRunner
from .sound.audio import Audio
from .started_file import StartedFile
from .ui.canvas import Canvas
from .ui.lifetime import SceneWidgets

if TYPE_CHECKING:
    from ..game import Game
    from ..game_scene import Scene

TRUST_IT = "Run it if you trust it"


class InputLog(Protocol):
    """A recorder or a replayer. All that reaches a game from outside passes through it."""

    def before_tick(self) -> None: ...

    def after_tick(self) -> None: ...

    def read_save(self, path: Path) -> bytes | None: ...

    def close(self) -> None: ...


class Session:
    """Owns the levels of a game, and its input, sounds, messages, saves and scripts."""

    def __init__(
        self,
        scene: Any,
        rate: float | None,
        kernels: Kernels,
        scripts: str,
        seed: int,
        game: Game,
        make_handle: Callable[[Level], Scene],
        make_api: Callable[[Session], ScriptApi],
        make_bricks: Callable[[Level], LevelBricks],
    ) -> None:
        self.kernels, self._make_api, self.make_bricks = kernels, make_api, make_bricks
        self.game, self.make_handle = game, make_handle
        ensure_registered()
        self._report = import_linked()
        self.home_scene = scene  # Where play began, in the open file.
        self.begin_with(scene, None)
        self.allows_scripts = blender_trusts_file() if scripts == "auto" else scripts == "run"
        self.is_stepping = self.has_ended = self.is_closed = False
        self.tick, self.real_time, self.time_scale = 0, 0.0, 1.0
        self.errors, self.audio, self.rng = ErrorLog(), Audio(self), Rng(seed)
        self.save: SaveOnDisk | SaveInMemory = SaveOnDisk()
        self.input_log: InputLog | None = None
        self.profiler = Profiler()
        self.global_dict: dict[Any, Any] = {}
        self.libraries = Libraries()
        self.sent: list[Message] = []  # In this tick.
        self.received = Inbox()  # Sent in the last one.
        # Scripts set the first two for the viewport, which fills in the third.
        self.exit_key = self.settings.exit_key
        self.overlay_requests: dict[str, bool] = {}
        self.frame_rate: float | None = None
        self.before_close: list[Callable[[], None]] = []  # While its scenes are still there.
        # Each is called once new levels are built, and before the old ones close.
        self.on_levels_changed: list[Callable[[], None]] = []
        self.after_tick: list[Callable[[], None]] = []  # After the level changes.
        self.levels: list[Level] = []  # From the back to the front.
        self._runner: ScriptRunner | None = None
        self.level_changes: list[Callable[[], None]] = []  # Due at the end of the tick.
        self._materials = PlayMaterials()  # Scripts keep their nodes from scene to scene.
        self._skipped = self._skip_drivers(scene) if scripts == "skip" else None
        self.canvas = Canvas(self)
        file_handlers.watch(self)
        try:
            self.main = self._convert(scene, rate)
        except BaseException:
            self._release()
            raise
        runtime = self.main.runtime
        self.levels, self.rate = [self.main], runtime.clock.rate
        self._home_layer = runtime.converted.view_layer
        self.tick_input = TickInput(PendingInput(runtime.cameras.size), self.rate)
        self.input = Input(self.tick_input)
        self.begin_input()
        SceneWidgets(self, self.canvas)  # It subscribes to the changes of levels.

    @property
    def current(self) -> Level:
        """The level whose script is running, or else the main one."""
        return (self._runner and self._runner.level) or self.main

    @property
    def is_in_script(self) -> bool:
        return bool(self._runner and self._runner.level)

    def script_callback(self, owner: str, what: str, function: Any) -> Any:
        """What to call for a user's function. One that a script gave runs as that script does."""
        if not (self._runner and self._runner.level and callable(function)):
            return function
        level = self._runner.level
        level.callbacks.add(callback := ScriptCallback(self._runner, level, owner, what, function))
        return callback

    def begin_with(self, scene: Any, started: StartedFile | None) -> None:
        """Make it the game's first scene, whose settings hold for all. `started` is its file."""
        self.first_scene, self.started, self.settings = scene, started, read_scene(scene)
        self.engine = ENGINES[self.settings.engine]

    def begin_input(self) -> None:
        """Take the first scene's input settings, and the actions of all the scenes of its file."""
        scenes = dict.fromkeys((self.first_scene, *self.scenes().values()))
        self.tick_input.begin_game(self.settings, scenes, self._report)

    def scenes(self) -> dict[str, Any]:
        """The scenes that the game can put in play, by name."""
        scenes = self.started.scenes if self.started else users_scenes()
        return {scene.name: scene for scene in scenes}

    def scene_named(self, name: Any) -> Any:
        scenes = self.scenes()
        if not (isinstance(name, str) and name in scenes):
            known = ", ".join(f'"{each}"' for each in scenes)
            raise NotFoundError(f"The file has no scene {name!r:.80}; it has {known}")
        return scenes[name]

    def full_path(self, path: Any) -> str:
        """A relative path, with or without //, is from the folder of the file that is playing."""
        if not isinstance(path, str | os.PathLike) or "\0" in (path := os.fspath(path)):
            raise InvalidValueError(f"Expected the path of a file, not {path!r:.80}")
        is_whole = path.startswith("//") or Path(path).is_absolute()
        with self.runner().modules:  # They know which file is playing.
            return converted_copy(expand_path(path if is_whole else f"//{path}"))

    def runner(self) -> ScriptRunner:
        if self._runner is None:
            api, file = self._make_api(self), self.started.file if self.started else None
            self._runner = ScriptRunner(api, self.errors, self.rng, self.end_game, file)
        return self._runner

    def report(self) -> tuple[ReportLine, ...]:
        for level in self.levels:
            self._report.absorb(level.runtime.converted.report)
        return self._report.lines()

    def warn(self, member: str, why: str) -> None:
        """Report, once, something that a script has asked for in vain and can do without."""
        count = len(self._report.lines())
        self._report.add(member, why, "See the bge compatibility page of the manual")
        if len(self._report.lines()) > count:
            warnings.warn(f"{member}: {why}", stacklevel=3)

    def read_save(self, path: Path) -> bytes | None:
        return self.input_log.read_save(path) if self.input_log else self.save.read(path)

    def save_global_dict(self) -> None:
        path = save_game.save_path()
        self.save.write(save_game.content_of(self.global_dict), path)

    def load_global_dict(self) -> bool:
        """Read the saved dictionary. False, with it left as it was, if nothing has been saved."""
        if (content := self.read_save(path := save_game.save_path())) is not None:
            data = save_game.data_of(content, path)
            self.global_dict.clear()
            self.global_dict.update(data)
        return content is not None

    def set_time_scale(self, scale: Any) -> None:
        self.time_scale = VIEWPORT_FIELDS["time_scale"].checked("The game", "time_scale", scale)

    def begin_tick(self) -> None:
        self.tick += 1
        self.real_time += 1.0 / (self.rate * self.time_scale)
        self.tick_input.advance()
        if self.sent or self.received:
            self.received, self.sent = Inbox(self.sent), []

    def finish_scripts(self) -> None:
        for level in self.levels if self._runner else ():
            if self._runner and level.is_open:
                level.begin_drawing("tick")
                self._runner.api.after_tick(level)
        for level in self.levels:
            level.runtime.edits.apply()

    def change_levels(self) -> None:
        changes, self.level_changes = self.level_changes, []
        for change in changes:
            if not (self.has_ended or self.is_closed):
                change()

    def end_tick(self) -> None:
        self.audio.update()
        if self.input_log and not self.is_closed:
            self.input_log.after_tick()
        for listener in tuple(self.after_tick):
            if not self.is_closed:
                listener()

    def after_draw(self, level: Level) -> None:
        if self._runner and level.is_open:
            level.begin_drawing("frame")
            with self.rng.unseeded():
                self._runner.api.after_draw(level)

    def build_level(self, scene: Any) -> Level:
        """Convert a scene in the middle of a game. `set_levels` puts the result in play."""
        # The window no longer shows the user's scene, nor so which of its layers they chose.
        layer = self._home_layer if scene == self.home_scene else scene.view_layers[0]
        with bpy.context.temp_override(scene=scene, view_layer=layer):
            return self._convert(scene, self.rate)

    def set_levels(self, levels: list[Level], main: Level) -> None:
        """Put these levels in play, and close all others."""
        gone = [level for level in self.levels if level not in levels]
        try:
            self.dispose_scripts(gone)
            self.levels, self.main = levels, main
            for listener in self.on_levels_changed:
                listener()
        finally:
            for level in gone + levels * self.is_closed:
                self._report.absorb(level.runtime.converted.report)
                level.close()

    def end_game(self) -> None:
        self.has_ended = True

    def before_save(self) -> None:
        """Keep the game out of a saved file. With no window it goes on, and remakes its proxies."""
        if self.started or any(level.runtime.display for level in self.levels):
            self.close()
        else:
            for level in self.levels:
                level.runtime.free_proxies()
            for action in keyed_actions():
                action.is_runtime_data = True

    def dispose_scripts(self, levels: list[Level]) -> None:
        """Run the last callbacks of those levels' scripts, while their objects are still there."""
        for level in levels:
            level.components.close()
            if self._runner:
                self._runner.api.before_close(level)

    def close_scripts(self) -> None:
        self.audio.stop()
        if self._runner:
            self._runner.modules.close()
            self._runner = None
            self._materials.drop_kept()

    def close(self) -> None:
        """Close the game. A `dispose` that saves or loads re-enters this, which must finish too."""
        was_closed, self.is_closed = self.is_closed, True
        try:
            if not was_closed:
                self.dispose_scripts(self.levels)
            while self.before_close:
                self.before_close.pop()()
        finally:
            for level in self.levels:
                level.close()
            self.close_scripts()
            self.tick_input.close()
            self._release()
            if self.started:
                self.started.close()
            self.canvas.close()
            log, self.input_log, self.after_tick = self.input_log, None, []
            if log:
                log.close()

    def _skip_drivers(self, scene: Any) -> SkippedDrivers:
        found = list(python_drivers_in_file())
        for name in named_drivers(found):
            self._report.add(Path(bpy.data.filepath).name or scene, f"{name} was skipped", TRUST_IT)
        return SkippedDrivers(block for block, _ in found)

    def _convert(self, scene: Any, rate: float | None) -> Level:
        with self._skipped.converting() if self._skipped else contextlib.nullcontext():
            level = Level(self, scene, rate)
        level.runtime.edits.materials = self._materials
        return level

    def _release(self) -> None:
        self.audio.clips.close()
        self._materials.close()
        if self._skipped:
            self._skipped.close()
        file_handlers.release(self)
