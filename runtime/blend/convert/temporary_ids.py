"""The temporary data-blocks of a game: all are made here, so that all can be removed."""

from collections.abc import Iterable
from typing import Any

import bpy

from ..settings import drop_components
from ..versions import GREASE_PENCILS
from .rigid_bodies import BodyCopier, is_in_simulation

# Marks them, so that any which outlive their game (in a crash file, or another script's undo
# step) can be told from the user's own. On a scene, its value is the name of the one played.
TAG = "playgraph_temporary"
_KINDS = (
    "scenes", "objects", "collections", "actions", "meshes", "curves", "metaballs", "lattices",
    "armatures", "cameras", "lights", "lightprobes", "speakers", "materials", "worlds", "textures",
    "node_groups", "particles", "volumes", "pointclouds", "hair_curves", *GREASE_PENCILS,
    "images", "fonts", "sounds", "texts", "libraries",
)  # fmt: skip


class TemporaryIds:
    """Owns temporary data-blocks, and removes them together."""

    def __init__(self) -> None:
        self._blocks: dict[int, Any] = {}
        self._bodies: BodyCopier | None = None

    def own(self, block: Any) -> Any:
        block[TAG] = True
        # Some objects are in no scene, and must outlast a purge. All go before a save.
        block.use_fake_user = isinstance(block, bpy.types.Object)
        self._blocks[id(block)] = block
        return block

    def copy(self, block: Any) -> Any:
        if is_in_simulation(block) and not is_temporary(block):
            self._bodies = self._bodies or BodyCopier(self.own)
            return self.own(drop_components(self._bodies.copy(block)))
        return self.own(drop_components(block.copy()))

    def blocks(self) -> set[Any]:
        return set(self._blocks.values())

    def empty(self, name: str) -> Any:
        return self.own(bpy.data.objects.new(name, None))

    def remove(self, blocks: Iterable[Any]) -> None:
        remove_blocks([self._blocks.pop(id(block)) for block in blocks])

    def clear(self) -> None:
        clear_together([self])

    def _disown(self) -> list[Any]:
        blocks, self._blocks, self._bodies = list(self._blocks.values()), {}, None
        return blocks


def clear_together(owners: Iterable[TemporaryIds]) -> None:
    """Clear several owners at once: each removal walks the whole file, however small."""
    remove_blocks([block for temp_ids in owners for block in temp_ids._disown()])


def is_valid(block: Any) -> bool:
    """Whether a data-block still exists: Blender may have freed it."""
    try:
        return bool(block.name_full)
    except ReferenceError:
        return False


def is_temporary(block: Any) -> bool:
    return TAG in block and not block.library


def sweep() -> None:
    """Remove every temporary data-block. Only for when no game is open."""
    # Play copies need no scene of ours, and are never saved, but an undo step keeps them.
    with_copies = (*bpy.data.objects, *bpy.data.meshes, *bpy.data.materials)
    if any(map(is_temporary, (*bpy.data.scenes, *(e for e in with_copies if e.is_runtime_data)))):
        blocks = [block for kind in _KINDS for block in getattr(bpy.data, kind)]
        remove_blocks([block for block in blocks if is_temporary(block)])


def remove_blocks(blocks: list[Any]) -> None:
    blocks = [block for block in blocks if is_valid(block)]
    scenes = [block for block in blocks if isinstance(block, bpy.types.Scene)]
    others = [block for block in blocks if not isinstance(block, bpy.types.Scene)]
    if scenes:  # First: unlinking each object from a scene that is about to go is quadratic.
        _look_away_from(scenes)
        bpy.data.batch_remove(scenes)  # `scenes.remove` crashes where the context has no window.
    if others:  # This walks the user's objects for each of ours, but so does `objects.remove`.
        bpy.data.batch_remove(others)


def _look_away_from(scenes: list[Any]) -> None:
    for manager in bpy.data.window_managers:
        for window in manager.windows:
            if window.scene in scenes:
                own = [each for each in bpy.data.scenes if not is_temporary(each)]
                played = [each for each in own if each.name == window.scene[TAG]]
                window.scene = (played or own or [bpy.data.scenes.new("Scene")])[0]
