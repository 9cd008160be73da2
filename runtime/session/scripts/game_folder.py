"""The folder of a game's own files, for a .blend that was imported into another folder.

It is stored as the path of a text, because Blender adjusts that when the file is saved elsewhere,
as it does a texture's. It would not adjust a property.
"""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import bpy

from ...blend.settings.logic_tree.reading import logic_tree
from ...blend.settings.pointers import pointed_to

TEXT_NAME = "Game Folder"
_MARK = "_playgraph_game_folder"
_EXPLANATION = """\
This game was imported from another folder, which is this text's path.
Scripts, and files that they name with //, are looked for beside this .blend and then there.
Delete this text once all of them are here.
"""


class GameFile(NamedTuple):
    """The .blend whose game is playing, which is where its scripts and `//` are looked for."""

    path: str  # Empty until it is saved.
    own_texts: list[Any]
    linked_texts: list[Any]
    libraries: list[Any]


started: list[GameFile] = []  # That of the script that is running, unless it is the open file.


def game_file() -> GameFile:
    if started:
        return started[-1]
    own = [each for each in bpy.data.texts if not each.library]
    linked = [each for each in bpy.data.texts if each.library]
    return GameFile(bpy.data.filepath, own, linked, list(bpy.data.libraries))


def keep_game_folder() -> None:
    """Store the folder of the open file, which is about to be saved in another."""
    text = bpy.data.texts.new(TEXT_NAME)
    text.write(_EXPLANATION)
    text.filepath, text[_MARK] = "//", True
    # So that it comes along when an object whose script is a file is linked or appended.
    for obj in (each for each in bpy.data.objects if not each.library):
        stored, tree = pointed_to(obj, "playgraph"), logic_tree(obj)
        nodes = tree.nodes if tree and not tree.library else ()
        controllers = (node for node in nodes if getattr(node, "field_function", ""))
        for holder in (*(stored.components if stored else ()), *controllers):
            holder.script = holder.script or text


def game_folders(texts: Iterable[Any]) -> list[str]:
    """The game folders that these texts store, if they still exist."""
    folders = []
    for text in (each for each in texts if each.get(_MARK) and each.filepath):
        path = bpy.path.abspath(text.filepath.replace("\\", "/"), library=text.library)
        # The two differ if the .blend was opened through a link.
        spellings = os.path.normpath(path), os.path.realpath(path)
        folders += [*filter(os.path.isdir, spellings)][:1]
    return folders


def folder_holding(relative: str) -> Path:
    """The folder that // stands for in a script's path.

    A file beside the .blend is a converted or edited copy, so it comes first. A folder there may
    hold only such copies, so it comes last.
    """
    own = Path(game_file().path).parent.absolute()
    if (original := _original()) is None or os.path.isfile(own / relative):  # noqa: PTH113
        return own
    is_only_here = os.path.exists(own / relative) and not os.path.exists(original / relative)  # noqa: PTH110
    return own if is_only_here else original


def converted_copy(path: str) -> str:
    """The copy beside the .blend of a file in the game's folder, or else the path itself."""
    if (original := _original()) is None or not Path(path).is_relative_to(original):
        return path
    relative = str(Path(path).relative_to(original))
    return str(folder_holding(relative) / relative)


def _original() -> Path | None:
    """The game's own folder, not that of a game that something was linked from."""
    own = (text for text in game_file().own_texts if not text.library_weak_reference)
    folders = game_folders(own)
    return Path(folders[0]) if folders else None
