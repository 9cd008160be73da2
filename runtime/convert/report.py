"""What conversion could not honour."""

from typing import NamedTuple


class ReportLine(NamedTuple):
    """`object` is the name of the object, or of the scene or file if it concerns no one object."""

    object: str
    problem: str
    advice: str

    def __str__(self) -> str:
        return f'"{self.object}": {self.problem}. {self.advice}.'


class Report:
    def __init__(self) -> None:
        self._lines: dict[ReportLine, None] = {}

    def add(self, name: str, problem: str, advice: str) -> None:
        self._lines[ReportLine(name, problem, advice)] = None

    def lines(self) -> tuple[ReportLine, ...]:
        return tuple(self._lines)
