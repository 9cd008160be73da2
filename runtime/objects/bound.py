"""mathutils values that write through to the object they came from, as bpy's do.

Without this, `hand.location.z += 1` would change a copy and silently do nothing.
"""

from collections.abc import Callable
from typing import Any

from mathutils import Euler, Matrix, Quaternion, Vector

_IN_PLACE = (
    "__setitem__", "__setattr__", "__iadd__", "__isub__", "__imul__", "__imatmul__", "__itruediv__",
    "adjugate", "conjugate", "identity", "invert", "invert_safe", "make_compatible", "negate",
    "normalize", "rotate", "rotate_axis", "transpose", "zero",
)  # fmt: skip


def _writing_through(method: Any) -> Any:
    def write_through(self: Any, *args: Any) -> Any:
        if "link" not in self.__dict__:  # The result of arithmetic or of copy().
            return method(self, *args)
        read, write = self.__dict__["link"]
        assign = type(self).__mro__[1].__dict__["__setitem__"]
        assign(self, slice(None), read())  # The object may have moved since this was read.
        result = method(self, *args)
        write(self)
        return result

    return write_through


def _bound_type(base: Any, **members: Any) -> Any:
    methods = {
        name: _writing_through(getattr(base, name)) for name in _IN_PLACE if hasattr(base, name)
    }
    return type(base.__name__, (base,), methods | members)


def _bind(value: Any, read: Callable[[], Any], write: Callable[[Any], None]) -> Any:
    value.__dict__["link"] = read, write
    return value


def _matrix_item(self: Any, index: Any) -> Any:
    if "link" not in self.__dict__ or not isinstance(index, int):
        return Matrix.__getitem__(self, index)
    read = self.__dict__["link"][0]
    row = _Vector(Matrix.__getitem__(self, index))
    return _bind(row, lambda: read()[index], lambda value: self.__setitem__(index, value[:]))


def _matrix_translation(self: Any) -> Any:
    translation = _TRANSLATION.__get__(self)
    if "link" not in self.__dict__:
        return translation
    read = self.__dict__["link"][0]
    return _bind(
        _Vector(translation),
        lambda: [row[3] for row in read()[:3]],
        lambda value: setattr(self, "translation", value[:]),
    )


_TRANSLATION: Any = Matrix.translation
_Vector, _Euler, _Quaternion = _bound_type(Vector), _bound_type(Euler), _bound_type(Quaternion)
_Matrix = _bound_type(
    Matrix,
    __getitem__=_matrix_item,
    translation=property(_matrix_translation, _TRANSLATION.__set__),
)
_TYPES = {Vector: _Vector, Euler: _Euler, Quaternion: _Quaternion, Matrix: _Matrix}


def bound(kind: Any, read: Callable[[], Any], write: Callable[[Any], None], *args: Any) -> Any:
    """A `kind` that holds what `read` gives, and calls `write` whenever it is changed in place."""
    return _bind(_TYPES[kind](read(), *args), read, write)
