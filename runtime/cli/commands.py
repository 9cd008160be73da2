"""`playgraph run` and `playgraph demo`."""

import contextlib
import itertools
import math
import shlex
import time
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path
from typing import Any

import bpy

from ..convert.file_scripts import scripts_in_file
from ..demo import DEMOS, build_demo
from ..errors import LoadError
from ..game import Game
from ..loading import game_of_open_file, load
from .console import Progress, blender_silenced, say
from .keepsakes import Keepsakes
from .output import new_blend_path, save_copy
from .trace import Trace, check_trace_path


def run(arguments: Namespace) -> None:
    if arguments.file is None and not bpy.data.filepath:
        raise LoadError("No file is open: use blender -b FILE --command playgraph run")
    path = arguments.file or Path(bpy.data.filepath)
    if arguments.trace:
        check_trace_path(arguments.trace, path)
    keepsakes = Keepsakes(arguments, path)
    names = "scene", "rate", "kernels", "seed", "replay"
    options = {name: getattr(arguments, name) for name in names}
    # What scripts print is theirs to print.
    with contextlib.nullcontext() if arguments.scripts == "run" else blender_silenced():
        # Blender grants a file its scripts only as it opens it.
        if arguments.file or (arguments.scripts == "run" and scripts_in_file()):
            game = load(path, arguments.scripts, **options)
        else:
            game = game_of_open_file(arguments.scripts, **options)
    keepsakes.at_first_tick(game)
    _play(game, arguments.ticks, arguments.trace, keepsakes.at_last_tick)
    keepsakes.write()


def demo(arguments: Namespace) -> None:
    chosen = DEMOS[arguments.name]
    path = _demo_path(arguments.output, chosen.stem)
    with blender_silenced():
        bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
        build_demo(bpy.context.scene, arguments.name)
    _play(Game(bpy.context.scene, kernels=arguments.kernels, scripts="run"), arguments.ticks, None)
    for area in (area for screen in bpy.data.screens for area in screen.areas):
        if area.type == "VIEW_3D":
            space: Any = area.spaces[0]
            space.region_3d.view_perspective, space.region_3d.view_camera_zoom = "CAMERA", 24
    save_copy(path)
    consent = " --scripts run" * bool(scripts_in_file())
    say(f"Saved {path}: {chosen.about}.")
    say("To watch it, open it in Blender with the Playgraph extension, point at the 3D view and")
    say(f"press P. {chosen.controls}; Esc stops.")
    say(f"To run it with no window: playgraph run {shlex.quote(str(path))} --ticks 600{consent}")


def _demo_path(wanted: Path | None, stem: str) -> Path:
    """Never an existing file: the user may have built on an earlier demo."""
    if wanted is None:
        suffixes = itertools.chain([""], (f"-{number}" for number in itertools.count(2)))
        paths = (Path(f"{stem}{suffix}.blend") for suffix in suffixes)
        return next(path for path in paths if not path.exists())
    return new_blend_path(wanted)


def _play(
    game: Game,
    ticks: int | None,
    trace_path: Path | None,
    at_last_tick: Callable[[Game], None] = lambda game: None,
) -> None:
    scene, clock = game._engine.converted.scene, game._engine.clock
    if ticks is None and game._replayer:
        ticks = len(game._replayer.recording.ticks)
    elif ticks is None:
        ticks = math.ceil((scene.frame_end - scene.frame_start) * game.rate / clock.fps - 1e-6)
    progress, started = Progress(ticks), time.perf_counter()
    with game, contextlib.ExitStack() as stack:
        stack.callback(progress.clear)
        trace = stack.enter_context(contextlib.closing(Trace(trace_path))) if trace_path else None
        for tick in range(ticks + 1):
            if tick:
                game.step()
                progress.show(tick)
            if trace:
                trace.write(game)
            if game.ended:
                break
        count = len(game.objects)
        at_last_tick(game)
    seconds = time.perf_counter() - started
    if game.report:
        say("Not honoured:")
    for line in game.report:
        say(f"  {line}")
    say(
        f'Played "{scene.name}"{" to its end," * game.ended} for {_count(game.tick, "tick")} '
        f"({game.time:.2f} s at {game.rate:g} Hz) "
        f"in {seconds:.2f} s: {_count(count, 'object')}, {game.kernels} kernels, "
        f"{_count(len(game.report), 'report line')}."
    )
    if game._replayer:
        say(f"{game._replayer.outcome()}.")
    if trace_path:
        say(f"Wrote the trace to {trace_path}")


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
