"""The libraries that a game has loaded into its levels, by path."""

from __future__ import annotations

from typing import TYPE_CHECKING, Protocol

from ..core.errors import InvalidValueError
from ..scene.library import Library

if TYPE_CHECKING:
    from .level import Level


class Loaded(Protocol):
    def free(self) -> None: ...


class Libraries:
    """A library ends with the level that it was loaded into."""

    def __init__(self) -> None:
        self._loaded: dict[str, tuple[Level, Loaded]] = {}

    def names(self) -> list[str]:
        self._loaded = {name: each for name, each in self._loaded.items() if each[0].is_open}
        return list(self._loaded)

    def load(
        self, level: Level, path: str, kind: str, actions: bool = True, scripts: bool = True
    ) -> Library:
        if path in self.names():
            raise InvalidValueError(f"The library {path} is already loaded; free it first")
        scripts = scripts and level.session.allows_scripts
        library = Library(level.runtime, path, kind, actions, scripts)
        self.add(level, path, library)
        if scripts:
            level.session.runner().modules.add_library(path, library.texts, library.files)
        return library

    def add(self, level: Level, name: str, library: Loaded) -> None:
        self._loaded[name] = level, library

    def get(self, name: str) -> Loaded | None:
        return self._loaded[name][1] if name in self.names() else None

    def free(self, name: str) -> None:
        self._loaded.pop(name)[1].free()
