"""Running the scripts of one game, such that a failing one does not stop the others."""

import contextlib
from asyncio import CancelledError
from collections.abc import Callable, Iterator
from types import ModuleType
from typing import Any, Protocol

from ...scene.objects import GameObject
from ..rng import Rng
from .errors import ErrorLog
from .modules import Modules

# What a script may raise. An interrupt is the user's, and ends the run.
SCRIPT_EXCEPTIONS = (Exception, SystemExit, GeneratorExit, CancelledError)


class ScriptApi(Protocol):
    """`bge`, as the parts below it see it."""

    modules: dict[str, ModuleType]

    def new_component(self, kind: type, obj: GameObject) -> Any: ...

    def before_logic(self, level: Any) -> None: ...

    def after_tick(self, level: Any) -> None: ...

    def after_draw(self, level: Any) -> None: ...

    def before_close(self, level: Any) -> None: ...


class ScriptRunner:
    """Made when the first script is needed, so that a game with none pays nothing."""

    def __init__(
        self, api: ScriptApi, errors: ErrorLog, rng: Rng, end_game: Callable[[], None]
    ) -> None:
        self.api, self._errors, self._rng, self._end_game = api, errors, rng, end_game
        self.modules = Modules(api.modules)
        self.level: Any = None  # Whose script is running.

    @contextlib.contextmanager
    def running(self, level: Any) -> Iterator[None]:
        before, self.level = self.level, level
        try:
            with self.modules, self._rng:
                yield
        finally:
            self.level = before

    def report(self, owner: str, what: str, error: BaseException, kind: type | None = None) -> None:
        """`kind` gives the location of an error that arose in no line of a script."""
        if isinstance(error, SystemExit) and not error.code:
            self._end_game()
            return
        location = self.modules.location_of(error) or (
            kind and self.modules.location_of_class(kind)
        )
        self._errors.add(owner, what, location or None, error)
