"""The `sys.path` of one play."""

import os
import sys
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

from .paths import found_path

_INSTALLED = {"site-packages", "dist-packages"}


def _notifying(method: Any) -> Any:
    def change(self: "SearchPath", *arguments: Any) -> Any:
        result = method(self, *arguments)
        if sys.path is self:
            self.changed()
        return result

    return change


class SearchPath(list[str]):
    """Blender's entries and those that scripts add. It reports an addition at once, or the import
    on the script's next line could find another module of the same name in `sys.modules`."""

    append, extend, insert = map(_notifying, (list.append, list.extend, list.insert))
    __iadd__, __setitem__ = map(_notifying, (list.__iadd__, list.__setitem__))

    def __init__(self, changed: Callable[[], None]) -> None:
        self.changed = changed
        self._outer: list[str] = []
        self._outer_seen: list[str] = []

    def __reduce__(self) -> Any:
        return list, (list(self),)

    def enter(self) -> None:
        self._outer = sys.path
        if self._outer != self._outer_seen:
            self[:] = [*self._outer, *self._not_outer(self)]
            self._outer_seen = list(self._outer)
        sys.path = self

    def leave(self) -> None:
        last, sys.path = sys.path, self._outer
        if last is not self:  # A script has assigned another list.
            self[:] = last

    def added(self) -> list[str]:
        """The folders of the game's own that scripts have added."""
        folders = (Path(found_path(each)).absolute() for each in self._not_outer(sys.path))
        return [os.path.normpath(each) for each in folders if _INSTALLED.isdisjoint(each.parts)]

    def _not_outer(self, entries: list[Any]) -> list[str]:
        paths = (os.fspath(each) for each in entries if isinstance(each, str | Path))
        return list(Counter(paths) - Counter(map(str, self._outer_seen)))
