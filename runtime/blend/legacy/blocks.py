"""Finding in Blender the data-blocks that an old file names."""

import contextlib
from collections.abc import Container
from typing import Any

import bpy

from ...core.errors import LoadError
from ..convert.blend_file import path_of
from .model import Ref
from .opening import link_game
from .records import file_name

# Blender's letters for each type, and its list in `bpy.data`.
_LISTS = {
    "AC": "actions", "AR": "armatures", "CA": "cameras", "CU": "curves", "GR": "collections",
    "IM": "images", "KE": "shape_keys", "LA": "lights", "LI": "libraries", "MA": "materials",
    "MC": "movieclips", "ME": "meshes", "NT": "node_groups", "OB": "objects", "PA": "particles",
    "SC": "scenes", "SK": "speakers", "SO": "sounds", "TE": "textures", "TX": "texts",
    "VF": "fonts", "VO": "volumes", "WO": "worlds",
}  # fmt: skip
# Bricks and scripts may be their only users.
LOOSE = ("actions", "meshes", "sounds", "texts")
_LINKED = (*LOOSE, "collections", "images", "materials", "objects", "scenes", "textures")
Identity = tuple[int, int]  # Reloading a library keeps a `session_uid`, but not the address.


class Names:
    """The data-blocks' names at one moment, by which they are found after renaming or undo."""

    def __init__(self) -> None:
        self._refs = {each.session_uid: _ref(code, each) for code, each in _everything()}

    def current(self, home: Any) -> dict[Ref, Any]:
        """The data-blocks as one file names them: the open one, or the library `home`."""
        blocks = {}
        for _, block in _everything():
            if (ref := self._refs.get(block.session_uid)) and (ref.library or not home):
                blocks[ref._replace(library="") if home and block.library == home else ref] = block
        return blocks


class Blocks:
    """Resolves the references of the open file, or of one of its libraries."""

    def __init__(self, names: Names, library: Any = None, done: Container[Identity] = ()) -> None:
        """`done` holds the data-blocks that have been imported already."""
        self._blocks, self.library, self._done = names.current(library), library, done

    def present(self, ref: Ref) -> Any:
        """The data-block to write to. None if Blender lacks it, or it has been imported."""
        block = self._blocks.get(ref)
        return None if block is None or identity_of(block) in self._done else block

    def find(self, ref: Ref) -> Any:
        """The data-block, linked now if need be: Blender links only what it sees a use for."""
        kind = _LISTS.get(ref.code, "")
        if ref not in self._blocks and self.library and kind in _LINKED:
            # A file that only game data links from is unknown to Blender. It is looked for here.
            known = (each for each in map(path_of, bpy.data.libraries) if each.name == ref.library)
            own = path_of(self.library)
            path = next(known, own.with_name(ref.library)) if ref.library else own
            self._blocks[ref] = None
            with contextlib.suppress(LoadError):  # The caller reports what is missing.
                self._blocks[ref] = next(iter(link_game(path, {kind: ref.name})[kind]), None)
        return self._blocks.get(ref)


def identity_of(block: Any) -> Identity:
    return block.session_uid, block.as_pointer()


def repair_names() -> None:
    """Convert names from Latin-1, which Blender used until 2.49 and Python cannot read."""
    for _, block in _everything():
        try:
            _ = block.name
        except UnicodeDecodeError:
            block.name = _name(block)


def _name(block: Any) -> str:
    try:
        return str(block.name)
    except UnicodeDecodeError as error:
        return error.object.decode("latin-1")


def _everything() -> list[tuple[str, Any]]:
    return [(code, each) for code, kind in _LISTS.items() for each in getattr(bpy.data, kind)]


def _ref(code: str, block: Any) -> Ref:
    return Ref(code, _name(block), file_name(block.library.filepath) if block.library else "")
