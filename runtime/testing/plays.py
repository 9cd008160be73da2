"""The games of one test."""

import os
from pathlib import Path
from typing import Any

from ..errors import LoadError
from ..loading import load
from .game import GameUnderTest, under_test

_MOST_SHOWN = 3


class Plays:
    def __init__(self, folders: list[Path]) -> None:
        self._folders = list(dict.fromkeys(folders))
        self._games: list[tuple[str, GameUnderTest]] = []

    def play(
        self, path: str | os.PathLike[str], scripts: str = "refuse", **options: Any
    ) -> GameUnderTest:
        __tracebackhide__ = True
        found = self._find(path) if isinstance(path, str | os.PathLike) else path
        if isinstance(options.get("replay"), str | os.PathLike):
            options["replay"] = self._find(options["replay"])
        if isinstance(options.get("record"), str | os.PathLike):
            options["record"] = self._folders[0] / options["record"]
        self.close()  # Blender has one file open at a time.
        game = under_test(load(found, scripts, **options))
        self._games = [*self._games, (found.name, game)][-_MOST_SHOWN:]
        return game

    def states(self) -> list[tuple[str, str]]:
        """A title and a text for each of the latest."""
        return [(f"{name} at tick {game.tick}", game._state()) for name, game in self._games]

    def close(self) -> None:
        if self._games:
            self._games[-1][1].close()

    def _find(self, path: str | os.PathLike[str]) -> Path:
        __tracebackhide__ = True
        if Path(path).is_absolute():
            return Path(path)
        for folder in self._folders:
            if os.path.lexists(folder / path):
                return folder / path
        raise LoadError(f"There is no {Path(path)} in {' or '.join(map(str, self._folders))}")
