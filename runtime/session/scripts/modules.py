"""One play's imported modules. They are in `sys.modules` only inside `with`, which may nest."""

import ast
import contextlib
import importlib
import itertools
import sys
import traceback
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from ...blend.settings import ENGINES, Engine
from ...core.errors import DestroyedError, NotFoundError
from .dialect import parse_old
from .finder import Finder, compiled
from .game_folder import GameFile, game_folders, started
from .names import NODES_PACKAGE, RESERVED, split_name, top_of
from .search_path import SearchPath
from .sources import Script, SourceLine, Sources, folder_of, names_in, script_of

# Innermost last. Only that one is installed, so a game that steps another shares nothing with it.
_running: list["Modules"] = []


class Modules:
    def __init__(
        self,
        provided: Mapping[str, ModuleType],
        engine: Engine = ENGINES["PLAYGRAPH"],
        file: GameFile | None = None,
    ) -> None:
        """`file` is the .blend that the game has started, if it is not the open one."""
        self._engine, self._file = engine, file
        self._provided = {top_of(name) for name in provided}
        self._own: dict[str, Any] = dict(provided)
        self._path = SearchPath(self._on_path_changed)
        self._candidates: set[str] = {*self._provided, NODES_PACKAGE}  # Top-level names.
        self._is_script: dict[str, bool] = dict.fromkeys(self._provided, True)
        self._hidden: dict[str, Any] = {}
        self._shadowed: tuple[Any, list[str]] = None, []
        self._compiled: dict[Script, CodeType] = {}
        self._foreign_count = 0
        self._saved_no_bytecode = False
        self._is_closed = False

    def __enter__(self) -> None:
        if not _running or _running[-1] is not self:
            if self._is_closed:
                raise DestroyedError("The game is closed, so its scripts cannot run")
            _ = self._finder  # First, since this alone can fail.
            if _running:
                _running[-1].uninstall()
            self.install()
        _running.append(self)

    def __exit__(self, *_: object) -> None:
        _running.pop()
        if not _running or _running[-1] is not self:
            self.uninstall()
            if _running:
                _running[-1].install()

    def load_class(self, name: str) -> type:
        module_name, class_name = split_name(name)
        found = self._load(module_name, class_name)
        if not isinstance(found, type):
            raise NotFoundError(f'"{self._file_of(module_name)}" has no class {class_name}')
        return found

    def load_function(self, name: str) -> Any:
        module_name, function = split_name(name, "function", "module.function")
        if not callable(found := self._load(module_name, function)):
            raise NotFoundError(f'"{self._file_of(module_name)}" has no function {function}')
        return found

    def load_script(self, text: Any) -> Callable[[], None]:
        """A function that runs a text block, or a string, from the top with new globals."""
        script = script_of(text)
        if (code := self._compiled.get(script)) is None:
            self._finder.scripts[script.path] = script
            code = self._compiled[script] = compiled(script, self._engine)
        return lambda: exec(code, {"__name__": "__main__", "__file__": script.path})

    def _load(self, module_name: str, member: str) -> Any:
        with self:
            if top_of(module_name) in RESERVED:
                self._finder.sources.check_name(module_name)
            try:
                module = importlib.import_module(module_name)
            except ModuleNotFoundError as error:
                is_this = f"{module_name}.".startswith(f"{error.name}.")
                if is_this and self.location_of(error) is None:
                    raise self._finder.sources.missing(module_name) from None
                raise
            return getattr(module, member, None)

    def _file_of(self, module_name: str) -> str:
        script = self._finder.by_module.get(module_name)
        return script.location(1).file if script else module_name

    def add_library(self, path: str, texts: Mapping[str, Any], linked: Iterable[Any]) -> None:
        """Add the scripts in and beside a .blend that was loaded in play, after all others.

        `linked` are the libraries that came with it.
        """
        with self:
            sources = self._finder.sources
            folders = [str(Path(path).parent), *game_folders(texts.values())]
            folders += map(folder_of, linked)
            sources.folders = list(dict.fromkeys(sources.folders + folders))
            sources.add_texts(texts.values())
            self._hide_shadowed(set(sources.texts).union(*map(names_in, folders)))

    def location_of(self, error: BaseException) -> SourceLine | None:
        """The innermost line of the game's own scripts that the error passed through."""
        scripts = self._finder.scripts
        frames = traceback.walk_tb(error.__traceback__)
        lines: list[tuple[Any, Any]] = [(frame.f_code.co_filename, line) for frame, line in frames]
        if isinstance(error, SyntaxError):
            lines.append((error.filename, error.lineno))
        found = (scripts[file].location(line) for file, line in reversed(lines) if file in scripts)
        return next(found, None)

    def location_of_class(self, cls: type) -> SourceLine | None:
        script = self._finder.by_module.get(cls.__module__)
        if script is None:
            return None
        with contextlib.suppress(OSError, SyntaxError, ValueError):  # It has changed since.
            for node in ast.walk(parse_old(script.source())):
                if isinstance(node, ast.ClassDef) and node.name == cls.__name__:
                    return script.location(node.lineno)
        return script.location(1)

    def close(self) -> None:
        """Drop the modules. Errors can still be located afterwards."""
        self._is_closed = True
        if self not in _running:
            self._own.clear()

    @cached_property
    def _finder(self) -> Finder:
        """The import hook, made at first use so that a game with no scripts looks for none."""
        sources = Sources(self._file)
        self._candidates |= set(sources.texts).union(*map(names_in, sources.folders)) - RESERVED
        return Finder(sources, self._path, self._engine)

    def install(self) -> None:
        self._path.enter()
        started[:] = [self._file] if self._file else []
        sys.meta_path.insert(0, self._finder)
        self._saved_no_bytecode, sys.dont_write_bytecode = sys.dont_write_bytecode, True
        if not sys.modules.keys().isdisjoint(self._candidates):
            self._hide(self._candidates)
        self._foreign_count = len(sys.modules)
        sys.modules.update(self._own)

    def uninstall(self) -> None:
        modules, finder = sys.modules, self._finder
        names = finder.found.union(self._own)
        self._own = {name: modules.pop(name) for name in names if name in modules}
        if len(modules) > self._foreign_count:
            self._adopt(len(modules) - self._foreign_count)
        if self._hidden:
            modules.update(self._hidden)
            self._hidden = {}
        sys.dont_write_bytecode = self._saved_no_bytecode
        if finder in sys.meta_path:
            sys.meta_path.remove(finder)
        self._path.leave()
        started.clear()
        self._candidates |= self._own.keys()
        if self._is_closed and self not in _running:
            self._own.clear()

    def _hide(self, names: set[str]) -> None:
        """Take out of `sys.modules` whatever has the name of one of the game's modules."""
        taken = {name for name in sys.modules.keys() & names if self._is_own(name)}
        state = len(sys.modules), taken
        if taken and state != self._shadowed[0]:
            within = [name for name in list(sys.modules) if name in taken or top_of(name) in taken]
            self._shadowed = state, within
        for name in self._shadowed[1] if taken else ():
            if name in sys.modules:
                self._hidden[name] = sys.modules.pop(name)

    def _is_own(self, name: str) -> bool:
        if name not in self._is_script and name not in self._own:
            self._is_script[name] = self._finder.sources.find(name, self._path.added()) is not None
        return name in self._own or self._is_script[name]

    def _on_path_changed(self) -> None:
        self._hide_shadowed(set().union(*map(names_in, self._path.added())))

    def _hide_shadowed(self, names: set[str]) -> None:
        names = names - RESERVED - self._provided
        self._candidates |= names
        for name in names:
            self._is_script.pop(name, None)
        before = len(self._hidden)
        self._hide(names - self._finder.found - self._own.keys())
        self._foreign_count -= len(self._hidden) - before

    def _adopt(self, count: int) -> None:
        """Claim those of the newest `sys.modules` entries that a script put there by hand."""
        folders = [*self._finder.sources.folders, *self._path.added()]
        for name in list(itertools.islice(reversed(sys.modules.copy()), count)):
            module, top = sys.modules[name], top_of(name)
            if top in self._own or any(module is each for each in self._own.values()):
                self._own[name] = sys.modules.pop(name)
            elif top not in RESERVED and self._finder.declined.isdisjoint((top, name)):
                file = vars(module).get("__file__") if isinstance(module, ModuleType) else None
                if isinstance(file, str) and any(map(Path(file).is_relative_to, folders)):
                    self._own[name] = sys.modules.pop(name)
