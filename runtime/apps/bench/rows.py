"""A result, and the target that it is held to."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

Style = Literal["speed", "share", "factor"]


class Target(NamedTuple):
    """The limit that a row must keep to, and how the table words it."""

    text: str
    limit: float  # On ours over theirs; with nothing to compare with, on ours itself.


def faster(times: float) -> Target:
    return Target(f"{times:g}x faster", 1 / times)


def within(times: float) -> Target:
    return Target(f"within {times:g}x", times)


def under(percent: float) -> Target:
    return Target(f"under {percent:g}%", percent / 100)


NO_SLOWER = Target("no slower", 1.0)


@dataclass(frozen=True)
class Row:
    """One measurement of one back end, perhaps beside a peer's."""

    title: str
    method: str  # Exactly what is measured.
    kernels: str
    case: str = ""
    ours: float | None = None
    peer: str = ""
    theirs: float | None = None
    target: Target | None = None
    unit: Literal["seconds", "bytes"] = "seconds"
    style: Style = "speed"
    by_size: dict[int, float] = field(default_factory=dict)
    skipped: str = ""  # What is missing.

    @property
    def ratio(self) -> float | None:
        return self.ours / self.theirs if self.ours is not None and self.theirs else None

    @property
    def met(self) -> bool | None:
        value = self.ratio if self.peer else self.ours
        return None if self.target is None or value is None else value <= self.target.limit
