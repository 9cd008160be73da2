"""The games of one test."""

import os
from collections import defaultdict
from pathlib import Path
from typing import Any

from ...core.errors import InvalidValueError, LoadError
from ...game import FileName
from ...loading import load
from ...session.save_game import SaveInMemory, SaveOnDisk, content_of
from .game import GameUnderTest, under_test

_MOST_SHOWN = 3


class Plays:
    def __init__(self, folders: list[Path]) -> None:
        self._folders = list(dict.fromkeys(folders))
        self._games: list[tuple[str, GameUnderTest]] = []
        self._saves: dict[Path, SaveInMemory] = defaultdict(SaveInMemory)  # By .blend.

    def play(
        self,
        path: FileName,
        scripts: str = "refuse",
        *,
        save: dict[Any, Any] | FileName | None = None,
        **options: Any,
    ) -> GameUnderTest:
        __tracebackhide__ = True
        found = self._find(path) if isinstance(path, str | os.PathLike) else path
        if isinstance(options.get("replay"), str | os.PathLike):
            options["replay"] = self._find(options["replay"])
        if isinstance(options.get("record"), str | os.PathLike):
            options["record"] = self._folders[0] / options["record"]
        if save is not None and options.get("replay") is not None:
            raise InvalidValueError("A replay loads the saved game in its recording: give no save")
        supplied = None if save is None else self._content_of(save)
        self.close()  # Blender has one file open at a time.
        game = under_test(load(found, scripts, **options), self._saves[found.resolve()])
        game._save.content = game._save.content if supplied is None else supplied
        self._games = [*self._games, (found.name, game)][-_MOST_SHOWN:]
        return game

    def states(self) -> list[tuple[str, str]]:
        """A title and a text for each of the latest."""
        return [(f"{name} at tick {game.tick}", game._state()) for name, game in self._games]

    def close(self) -> None:
        if self._games:
            self._games[-1][1].close()

    def _content_of(self, save: Any) -> bytes:
        __tracebackhide__ = True
        if isinstance(save, dict):
            return content_of(save)
        if not isinstance(save, str | os.PathLike):
            raise InvalidValueError(f"save must be a dict or name a saved game, not {save!r:.80}")
        if (content := SaveOnDisk().read(path := self._find(save))) is None:
            raise LoadError(f"There is no {path}")
        return content

    def _find(self, path: FileName) -> Path:
        __tracebackhide__ = True
        if Path(path).is_absolute():
            return Path(path)
        for folder in self._folders:
            if os.path.lexists(folder / path):
                return folder / path
        raise LoadError(f"There is no {Path(path)} in {' or '.join(map(str, self._folders))}")
