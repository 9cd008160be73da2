"""Long work as a generator that yields between steps, so that ticks can share it."""

from collections.abc import Generator
from typing import TypeAlias, TypeVar

Result = TypeVar("Result")

# Each step yields about how many microseconds it took. That is estimated and never measured, so
# that a replay finishes the work in the same tick.
Steps: TypeAlias = Generator[float, None, Result]


def finished(steps: Steps[Result]) -> Result:
    """Do all of it at once."""
    try:
        while True:
            next(steps)
    except StopIteration as stop:
        return stop.value  # type: ignore[no-any-return]
