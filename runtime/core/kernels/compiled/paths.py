"""The path kernels, compiled, with a binary heap in an array in place of `heapq`."""

from typing import Any

from numba import njit
from numba.extending import overload, register_jitable
from numpy.typing import NDArray

from .. import path_search, surface_walk
from ..paths import Heap, Vector, Window

steps_per_tick = 800


def vector(array: NDArray[Any]) -> Vector:
    return array


def heap(room: NDArray[Any], old: Heap = None) -> Heap:
    items = room.reshape(-1, 2)
    if old is not None:
        items[: len(old)] = old
    return items


@overload(path_search.store, strict=False)
def _store(windows: Any, row: Any, window: Any) -> Any:
    def store(windows: Vector, row: int, window: Window) -> None:
        x, y, length, ux, uy, vx, vy, entry, root, previous = window
        at = 10 * row
        windows[at], windows[at + 1], windows[at + 2] = x, y, length
        windows[at + 3], windows[at + 4], windows[at + 5], windows[at + 6] = ux, uy, vx, vy
        windows[at + 7], windows[at + 8], windows[at + 9] = entry, root, previous

    return store


@overload(path_search.load, strict=False)
def _load(windows: Any, row: Any) -> Any:
    def load(windows: Vector, row: int) -> Window:
        at = 10 * row
        return (
            windows[at], windows[at + 1], windows[at + 2], windows[at + 3], windows[at + 4],
            windows[at + 5], windows[at + 6],
            int(windows[at + 7]), int(windows[at + 8]), int(windows[at + 9]),
        )  # fmt: skip

    return load


@register_jitable(forceinline=True)
def _precedes(heap: Heap, row: int, key: float, window: float) -> Any:
    return heap[row, 0] < key or (heap[row, 0] == key and heap[row, 1] < window)


@overload(path_search.push, strict=False)
def _push(heap: Any, size: Any, key: Any, window: Any) -> Any:
    def push(heap: Heap, size: int, key: float, window: int) -> None:
        while size and not _precedes(heap, (size - 1) // 2, key, window):
            parent = (size - 1) // 2
            heap[size, 0], heap[size, 1], size = heap[parent, 0], heap[parent, 1], parent
        heap[size, 0], heap[size, 1] = key, window

    return push


@overload(path_search.pop, strict=False)
def _pop(heap: Any, size: Any) -> Any:
    def pop(heap: Heap, size: int) -> tuple[float, int]:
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
