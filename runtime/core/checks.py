"""Checks on the numbers that callers pass in. Each error names the object and the argument."""

import math
from numbers import Real
from typing import Any

import numpy as np

from .arrays import Floats
from .errors import InvalidValueError, NotFiniteError
from .wording import suggestion

# float32's range: beyond it, mathutils and the viewport would hold infinity.
LARGEST = 3.4e38
SEEDS = range(2**32)  # As many as NumPy takes.
_LARGEST_FORCE = 1e12  # Or speed: their squares must fit float32.


def is_within(value: Any, low: float, high: float) -> bool:
    try:
        return isinstance(value, Real) and low <= float(value) <= high
    except OverflowError:
        return False


def checked_number(
    owner: str, name: str, value: Any, low: float = -math.inf, high: float = math.inf
) -> float:
    if not (is_within(value, low, high) and abs(float(value)) < LARGEST):
        limits = f" from {low:g}" * (low > -math.inf) + f" to {high:g}" * (high < math.inf)
        raise InvalidValueError(f'"{owner}": {name} must be a finite number{limits}, not {value!r}')
    return float(value)


def checked_distance(owner: str, value: Any) -> float:
    """A distance of zero or more, which may be infinite."""
    is_endless = isinstance(value, Real) and value == math.inf
    return math.inf if is_endless else checked_number(owner, "distance", value, 0.0)


def checked_bits(owner: str, name: str, value: Any, count: int) -> int:
    if not (isinstance(value, int | np.integer) and 0 <= value < 1 << count):
        raise InvalidValueError(
            f'"{owner}": {name} must be a whole number of up to {count} bits, not {value!r}'
        )
    return int(value)


def checked_numbers(owner: str, name: str, value: Any, shape: tuple[int, ...]) -> Floats:
    if getattr(value, "is_frozen", False):
        value = value.copy()  # Blender 4.2 cannot iterate over a frozen matrix.
    try:
        numbers = np.array(value, np.float64)
    except (TypeError, ValueError, OverflowError):
        numbers = np.empty(0)
    if numbers.shape != shape:
        count = f"{' by '.join(map(str, shape))} numbers" if shape else "a number"
        given = " ".join(repr(value).split())
        raise InvalidValueError(f'"{owner}": {name} must be {count}, not {given}')
    if not np.abs(numbers).max() < LARGEST:
        raise NotFiniteError(f'"{owner}": {name} must not be NaN or infinite')
    return numbers


def checked_vector(owner: str, name: str, value: Any, length: int) -> Any:
    """A checked vector. A plain sequence is returned as it is, ten times faster than an array."""
    try:
        if len(value) == length and math.hypot(*(plain := value[:])) < LARGEST:
            return plain
    except (TypeError, LookupError, OverflowError):
        pass
    return checked_numbers(owner, name, value, (length,))


def checked_choice(owner: str, name: str, value: Any, choices: Any) -> str:
    if not (isinstance(value, str) and value in choices):
        known = ", ".join(choices)
        raise InvalidValueError(f'"{owner}": {name} must be one of {known}, not {value!r}')
    return value


def checked_triple(owner: str, name: str, value: Any) -> tuple[float, float, float]:
    """A force, a velocity or a point, small enough for the physics solver."""
    x, y, z = checked_numbers(owner, name, value, (3,)).tolist()
    if math.hypot(x, y, z) > _LARGEST_FORCE:
        raise InvalidValueError(f'"{owner}": {name} must be smaller than {_LARGEST_FORCE:g}')
    return x, y, z


class FixedAttributes:
    """A public class on which a misspelt setting raises, in place of doing nothing."""

    def __setattr__(self, name: str, value: Any) -> None:
        if name[0] != "_" and not hasattr(type(self), name):
            hint = suggestion(name, (each for each in dir(type(self)) if each[0] != "_"))
            raise AttributeError(f"{type(self).__name__} has no attribute {name!r} to set{hint}")
        super().__setattr__(name, value)
