"""Importing the game data of the file that Blender has open."""

from __future__ import annotations

from pathlib import Path

import bpy

from ...core.wording import counted
from ..convert.compression import NoZstdError
from ..convert.report import Report
from . import backup
from .blocks import LOOSE, Blocks, Names, repair_names
from .linked import import_linked
from .model import OldFile
from .reading import read_old_file
from .storing import store_file

REPORT_TEXT = "Import Report"
# On each scene, so that undo takes it away. It is true of a game, and false of slow parents alone.
_IMPORTED = "_playgraph_imported"


class OldGame:
    """The open file's game data, read on opening, since the first save takes it out of the file."""

    def __init__(self, old: OldFile) -> None:
        self._old, self._names = old, Names()
        objects = old.objects if old.is_game else []
        counts = {
            "logic brick": sum(len(each.bricks) for each in objects),
            "game property": sum(len(each.properties) for each in objects),
            "component": sum(len(each.components) for each in objects),
            "slow parent": sum(bool(each.slow_offset) for each in old.objects),
        }
        held = [counted(number, noun) for noun, number in counts.items() if number]
        *most, last = held + ["physics settings"] * old.is_game
        self.contents = f"{', '.join(most)} and {last}" if most else last

    @classmethod
    def read(cls, path: Path, is_part: bool = False) -> OldGame | None:
        """Read the file that has just been opened. None if it is no game, nor a part of one."""
        if (old := read_old_file(path, is_part)) and is_part:
            old = old._replace(is_game=True)
        return cls(old) if old and old.has_game_data else None

    def store(self) -> Report:
        """Store it as settings, once, and return what is not carried over."""
        report = Report()
        if is_imported():
            return report
        repair_names()
        store_file(self._old, Blocks(self._names), report)
        for scene in bpy.data.scenes:
            if not scene.library:
                scene[_IMPORTED] = self._old.is_game
        for kind in LOOSE if self._old.is_game else ():
            for block in getattr(bpy.data, kind):
                if not block.users and not block.library:
                    block.use_fake_user = True
        return report


def is_imported() -> bool:
    return any(each.get(_IMPORTED) is not None for each in bpy.data.scenes if not each.library)


def import_for_play() -> Report:
    """Import the game data of the open file and its libraries. The libraries' cannot be saved."""
    is_due = bpy.data.filepath and not is_imported()
    game, report = None, Report()
    try:
        game = OldGame.read(Path(bpy.data.filepath)) if is_due else None
    except NoZstdError as error:
        name = Path(bpy.data.filepath).name
        report.add(name, str(error), "If it is a UPBGE game, install that to play its game data")
    if game:  # A script may go on to save it, with the extension off.
        backup.register()
        report = game.store()
    report.absorb(import_linked())
    return report


def import_for_saving(game: OldGame) -> Report:
    """Import a game, and list what is not carried over in a text that is saved with the file."""
    if is_imported():
        return Report()
    report = game.store()
    if lines := report.lines():
        bpy.data.texts.new(REPORT_TEXT).write("".join(f"{line}\n" for line in lines))
    return report
