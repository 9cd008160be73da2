"""mathutils values that follow their object while a script keeps them, as the old engine's did.

One is brought up to date before each tick, by any write to that object, and by any read of the
same attribute.
"""

from __future__ import annotations

from collections.abc import Callable
from sys import getrefcount
from typing import Any
from weakref import ref

from mathutils import Matrix, Vector

from ...core.errors import DestroyedError
from ...scene.objects.write_through import Link, linked_value

_UNHELD = 2  # The link's reference, and getrefcount's own.


class LiveLink(Link):
    """Owns its value, so that every read of the attribute gives the same one."""

    __slots__ = ("siblings", "value")
    kind: Any = Vector

    def __init__(
        self, read: Callable[[], Any], write: Callable[[Any], None], siblings: list[LiveLink]
    ) -> None:
        """`siblings` are the links whose values a write may change."""
        super().__init__(self.kind, read, write, read())
        self.siblings, self.value = siblings, linked_value(self.kind, self.shown, ref(self))

    def assign(self, numbers: Any) -> None:
        self.write(numbers)
        refresh_held(self.siblings)

    def on_edited(self) -> None:
        if len(self.siblings) > 1:
            refresh_held(self.siblings, self)


class MatrixLink(LiveLink):
    """A rotation that is filled in row by row is no rotation until the last row is in.

    So what was put into the matrix stays there, until the object is turned in some other way.
    """

    __slots__ = ("_draft",)
    kind = Matrix

    def __init__(
        self, read: Callable[[], Any], write: Callable[[Any], None], siblings: list[LiveLink]
    ) -> None:
        super().__init__(read, write, siblings)
        self._draft: tuple[Any, Any] = None, None  # What was put in, and what came of it.

    def refresh(self, value: Any) -> None:
        numbers, (draft, result) = self.read(), self._draft
        if numbers == result:
            numbers = draft
        if numbers != self.shown:
            self.show(value, slice(None), numbers)
            self.shown = numbers

    def assign(self, numbers: Any) -> None:
        self._draft = None, None
        super().assign(numbers)

    def edit(self, value: Any, numbers: Any) -> None:
        self.assign(numbers)
        self._draft = numbers, self.read()


class Watched(dict[LiveLink, None]):
    """The links of one scene that were read since the last tick, or are still held."""

    def refresh(self) -> None:
        held = [link for link in self if getrefcount(link.value) > _UNHELD]
        self.clear()
        for link in held:
            try:
                link.refresh(link.value)
            except DestroyedError:  # From now on it is a copy of its last numbers.
                vars(link.value).pop("_link", None)
            else:
                self[link] = None


def refresh_held(links: list[LiveLink], but: LiveLink | None = None) -> None:
    for link in links:
        if link is not but and getrefcount(link.value) > _UNHELD:
            link.refresh(link.value)
