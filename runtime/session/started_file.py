"""Another .blend that a game has started. It is linked, so that the open file stays open."""

import contextlib
from pathlib import Path
from typing import Any

import bpy

from ..blend.convert.blend_file import check_blend
from ..blend.convert.compression import NoZstdError
from ..blend.convert.linked_library import LinkedLibrary
from ..blend.convert.report import Report
from ..blend.legacy.linked import link_and_import, remove_unused
from ..blend.legacy.scene_list import scenes_in
from ..core.errors import LoadError
from .scripts.game_folder import GameFile

_KINDS = ("scenes", "texts", "actions", "meshes", "sounds", "images", "fonts")


class StartedFile:
    """Owns the data-blocks of that file, and of the files whose scenes it links."""

    def __init__(self, path: Path, report: Report) -> None:
        check_blend(path)
        listed: list[tuple[Path, str]] = []
        with contextlib.suppress(NoZstdError):  # Then it starts with the first by name.
            listed = scenes_in(path)
        self.libraries: list[LinkedLibrary] = []
        try:
            scenes: dict[tuple[Path, str], Any] = {}
            for file in dict.fromkeys([path, *(file for file, _ in listed)]):
                library = LinkedLibrary(file, _KINDS, report, link_and_import, keeps_scenes=True)
                self.libraries.append(library)
                scenes |= {(file, name): each for name, each in library.named["scenes"].items()}
            self.scenes: list[Any] = [scenes[each] for each in listed or scenes if each in scenes]
            if not self.scenes:
                raise LoadError(f"Cannot start {path}: it has no scene")
        except BaseException:
            self.close()
            raise
        blocks = set().union(*(each.blocks for each in self.libraries))
        for kind in ("actions", "meshes", "sounds"):  # Scripts also name what the file links.
            linked = {each.name: each for each in getattr(bpy.data, kind) if each in blocks}
            self.libraries[0].named[kind] = linked | self.libraries[0].named[kind]
        own = list(self.libraries[0].named["texts"].values())
        texts = [each for each in bpy.data.texts if each in blocks and each not in own]
        files = [each for each in bpy.data.libraries if each in blocks]
        self.file = GameFile(str(path), own, texts, files)

    def close(self) -> None:
        while self.libraries:
            self.libraries.pop().end()
        remove_unused()
