"""Finds what scripts have written to the parts of play copies, of which Blender tells nobody."""

import contextlib
from collections import deque
from collections.abc import Callable
from typing import Any

Snapshot = dict[str, Any]  # Values by their paths in bpy.

# A script may keep a modifier or a shape key, and write to it without coming back to the object.
# So each tick also compares this many other values, in turn: about a quarter of a millisecond.
_VALUES_A_TICK = 500
# What has changed is likely to again, and is compared in each of this many ticks.
_TICKS_AFTER_CHANGE = 120


class Watch:
    """Some values of a play copy. `apply` gets those that have changed; None for a removed one."""

    def __init__(
        self, read: Callable[[], Snapshot], apply: Callable[[Snapshot], None], cost: int = 0
    ) -> None:
        self._read, self._apply, self._known = read, apply, read()
        self.cost = cost or len(self._known) + 1
        self.is_open = True

    def reset(self) -> None:
        """Take its values as they are, since we wrote them."""
        self._known = self._read()

    def accept(self, path: str, value: Any) -> None:
        """Note one value that we wrote."""
        self._known[path] = value

    def poll(self) -> bool:
        before, now = self._known, self._read()
        if now == before:
            return False
        self._known = now
        changed = {key: now.get(key) for key in before | now if now.get(key) != before.get(key)}
        self._apply(changed)
        return True


class Watches:
    """Decides which watches a tick polls. That depends on no clock, so replays hold."""

    def __init__(self) -> None:
        self._due: dict[Watch, int] = {}  # For how many ticks.
        self._all: deque[Watch] = deque()
        self._credit = 0

    def add(self, watch: Watch) -> Watch:
        watch.is_open = True
        self._all.append(watch)
        return watch

    def touch(self, watch: Watch) -> None:
        self._due.setdefault(watch, 1)

    def update(self) -> None:
        due, self._due = self._due, {}
        self._credit += _VALUES_A_TICK
        for _ in range(len(self._all)):
            if (watch := self._all[0]).is_open and watch.cost > self._credit:
                break
            if self._all.popleft().is_open:
                self._all.append(watch)
                self._credit -= watch.cost
                due.setdefault(watch, 1)
        else:
            self._credit = 0
        for watch, ticks in due.items():
            with contextlib.suppress(ReferenceError):  # A script has removed the data-block.
                left = _TICKS_AFTER_CHANGE if watch.is_open and watch.poll() else ticks - 1
                if left:
                    self._due[watch] = left
