"""`playgraph import`: of a file with those that it links from, or of a whole folder."""

import contextlib
import os
import shlex
import shutil
from argparse import Namespace
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import bpy

from ...blend.convert.blend_file import check_blend, reading_contents
from ...blend.convert.compression import has_old_layout
from ...blend.convert.file_scripts import attached_scripts, scripts_in_file
from ...blend.convert.report import Report
from ...blend.legacy.importing import OldGame, import_for_saving, is_imported
from ...blend.legacy.opening import open_game
from ...blend.legacy.reading import read_old_file
from ...blend.legacy.relocating import relocate
from ...blend.legacy.repair import old_files_of
from ...blend.settings import ensure_registered
from ...core.errors import LoadError
from ...core.outputs import OutputError, writing
from ...core.wording import counted
from ...session.scripts.game_folder import keep_game_folder
from .console import blender_silenced, say, say_list
from .output import new_blend_path, save_copy, source_path

_NOT_COPIED = (".git", "__pycache__")


class _Converted(NamedTuple):
    """What came of converting one file."""

    game: OldGame | None
    lines: list[str]  # What is not carried over.
    has_scripts: bool
    needs_folder: bool


def import_file(arguments: Namespace) -> None:
    source = source_path(arguments.file, "blender -b --command playgraph import FILE")
    ensure_registered()  # Or Blender warns of the bricks in a file that was imported before.
    if source.is_dir():
        _import_folder(source.resolve(), arguments.output)
    else:
        _import_with_libraries(source, new_blend_path(arguments.output))


def _import_with_libraries(source: Path, path: Path) -> None:
    check_blend(source)
    files = old_files_of(source)
    folder = path.resolve().with_name(f"{path.stem}_libraries")
    targets: dict[Path, Path] = {}
    for library in files[1:] if any(map(_is_game, files)) else ():
        is_taken = folder / library.name in targets.values()
        targets[library] = folder / (f"{len(targets)} " * is_taken + library.name)
    with _new_folder(folder) if targets else contextlib.nullcontext():
        parts = [_convert(old, new, targets.get, is_part=True) for old, new in targets.items()]
        main = _convert(source, path, targets.get, is_part=bool(targets))
    say_list("Not carried over:", [line for each in (main, *parts) for line in each.lines])
    if main.game:
        say(f"Imported {main.game.contents} from {source}.")
    elif is_imported():
        say(f"{source} has been imported already, so nothing was added.")
    else:
        say(f"{source} holds no game data of BGE or UPBGE, so nothing was imported.")
    if targets:
        say(f"Imported {counted(len(targets), 'file')} that it links from, into {folder}")
    if main.needs_folder:
        say(f"It goes on using the scripts and other files in {source.absolute().parent}")
    consent = " --scripts run" * any(each.has_scripts for each in (main, *parts))
    say(f"Saved {path}. To run it with no window: playgraph run {shlex.quote(str(path))}{consent}")


def _import_folder(source: Path, output: Path) -> None:
    folder = output.resolve()
    if folder.is_relative_to(source):
        raise OutputError(f"{output} is inside {source}: choose another --output")
    files = [each for each in sorted(source.rglob("*.blend")) if has_old_layout(each)]
    if not any(map(_is_game, files)):
        raise LoadError(f"{source} holds no game of BGE or UPBGE")

    def moved(path: Path) -> Path | None:
        return folder / path.relative_to(source) if path.is_relative_to(source) else None

    def not_copied(parent: str, names: list[str]) -> list[str]:
        return [each for each in names if each in _NOT_COPIED or Path(parent, each) in files]

    lines = []
    with _new_folder(folder):
        with writing(output, "project"):
            shutil.copytree(source, folder, True, not_copied, shutil.copyfile, dirs_exist_ok=True)
            for copied in (folder, *folder.rglob("*")):
                if not copied.is_symlink():
                    copied.chmod(copied.stat().st_mode | 0o600)  # The original may be read-only.
                elif not moved(target := (source / copied.relative_to(folder)).resolve()):
                    copied.unlink()  # A relative link out of the project would lead nowhere.
                    copied.symlink_to(target)
        for file in files:
            name = file.relative_to(source)
            converted = _convert(file, folder / name, moved, is_part=True, keeps_folder=False)
            lines += [f"{name}: {line}" for line in converted.lines]
    say_list("Not carried over:", lines)
    say(f"Imported {counted(len(files), 'file')} from {source}, and copied the rest, to {output}")


def _convert(
    source: Path,
    path: Path,
    moved: Callable[[Path], Path | None],
    is_part: bool,
    keeps_folder: bool = True,
) -> _Converted:
    """`moved` gives the new place of a file that it uses, or None if that stays."""
    with blender_silenced(), reading_contents(source):
        open_game(source, run_scripts=False)
        game = OldGame.read(source, is_part)
        report = import_for_saving(game) if game else Report()
        has_scripts = bool(scripts_in_file())
        # A linked file's bricks may run scripts of this folder too.
        has_logic = bool(attached_scripts() or bpy.data.libraries)
        relocate(moved)
    if needs_folder := keeps_folder and has_logic and not path.parent.samefile(source.parent):
        keep_game_folder()
    save_copy(path)
    return _Converted(game, list(map(str, report.lines())), has_scripts, needs_folder)


def _is_game(path: Path) -> bool:
    return bool((old := read_old_file(path)) and old.is_game)


@contextlib.contextmanager
def _new_folder(folder: Path) -> Iterator[None]:
    """Make a folder, and remove it again if filling it fails."""
    if os.path.lexists(folder):
        raise OutputError(f"{folder} exists, and nothing is replaced: choose another --output")
    with writing(folder, "project"):
        folder.mkdir()
    try:
        yield
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise
