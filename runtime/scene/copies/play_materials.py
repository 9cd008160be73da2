"""The play copies of materials, node groups and images, which all the scenes of a game share."""

from typing import Any

import bpy

from ...blend.convert.dependencies import is_animated
from ...blend.convert.parts import animated_parts
from ...blend.convert.temporary_ids import is_temporary
from .play_copies import HARMLESS, PlayCopy, PlayIds, plain


class PlayMaterial(PlayCopy):
    """A material, node group or image. It is shown once a script asks for more than its name."""

    def __init__(self, materials: "PlayMaterials", original: Any) -> None:
        copy = materials.ids.copy(original)
        for part in animated_parts(copy).values():  # The game writes the values.
            part.animation_data_clear()
        if isinstance(original, bpy.types.Image) and original.is_dirty:  # A copy has only its file.
            copy.pixels[:] = tuple(original.pixels)  # type: ignore[arg-type]
        super().__init__(materials.ids, original, copy)
        self._materials = materials

    def get(self, name: str) -> Any:
        if name not in HARMLESS:
            self._materials.show(self)
        return super().get(name)

    def set(self, name: str, value: Any) -> None:
        self._materials.show(self)
        super().set(name, value)


class PlayMaterials:
    def __init__(self) -> None:
        self.ids = PlayIds()
        # Both by the original's `session_uid`.
        self._copies: dict[int, PlayMaterial] = {}
        self.shown: dict[int, PlayMaterial] = {}  # Those that are drawn in their original's place.
        # Copies of objects and meshes that have left play, by their originals. A script may have
        # kept a part of one, and writing to a freed part would crash Blender.
        self.kept: dict[Any, PlayCopy] = {}
        self.kept_blocks: set[Any] = set()
        self.kept_serial = 0  # Incremented when a scene has ended.

    def drop_kept(self) -> None:
        """Call this once the scripts are gone."""
        blocks, self.kept, self.kept_blocks = self.kept_blocks, {}, set()
        self.ids.remove(blocks)

    def of(self, block: Any, is_shown: bool = False) -> Any:
        """The play copy of a material, node group or image, made if need be."""
        if block is None or is_temporary(plain(block)):
            return block
        copy = self._copy_of(block)
        if is_shown or (not isinstance(block, bpy.types.Image) and is_animated(block)):
            self.show(copy)
        return copy.block

    def shown_for(self, block: Any) -> Any:
        """The play copy that is drawn in place of a data-block, or None."""
        copy = self.shown.get(block.session_uid) if self.shown else None
        return copy and copy.block

    def show(self, copy: PlayMaterial) -> None:
        """Have it drawn from now on, and so all that use it, if it is a node group or an image."""
        if (uid := (original := copy.original).session_uid) in self.shown:
            return
        self.shown[uid], block = copy, plain(copy.block)
        tree = block if isinstance(block, bpy.types.NodeTree) else getattr(block, "node_tree", None)
        for node in tree.nodes if tree else ():
            for name in ("node_tree", "image"):
                if getattr(node, name, None):
                    setattr(node, name, self.of(getattr(node, name)))
        if isinstance(block, bpy.types.NodeTree | bpy.types.Image):
            users = bpy.data.user_map(subset=[original], value_types={"MATERIAL", "NODETREE"})
            for user in users[original]:
                if not is_temporary(plain(user)):
                    self.show(self._copy_of(user))

    def forget(self, blocks: set[Any]) -> None:
        """Remove the copies of a library's data-blocks."""
        uids = [uid for uid, each in self._copies.items() if each.original in blocks]
        self.ids.remove([self._copies.pop(uid).block for uid in uids])
        for uid in uids:
            self.shown.pop(uid, None)

    def close(self) -> None:
        self._copies, self.shown, self.kept, self.kept_blocks = {}, {}, {}, set()
        self.ids.clear()

    def _copy_of(self, block: Any) -> PlayMaterial:
        if block.session_uid not in self._copies:
            self._copies[block.session_uid] = PlayMaterial(self, block)
        return self._copies[block.session_uid]
