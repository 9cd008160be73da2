"""Names for the array types that cross module borders, and how such arrays grow."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Floats32: TypeAlias = NDArray[np.float32]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]


def grown(array: NDArray[Any], rows: int, fill: Any = 0) -> NDArray[Any]:
    """A copy of `array` with `rows` rows, the new ones set to `fill`."""
    larger = np.empty((rows, *array.shape[1:]), array.dtype)
    larger[: len(array)] = array
    larger[len(array) :] = fill
    return larger


def indices(flags: NDArray[Any]) -> Ints:
    """`np.flatnonzero` for a flat array, in a third of the time if that is short."""
    return flags.nonzero()[0]


def grouped(items: Ints, keys: Ints) -> list[Ints]:
    """The items of each key, lowest key first, each group in its original order."""
    if not (keys != keys[:1]).any():
        return [items]
    order = np.argsort(keys, kind="stable")
    return np.split(items[order], np.flatnonzero(np.diff(keys[order])) + 1)


def ranges(counts: Ints) -> tuple[Ints, Ints]:
    """For ranges of those lengths, end to end: the range that each item is in, and its place."""
    owners = np.arange(len(counts)).repeat(counts)
    return owners, np.arange(len(owners)) - (counts.cumsum() - counts)[owners]


def read_only(array: NDArray[Any]) -> NDArray[Any]:
    array.flags.writeable = False
    return array
