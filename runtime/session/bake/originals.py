"""Finds the data-blocks that samples refer to, perhaps long after their game has closed."""

from collections import defaultdict
from pathlib import Path
from typing import Any

import bpy

from ...blend.convert.compression import has_old_layout
from ...blend.convert.report import Report
from ...blend.legacy.linked import import_linked
from ...core.errors import LoadError
from .samples import Ref

# What many objects use at once, and so is animated on the game's own clock.
SHARED_KINDS = ("materials", "node_groups", "textures", "worlds", "particles")
_KINDS = {
    "OBJECT": "objects", "MESH": "meshes", "SCENE": "scenes", "MATERIAL": "materials",
    "NODETREE": "node_groups", "TEXTURE": "textures", "WORLD": "worlds", "PARTICLE": "particles",
}  # fmt: skip


def ref_of(block: Any, is_linked: bool) -> Ref:
    kind = _KINDS[block.id_type]
    if is_linked:
        return Ref(kind, block.name, 0, bpy.path.abspath(block.library.filepath))
    return Ref(kind, block.name, block.session_uid, "")


class Originals:
    """The data-block of each `Ref`. A library's are appended, so the bake needs no other file."""

    def __init__(self, refs: set[Ref], report: Report) -> None:
        kinds = {ref.kind for ref in refs}
        present = {each.session_uid: each for kind in kinds for each in getattr(bpy.data, kind)}
        self.blocks = {ref: present[ref.uid] for ref in refs if ref.uid in present}
        by_library: dict[str, list[Ref]] = defaultdict(list)
        for ref in sorted(refs):
            if ref.library:
                by_library[ref.library].append(ref)
        for library, linked in by_library.items():
            self._append(library, linked)
        for ref in sorted(refs.difference(self.blocks)):
            where = f"can no longer be read from {ref.library}" if ref.library else "was deleted"
            report.add(ref.name, f"it {where}, and is left out", "Restore it, and play again")
        self.refs = {block: ref for ref, block in self.blocks.items()}

    def _append(self, library: str, refs: list[Ref]) -> None:
        asked: dict[str, list[Ref]] = {}
        libraries: Any = bpy.data.libraries
        try:
            is_old = has_old_layout(Path(library))  # Its materials are rebuilt only if linked.
            with libraries.load(library, link=is_old) as (offered, wanted):
                for kind in {ref.kind for ref in refs}:
                    names = set(getattr(offered, kind))
                    asked[kind] = [ref for ref in refs if ref.kind == kind and ref.name in names]
                    setattr(wanted, kind, [ref.name for ref in asked[kind]])
        except (OSError, LoadError):
            return
        if is_old:
            import_linked()
        for kind, found in asked.items():
            pairs = zip(found, getattr(wanted, kind), strict=True)
            self.blocks |= {ref: block for ref, block in pairs if block is not None}
