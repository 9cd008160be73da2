"""The path kernels, compiled, with a binary heap in an array in place of `heapq`."""

from typing import Any

import numpy as np
from numba import njit
from numba.extending import overload, register_jitable
from numpy.typing import NDArray

from .. import path_search, surface_walk
from ..paths import Table, Vector

steps_per_tick = 2000


def vector(array: NDArray[Any]) -> Vector:
    return array


def table(rows: int, width: int, dtype: type, old: Table = None) -> Table:
    room: Table = np.empty((rows, width), dtype)
    if old is not None:
        room[: len(old)] = old
    return room


def heap(rows: int, old: Table = None) -> Table:
    return table(rows, 2, np.float64, old)


@register_jitable(forceinline=True)
def _precedes(heap: Table, row: int, key: float, window: float) -> Any:
    return heap[row, 0] < key or (heap[row, 0] == key and heap[row, 1] < window)


@overload(path_search.push, strict=False)
def _push(heap: Any, size: Any, key: Any, window: Any) -> Any:
    def push(heap: Table, size: int, key: float, window: int) -> None:
        while size and not _precedes(heap, (size - 1) // 2, key, window):
            parent = (size - 1) // 2
            heap[size, 0], heap[size, 1], size = heap[parent, 0], heap[parent, 1], parent
        heap[size, 0], heap[size, 1] = key, window

    return push


@overload(path_search.pop, strict=False)
def _pop(heap: Any, size: Any) -> Any:
    def pop(heap: Table, size: int) -> tuple[float, int]:
        first, last = (heap[0, 0], int(heap[0, 1])), size - 1
        key, window, row = heap[last, 0], heap[last, 1], 0
        while 2 * row + 1 < last:
            child = 2 * row + 1
            if child + 1 < last and _precedes(heap, child + 1, heap[child, 0], heap[child, 1]):
                child += 1
            if not _precedes(heap, child, key, window):
                break
            heap[row, 0], heap[row, 1], row = heap[child, 0], heap[child, 1], child
        heap[row, 0], heap[row, 1] = key, window
        return first

    return pop


for _helper in (
    path_search.direction,
    path_search.open_window,
    path_search.turn_round,
    surface_walk.way_on,
):
    register_jitable(_helper)

begin = njit(cache=True)(path_search.begin)
advance = njit(cache=True)(path_search.advance)
routes = njit(cache=True)(path_search.routes)
walk = njit(cache=True)(surface_walk.walk)
slide = njit(cache=True)(surface_walk.slide)
