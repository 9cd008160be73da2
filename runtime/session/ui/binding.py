"""A widget's link to a game property."""

import contextlib
import re
from collections.abc import Callable
from numbers import Real
from typing import Any

from ...scene.objects import GameObject, entity_of

# Not `str.format`, which would follow the attributes that a stored text names.
_PLACE = re.compile(r"\{(?::\.(\d)f)?\}")


class Binding:
    """Reads a property. While its object is gone, `find` is asked for another to take its place."""

    def __init__(self, find: Callable[[], GameObject | None], key: str, text: str) -> None:
        self._find, self._key, self._text = find, key, text
        self._object: GameObject | None = None
        self._properties: dict[str, Any] = {}  # The object's, which it lets go of when destroyed.
        self._stored = self._last = None  # They differ for a timer, or an animated property.

    def value(self) -> Any:
        """The value, which is None if there is none. A destroyed object's is its last."""
        if not (self._object and self._object.alive):
            self._object = self._find() or self._object
        if self._object and self._object.alive:
            self._properties = entity_of(self._object).properties
            self._stored, self._last = self._properties.get(self._key), self._object.get(self._key)
        stored = self._properties.get(self._key)
        return self._last if stored is self._stored else stored

    def number(self) -> float:
        with contextlib.suppress(TypeError, ValueError, OverflowError):
            number = float(self.value())
            return max(-1e38, min(number, 1e38)) if number == number else 0.0
        return 0.0

    def text(self) -> str:
        """The text with the value in each of its places, or else at its end."""
        value = self.value()
        text, places = _PLACE.subn(lambda place: _shown(value, place[1]), self._text)
        return text if places else text + _shown(value, None)


def _shown(value: Any, decimals: str | None) -> str:
    try:
        if decimals and isinstance(value, Real):
            return f"{float(value):z.{decimals}f}"
        if isinstance(value, float):
            return f"{value:z.2f}".rstrip("0").rstrip(".")
        return "" if value is None else str(value)
    except (ValueError, OverflowError):  # An integer of thousands of digits.
        return "…"
