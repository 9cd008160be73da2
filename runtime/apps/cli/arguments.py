"""The command's arguments."""

import argparse
import math
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from ...core.checks import SEEDS
from ...core.kernels import BACK_ENDS, CHOICES
from ...core.time.clock import RATES
from .console import Exit, say

# The modules of `bench.cases`. The extension has none of them, and --help must not start Blender.
CASES = (
    "tick", "propagation", "moving", "rays", "cull", "convert", "animation", "characters",
    "followers", "components", "bricks", "spawning", "physics", "viewport", "memory", "drift",
    "scaling", "particles", "hud", "paths", "agents",
)  # fmt: skip
_EXIT_CODES = "exit codes: " + ", ".join(
    f"{code.value} {code.name.lower().replace('_', ' ')}" for code in Exit
)


class _Parser(argparse.ArgumentParser):
    """A parser whose errors are one line."""

    def error(self, message: str) -> NoReturn:
        say(f"{self.prog}: {message}; see {self.prog} --help", error=True)
        raise SystemExit(Exit.BAD_ARGUMENTS)


def parse(argv: Sequence[str], inside_blender: bool) -> argparse.Namespace:
    parser = _Parser(prog="playgraph", description="Play Blender scenes with no window.")
    commands = parser.add_subparsers(dest="command", required=True)

    run = _playing(_command(commands, "run", "Play a .blend, without changing it."))
    run.add_argument("file", type=Path, nargs="?" if inside_blender else None, help="a .blend")
    run.add_argument("--rate", type=_rate, help="ticks per second (default: the scene's setting)")
    run.add_argument("--scene", metavar="NAME", help="default: the one that was active when saved")
    run.add_argument(
        "--scripts",
        choices=("run", "skip", "refuse"),
        default="refuse",
        help="what to do if the file holds Python (default: refuse)",
    )
    run.add_argument(
        "--trace", type=Path, metavar="FILE", help="write every world matrix, one JSON line a tick"
    )
    run.add_argument("--seed", type=_seed, help="of the game's random numbers (default: 0)")
    run.add_argument(
        "--replay", type=Path, metavar="FILE", help="take the input from a recording, to its end"
    )
    run.add_argument(
        "--bake", type=Path, metavar="FILE", help="save the run as keyframes in a new .blend"
    )
    run.add_argument("--screenshot", type=Path, metavar="FILE", help="render the last tick")

    inspect = _command(commands, "inspect", "Print what a .blend would play. Runs no code.")
    inspect.add_argument("file", type=Path, nargs="?" if inside_blender else None, help="a .blend")
    inspect.add_argument("--scene", metavar="NAME", help="default: the active one")
    inspect.add_argument("--json", action="store_true", help="print JSON in place of the text")

    old = _command(commands, "import", "Save a BGE or UPBGE game as a new file for Playgraph.")
    about = "a .blend, or the folder of a whole project"
    old.add_argument("file", type=Path, nargs="?" if inside_blender else None, help=about)
    old.add_argument(
        "--output", "-o", type=Path, metavar="PATH", required=True, help="it must not exist yet"
    )

    demo = _playing(_command(commands, "demo", "Build a demo, play it and save it."))
    demo.add_argument(
        "name",
        nargs="?",
        choices=("relations", "game", "physics", "bricks", "navigation"),
        default="relations",
        help="every kind of parent (the default), a game of components, physics or bricks, or "
        "enemies that find their way",
    )
    demo.add_argument(
        "--output",
        "-o",
        type=Path,
        metavar="FILE",
        help="default: playgraph-demo.blend, or playgraph-NAME.blend for the others, here",
    )

    bench = _command(commands, "bench", "Time Playgraph beside its peers, for some minutes.")
    bench.add_argument(
        "--only",
        action="append",
        choices=CASES,
        metavar="NAME",
        help=f"one of {', '.join(CASES)}; may be repeated (default: all)",
    )
    bench.add_argument(
        "--character",
        type=Path,
        metavar="FILE",
        help="also time a crowd of this .blend's first armature, with two of its actions",
    )
    bench.add_argument("--kernels", choices=BACK_ENDS, help="default: both")
    bench.add_argument("--json", action="store_true", help="print JSON in place of the tables")
    return parser.parse_args(argv)


def _command(commands: "argparse._SubParsersAction[_Parser]", name: str, summary: str) -> _Parser:
    # An abbreviation that works today would break when a flag is added.
    return commands.add_parser(
        name, help=summary, description=summary, epilog=_EXIT_CODES, allow_abbrev=False
    )


def _playing(parser: _Parser) -> _Parser:
    """Add the flags of a command that plays."""
    parser.add_argument("--ticks", type=_ticks, help="default: as long as the scene's frame range")
    parser.add_argument(
        "--kernels", choices=CHOICES, default="auto", help="default: numba if it works, else numpy"
    )
    return parser


def _ticks(text: str) -> int:
    if not (text.isascii() and text.isdigit()):
        raise argparse.ArgumentTypeError(f"must be a whole number from 0, not {text!r}")
    return int(text)


def _seed(text: str) -> int:
    if not (text.isascii() and text.isdigit() and len(text) < 20 and int(text) in SEEDS):
        raise argparse.ArgumentTypeError(f"must be from 0 to {SEEDS[-1]}, not {text!r}")
    return int(text)


def _rate(text: str) -> float:
    try:
        rate = float(text)
    except ValueError:
        rate = math.nan
    if not RATES[0] <= rate <= RATES[1]:
        raise argparse.ArgumentTypeError(f"must be from {RATES[0]:g} to {RATES[1]:g}, not {text!r}")
    return rate
