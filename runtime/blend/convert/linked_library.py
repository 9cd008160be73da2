"""Data that a game loads from another .blend.

It is linked, not appended: so it keeps its names beside the user's, and Blender leaves it out of a
saved file, since nothing of the user's points to it.
"""

import copy
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import bpy

from ...core.errors import LoadError
from .drivers import python_drivers
from .layers import read_layers
from .references import driver_targets
from .report import Report
from .temporary_ids import TAG, is_temporary, is_valid, remove_blocks

# Blender links a data-block once, however many libraries ask. The user's own links are not here.
_holders: Counter[Any] = Counter()


class LinkedLibrary:
    """The data-blocks of `kinds`, names in `bpy.data`. Its first kind wins a clash of names."""

    def __init__(
        self,
        path: Path,
        kinds: tuple[str, ...],
        report: Report,
        link: Callable[[Path, tuple[str, ...], Report], dict[str, list[Any]]],
        keeps_scenes: bool = False,
    ) -> None:
        """`link` gives the file's data-blocks of those kinds, and may link more."""
        self.purpose = kinds[0]
        before = set(_linked())
        try:
            found = link(path, kinds, report)
        except LoadError:
            remove_blocks(_removable(set(_linked()) - before))
            raise
        fresh = [block for block in _linked() if block not in before]
        scenes = [scene for scene in found.pop("scenes", ()) if TAG not in scene]
        found |= {"scenes": scenes} if keeps_scenes else {}
        self.objects = list(dict.fromkeys(obj for scene in scenes for obj in scene.objects))
        self.in_view = {obj for scene in scenes for obj in _unhidden(scene.view_layers[0])}
        found.setdefault("meshes", [obj.data for obj in self.objects if obj.type == "MESH"])
        self.named = {kind: {each.name: each for each in found[kind]} for kind in found}

        # Blender would save a linked scene, and list it in every window.
        fresh_scenes = [block for block in fresh if isinstance(block, bpy.types.Scene)]
        unwanted = [] if keeps_scenes else fresh_scenes
        kept = [block for block in fresh if block not in unwanted]
        self.blocks = set(kept)
        for block in kept:  # Not the set, whose order would make the report's differ by run.
            _prepare(block, unwanted, report)
        remove_blocks(unwanted)
        listed = (block for blocks in found.values() for block in blocks)
        self.blocks |= _shared([*self.blocks, *self.objects, *listed])
        _holders.update(self.blocks)

    def share(self) -> "LinkedLibrary":
        """Another hold on the same data-blocks, which is ended apart from this one."""
        _holders.update(self.blocks)
        return copy.copy(self)

    def end(self) -> None:
        blocks, self.blocks = self.blocks, set()
        self.objects, self.in_view, self.named = [], set(), {}
        kept = _holders - Counter(blocks)
        _holders.clear()
        _holders.update(kept)
        remove_blocks(_removable(blocks.difference(kept)))


def find_block(libraries: list[LinkedLibrary], kind: str, wanted: Any, user: Any) -> Any:
    """The data-block that `user` means by a block or a name. None if the game has no such one."""
    if not isinstance(wanted, str):
        if is_valid(wanted) and wanted in _holders:
            return wanted if any(wanted in library.blocks for library in libraries) else None
        return wanted if _is_users(wanted) else None
    offers = [library for library in reversed(libraries) if wanted in library.named.get(kind, ())]
    leading = [library for library in offers if library.purpose == kind]
    leading += [library for library in offers if user in library.blocks]
    if not leading and (own := getattr(bpy.data, kind).get(wanted)) and _is_users(own):
        return own
    return (leading or offers)[0].named[kind][wanted] if offers else None


def users_scenes() -> list[Any]:
    """The scenes of the open file, without those that a game has made or linked."""
    return list(filter(_is_users, bpy.data.scenes))


def _is_users(block: Any) -> bool:
    return is_valid(block) and not (is_temporary(block) or block.is_evaluated or block in _holders)


def _linked() -> Iterator[Any]:
    yield from bpy.data.libraries
    for kind in bpy.data.bl_rna.properties if bpy.data.libraries else ():
        if kind.type == "COLLECTION" and kind.identifier != "all_ids":
            yield from (block for block in getattr(bpy.data, kind.identifier) if block.library)


def _unhidden(view_layer: Any) -> list[Any]:
    in_view = read_layers(view_layer).in_view
    return [obj for obj in in_view if not obj.hide_get(view_layer=view_layer)]


def _prepare(block: Any, scenes: list[Any], report: Report) -> None:
    if isinstance(block, bpy.types.Library):
        block[TAG] = True
    elif not isinstance(block, bpy.types.Key):
        block.use_fake_user = True  # To outlast a purge. Linked data is not saved for this.
        for curve in list(python_drivers(block)):
            curve.mute = True
            problem = f"the Python driver of {curve.data_path} is not run in a loaded library"
            report.add(block, problem, "Make it a simple expression")
        for variable, target in list(driver_targets(block)):
            if variable.type == "SINGLE_PROP" and target.id in scenes:
                variable.type = (
                    "CONTEXT_PROP"  # The scene that is played takes the place of its own.
                )


def _shared(wanted: list[Any]) -> set[Any]:
    """Of these blocks and all that they use, those that another library linked first."""
    if not _holders:
        return set()
    uses = defaultdict(list)
    for block, users in bpy.data.user_map(subset=list(filter(is_valid, _holders))).items():
        for user in users:
            uses[user].append(block)
    found, waiting = set(), list(wanted)
    while waiting:
        if (block := waiting.pop()) is not None and block not in found:
            found.add(block)
            waiting += (*uses[block], block.library)
    return {block for block in found if block in _holders}


def _removable(blocks: Iterable[Any]) -> list[Any]:
    """The blocks that need removing. Shape keys go with their owner."""
    return [each for each in blocks if is_valid(each) and not isinstance(each, bpy.types.Key)]
