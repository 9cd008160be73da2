"""The conversion report: what could not be honoured, and what to do about it."""

from typing import Any, NamedTuple


class _Fields(NamedTuple):
    """The tuple of a `ReportLine`, which as a subclass can hold more."""

    object: str
    problem: str
    advice: str


class ReportLine(_Fields):
    """One omission. `object` names the object, or else the scene or file that it concerns."""

    _uid = 0

    def __str__(self) -> str:
        return f'"{self.object}": {self.problem}. {self.advice}.'


def uid_of(line: ReportLine) -> int:
    """The `session_uid` of the line's data-block, or 0. Unlike a name, it is unique and lasts."""
    return line._uid


class Report:
    """The lines of a report, in order and without repeats."""

    def __init__(self) -> None:
        self._lines: dict[tuple[ReportLine, int], ReportLine] = {}

    def add(self, subject: Any, problem: str, advice: str) -> None:
        """Add a line about `subject`, which is a data-block or just a name."""
        line = ReportLine(getattr(subject, "name", subject), problem, advice)
        line._uid = getattr(subject, "session_uid", 0)
        self._lines[line, line._uid] = line

    def absorb(self, other: "Report") -> None:
        self._lines |= other._lines

    def lines(self) -> tuple[ReportLine, ...]:
        return tuple(self._lines.values())
