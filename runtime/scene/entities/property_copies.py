"""Copying an object's properties, in which logic may have stored anything."""

from typing import Any

from mathutils import Color, Euler, Matrix, Quaternion, Vector

_MATH_TYPES = (Vector, Matrix, Quaternion, Euler, Color)


def copied(properties: dict[str, Any]) -> dict[str, Any]:
    """Plain containers and mathutils values are duplicated, and all else is shared."""
    result: dict[str, Any] = _Copier().whole(properties)
    return result


class _Copier:
    def __init__(self) -> None:
        self._twins: dict[int, Any] = {}
        self._unfilled: list[Any] = []  # So that neither a cycle nor a long chain recurses.

    def whole(self, value: Any) -> Any:
        result = self._twin_of(value)
        while self._unfilled:
            original = self._unfilled.pop()
            twin = self._twins[id(original)]
            if isinstance(original, dict):
                twin.update({key: self._twin_of(each) for key, each in original.items()})
            else:
                twin.extend(map(self._twin_of, original))
        return result

    def _twin_of(self, value: Any) -> Any:
        kind, twins = type(value), self._twins
        if id(value) not in twins:
            if kind is dict or kind is list:
                twins[id(value)] = kind()
                self._unfilled.append(value)
            elif kind is tuple:
                twins[id(value)] = tuple(map(self._twin_of, value))
            elif kind is set or (isinstance(value, _MATH_TYPES) and not value.is_frozen):
                twins[id(value)] = value.copy()
        return twins.get(id(value), value)
