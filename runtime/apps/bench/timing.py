"""Medians of contenders that take turns, so that the machine's noise hits them alike."""

import statistics
import sys
import time
from collections.abc import Callable, Hashable, Mapping
from typing import Any, NamedTuple, TypeVar

Key = TypeVar("Key", bound=Hashable)
# On the wall's clock the worst tick is just the one that was interrupted. Windows counts a
# thread's time too coarsely.
own_time = time.perf_counter if sys.platform == "win32" else time.thread_time


class Timed(NamedTuple):
    """A contender: the call to be timed."""

    call: Callable[[], Any]
    before: Callable[[], Any] = lambda: None  # Not timed.
    items: int = 1  # How many things one call does; the result is for one of them.


def repeated(call: Callable[[], Any], times: int) -> Timed:
    """Time the mean of several calls, so that work which is done only now and then counts."""
    return Timed(lambda: [call() for _ in range(times)], items=times)


def medians(contenders: Mapping[Key, Timed], rounds: int, turn: float) -> dict[Key, float]:
    """Seconds per item. In each round, each is called for `turn` seconds, and at least once."""
    for contender in contenders.values():
        seconds_of(contender)  # Compiles, and builds whatever is built on first use.
    times: dict[Key, list[float]] = {key: [] for key in contenders}
    for _ in range(rounds):
        for key, contender in contenders.items():
            end = time.perf_counter() + turn
            times[key].append(seconds_of(contender))
            while time.perf_counter() < end:
                times[key].append(seconds_of(contender))
    return {key: statistics.median(each) for key, each in times.items()}


def seconds_of(contender: Timed) -> float:
    call, before, items = contender
    before()
    started = time.perf_counter()
    call()
    return (time.perf_counter() - started) / items
