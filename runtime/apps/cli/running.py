"""`playgraph run`."""

import contextlib
import math
import time
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path

from ...blend.convert.blend_file import reading_contents
from ...blend.convert.drivers import disable_python_drivers
from ...blend.convert.file_scripts import scripts_in_file
from ...core.wording import counted
from ...game import Game, main_scene_of, replayer_of
from ...loading import game_of_open_file, load
from ...session.scripts.consent import blender_trusts_file
from .console import Progress, blender_silenced, say, say_list
from .output import source_path
from .run_outputs import RunOutputs
from .trace import Trace, check_trace_path


def run(arguments: Namespace) -> None:
    path = source_path(arguments.file, "blender -b FILE --command playgraph run")
    if arguments.trace:
        check_trace_path(arguments.trace)
    outputs = RunOutputs(arguments)
    names = "scene", "rate", "kernels", "seed", "replay"
    options = {name: getattr(arguments, name) for name in names}
    # What scripts print is theirs to print.
    silence = contextlib.nullcontext() if arguments.scripts == "run" else blender_silenced()
    with silence, reading_contents(path):
        # Blender grants a file its scripts only as it opens it.
        if arguments.file or (arguments.scripts == "run" and scripts_in_file()):
            game = load(path, arguments.scripts, **options)
        else:
            disable_python_drivers()  # Baking has Blender evaluate the user's scene again.
            game = game_of_open_file(arguments.scripts, ran_texts=blender_trusts_file(), **options)
    outputs.at_first_tick(game)
    play(game, arguments.ticks, arguments.trace, outputs.at_last_tick)
    outputs.write()


def play(
    game: Game,
    ticks: int | None,
    trace_path: Path | None,
    at_last_tick: Callable[[Game], None] = lambda game: None,
) -> None:
    """Play a game for some ticks, close it, and say how it went."""
    scene, clock = main_scene_of(game).converted.scene, main_scene_of(game).clock
    if ticks is None and (replayer := replayer_of(game)):
        ticks = len(replayer.recording.ticks)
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
        count, seconds = len(game.objects), time.perf_counter() - started
        at_last_tick(game)
    say_list("Not honoured:", game.report)
    say(
        f'Played "{scene.name}"{" to its end," * game.ended} for {counted(game.tick, "tick")} '
        f"({game.time:.2f} s at {game.rate:g} Hz) "
        f"in {seconds:.2f} s: {counted(count, 'object')}, {game.kernels} kernels, "
        f"{counted(len(game.report), 'report line')}."
    )
    if replayer := replayer_of(game):
        say(f"{replayer.outcome()}.")
    if trace_path:
        say(f"Wrote the trace to {trace_path}")
