"""Turns what a script passes, in any of the forms that BGE took, into plain numbers."""

import inspect
import math
from typing import Any

from mathutils import Euler, Matrix, Quaternion, Vector

from ...core.checks import checked_numbers, checked_vector
from ...core.errors import InvalidValueError
from ...core.maths.channels import ROTATION_MODES
from ...core.maths.scalar_matrix import Affine, nearest_rotation, scale_signs
from ...core.maths.scalar_rotation import Quat, from_euler, unit_quaternion
from ...scene.objects.write_through import rows_of_matrix

_PLAIN = tuple, list, Vector, Euler


def as_triple(owner: str, name: str, value: Any) -> Any:
    if isinstance(value, _PLAIN):
        return checked_vector(owner, name, value, 3)
    return checked_numbers(owner, name, value, (3,)).tolist()


def as_rotation(owner: str, name: str, value: Any) -> Quat:
    """The quaternion of a 3 by 3 matrix less its scale, Euler angles, or four numbers, W first."""
    if isinstance(value, Euler):
        return from_euler(as_triple(owner, name, value), ROTATION_MODES[value.order])
    try:
        count, is_nested = len(value), not isinstance(value, Quaternion) and _is_nested(value)
    except (TypeError, LookupError):
        count, is_nested = 0, False
    if count == 3 and is_nested:
        first, second, third = _as_rows(owner, name, value, 3)
        matrix = (*first, 0.0, *second, 0.0, *third, 0.0)
        return nearest_rotation(matrix, scale_signs(matrix, (1, 1, 1)))
    if count == 3:
        return from_euler(as_triple(owner, name, value))
    if count == 4 and not is_nested and any(numbers := checked_vector(owner, name, value, 4)):
        return unit_quaternion(*map(float, numbers))
    raise InvalidValueError(
        f'"{owner}": {name} must be a 3 by 3 matrix, 3 Euler angles or a quaternion that is not '
        f"zero, not {' '.join(repr(value).split())}"
    )


def as_transform(owner: str, name: str, value: Any) -> Affine:
    first, second, third, _ = _as_rows(owner, name, value, 4)
    return (*first, *second, *third)


def as_whole_number(owner: str, name: str, value: Any, low: int, high: int) -> int:
    if not (hasattr(value, "__index__") and low <= value <= high):
        raise InvalidValueError(
            f'"{owner}": {name} must be a whole number from {low} to {high}, not {value!r}'
        )
    return int(value)


def _is_nested(value: Any) -> bool:
    return isinstance(value, Matrix) or hasattr(value[0], "__len__")


def _as_rows(owner: str, name: str, value: Any, size: int) -> Any:
    if isinstance(value, Matrix):
        value = rows_of_matrix(value)
        if len(value) == size == len(value[0]) and math.isfinite(sum(map(sum, value))):
            return value
    return checked_numbers(owner, name, value, (size, size)).tolist()


def parameters_of(callback: Any) -> list[inspect.Parameter]:
    try:
        return list(inspect.signature(callback).parameters.values())
    except ValueError:  # Many built-in functions do not tell.
        return []


def as_callbacks(owner: str, name: str, functions: Any) -> list[Any]:
    """Checked as it is assigned, while a line of the script is to blame."""
    if not isinstance(functions, list):
        raise InvalidValueError(f'"{owner}": {name} must be a list of functions, not {functions!r}')
    return functions
