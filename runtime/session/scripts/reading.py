"""Static analysis of a file's scripts: their component classes and `args`, with nothing run."""

import ast
import sys
import warnings
from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import bpy

from ...blend.settings import ENGINES, read_scene
from ...core.errors import NotFoundError
from .dialect import parse_old
from .evaluation import Class, Evaluator, Outside, TooMuchWorkError, Unreadable
from .names import NOT_A_COMPONENT, RESERVED, split_name, top_of
from .scopes import Scope
from .sources import Script, SourceLine, Sources, names_in

# These keep the interface responsive beside a generated script, or in a folder of many projects.
_MAX_SCRIPT_BYTES, _MAX_BYTES = 500_000, 2_000_000
_MAX_MODULES, _MAX_ARGUMENTS, _MAX_CLASSES = 2000, 200, 500
_IGNORED = {"__init__", "__pycache__", "site-packages", "node_modules", "venv"}
_TOO_DEEP = (TooMuchWorkError, RecursionError, MemoryError)


class Description(NamedTuple):
    """What can be told of a component class from its source."""

    args: dict[str, Any]  # The defaults, of which any may be Unreadable.
    location: SourceLine | None = None  # Of the class, or of its script's syntax error.
    problem: str = ""  # Why play would fail.
    is_complete: bool = False  # Whether `args` has every key.


class _Module(NamedTuple):
    """A module as it was read."""

    script: Script | None
    stamp: tuple[int, int] | None
    scope: Scope | None = None
    error: SyntaxError | None = None


class Reader:
    """Reads and caches each script once, so it goes out of date: see `is_current`."""

    def __init__(self) -> None:
        self._sources = Sources()
        self._modules: dict[str, _Module] = {}
        self._described: dict[str, Description] = {}
        self._bytes = 0
        self._is_old = any(ENGINES[read_scene(each).engine].is_old for each in bpy.data.scenes)

    def is_current(self) -> bool:
        sources = Sources()
        return all(
            (script := _locate(sources, name)) == read.script and _stamp(script) == read.stamp
            for name, read in self._modules.items()
        )

    def describe(self, name: str) -> Description:
        if name not in self._described:
            try:
                self._described[name] = self._describe(*split_name(name))
            except NotFoundError as error:
                self._described[name] = Description({}, problem=str(error))
        return self._described[name]

    def offered(self) -> list[str]:
        """The name of each component class in the game's own scripts."""
        found: list[str] = []
        for module in self._own_modules():
            scope, evaluator = self._scope(module), Evaluator(self._scope)
            for name, bindings in scope.bindings.items() if scope else ():
                try:
                    if isinstance(bindings[-1].to, ast.ClassDef) and len(found) < _MAX_CLASSES:
                        is_component = evaluator.member(Outside(module), name).is_component
                        found += [f"{module}.{name}"] * is_component
                except _TOO_DEEP:
                    break
        return sorted(found, key=str.casefold)

    def _describe(self, module: str, name: str) -> Description:
        script, _, scope, error = self._read(module)
        self._sources.check_name(module)
        if script is None:
            raise self._sources.missing(module)
        file = script.text or Path(script.path).name or module
        if error:
            at = script.location(error.lineno)
            return Description({}, at, f'"{file}", line {at.line}: {error.msg}')
        location = script.location(1) if script.path else None
        if scope is None:
            return Description({}, location)
        evaluator = Evaluator(self._scope)
        try:
            found = evaluator.member(Outside(module), name)
            if not isinstance(found, Class):
                is_absent = name not in scope.bindings and not scope.starred
                return Description({}, location, f'"{file}" has no class {name}' * is_absent)
            location = self._location_of(found)
            if found.is_known and not (found.is_component or found.is_object):
                return Description({}, location, f"{name} {NOT_A_COMPONENT}")
            args = evaluator.member(found, "args")
            if not isinstance(args, dict):
                return Description({}, location, is_complete=evaluator.is_plain(args))
            keys = [key for key in args if isinstance(key, str)][:_MAX_ARGUMENTS]
            values = {key: _known(evaluator, args[key]) for key in keys}
            return Description(values, location, is_complete=len(keys) == len(args))
        except _TOO_DEEP:
            return Description({}, location)

    def _location_of(self, found: Class) -> SourceLine | None:
        for script, _, scope, _ in self._modules.values():
            if script and scope and scope.lines is found.scope.lines:
                return script.location(found.line)
        return None

    def _scope(self, module: str) -> Scope | None:
        return None if top_of(module) in RESERVED else self._read(module).scope

    def _read(self, module: str) -> _Module:
        if module not in self._modules:
            if len(self._modules) > 2 * _MAX_MODULES:
                return _Module(None, None)
            script = _locate(self._sources, module)
            read = _Module(script, _stamp(script))
            try:
                read = read._replace(scope=self._parse(module, script) if script else None)
            except SyntaxError as error:
                read = read._replace(error=error.with_traceback(None))
            except (OSError, ValueError, LookupError) as error:
                read = read._replace(error=SyntaxError(str(error)))
            except _TOO_DEEP:
                pass
            self._modules[module] = read
        return self._modules[module]

    def _parse(self, module: str, script: Script) -> Scope | None:
        size = len(script.content or "") or (_stamp(script) or (0, 0))[1]
        if size > _MAX_SCRIPT_BYTES or self._bytes + size > _MAX_BYTES:
            return None
        self._bytes += size
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            tree = (parse_old if self._is_old else ast.parse)(script.source())
        package = module if script.folders else module.rpartition(".")[0]
        return Scope(tree.body, script.decoded().replace("\r", "\n").split("\n"), package, None)

    def _own_modules(self) -> Iterator[str]:
        """The names of the game's own modules, breadth first."""
        tops = set(self._sources.texts).union(*map(names_in, self._sources.folders)) - RESERVED
        tops -= self._sources.former_names
        waiting = deque(sorted(tops, key=lambda name: (name not in self._sources.texts, name)))
        seen: set[Path] = set()  # Links can go round in a circle.
        for _ in range(_MAX_MODULES):
            if not waiting:
                return
            module = waiting.popleft()
            is_own = "." in module or self._sources.find(module)
            if is_own and module.rpartition(".")[2] not in _IGNORED:
                script = self._read(module).script
                for folder in script.folders if script else ():
                    if (real := Path(folder).resolve()) not in seen:
                        seen.add(real)
                        waiting += [f"{module}.{name}" for name in sorted(names_in(folder))]
                yield module


def _locate(sources: Sources, module: str) -> Script | None:
    top, *inner = module.split(".")
    script = sources.find(top)
    if script is None and top:
        script = sources.find_in(top, [each for each in sys.path if isinstance(each, str)])
    for name in inner:
        script = script and sources.find_in(name, script.folders)
    return script


def _stamp(script: Script | None) -> tuple[int, int] | None:
    if script is None or script.content is not None or not script.path:
        return None
    try:
        status = Path(script.path).stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size


def _known(evaluator: Evaluator, value: Any) -> Any:
    if isinstance(value, Outside):
        return Unreadable(value.name)
    is_usable = isinstance(value, Unreadable) or evaluator.is_plain(value)
    return value if is_usable else Unreadable("...")
