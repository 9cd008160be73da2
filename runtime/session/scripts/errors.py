"""The log of script errors, in which each is reported once and then counted."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from ...core.errors import ScriptError
from .sources import SourceLine


@dataclass(eq=False)
class ErrorRecord:
    """One script error: the object, the script and the line that it happened in."""

    object: str
    component: str
    location: SourceLine | None
    cause: str
    count: int = 1  # How often it has happened, to this object or its copies.

    @property
    def where(self) -> str:
        at = self.location
        return f"{at.file if at.is_text else Path(at.file).name}, line {at.line}" if at else ""

    @property
    def repeats(self) -> str:
        return f" ({self.count:,} times)" * (self.count > 1)

    def __str__(self) -> str:
        where = f", in {self.where}" if self.location else ""
        return f'"{self.object}", {self.component}{where}: {self.cause}{self.repeats}'


class ErrorLog:
    """Passes each new error to `listener`. With none, a tick's first is raised at its end."""

    def __init__(self) -> None:
        self.listener: Callable[[ErrorRecord, BaseException], None] | None = None
        self._known: dict[tuple[str, str, SourceLine | None, type], ErrorRecord] = {}
        self._pending: Exception | None = None

    @property
    def all(self) -> list[ErrorRecord]:
        return list(self._known.values())

    def add(self, record: ErrorRecord, error: BaseException) -> None:
        key = record.object, record.component, record.location, type(error)
        if self.listener is None and self._pending is None:
            self._pending = as_error(record, error)
        if key in self._known:
            self._known[key].count += 1
        else:
            self._known[key] = record
            if self.listener:
                self.listener(record, error)

    def raise_later(self, error: Exception) -> None:
        """Raise this after the tick, listener or not, unless a script's error came first."""
        self._pending = self._pending or error

    def raise_pending(self) -> None:
        if self._pending:
            error, self._pending = self._pending, None
            raise error


def describe(owner: str, name: str, at: SourceLine | None, error: BaseException) -> ErrorRecord:
    try:
        text = " ".join(str(error.msg if isinstance(error, SyntaxError) else error).split())
    except Exception:  # The script's own class, with a faulty __str__.
        text = ""
    return ErrorRecord(owner, name, at, type(error).__name__ + f": {text}" * bool(text))


def as_error(record: ErrorRecord, cause: BaseException) -> ScriptError:
    error = ScriptError(str(record))
    error.__cause__ = cause
    return error
