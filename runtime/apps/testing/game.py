"""The game that the `play` fixture gives."""

from collections.abc import Callable
from numbers import Integral
from pathlib import Path
from typing import Any, TypeVar, cast

from ...core.errors import InvalidValueError
from ...game import Game, session_of
from ...game_scene import ObjectOrName
from ...scene.objects import GameObject, Objects
from ...session.save_game import SaveInMemory, data_of
from .relevance import Relevance
from .state import state_text

T = TypeVar("T")


class GameUnderTest(Game):
    _relevance: Relevance
    _save: SaveInMemory
    _last_state: str | None  # As it was closed.

    def __repr__(self) -> str:
        return f"<Game {self.scene_name!r} at tick {self.tick}>"

    def step_until(self, condition: Callable[[], T | None], ticks: int = 600) -> T:
        """Step until `condition()` is true, which may be at once, and return what it gave.

        The test fails if that takes more than `ticks`, or if the game ends first.
        """
        __tracebackhide__ = True
        if not callable(condition):
            raise InvalidValueError(
                f"step_until needs a function, as in lambda: ..., not {condition!r}"
            )
        if not isinstance(ticks, Integral) or ticks < 0:
            raise InvalidValueError(f"ticks must be a whole number from 0, not {ticks!r}")
        first = self.tick
        while not self.ended and self.tick < first + ticks:
            if result := condition():
                return result
            self.step()
        with self._relevance.noting_reads():
            if result := condition():
                return result
        if self.ended:
            raise AssertionError(f"The game ended at tick {self.tick}, before the condition held")
        raise AssertionError(f"The condition did not hold from tick {first} to tick {self.tick}")

    @property
    def objects(self) -> Objects:
        return super().objects if session_of(self).is_in_script else self._relevance.objects

    @property
    def saved(self) -> dict[Any, Any] | None:
        """A copy of the global dictionary in the test's saved game, or None if it has none."""
        content = self._save.content
        return None if content is None else data_of(content, Path("The test's saved game"))

    def spawn(self, template: ObjectOrName, **options: Any) -> GameObject:
        copy = super().spawn(template, **options)
        return copy if session_of(self).is_in_script else self._relevance.note(copy)

    def close(self) -> None:
        self._last_state = self._state()
        super().close()

    def _state(self) -> str:
        if self._last_state is not None:
            return self._last_state
        try:
            return state_text(self, self._relevance)
        except Exception as error:  # What broke the game must not hide the test's own result.
            return f"The state cannot be read: {error!r}"

    def _track_main_scene(self) -> None:
        if not hasattr(self, "_relevance") or self._relevance.runtime is not self._runtime:
            self._relevance = Relevance(self._runtime)


def under_test(loaded: Game, save: SaveInMemory) -> GameUnderTest:
    """Turn a loaded game into a GameUnderTest in place, so that there is one way to load a file."""
    loaded.__class__ = GameUnderTest
    game = cast(GameUnderTest, loaded)
    game._last_state = None
    game._save = session_of(game).save = save  # No script runs before the first tick.
    game._track_main_scene()
    session_of(game).on_levels_changed.append(game._track_main_scene)
    return game
