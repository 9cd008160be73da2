"""Finding in Blender the data-blocks that an old file names."""

from typing import Any

import bpy

from .model import Ref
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


class Names:
    """The data-blocks' names at one moment, by which they are found after renaming or undo."""

    def __init__(self) -> None:
        self._ids = {_ref(code, each): each.session_uid for code, each in _everything()}

    def current(self) -> dict[Ref, Any]:
        blocks = {each.session_uid: each for _, each in _everything()}
        return {ref: blocks[uid] for ref, uid in self._ids.items() if uid in blocks}


class Blocks:
    """Resolves the references of the open file, or of one of its libraries."""

    def __init__(self, names: Names, library: Any = None) -> None:
        self._blocks, self.library = names.current(), library
        self._home = file_name(library.filepath) if library else ""

    def present(self, ref: Ref) -> Any:
        return self._blocks.get(ref._replace(library=ref.library or self._home))

    def find(self, ref: Ref) -> Any:
        """The data-block, linked now if need be: Blender links only what it sees a use for."""
        kind = _LISTS.get(ref.code)
        if self.present(ref) is None and self.library and not ref.library and kind in LOOSE:
            libraries: Any = bpy.data.libraries
            path = bpy.path.abspath(self.library.filepath)
            with libraries.load(path, link=True) as (_, wanted):
                setattr(wanted, kind, [ref.name])
            self._blocks[ref._replace(library=self._home)] = getattr(wanted, kind)[0]
        return self.present(ref)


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
