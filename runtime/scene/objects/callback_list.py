"""A list of a user's callbacks, each of which runs as the script that added it does."""

from collections.abc import Callable
from typing import Any


def _wrapping(method: Any) -> Any:
    def change(self: "CallbackList", *args: Any) -> Any:
        result, known = method(self, *args), self._wrapped
        self._wrapped = {id(each): known.get(id(each)) or (each, self._wrap(each)) for each in self}
        return result

    return change


class CallbackList(list[Any]):
    """It holds the user's own functions, so that they can be found and removed."""

    __slots__ = ("_wrap", "_wrapped")

    def __init__(self, wrap: Callable[[Any], Any]) -> None:
        self._wrap = wrap
        self._wrapped: dict[int, tuple[Any, Any]] = {}  # By id: each as given, and as it is called.

    append, extend, insert = _wrapping(list.append), _wrapping(list.extend), _wrapping(list.insert)
    remove, pop, clear = _wrapping(list.remove), _wrapping(list.pop), _wrapping(list.clear)
    __setitem__, __iadd__ = _wrapping(list.__setitem__), _wrapping(list.__iadd__)


def as_called(callbacks: CallbackList) -> list[Any]:
    return [callbacks._wrapped.get(id(each), (each, each))[1] for each in callbacks]
