"""The path kernels, run by Python. It indexes lists and memory views far quicker than arrays."""

from typing import Any

from numpy.typing import NDArray

from ..path_search import advance, begin, routes
from ..paths import Table, Vector
from ..surface_walk import slide, walk

__all__ = [
    "advance",
    "begin",
    "heap",
    "routes",
    "slide",
    "steps_per_tick",
    "table",
    "vector",
    "walk",
]

steps_per_tick = 100


def vector(array: NDArray[Any]) -> Vector:
    return array.data


def table(rows: int, width: int, dtype: type, old: Table = None) -> Table:
    kept = old or []
    kept += [None] * (rows - len(kept))
    return kept


def heap(rows: int, old: Table = None) -> Table:
    return old or []
