"""mathutils values that write through to the object they came from, as bpy's do.

Without this, `hand.location.z += 1` would change a copy and silently do nothing.

Python's collector cannot see into mathutils' types, and a cycle through one would keep the whole
game in memory. So a link never owns a value that owns the link.
"""

from collections.abc import Callable
from typing import Any, TypeVar

from mathutils import Color, Euler, Matrix, Quaternion, Vector

T = TypeVar("T")
UNHELD = 2  # The references to a value that only its link holds: that one, and getrefcount's own.
_ALL = slice(None)
_AXES = {kind: {name: vars(kind)[name].__set__ for name in "xyz"} for kind in (Vector, Euler)}
_IN_PLACE = (
    "__setitem__", "__iadd__", "__isub__", "__imul__", "__imatmul__", "__itruediv__", "adjugate",
    "conjugate", "identity", "invert", "invert_safe", "make_compatible", "negate", "normalize",
    "rotate", "rotate_axis", "transpose", "zero",
)  # fmt: skip
_REFUSED = "freeze", "resize", "resize_2d", "resize_3d", "resize_4d", "resize_4x4"
_get_matrix: Any = Matrix.__getitem__


class Link:
    """Ties one value to the functions that read and write its numbers."""

    __slots__ = ("__weakref__", "axes", "is_matrix", "read", "show", "shown", "write")

    on_edited: Any = None  # A method of a link whose writes change other values too.

    def __init__(
        self, kind: Any, read: Callable[[], Any], write: Callable[[Any], None], shown: Any
    ) -> None:
        """`shown` are the numbers that the value holds. Those of a matrix are rows."""
        self.read, self.write, self.shown = read, write, shown
        self.show, self.is_matrix = kind.__setitem__, kind is Matrix
        self.axes = _AXES.get(kind, {}) if len(shown) == 3 else {}

    def refresh(self, value: Any) -> None:
        if (numbers := self.read()) != self.shown:
            self.show(value, _ALL, numbers)
            self.shown = numbers

    def edit(self, value: Any, numbers: Any) -> None:
        """Write numbers that were set through the value itself."""
        self.write(numbers)
        self.show(value, _ALL, numbers)
        self.shown = numbers
        if self.on_edited:
            self.on_edited()

    def apply(self, value: Any, method: Any, args: tuple[Any, ...]) -> Any:
        """Call one of mathutils' own methods that change a value in place."""
        self.refresh(value)  # The object may have moved since it was read.
        exact, self.shown, before = self.shown, None, self._numbers(value)
        try:
            result = method(value, *args)
            each = exact, before, self._numbers(value)
            self.edit(value, tuple(map(_merged, *each)) if self.is_matrix else _merged(*each))
        finally:
            self.refresh(value)  # What is refused does not stay in the value.
        return result

    def _numbers(self, value: Any) -> Any:
        return rows_of_matrix(value) if self.is_matrix else value[:]


def bound(kind: type[T], read: Callable[[], Any], write: Callable[[Any], None], *order: str) -> T:
    """A `kind` that holds what `read` gives, and calls `write` whenever it is changed in place."""
    link = Link(kind, read, write, read())
    value: T = linked_value(kind, link.shown, lambda: link, *order)
    return value


def linked_value(kind: Any, numbers: Any, link: Callable[[], Link | None], *order: str) -> Any:
    """A value that writes through `link`, and is a plain one once that gives None."""
    value = _TYPES[kind](numbers, *order)
    value.__dict__["_link"] = link
    return value


def rows_of_matrix(matrix: Any) -> Any:
    return tuple([row[:] for row in _get_matrix(matrix, _ALL)])


def _merged(exact: Any, before: Any, after: Any) -> Any:
    """The numbers after a change. Those not changed keep more than mathutils' float32."""
    triples = zip(exact, before, after, strict=True)
    return tuple(kept if old == new else new for kept, old, new in triples)


def _writing_through(method: Any) -> Any:
    def write_through(self: Any, *args: Any) -> Any:
        link = self._link()  # None for the result of arithmetic or of copy().
        return link.apply(self, method, args) if link else method(self, *args)

    return write_through


def _refused(method: Any) -> Any:
    def refuse(self: Any, *args: Any) -> Any:
        if self._link():
            raise TypeError(f"{method.__name__}() cannot change an object's own value; copy() it")
        return method(self, *args)

    return refuse


def _set_attribute(self: Any, name: str, value: Any) -> None:
    """Set an attribute. `setattr` would let a misspelt name into the instance's dictionary."""
    base: Any = type(self).__base__
    if not hasattr(member := getattr(base, name, None), "__set__"):
        raise AttributeError(f"'{base.__name__}' object has no attribute {name!r} to set")
    if link := self._link():
        link.apply(self, member.__set__, (value,))  # type: ignore[union-attr]
    else:
        member.__set__(self, value)  # type: ignore[union-attr]


def _linked_type(base: Any, **members: Any) -> Any:
    methods = {
        name: wrap(getattr(base, name))
        for wrap, names in ((_writing_through, _IN_PLACE), (_refused, _REFUSED))
        for name in names
        if hasattr(base, name)
    }
    methods |= {"_link": staticmethod(type(None)), "__setattr__": _set_attribute}
    return type(base.__name__, (base,), methods | members)


# The commonest changes are made in float64, and without mathutils' help, which is faster too.


def _set_axis(self: Any, name: str, value: Any) -> None:
    link = self._link()
    if link and type(value) is float and name in link.axes:
        x, y, z = numbers = link.read()
        if numbers != link.shown:
            link.refresh(self)
        numbers = (x, y, value) if name == "z" else (value, y, z) if name == "x" else (x, value, z)
        link.write(numbers)
        link.axes[name](self, value)
        link.shown = numbers
        if link.on_edited:
            link.on_edited()
    else:
        _set_attribute(self, name, value)


def _shifting(method: Any, sign: float) -> Any:
    otherwise = _writing_through(method)

    def shift(self: Any, other: Any) -> Any:
        link = self._link()
        if not (link and link.axes and isinstance(other, Vector) and len(step := other[:]) == 3):
            return otherwise(self, other)
        (x, y, z), (dx, dy, dz) = link.read(), step
        link.write(numbers := (x + sign * dx, y + sign * dy, z + sign * dz))
        link.show(self, _ALL, numbers)
        link.shown = numbers
        if link.on_edited:
            link.on_edited()
        return self

    return shift


def _part(matrix: Any, get: Callable[[], Any], put: Callable[[Any], None]) -> Any:
    """A row, a column or the translation of a matrix."""
    if not matrix._link():
        return get()

    def read() -> Any:
        if whole := matrix._link():
            whole.refresh(matrix)
        return get()[:]

    link = Link(Vector, read, put, get()[:])
    return linked_value(Vector, link.shown, lambda: link)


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


_TYPES = {
    Color: _linked_type(Color),
    Euler: _linked_type(Euler, __setattr__=_set_axis),
    Quaternion: _linked_type(Quaternion),
    Vector: _linked_type(
        Vector,
        __setattr__=_set_axis,
        __iadd__=_shifting(Vector.__iadd__, 1.0),
        __isub__=_shifting(Vector.__isub__, -1.0),
    ),
    Matrix: _linked_type(
        Matrix,
        __getitem__=lambda self, at: self.row[at] if self._link() else _get_matrix(self, at),
        row=_lines(Matrix.__dict__["row"]),
        col=_lines(Matrix.__dict__["col"]),
        translation=property(_translation),
    ),
}
