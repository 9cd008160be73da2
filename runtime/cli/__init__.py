"""The `playgraph` command: from pip, or inside Blender as `blender -b --command playgraph`."""

import sys
from collections.abc import Sequence

from ..errors import LoadError, NotFoundError, PlaygraphError, ScriptsRefusedError
from .arguments import parse
from .console import Exit, OutputError, say


def main(argv: Sequence[str] | None = None, inside_blender: bool = False) -> int:
    try:
        arguments = parse(sys.argv[1:] if argv is None else argv, inside_blender)
    except SystemExit as stop:
        return int(stop.code or 0)
    from . import commands  # Starts Blender, which --help can do without.

    try:
        getattr(commands, arguments.command)(arguments)
    except PlaygraphError as error:
        say(f"playgraph: {error}", error=True)
        return _exit_code(error)
    except KeyboardInterrupt:
        say("playgraph: interrupted", error=True)
        return Exit.INTERRUPTED
    return Exit.PLAYED


def _exit_code(error: PlaygraphError) -> Exit:
    if isinstance(error, ScriptsRefusedError):
        return Exit.SCRIPTS_REFUSED
    if isinstance(error, LoadError | NotFoundError):
        return Exit.CANNOT_LOAD
    return Exit.CANNOT_WRITE if isinstance(error, OutputError) else Exit.CANNOT_PLAY
