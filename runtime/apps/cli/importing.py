"""`playgraph import`."""

import shlex
from argparse import Namespace

import bpy

from ...blend.convert.blend_file import open_blend, reading_contents
from ...blend.convert.file_scripts import attached_scripts, scripts_in_file
from ...blend.convert.report import Report
from ...blend.legacy.importing import OldGame, import_for_saving, is_imported
from ...blend.settings import ensure_registered
from ...session.scripts.game_folder import keep_game_folder
from .console import blender_silenced, say, say_list
from .output import new_blend_path, save_copy, source_path


def import_file(arguments: Namespace) -> None:
    source = source_path(arguments.file, "blender -b --command playgraph import FILE")
    path = new_blend_path(arguments.output)
    with blender_silenced(), reading_contents(source):
        ensure_registered()  # Or Blender warns of the bricks in a file that was imported before.
        open_blend(source, run_scripts=False)
        game = OldGame.read(source)
        report = import_for_saving(game) if game else Report()
        has_scripts = bool(scripts_in_file())
        # A linked file's bricks are read only in play, and may run scripts of this folder too.
        has_logic = attached_scripts() or bpy.data.libraries
    if needs_folder := has_logic and not path.parent.samefile(source.parent):
        keep_game_folder()
    save_copy(path)
    say_list("Not carried over:", report.lines())
    if game:
        say(f"Imported {game.contents} from {source}.")
    elif is_imported():
        say(f"{source} has been imported already, so nothing was added.")
    else:
        say(f"{source} holds no game data of BGE or UPBGE, so nothing was imported.")
    if needs_folder:
        say(f"It goes on using the scripts and other files in {source.absolute().parent}")
    consent = " --scripts run" * has_scripts
    say(f"Saved {path}. To run it with no window: playgraph run {shlex.quote(str(path))}{consent}")
