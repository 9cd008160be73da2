"""The import hooks of one play."""

import linecache
import sys
import zipimport
from collections.abc import Sequence
from importlib.abc import Loader
from importlib.machinery import (
    EXTENSION_SUFFIXES,
    BuiltinImporter,
    ExtensionFileLoader,
    FileFinder,
    FrozenImporter,
    ModuleSpec,
    PathFinder,
    SourceFileLoader,
)
from importlib.util import spec_from_file_location
from types import CodeType, ModuleType
from typing import Any

from ...blend.settings import ENGINES, Engine
from .dialect import PREFIX, compile_old, old_module
from .names import NODES_PACKAGE, RESERVED, top_of
from .search_path import SearchPath
from .sources import Script, Sources


class Finder:
    """The meta path finder for a game's texts and folders."""

    def __init__(self, sources: Sources, path: SearchPath, engine: Engine) -> None:
        self.sources, self._path, self._engine = sources, path, engine
        self.found: set[str] = set()  # The names of the modules that are the game's.
        self.declined: set[str] = set()
        self.scripts: dict[str, Script] = {}  # By the file name in their code.
        self.by_module: dict[str, Script] = {}

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = None
        if name in RESERVED:
            return self._standard(name)
        if name.startswith(PREFIX):
            spec = ModuleSpec(name, _OldLoader(self._engine))
        elif path is None:
            added = self._path.added()
            script = self.sources.find(name, added)
            spec = self._spec(name, script, [*self.sources.folders, *added])
        elif top_of(name) in self.found:
            spec = self._spec(name, self.sources.find_in(name, path), path)
        (self.found if spec else self.declined).add(name)
        return spec

    def _standard(self, name: str) -> ModuleSpec | None:
        """Find a reserved module, but not in a folder that a script has put on `sys.path`."""
        own = {*self._path.added(), *self.sources.folders}
        return (
            BuiltinImporter.find_spec(name)
            or FrozenImporter.find_spec(name)
            or PathFinder.find_spec(name, [each for each in sys.path if each not in own])
        )

    def _spec(self, name: str, script: Script | None, folders: Sequence[str]) -> ModuleSpec | None:
        if script is None:
            return next(filter(None, (_not_source(name, folder) for folder in folders)), None)
        if not script.path:
            spec = ModuleSpec(name, None, is_package=True)
            spec.submodule_search_locations = list(script.folders)
            return spec
        self.scripts[script.path] = self.by_module[name] = script
        engine = ENGINES["UPBGE_03"] if top_of(name) == NODES_PACKAGE else self._engine
        return spec_from_file_location(
            name,
            script.path,
            loader=_Loader(name, script, engine),
            submodule_search_locations=list(script.folders) or None,
        )


class _Loader(SourceFileLoader):
    """A loader with no bytecode cache, which goes by whole seconds and would litter the folder."""

    def __init__(self, name: str, script: Script, engine: Engine) -> None:
        super().__init__(name, script.path)
        self._script, self._engine = script, engine

    def get_source(self, fullname: str) -> str:
        return self._script.decoded()

    def get_code(self, fullname: str) -> CodeType:
        return compiled(self._script, self._engine)


class _OldLoader(Loader):
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        name = spec.name.removeprefix(PREFIX).replace("-", ".")
        return old_module(name, self._engine.star_is_product)

    def exec_module(self, module: ModuleType) -> None:
        pass


def compiled(script: Script, engine: Engine) -> CodeType:
    path, content = script.path, script.content
    linecache.cache.pop(path, None)
    if content is not None:
        lines = [line + "\n" for line in content.split("\n")]
        linecache.cache[path] = len(content), None, lines, path
    try:
        if engine.is_old:
            return compile_old(script.source(), path, engine.star_is_product)
        return compile(script.source(), path, "exec", dont_inherit=True)
    except SyntaxError as error:
        error.filename = path  # One about a null byte names no file.
        raise
    except ValueError as error:
        raise SyntaxError(str(error), (path, 1, 0, "")) from None


def _not_source(name: str, folder: str) -> Any:
    """A compiled module in that folder, or any module in that archive."""
    try:
        return zipimport.zipimporter(folder).find_spec(name)
    except zipimport.ZipImportError:
        spec = FileFinder(folder, (ExtensionFileLoader, EXTENSION_SUFFIXES)).find_spec(name)
        return spec if spec and spec.loader else None
