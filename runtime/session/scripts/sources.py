"""Where a game's scripts are: in texts, and in the folders of the .blend and its libraries."""

import itertools
import os
import sys
from collections.abc import Collection, Iterable
from importlib.machinery import FileFinder, SourceFileLoader
from pathlib import Path
from typing import Any, NamedTuple

import bpy

from ...blend.settings import modules_of
from ...core.errors import NotFoundError
from .dialect import decoded
from .game_folder import GameFile, game_file, game_folders
from .names import NODES_PACKAGE, RESERVED, top_of

# How far to look for a .py file before a folder is taken to hold only textures or the like.
_MAX_FOLDERS = 200


class SourceLine(NamedTuple):
    """A line of a script."""

    file: str  # The name of a text, or an absolute path.
    line: int
    is_text: bool


class Script(NamedTuple):
    """The source of one module: a text block, a file or a folder."""

    path: str  # Its `__file__`. A folder that has no __init__.py has none.
    text: str = ""  # The name of its text block.
    content: str | None = None  # Unless it is to be read from the disk.
    folders: tuple[str, ...] = ()  # Where its submodules are, if it is a package.

    def location(self, line: int | None) -> SourceLine:
        return SourceLine(self.text or self.path, max(line or 1, 1), bool(self.text))

    def source(self) -> str | bytes:
        """The source code. A file's stays bytes, since it may declare its own encoding."""
        if self.content is not None:
            return self.content
        return Path(self.path).read_bytes() if self.path else ""

    def decoded(self) -> str:
        return decoded(self.source())


class Sources:
    """Finds scripts: texts as they are when this is made, and files when they are asked for."""

    def __init__(self, file: GameFile | None = None) -> None:
        file = file or game_file()
        own = [str(Path(file.path).parent)] if file.path else []
        texts, linked = file.own_texts + file.linked_texts, map(folder_of, file.libraries)
        home = [str(Path(bpy.data.filepath).parent)] if bpy.data.filepath else []  # For a level's.
        self.folders = list(dict.fromkeys([*own, *game_folders(texts), *linked, *home]))
        self.texts: dict[str, Script] = {}
        self._unsaved: dict[str, str] = {}
        self.former_names: set[str] = set()  # Of renamed texts, where no other script has them.
        for text in sorted(texts, key=_precedence):
            if text.filepath and text.is_dirty and not (text.library or text.is_modified):
                self._unsaved[_path_of(text)] = _content(text)
        self.add_texts(texts)

    def add_texts(self, texts: Collection[Any]) -> None:
        """Add texts by their names and former names, unless those are taken or are no module's."""
        for text in sorted(texts, key=_precedence):
            module = text.name.removesuffix(".py")
            if module and not {".", "/", "\\"} & set(module) and module not in self.texts:
                self.texts[module] = script_of(text)
        for text in sorted(texts, key=lambda each: -each.users):  # Before a copy of it.
            for module in modules_of(text):
                if module not in RESERVED and not self.find(module):
                    self.texts[module] = script_of(text)
                    self.former_names.add(module)

    def find(self, module: str, more_folders: Iterable[str] = ()) -> Script | None:
        """Find a top-level module."""
        script = self.texts.get(module) or self.find_in(module, [*self.folders, *more_folders])
        if module == NODES_PACKAGE and not (script and script.path):
            return self.find_in(module, [each for each in sys.path if isinstance(each, str)])
        if script and not script.path and not any(map(_holds_python, script.folders)):
            return None
        return script

    def find_in(self, module: str, folders: Iterable[str]) -> Script | None:
        portions: list[str] = []
        for folder in folders:
            # A new finder each time: an old one would miss a file made within the same second.
            spec = FileFinder(folder, (SourceFileLoader, [".py"])).find_spec(module)
            inside = tuple(spec.submodule_search_locations or ()) if spec else ()
            if spec and spec.origin:
                return Script(spec.origin, "", self._unsaved.get(spec.origin), inside)
            portions += inside
        return Script("", folders=tuple(portions)) if portions else None

    def check_name(self, module: str) -> None:
        top = top_of(module)
        if top in RESERVED and (script := self.find(top)):
            what = script.text or Path(script.path or script.folders[0]).name
            what = top if script.folders else what
            raise NotFoundError(f'"{what}" has the name of the built-in module {top}: rename it')

    def missing(self, module: str) -> NotFoundError:
        file = module.replace(".", "/") + ".py"
        text = f'no text "{file}", and ' * ("." not in module)
        if not bpy.data.filepath:
            return NotFoundError(f"There is {text}no folder for {file} until the .blend is saved")
        return NotFoundError(f"There is {text}no file {file} in {' or '.join(self.folders)}")


def script_of(text: Any) -> Script:
    """The script of a text block, or of a string of source code."""
    if isinstance(text, str):
        return Script("<script>", content=text)
    path = Path(_path_of(text.library) if text.library else bpy.data.filepath or "Untitled")
    return Script(str(path / text.name), text.name, _content(text))


def folder_of(library: Any) -> str:
    return str(Path(_path_of(library)).parent)


def names_in(folder: str) -> set[str]:
    """The names in a folder that may be modules."""
    try:
        names = {each.name.removesuffix(".py") for each in Path(folder).iterdir()}
    except (OSError, ValueError):
        return set()
    return {name for name in names if "." not in name}


def text_of_file(path: str) -> Any:
    """The text block in which that file is open, or None."""
    texts = (text for text in bpy.data.texts if text.filepath and not text.library)
    return next((text for text in texts if _path_of(text) == os.path.normpath(path)), None)


def _path_of(block: Any) -> str:
    return os.path.normpath(Path(bpy.path.abspath(block.filepath.replace("\\", "/"))).absolute())


def _precedence(text: Any) -> tuple[bool, bool]:
    return text.library is not None, not text.name.endswith(".py")


def _content(text: Any) -> str:
    try:
        content = str(text.as_string())
    except UnicodeDecodeError as error:
        content = decoded(error.object)
    return content.removeprefix("\ufeff").replace("\r\n", "\n")


def _holds_python(folder: str) -> bool:
    walk = itertools.islice(os.walk(folder), _MAX_FOLDERS)
    return any(name.endswith(".py") for _, _, names in walk for name in names)
