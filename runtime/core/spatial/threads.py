"""Sharing a large batch among the cores."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

# A few milliseconds of rays. Fewer would not repay a thread; more would idle cores at the end.
_PART = 8192


def in_parts(work: Callable[[slice], None], count: int, threads: int | None) -> None:
    """Call `work` for slices that cover `count` rows. No thread outlives the call."""
    if count < 2 * _PART or (threads := min(threads or core_count(), count // _PART)) == 1:
        work(slice(count))
        return
    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(work, (slice(start, start + _PART) for start in range(0, count, _PART))))


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
