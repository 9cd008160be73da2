"""The part of `bge.logic` that loads other .blend files into a scene."""

from pathlib import Path
from typing import Any

from ...core.errors import InvalidValueError, NotFoundError
from ...scene.edits.edits import Edits
from ...session.level import Level
from ...session.scripts.game_folder import converted_copy
from ...session.scripts.paths import expand_path
from .mesh import KX_Mesh, find_mesh
from .scene import KX_Scene
from .scene_adapter import SceneAdapter
from .session_adapter import SessionAdapter
from .unsupported import NotOfferedError


class KX_LibLoadStatus:
    """The result of `LibLoad`. Nothing loads in the background, so it is always finished."""

    __slots__ = ("_adapter", "_on_finish", "libraryName")

    finished, progress, timeTaken = True, 1.0, 0.0

    def __init__(self, adapter: SceneAdapter, name: str) -> None:
        self._adapter, self.libraryName = adapter, name
        self._on_finish: Any = None

    @property
    def onFinish(self) -> Any:
        return self._on_finish

    @onFinish.setter
    def onFinish(self, callback: Any) -> None:
        """Have it called at the end of this tick."""
        self._on_finish = callback
        if callback is not None:
            self._adapter.callbacks["onFinish"].append(lambda: callback(self))


class _TakenError(InvalidValueError, KeyError):
    """The old engine's was a KeyError, which scripts catch."""


class _NewMeshes:
    """What `LibNew` has made."""

    def __init__(self, edits: Edits, sources: list[Any]) -> None:
        self._edits = edits
        self.meshes = list(map(edits.new_mesh, sources))

    def free(self) -> None:
        for mesh in self.meshes:
            self._edits.free_mesh(mesh)


class Libraries:
    """The libraries that are loaded. Each public member is one of `bge.logic`."""

    def __init__(self, adapter: SessionAdapter) -> None:
        self._adapter, self._session = adapter, adapter.session
        self._loaded = adapter.session.libraries

    def LibLoad(
        self,
        blend: str,
        type: str,
        data: bytes | None = None,
        load_actions: bool = False,
        verbose: bool = False,
        load_scripts: bool = True,
        asynchronous: bool = False,
        scene: Any = None,
    ) -> KX_LibLoadStatus:
        if data is not None:
            raise NotOfferedError("bge.logic.LibLoad with data is not offered: give a file's path")
        path, level = _full_path(blend), self._level_of(scene)
        self._loaded.load(level, path, type, load_actions, load_scripts)
        return KX_LibLoadStatus(self._adapter.adapter_of(level), path)

    def LibNew(self, name: str, type: str, data: list[str]) -> list[KX_Mesh]:
        """Make a library of copies of the named meshes, as those are in the file."""
        if type != "Mesh" or not (isinstance(name, str) and isinstance(data, list)):
            raise InvalidValueError(
                f'LibNew takes a name, "Mesh" and a list of names, not {(name, type, data)!r:.80}'
            )
        if name in self.LibList():
            raise _TakenError(f'LibNew: there is a library "{name}" already; LibFree it first')
        level = self._session.current
        adapter, sources = self._adapter.adapter_of(level), []
        for each in data:
            try:
                sources.append(find_mesh(adapter, str(each)))
            except NotFoundError as error:
                self._session.warn("bge.logic.LibNew", f"{error}, so it is left out")
        self._loaded.add(level, name, library := _NewMeshes(level.runtime.edits, sources))
        return [KX_Mesh(adapter, mesh) for mesh in library.meshes]

    def LibFree(self, name: str) -> bool:
        """Unload it. False if it was not loaded."""
        path = name if name in self.LibList() else _full_path(name)
        if is_loaded := path in self.LibList():
            self._loaded.free(path)
        return is_loaded

    def LibList(self) -> list[str]:
        return self._loaded.names()

    def _level_of(self, scene: Any) -> Level:
        if scene is None:
            return self._session.current
        name = scene.name if isinstance(scene, KX_Scene) else scene
        for level in self._session.levels:
            if level.name == name:
                return level
        raise NotFoundError(f"LibLoad: no scene {name!r} is playing")


def _full_path(path: Any) -> str:
    if not isinstance(path, str | Path):
        raise InvalidValueError(f"A library is named by the path of its .blend, not by {path!r}")
    return converted_copy(expand_path(str(path)))
