"""What the command prints, and how it ends."""

import contextlib
import ctypes
import io
import os
import sys
import time
from collections.abc import Iterator, Sequence
from enum import IntEnum

from ...core.errors import PlaygraphError
from ...core.outputs import OutputError
from ...core.wording import printable


class Exit(IntEnum):
    """The command's exit codes."""

    PLAYED = 0
    CANNOT_PLAY = 1
    BAD_ARGUMENTS = 2
    CANNOT_LOAD = 3
    SCRIPTS_REFUSED = 4
    CANNOT_WRITE = 5
    ANSWERS_DIFFER = 6
    SCRIPT_FAILED = 7
    DIVERGED = 8
    INTERNAL_ERROR = 9
    INTERRUPTED = 130


class UsageError(PlaygraphError):
    """The command was started in a way that it cannot work in."""


def say(line: str, error: bool = False) -> None:
    """Print one line, whatever the names in it hold and whatever the terminal can encode."""
    stream = sys.stderr if error else sys.stdout
    line, encoding = line if line.isprintable() else printable(line), stream.encoding or "utf-8"
    try:
        print(line.encode(encoding, "backslashreplace").decode(encoding), file=stream, flush=True)
    except OSError as failure:
        # Or Python would try what is left again as it exits, and complain.
        os.dup2(nowhere := os.open(os.devnull, os.O_WRONLY), stream.fileno())
        os.close(nowhere)
        if not (error or isinstance(failure, BrokenPipeError)):  # As when `head` has had enough.
            raise OutputError(f"Cannot write the output: {failure.strerror}") from None


def say_list(heading: str, lines: Sequence[object]) -> None:
    if lines:
        say(heading)
    for line in lines:
        say(f"  {line}")


@contextlib.contextmanager
def blender_silenced() -> Iterator[None]:
    """Discard all output. Blender logs from C as it reads and writes; our lines say enough."""
    _flush()
    saved = {number: os.dup(number) for number in (1, 2)}
    nowhere = os.open(os.devnull, os.O_WRONLY)
    try:
        for number in saved:
            os.dup2(nowhere, number)
        with contextlib.redirect_stdout(io.StringIO()):  # Operators print their errors here.
            yield
    finally:
        _flush()
        for number, descriptor in saved.items():
            os.dup2(descriptor, number)
            os.close(descriptor)
        os.close(nowhere)


def _flush() -> None:
    sys.stdout.flush()
    sys.stderr.flush()
    if os.name == "posix":
        ctypes.CDLL(None).fflush(None)


class Progress:
    """A bar on a terminal, once a run has proved long. Blender ships no library for one."""

    _DELAY, _INTERVAL, _WIDTH = 0.5, 0.1, 30

    def __init__(self, total: int) -> None:
        self._total, self._started = total, time.monotonic()
        self._next = self._started + self._DELAY if sys.stderr.isatty() else float("inf")
        self._shown = 0

    def show(self, done: int) -> None:
        if (now := time.monotonic()) < self._next:
            return
        self._next, share = now + self._INTERVAL, done / self._total
        left = (now - self._started) * (1 - share) / share
        bar = "#" * round(share * self._WIDTH)
        self._write(f"[{bar:-<{self._WIDTH}}] {done:,}/{self._total:,} ticks, {left:.0f} s left")

    def clear(self) -> None:
        if self._shown:
            self._write("")

    def _write(self, text: str) -> None:
        print(f"\r{text:<{self._shown}}\r", end="", file=sys.stderr, flush=True)
        self._shown = len(text)
