"""mathutils values that follow their object while a script keeps them, as BGE's did.

One is brought up to date before each tick, by any write to that object, and by any read of the
same attribute.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from sys import getrefcount
from typing import Any
from weakref import ref

from mathutils import Matrix, Vector

from ...core.errors import DestroyedError
from ...core.maths.scalar_matrix import Affine
from ...core.maths.scalar_rotation import rotation_rows
from ...scene.objects import GameObject, transform_of
from ...scene.objects.write_through import UNHELD, Link, linked_value
from .arguments import as_rotation, as_transform


class LiveLink(Link):
    """A link that owns its value, so that every read of the attribute gives the same one."""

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
    """The link of a matrix, which keeps what was put into it until the object next rotates.

    A rotation that is filled in row by row is no rotation until the last row is in.
    """

    kind = Matrix
    _draft: tuple[Any, Any] = None, None  # What was put in, and what came of it.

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


class SceneLinks(dict[LiveLink, None]):
    """The links of one scene that were read since the last tick, or are still held."""

    def refresh(self) -> None:
        held = [link for link in self if getrefcount(link.value) > UNHELD]
        self.clear()
        for link in held:
            try:
                link.refresh(link.value)
            except DestroyedError:  # From now on it is a copy of its last numbers.
                vars(link.value).pop("_link", None)
            else:
                self[link] = None


def _four_rows(matrix: Affine) -> Any:
    numbers = tuple(matrix)
    return numbers[:4], numbers[4:8], numbers[8:], (0.0, 0.0, 0.0, 1.0)


# By attribute: the method of `Transform` that reads it; for a matrix, also its parser and its rows.
_ATTRIBUTES: dict[str, tuple[str, Any, Any]] = {
    "worldPosition": ("world_position", None, None),
    "localPosition": ("local_position", None, None),
    "worldScale": ("world_scale", None, None),
    "localScale": ("local_scale", None, None),
    "worldOrientation": ("world_rotation", as_rotation, rotation_rows),
    "localOrientation": ("local_rotation", as_rotation, rotation_rows),
    "worldTransform": ("world_matrix", as_transform, _four_rows),
    "localTransform": ("local_matrix", as_transform, _four_rows),
}


class ObjectLinks(dict[str, LiveLink]):
    """The links of one object by attribute, each made when it is first used."""

    __slots__ = ("all", "in_scene", "name", "transform")

    def __init__(self, obj: GameObject, in_scene: SceneLinks) -> None:
        self.transform, self.name, self.in_scene = transform_of(obj), obj.name, in_scene
        self.all: list[LiveLink] = []  # Those that follow its transform.

    def __missing__(self, name: str) -> LiveLink:
        method, parse, rows = _ATTRIBUTES[name]
        read, write = getattr(self.transform, method), getattr(self.transform, f"set_{method}")
        if rows:
            parsed = partial(parse, self.name, name)
            self[name] = MatrixLink(lambda: rows(read()), lambda new: write(parsed(new)), self.all)
        else:
            self[name] = LiveLink(read, write, self.all)
        self.all.append(self[name])
        return self[name]

    def vector(self, name: str, read: Any, write: Any, follows_transform: bool = True) -> Any:
        """A vector that writes through, and is the same one at each read."""
        if (link := self.get(name)) is None:
            siblings = self.all if follows_transform else []
            link = self[name] = LiveLink(read, write, siblings)
            siblings.append(link)
        link.refresh(link.value)
        self.in_scene[link] = None
        return link.value


def refresh_held(links: list[LiveLink], but: LiveLink | None = None) -> None:
    """Bring up to date those whose values a script still holds."""
    for link in links:
        if link is not but and getrefcount(link.value) > UNHELD:
            link.refresh(link.value)
