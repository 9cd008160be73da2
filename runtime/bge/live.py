"""mathutils values that stay attached to an object, as the old engine's did.

Changing one in place changes the object. One that a script keeps is brought up to date before each
tick, by any write to that object, and by any read of the same attribute.

Python's collector cannot see into mathutils' types, and a cycle through one would keep the whole
game in memory. So a value refers to its link only weakly.
"""

from __future__ import annotations

from collections.abc import Callable
from sys import getrefcount
from typing import Any
from weakref import ref

from mathutils import Matrix, Vector

from ..errors import DestroyedError
from ..objects.bound import bound

_ALL = slice(None)
_AXES = {name: vars(Vector)[name].__set__ for name in "xyz"}
_UNHELD = 2  # The link's reference, and getrefcount's own.
_set_vector: Any = Vector.__setitem__
_set_matrix: Any = Matrix.__setitem__
_get_matrix: Any = Matrix.__getitem__


class Link:
    """Ties one vector to the functions that read and write its numbers."""

    __slots__ = ("__weakref__", "axes", "read", "shown", "siblings", "value", "write")

    def __init__(
        self, read: Callable[[], Any], write: Callable[[Any], None], siblings: list[Link]
    ) -> None:
        """`siblings` are the links whose values a write may change."""
        self.read, self.write, self.siblings = read, write, siblings
        self.shown = read()
        self.axes = _AXES if len(self.shown) == len(_AXES) else {}
        self.value = self._made(self.shown)
        self.value.__dict__["_link"] = ref(self)

    def _made(self, numbers: Any) -> Any:
        return _Vector(numbers)

    def refresh(self) -> None:
        if (numbers := self.read()) != self.shown:
            _set_vector(self.value, _ALL, numbers)
            self.shown = numbers

    def assign(self, numbers: Any) -> None:
        self.write(numbers)
        refresh_held(self.siblings)

    def edit(self, numbers: Any) -> None:
        """For a change made through the value itself."""
        self.write(numbers)
        _set_vector(self.value, _ALL, numbers)
        self.shown = numbers
        if len(self.siblings) > 1:
            refresh_held(self.siblings, self)

    def apply(self, method: Any, args: tuple[Any, ...]) -> Any:
        """Call one of mathutils' own methods that change a value in place."""
        self.refresh()
        exact, self.shown, before = self.shown, None, self._numbers()
        try:
            result = method(self.value, *args)
            self.edit(self._merged(exact, before, self._numbers()))
        finally:
            self.refresh()  # What is refused does not stay in the value.
        return result

    def _numbers(self) -> Any:
        return self.value[:]

    def _merged(self, exact: Any, before: Any, after: Any) -> Any:
        """mathutils holds float32; the numbers that were not changed keep their precision."""
        triples = zip(exact, before, after, strict=True)
        return tuple(kept if old == new else new for kept, old, new in triples)


class MatrixLink(Link):
    """A rotation that is filled in row by row is no rotation until the last row is in.

    So what was put into the matrix stays there, until the object is turned in some other way.
    """

    __slots__ = ("_draft",)

    def _made(self, numbers: Any) -> Any:
        # What was put in, and what the object made of it.
        self._draft: tuple[Any, Any] = None, None
        return _Matrix(numbers)

    def refresh(self) -> None:
        numbers, (draft, result) = self.read(), self._draft
        if numbers == result:
            numbers = draft
        if numbers != self.shown:
            _set_matrix(self.value, _ALL, numbers)
            self.shown = numbers

    def assign(self, numbers: Any) -> None:
        self._draft = None, None
        super().assign(numbers)

    def edit(self, numbers: Any) -> None:
        self.assign(numbers)
        self._draft = numbers, self.read()

    def _numbers(self) -> Any:
        return rows_of_matrix(self.value)

    def _merged(self, exact: Any, before: Any, after: Any) -> Any:
        return tuple(map(super()._merged, exact, before, after))


class Watched(dict[Link, None]):
    """The links of one scene that were read since the last tick, or are still held."""

    def refresh(self) -> None:
        held = [link for link in self if getrefcount(link.value) > _UNHELD]
        self.clear()
        for link in held:
            try:
                link.refresh()
            except DestroyedError:  # From now on it is a copy of its last numbers.
                vars(link.value).pop("_link", None)
            else:
                self[link] = None


def refresh_held(links: list[Link], but: Link | None = None) -> None:
    for link in links:
        if link is not but and getrefcount(link.value) > _UNHELD:
            link.refresh()


def rows_of_matrix(matrix: Any) -> Any:
    return tuple([row[:] for row in _get_matrix(matrix, _ALL)])


def _writing_through(method: Any) -> Any:
    def write_through(self: Any, *args: Any) -> Any:
        link = self._link()  # None for the result of arithmetic or of copy().
        return link.apply(method, args) if link else method(self, *args)

    return write_through


def _refused(method: Any) -> Any:
    def refuse(self: Any, *args: Any) -> Any:
        if self._link():
            raise TypeError(f"{method.__name__}() cannot change an object's own value; copy() it")
        return method(self, *args)

    return refuse


def _live_type(base: Any, changing: str, refused: str, **members: Any) -> Any:
    methods = {name: _writing_through(getattr(base, name)) for name in changing.split()}
    methods |= {name: _refused(getattr(base, name)) for name in refused.split()}
    return type(base.__name__, (base,), {"_link": staticmethod(type(None))} | methods | members)


def _set_attribute(self: Any, name: str, value: Any) -> None:
    """Not `setattr`, which would let a misspelt name into the instance's dictionary."""
    base: Any = type(self).__base__
    if not hasattr(member := getattr(base, name, None), "__set__"):
        raise AttributeError(f"'{base.__name__}' object has no attribute {name!r} to set")
    if link := self._link():
        link.apply(member.__set__, (value,))  # type: ignore[union-attr]
    else:
        member.__set__(self, value)  # type: ignore[union-attr]


# The commonest changes are made in float64, and without mathutils' help, which is faster too.


def _set_vector_attribute(self: Any, name: str, value: Any) -> None:
    link = self._link()
    if link and type(value) is float and name in link.axes:
        x, y, z = numbers = link.read()
        if numbers != link.shown:
            link.refresh()
        numbers = (x, y, value) if name == "z" else (value, y, z) if name == "x" else (x, value, z)
        link.write(numbers)
        _AXES[name](self, value)
        link.shown = numbers
        if len(link.siblings) > 1:
            refresh_held(link.siblings, link)
    else:
        _set_attribute(self, name, value)


def _shifting(method: Any, sign: float) -> Any:
    otherwise = _writing_through(method)

    def shift(self: Any, other: Any) -> Any:
        link = self._link()
        if not (link and link.axes and isinstance(other, Vector) and len(step := other[:]) == 3):
            return otherwise(self, other)
        (x, y, z), (dx, dy, dz) = link.read(), step
        link.edit((x + sign * dx, y + sign * dy, z + sign * dz))
        return self

    return shift


def _part(matrix: Any, get: Callable[[], Any], put: Callable[[Any], None]) -> Any:
    """A row, a column or the translation of a matrix."""

    def read() -> Any:
        if link := matrix._link():
            link.refresh()
        return get()[:]

    return bound(Vector, read, lambda new: put(new[:])) if matrix._link() else get()


class _Lines:
    """`matrix.row` or `matrix.col`."""

    def __init__(self, matrix: Any, lines: Any) -> None:
        self._matrix, self._lines = matrix, lines

    def __len__(self) -> int:
        return len(self._lines)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return tuple(self[each] for each in range(len(self))[index])
        return _part(self._matrix, lambda: self._lines[index], lambda new: self._put(index, new))

    def _put(self, index: Any, value: Any) -> None:
        _writing_through(lambda _: self._lines.__setitem__(index, value))(self._matrix)

    __setitem__ = _put


def _lines(member: Any) -> property:
    return property(lambda m: _Lines(m, member.__get__(m)) if m._link() else member.__get__(m))


def _translation(matrix: Any) -> Any:
    get = Matrix.__dict__["translation"].__get__
    return _part(matrix, lambda: get(matrix), lambda new: setattr(matrix, "translation", new))


_Vector = _live_type(
    Vector,
    "__setitem__ __imul__ __itruediv__ negate normalize rotate zero",
    "freeze resize resize_2d resize_3d resize_4d",
    __setattr__=_set_vector_attribute,
    __iadd__=_shifting(Vector.__iadd__, 1.0),
    __isub__=_shifting(Vector.__isub__, -1.0),
)
_Matrix = _live_type(
    Matrix,
    "__setitem__ __imul__ __imatmul__ adjugate identity invert invert_safe normalize rotate "
    "transpose zero",
    "freeze resize_4x4",
    __setattr__=_set_attribute,
    __getitem__=lambda self, index: self.row[index] if self._link() else _get_matrix(self, index),
    row=_lines(Matrix.__dict__["row"]),
    col=_lines(Matrix.__dict__["col"]),
    translation=property(_translation),
)
