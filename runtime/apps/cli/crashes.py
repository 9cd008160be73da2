"""Running the command in a child process, to report a file that crashes Blender."""

import contextlib
import ctypes
import os
import signal
import subprocess
import sys
import tempfile
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

from .console import Exit, say

_IN_CHILD = "PLAYGRAPH_IN_CHILD"
_CRASHES = {
    -getattr(signal, name)
    for name in ("SIGSEGV", "SIGABRT", "SIGBUS", "SIGFPE", "SIGILL")
    if hasattr(signal, name)
}
_WINDOWS_FAULTS = 0xC0000000
_GRACE = 1.0  # Seconds for the child to act on an interrupt, if it came from the terminal.
_PR_SET_PDEATHSIG = 1


def enter_child() -> Path | None:
    """Return the file for its exit code if this process is the guarded child, else None."""
    note = os.environ.pop(_IN_CHILD, None)
    if note and sys.platform == "linux":  # A parent that is killed cannot pass that on.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))
    return Path(note) if note else None


def run_in_child(argv: Sequence[str], arguments: Namespace, inside_blender: bool) -> int:
    with contextlib.ExitStack() as stack:
        note = Path(os.devnull)
        with contextlib.suppress(OSError):  # The command works where nothing can be written.
            note = Path(stack.enter_context(tempfile.TemporaryDirectory()), "code")
        code = _run([*_program(inside_blender), *argv], note)
        # Once a Python driver has run, bpy 4.2 crashes as Python ends. The work is done by then.
        if note.exists() and (noted := note.read_text()):
            return int(noted)
    if code in _CRASHES or code >= _WINDOWS_FAULTS:
        advice = "it is damaged, or needs another version of Blender"
        say(f"playgraph: Blender itself crashed on {arguments.file}: {advice}", error=True)
        return Exit.CANNOT_LOAD
    return code if code >= 0 else 128 - code


def _run(command: list[str], note: Path) -> int:
    with subprocess.Popen(
        command,
        env=os.environ | {_IN_CHILD: str(note)},
        close_fds=False,  # An argument may name one, as a shell's >(...) does.
    ) as child:
        previous = signal.signal(signal.SIGTERM, lambda *_: child.terminate())
        try:
            return child.wait()
        except KeyboardInterrupt:
            return _interrupt(child)
        finally:
            signal.signal(signal.SIGTERM, previous)


def _program(inside_blender: bool) -> list[str]:
    if inside_blender:
        import bpy

        # This implies --background, which would print Blender's version among our output.
        return [bpy.app.binary_path, "--command", "playgraph"]
    # With our own path, and not the working folder, where a stranger's scripts may lie.
    code = f"import sys; sys.path[:] = {sys.path!r}; import {__package__} as c; sys.exit(c.main())"
    return [sys.executable, "-P", "-c", code]


def _interrupt(child: "subprocess.Popen[bytes]") -> int:
    try:
        return child.wait(_GRACE)
    except subprocess.TimeoutExpired:
        child.send_signal(signal.SIGINT if os.name == "posix" else signal.SIGTERM)
        return child.wait()
