"""Ordering items into a tree, and fitting its boxes."""

from collections.abc import Sequence

import numpy as np
from numba import njit

from ...arrays import Floats32, Ints
from ..spatial import NOTHING, WIDTH

# Once there is a changed slot for every this many nodes, one sweep beats climbing from each.
_NODES_PER_CLIMB = 3


def slot_orders(box_lists: Sequence[Floats32]) -> list[Ints]:
    orders: list[Ints] = []
    for boxes in box_lists:
        order = np.empty(len(boxes), np.int64)
        _order_slots(boxes, np.empty((len(boxes), 3), np.float32), order)
        orders.append(order)
    return orders


@njit(cache=True)
def _order_slots(boxes: Floats32, centres: Floats32, order: Ints) -> None:
    count, last = 0, len(boxes) - 1
    for item in range(len(boxes)):
        if boxes[item, 0] == np.inf:
            order[last] = item
            last -= 1
        else:
            order[count] = item
            for axis in range(3):
                centres[count, axis] = boxes[item, axis] + boxes[item, axis + 3]
            count += 1
    run = 1
    while run < count:
        run *= 2
    while run > WIDTH:
        for start in range(0, count - run // 2, run):
            _split(centres, order, start, start + run // 2, min(start + run, count) - 1)
        run //= 2


@njit(cache=True, forceinline=True)
def _split(centres: Floats32, order: Ints, first: int, middle: int, last: int) -> None:
    """Quickselect, along the axis on which the centres spread furthest."""
    x0 = x1 = centres[first, 0]
    y0 = y1 = centres[first, 1]
    z0 = z1 = centres[first, 2]
    for item in range(first + 1, last + 1):
        x, y, z = centres[item, 0], centres[item, 1], centres[item, 2]
        x0, y0, z0 = min(x0, x), min(y0, y), min(z0, z)
        x1, y1, z1 = max(x1, x), max(y1, y), max(z1, z)
    x, y, z = x1 - x0, y1 - y0, z1 - z0
    axis = 0 if x >= y and x >= z else 1 if y >= z else 2

    # Pivots are scattered, as any fixed place is quadratic on some regular mesh.
    scatter = first
    while first < middle <= last:
        scatter = (scatter * 48271 + 1) & 0x7FFFFFFF
        pivot = centres[first + (scatter * (last - first + 1) >> 31), axis]
        split = _gather_below(centres, order, axis, first, last, pivot)
        if split == first:  # The pivot is the least: set aside all that equal it.
            above = np.nextafter(pivot, np.float32(np.inf))
            first = _gather_below(centres, order, axis, first, last, above)
        elif split < middle:
            first = split
        else:
            last = split - 1


@njit(cache=True, forceinline=True)
def _gather_below(
    centres: Floats32, order: Ints, axis: int, first: int, last: int, pivot: float
) -> int:
    """Move centres below the pivot to the front and say where they end.

    Swapping every item is quicker than a branch that cannot be predicted.
    """
    end = first
    for item in range(first, last + 1):
        a, b = np.uint64(item), np.uint64(end)
        end += centres[a, axis] < pivot
        order[a], order[b] = order[b], order[a]
        for k in range(3):
            centres[a, k], centres[b, k] = centres[b, k], centres[a, k]
    return end


@njit(cache=True)
def refit_tree(nodes: Floats32, first_leaf: int, slots: Ints, boxes: Floats32) -> None:
    for row in range(len(slots)):
        for side in range(6):
            nodes[first_leaf + slots[row] // WIDTH, side, slots[row] % WIDTH] = boxes[row, side]
    if len(slots) * _NODES_PER_CLIMB >= len(nodes):
        _fit_all(nodes, first_leaf)
    else:
        for row in range(len(slots)):
            node = first_leaf + slots[row] // WIDTH
            while node > 0 and _fit_in_parent(nodes, node):
                node = (node - 1) // WIDTH


@njit(cache=True)
def copy_tree(
    old: Floats32, old_first_leaf: int, sources: Ints, nodes: Floats32, first_leaf: int
) -> None:
    for node in range(len(nodes)):
        for lane in range(WIDTH):
            source = sources[WIDTH * (node - first_leaf) + lane] if node >= first_leaf else NOTHING
            if source == NOTHING:
                for axis in range(3):
                    nodes[node, axis, lane], nodes[node, axis + 3, lane] = np.inf, -np.inf
            else:
                leaf, old_lane = np.uint64(old_first_leaf + source // WIDTH), source % WIDTH
                for side in range(6):
                    nodes[node, side, lane] = old[leaf, side, old_lane]
    _fit_all(nodes, first_leaf)


@njit(cache=True)
def _fit_all(nodes: Floats32, first_leaf: int) -> None:
    first, end = first_leaf, len(nodes)
    while first > 0:
        for node in range(first, end):
            _fit_in_parent(nodes, node)
        first, end = (first - 1) // WIDTH, (end - 2) // WIDTH + 1


@njit(cache=True, forceinline=True)
def _fit_in_parent(nodes: Floats32, node: int) -> bool:
    """Write a node's box in its parent, and say whether that changed it."""
    parent, lane = (node - 1) // WIDTH, (node - 1) % WIDTH
    changed = False
    for axis in range(3):
        low, high = nodes[node, axis, 0], nodes[node, axis + 3, 0]
        for child in range(1, WIDTH):
            low = min(low, nodes[node, axis, child])
            high = max(high, nodes[node, axis + 3, child])
        changed |= (low != nodes[parent, axis, lane]) | (high != nodes[parent, axis + 3, lane])
        nodes[parent, axis, lane], nodes[parent, axis + 3, lane] = low, high
    return changed
