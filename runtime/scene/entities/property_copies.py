"""Copying an object's properties, in which logic may have stored anything."""

from typing import Any

from mathutils import Color, Euler, Matrix, Quaternion, Vector

_MATH_TYPES = (Vector, Matrix, Quaternion, Euler, Color)


def copied(properties: dict[str, Any]) -> dict[str, Any]:
    """A deep copy of plain containers and mathutils values. All else is shared."""
    copies: dict[int, Any] = {}
    unfilled: list[Any] = []  # So that neither a cycle nor a long chain recurses.
    result: dict[str, Any] = _copy_of(properties, copies, unfilled)
    while unfilled:
        original = unfilled.pop()
        copy = copies[id(original)]
        if isinstance(original, dict):
            copy.update({key: _copy_of(each, copies, unfilled) for key, each in original.items()})
        else:
            copy.extend([_copy_of(each, copies, unfilled) for each in original])
    return result


def _copy_of(value: Any, copies: dict[int, Any], unfilled: list[Any]) -> Any:
    kind = type(value)
    if id(value) not in copies:
        if kind is dict or kind is list:
            copies[id(value)] = kind()
            unfilled.append(value)
        elif kind is tuple:
            copies[id(value)] = tuple([_copy_of(each, copies, unfilled) for each in value])
        elif kind is set or (isinstance(value, _MATH_TYPES) and not value.is_frozen):
            copies[id(value)] = value.copy()
    return copies.get(id(value), value)
