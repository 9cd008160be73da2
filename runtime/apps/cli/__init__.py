"""The `playgraph` command: from pip, or inside Blender as `blender -b --command playgraph`."""

import contextlib
import sys
from argparse import Namespace
from collections.abc import Callable, Sequence

from ...core.errors import (
    DivergenceError,
    InternalError,
    LoadError,
    NotFoundError,
    PlaygraphError,
    ScriptError,
    ScriptsRefusedError,
)
from ...core.outputs import OutputError
from ..bench.agreement import DisagreementError
from .arguments import parse
from .console import Exit, UsageError, blender_silenced, say
from .crashes import run_in_child, settle_as_child


def main(argv: Sequence[str] | None = None, inside_blender: bool = False) -> int:
    words = sys.argv[1:] if argv is None else argv
    try:
        arguments = parse(words, inside_blender)
    except SystemExit as stop:
        return int(stop.code or 0)
    is_whole_process = argv is None or inside_blender
    note = settle_as_child() if is_whole_process else None
    if is_whole_process and not note and getattr(arguments, "file", None):
        return run_in_child(words, arguments, inside_blender)
    code = _outcome(arguments)
    if note:
        with contextlib.suppress(OSError):  # On a full disk, the exit code will do.
            note.write_text(str(code.value))
    return code


def _outcome(arguments: Namespace) -> Exit:
    try:
        _command(arguments.command)(arguments)
    except PlaygraphError as error:
        say(f"playgraph: {error}", error=True)
        return _exit_code(error)
    except KeyboardInterrupt:
        say("playgraph: interrupted", error=True)
        return Exit.INTERRUPTED
    return Exit.PLAYED


def _command(name: str) -> Callable[[Namespace], None]:
    """Imported late, since that starts Blender, which --help can do without."""
    if name == "inspect":
        with blender_silenced():  # Nothing may come before its JSON.
            from .inspecting import inspect
        return inspect
    from . import bench, demo, importing, running

    return {
        "run": running.run,
        "import": importing.import_file,
        "demo": demo.demo,
        "bench": bench.bench,
    }[name]


def _exit_code(error: PlaygraphError) -> Exit:
    if isinstance(error, ScriptsRefusedError):
        return Exit.SCRIPTS_REFUSED
    if isinstance(error, ScriptError):
        return Exit.SCRIPT_FAILED
    if isinstance(error, DivergenceError):
        return Exit.DIVERGED
    if isinstance(error, DisagreementError):
        return Exit.ANSWERS_DIFFER
    if isinstance(error, InternalError):
        return Exit.INTERNAL_ERROR
    if isinstance(error, UsageError):
        return Exit.BAD_ARGUMENTS
    if isinstance(error, LoadError | NotFoundError):
        return Exit.CANNOT_LOAD
    return Exit.CANNOT_WRITE if isinstance(error, OutputError) else Exit.CANNOT_PLAY
