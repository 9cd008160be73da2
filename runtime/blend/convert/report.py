"""What conversion could not honour."""

from typing import Any, NamedTuple


class _Fields(NamedTuple):
    object: str
    problem: str
    advice: str


class ReportLine(_Fields):
    """`object` is the name of the object, or of the scene or file if it concerns no one object."""

    _uid = 0  # The `session_uid` of that data-block, if known: unique, unlike a name, and lasting.

    def __str__(self) -> str:
        return f'"{self.object}": {self.problem}. {self.advice}.'


class Report:
    def __init__(self) -> None:
        self._lines: dict[tuple[ReportLine, int], ReportLine] = {}

    def add(self, subject: Any, problem: str, advice: str) -> None:
        """`subject` is a data-block, or just a name."""
        line = ReportLine(getattr(subject, "name", subject), problem, advice)
        line._uid = getattr(subject, "session_uid", 0)
        self._lines[line, line._uid] = line

    def absorb(self, other: "Report") -> None:
        self._lines |= other._lines

    def lines(self) -> tuple[ReportLine, ...]:
        return tuple(self._lines.values())
