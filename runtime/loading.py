"""`load`, which opens a .blend and makes a game of it."""

import os
from pathlib import Path
from typing import Any

import bpy

from .blend.convert.blend_file import reading_contents
from .blend.convert.file_scripts import (
    named_attached_scripts,
    named_registered_texts,
    scripts_in_file,
)
from .blend.legacy.importing import import_for_play
from .blend.legacy.opening import open_game
from .blend.settings import ensure_registered
from .core.errors import InvalidValueError, NotFoundError, ScriptsRefusedError
from .core.kernels import load_kernels
from .game import FileName, Game, check_options, main_scene_of
from .session.replay.recording import read_recording
from .session.session import TRUST_IT

_CONSENTS = ("refuse", "run", "skip")
_MAX_NAMED = 5


def load(
    path: FileName,
    scripts: str = "refuse",
    *,
    scene: str | None = None,
    rate: float | None = None,
    kernels: str = "auto",
    seed: int | None = None,
    record: FileName | None = None,
    replay: FileName | None = None,
) -> Game:
    """Open a .blend in place of the current file, and convert its active scene or the named one.

    `scripts` says what to do if the file holds Python: "refuse" it, "run" it or "skip" it. The
    game data of a BGE or UPBGE file is imported, in memory. The other options are `Game`'s.
    """
    if scripts not in _CONSENTS:
        raise InvalidValueError(f"scripts must be one of {', '.join(_CONSENTS)}, not {scripts!r}")
    if not isinstance(path, str | os.PathLike):
        raise InvalidValueError(f"path must name a .blend, not {path!r}")
    if not isinstance(scene, str | None):
        raise InvalidValueError(f"scene must be the name of a scene, not {scene!r}")
    # Checked first, so that a bad option leaves the current file open.
    check_options(rate, seed, record, replay)
    load_kernels(kernels)
    if replay is not None:
        read_recording(Path(replay))
    ensure_registered()  # Or Blender warns of the bricks in the file.
    open_game(Path(path), run_scripts=scripts == "run")
    return game_of_open_file(
        scripts, scene, rate=rate, kernels=kernels, seed=seed, record=record, replay=replay
    )


def game_of_open_file(
    scripts: str, scene: str | None, ran_texts: bool = False, **options: Any
) -> Game:
    """Make a game of the open file. `ran_texts` is whether Blender ran its registered texts."""
    file = Path(bpy.data.filepath).name
    with reading_contents(file):
        not_imported = import_for_play()  # First, since it may bring scripts.
        if scripts == "refuse" and (found := scripts_in_file()):
            more = f" and {len(found) - _MAX_NAMED} more" if len(found) > _MAX_NAMED else ""
            raise ScriptsRefusedError(
                f"{file} holds Python in {', '.join(found[:_MAX_NAMED])}{more}: "
                "give --scripts (in Python, scripts=) as run if you trust it, or as skip"
            )
        if scene is not None and scene not in bpy.data.scenes:
            known = ", ".join(f'"{each.name}"' for each in bpy.data.scenes)
            raise NotFoundError(f'{file} has no scene "{scene}"; it has {known}')
        if scene is None and (replay := options.get("replay")) is not None:
            name = read_recording(Path(replay)).header.scene
            scene = next((each.name for each in bpy.data.scenes if each.name == name), None)
        played = bpy.context.scene if scene is None else bpy.data.scenes[scene]
        game = Game(played, scripts="run" if scripts == "run" else "skip", **options)
        report = main_scene_of(game).converted.report
        report.absorb(not_imported)
        if scripts == "skip":
            texts = named_registered_texts()
            for script in named_attached_scripts() + ([] if ran_texts else texts):
                report.add(file, f"{script} was skipped", TRUST_IT)
            for text in texts if ran_texts else ():
                advice = "Name the file after run, so that Playgraph opens it"
                report.add(file, f"Blender ran {text} as it opened the file", advice)
        return game
