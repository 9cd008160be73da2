"""The profiler, which measures where the time of a tick or a frame goes."""

import contextlib
from collections import defaultdict
from collections.abc import Iterator
from time import perf_counter

_UNTIMED = contextlib.nullcontext()


class Profiler:
    """Charges each moment to one row, such as "animation". While it is off, it costs a check."""

    def __init__(self) -> None:
        self.is_on = False
        self.seconds: defaultdict[str, float] = defaultdict(float)  # By row.
        self._row, self._since = "", 0.0

    def switch(self, row: str) -> None:
        """Charge what follows to `row`, or with "" to none."""
        if self.is_on:
            now = perf_counter()
            if self._row:
                self.seconds[self._row] += now - self._since
            self._row, self._since = row, now

    def section(self, row: str) -> contextlib.AbstractContextManager[None]:
        """Charge a block to `row`, and not to the caller: much is computed only when it is read."""
        return self._section(row) if self.is_on else _UNTIMED

    @contextlib.contextmanager
    def _section(self, row: str) -> Iterator[None]:
        outer = self._row
        self.switch(row)
        try:
            yield
        finally:
            self.switch(outer)
