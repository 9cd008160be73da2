"""A library: another .blend, loaded into a running scene until it is freed.

The kind "Scene" merges the objects of its scenes. "Mesh" and "Action" only make those available by
name. The two options are for "Scene": they also load the file's actions, and its `texts`.
"""

import os
from pathlib import Path
from typing import Any

import bpy

from ..blend.convert.linked_library import LinkedLibrary
from ..blend.legacy.linked import link_and_import, remove_unused
from ..core.checks import checked_choice
from ..core.errors import InvalidValueError
from ..core.graph import editing, links
from ..core.kernels.transforms import NONE
from .entities.table import Entity, Group
from .runtime_scene import RuntimeScene

_KINDS = {"Scene": "scenes", "Mesh": "meshes", "Action": "actions"}


class Library:
    def __init__(
        self,
        runtime: RuntimeScene,
        path: str | os.PathLike[str],
        kind: str,
        load_actions: bool = True,
        load_scripts: bool = False,
    ) -> None:
        runtime.check_open()
        if not isinstance(path, str | os.PathLike) or "\0" in str(path):
            raise InvalidValueError(f"A library needs the path of a .blend, not {path!r:.80}")
        kinds = [_KINDS[checked_choice(str(path), "kind", kind, _KINDS)]]
        if kind == "Scene":
            kinds += ["actions"] * bool(load_actions) + ["texts"] * bool(load_scripts)
        self._runtime = runtime
        report = runtime.converted.report
        self._library = library = LinkedLibrary(Path(path), tuple(kinds), report, link_and_import)
        runtime.libraries.append(library)
        self.entities: list[Entity] = []  # As merged, hidden ones too; not their copies.
        try:
            group = Group(runtime.clock.tick, library=library)
            self.entities = runtime.merge(library.objects, library.in_view, group)
        except BaseException:
            for entity in self._living():
                if entity.alive:
                    runtime.spawner.discard(entity)
            self.free()
            raise
        if self.entities:
            runtime.begin_play(self.entities)

    @property
    def texts(self) -> dict[str, Any]:
        """Its text blocks by name, none of which is ever run from here.

        Those that came with what it links from other files are among them, unless it has the name.
        """
        own = self._library.named.get("texts", {})
        linked = (each for each in self._loaded_of(bpy.data.texts) if each.name not in own)
        return own | {each.name: each for each in linked}

    @property
    def files(self) -> list[Any]:
        """Blender's libraries for its own file and for those that it links from."""
        return self._loaded_of(bpy.data.libraries)

    def _loaded_of(self, blocks: Any) -> list[Any]:
        return [each for each in blocks if each in self._library.blocks]

    def free(self) -> None:
        """Destroy its objects and their copies, and remove its data. A second call does nothing."""
        runtime = self._runtime
        # A listener to a destruction may spawn again, free this, or close the game.
        while self._library in runtime.libraries and (living := self._living()):
            self._unparent_others(living)
            for entity in living:
                if runtime.table.is_alive(entity):
                    runtime.spawner.destroy(entity)
        self.entities = []
        if self._library in runtime.libraries:
            runtime.libraries.remove(self._library)
            still_used = (each.blocks for each in runtime.libraries)
            try:
                runtime.forget(self._library.blocks.difference(*still_used))
            finally:
                self._library.end()
                remove_unused()

    def _living(self) -> list[Entity]:
        living = self._runtime.table.living()
        return [entity for entity in living if entity.group.library is self._library]

    def _unparent_others(self, living: list[Entity]) -> None:
        """Unparent, in place, the objects that logic has made children of its own."""
        runtime = self._runtime
        for slot in [each for a in living for each in links.children(runtime.graph.nodes, a.slot)]:
            if (child := runtime.table.by_slot[slot]).group.library is not self._library:
                editing.set_parent(runtime.graph, slot, NONE)
                runtime.attachments.attach(child, None)
