"""The path kernels, run by Python. It indexes memory views far quicker than arrays."""

from typing import Any

from numpy.typing import NDArray

from ..path_search import advance, begin, routes
from ..paths import Heap, Vector
from ..surface_walk import slide, walk

__all__ = [
    "advance",
    "begin",
    "heap",
    "routes",
    "slide",
    "steps_per_tick",
    "vector",
    "walk",
]

steps_per_tick = 80


def vector(array: NDArray[Any]) -> Vector:
    return array.data


def heap(room: NDArray[Any], old: Heap = None) -> Heap:
    return old or []
