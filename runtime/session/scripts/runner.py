"""Runs the scripts of one game, such that a failing one does not stop the others."""

from __future__ import annotations

import contextlib
import sys
from asyncio import CancelledError
from collections.abc import Callable, Iterator
from types import ModuleType
from typing import TYPE_CHECKING, Any, Protocol

from ...blend.settings import Engine
from ...scene.objects import GameObject
from ..rng import Rng
from .errors import ErrorLog, ErrorRecord, describe
from .game_folder import GameFile
from .modules import Modules
from .names import NODES_PACKAGE

if TYPE_CHECKING:
    from ..level import Level

# What a script may raise. An interrupt is the user's, and ends the run.
SCRIPT_EXCEPTIONS = (Exception, SystemExit, GeneratorExit, CancelledError)
_INSTALL = (
    f"they need the package {NODES_PACKAGE}. Run `pip install {NODES_PACKAGE}` with Blender's "
    "Python, or with `--target` and the game's folder. For a game from UPBGE 0.30, copy that "
    "folder from its Logic Nodes add-on instead"
)


def _own_package() -> dict[str, ModuleType]:
    """In the extension, `import playgraph` must give this package, though it has another name."""
    name = __name__.rpartition(".runtime.")[0]
    return {} if name == "playgraph" else {"playgraph": sys.modules[name]}


class ScriptApi(Protocol):
    """`bge`, as the tiers below it see it."""

    modules: dict[str, ModuleType]
    engine: Engine

    def new_component(self, kind: type, obj: GameObject) -> Any: ...

    def proxy_of(self, level: Level, obj: GameObject) -> Any: ...

    def argument(self, value: Any) -> Any:
        """What a component gets for a stored argument, which may be a data-block of the user's."""

    def before_logic(self, level: Level) -> None: ...

    def after_tick(self, level: Level) -> None: ...

    def after_draw(self, level: Level) -> None: ...

    def before_close(self, level: Level) -> None: ...


class ScriptRunner:
    """Runs scripts. It is made for the first one, so that a game with none pays nothing."""

    def __init__(
        self,
        api: ScriptApi,
        errors: ErrorLog,
        rng: Rng,
        end_game: Callable[[], None],
        file: GameFile | None,
    ) -> None:
        self.api, self._errors, self._rng, self._end_game = api, errors, rng, end_game
        self.modules = Modules(api.modules | _own_package(), api.engine, file)
        self.level: Level | None = None  # Whose script is running.

    @contextlib.contextmanager
    def running(self, level: Level) -> Iterator[None]:
        before, self.level = self.level, level
        try:
            with self.modules, self._rng:
                yield
        finally:
            self.level = before

    def report(self, owner: str, what: str, error: BaseException, kind: type | None = None) -> None:
        """Log a script's error. One that no line of a script raised is placed at class `kind`."""
        if isinstance(error, SystemExit) and not error.code:
            self._end_game()
            return
        if isinstance(error, ModuleNotFoundError) and error.name == NODES_PACKAGE:
            self._errors.add(ErrorRecord("The game", "its logic nodes", None, _INSTALL), error)
            return
        at = self.modules.location_of(error) or (kind and self.modules.location_of_class(kind))
        self._errors.add(describe(owner, what, at or None, error), error)


class ScriptCallback:
    """A function that a script has given. An exception ends only that call."""

    def __init__(
        self, runner: ScriptRunner, level: Level, owner: str, what: str, function: Any
    ) -> None:
        self._parts: Any = runner, level, function
        self._owner, self._what = owner, what

    def __call__(self, *args: Any) -> Any:
        if self._parts is None:
            return None
        runner, level, function = self._parts
        with runner.running(level):
            try:
                return function(*args)
            except SCRIPT_EXCEPTIONS as error:
                runner.report(self._owner, self._what, error)
                return None

    def release(self) -> None:
        """Let go of the script. A cycle through a vector that it keeps would never be collected."""
        self._parts = None
