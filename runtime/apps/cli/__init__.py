"""The `playgraph` command: from pip, or inside Blender as `blender -b --command playgraph`."""

import contextlib
import importlib.util
import sys
from argparse import Namespace
from collections.abc import Callable, Sequence

from ...core import errors
from ...core.outputs import OutputError
from .arguments import parse
from .console import Exit, UsageError, blender_silenced, say
from .crashes import enter_child, run_in_child

# The first that an error is an instance of counts.
_EXIT_OF_ERROR = {
    errors.ScriptsRefusedError: Exit.SCRIPTS_REFUSED,
    errors.ScriptError: Exit.SCRIPT_FAILED,
    errors.DivergenceError: Exit.DIVERGED,
    errors.DisagreementError: Exit.ANSWERS_DIFFER,
    errors.InternalError: Exit.INTERNAL_ERROR,
    UsageError: Exit.BAD_ARGUMENTS,
    errors.LoadError: Exit.CANNOT_LOAD,
    errors.NotFoundError: Exit.CANNOT_LOAD,
    OutputError: Exit.CANNOT_WRITE,
    errors.PlaygraphError: Exit.CANNOT_PLAY,
}


def main(argv: Sequence[str] | None = None, inside_blender: bool = False) -> int:
    words = sys.argv[1:] if argv is None else argv
    try:
        arguments = parse(words, inside_blender)
    except SystemExit as stop:
        return int(stop.code or 0)
    is_whole_process = argv is None or inside_blender
    note = enter_child() if is_whole_process else None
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
    except errors.PlaygraphError as error:
        say(f"playgraph: {error}", error=True)
        return next(code for kind, code in _EXIT_OF_ERROR.items() if isinstance(error, kind))
    except KeyboardInterrupt:
        say("playgraph: interrupted", error=True)
        return Exit.INTERRUPTED
    return Exit.PLAYED


def _command(name: str) -> Callable[[Namespace], None]:
    """The command's function, imported late: that starts Blender, which --help can do without."""
    if name == "inspect":
        with blender_silenced():  # Nothing may come before its JSON.
            from .inspecting import inspect
        return inspect
    if name == "bench":
        if not importlib.util.find_spec(".bench", __package__):
            raise UsageError("bench is not in the extension: it comes with the pip package")
        from .bench import bench

        return bench
    from . import demo, importing, running

    return {"run": running.run, "import": importing.import_file, "demo": demo.demo}[name]
