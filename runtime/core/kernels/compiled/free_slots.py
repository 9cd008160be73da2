"""Finding the objects that would stretch the tree, and free slots near them."""

import numpy as np
from numba import njit

from ...arrays import Floats, Floats32, Ints
from ..spatial import BEAM_WIDTH, NOTHING, OBJECT, WIDTH

_CANDIDATES = WIDTH * BEAM_WIDTH


def outliers(nodes: Floats32, first_leaf: int, slots: Ints, boxes: Floats32) -> Ints:
    rows = np.empty(len(slots), np.int64)
    return rows[: _outliers(nodes, first_leaf, slots, boxes, rows)]


@njit(cache=True)
def _outliers(nodes: Floats32, first_leaf: int, slots: Ints, boxes: Floats32, rows: Ints) -> int:
    count = 0
    for row in range(len(slots)):
        parent = (first_leaf + slots[row] // WIDTH - 1) // WIDTH
        node, lane = (parent - 1) // WIDTH, (parent - 1) % WIDTH
        length = gap = -np.inf
        for axis in range(3):
            low, high = nodes[node, axis, lane], nodes[node, axis + 3, lane]
            length = max(length, high - low)
            gap = max(gap, boxes[row, axis] - high, low - boxes[row, axis + 3])
        if length < gap < np.inf:
            rows[count] = row
            count += 1
    return count


def nearby_free_slots(
    nodes: Floats32, first_leaf: int, occupants: Ints, end: int, boxes: Floats32
) -> Ints:
    found = np.full(len(boxes), NOTHING, np.int64)
    beam, costs = np.empty(_CANDIDATES, np.int64), np.empty(_CANDIDATES)
    _nearby_free_slots(nodes, first_leaf, occupants, end // WIDTH, boxes, beam, costs, found)
    return found


@njit(cache=True)
def _nearby_free_slots(
    nodes: Floats32,
    first_leaf: int,
    occupants: Ints,
    leaf_count: int,
    boxes: Floats32,
    beam: Ints,
    costs: Floats,
    found: Ints,
) -> None:
    for row in range(len(boxes)):
        beam[0], costs[0], count = 0, 0.0, 1
        first, span = 0, (WIDTH - 1) * first_leaf + 1  # A level's first node, and leaves to a node.
        least = 0.0
        while first < first_leaf:
            count = _keep_cheapest(beam, costs, count)
            first, span, least = WIDTH * first + 1, span // WIDTH, 0.0
            for entry in range(count - 1, -1, -1):  # Backwards, as children overwrite parents.
                node, cost = beam[entry], costs[entry]
                for lane in range(WIDTH):
                    before, after = _areas(nodes, node, lane, boxes, row)
                    least += before
                    child = WIDTH * node + 1 + lane
                    beyond = (child - first) * span >= leaf_count
                    beam[WIDTH * entry + lane] = child
                    costs[WIDTH * entry + lane] = np.inf if beyond else cost + (after - before)
            count *= WIDTH
        for entry in range(count):
            for lane in range(WIDTH):
                slot = WIDTH * (beam[entry] - first_leaf) + lane
                if costs[entry] < least and occupants[slot, OBJECT] == NOTHING:
                    found[row], least = slot, costs[entry]
        if found[row] != NOTHING:
            occupants[found[row], OBJECT] = 0  # Taken, until all have chosen.
    for slot in found:
        if slot != NOTHING:
            occupants[slot, OBJECT] = NOTHING


@njit(cache=True, forceinline=True)
def _keep_cheapest(beam: Ints, costs: Floats, count: int) -> int:
    """Move the cheapest entries to the front, and say how many they are."""
    kept = min(count, BEAM_WIDTH)
    for place in range(kept):
        best = place
        for entry in range(place + 1, count):
            best = entry if costs[entry] < costs[best] else best
        beam[place], beam[best] = beam[best], beam[place]
        costs[place], costs[best] = costs[best], costs[place]
    return kept


@njit(cache=True, forceinline=True)
def _areas(nodes: Floats32, node: int, lane: int, boxes: Floats32, row: int) -> tuple[float, float]:
    """Half the surface of a lane's box, without and with a new one."""
    before = after = sum_before = sum_after = 0.0
    for axis in range(3):
        low, high = nodes[node, axis, lane], nodes[node, axis + 3, lane]
        side = max(np.float64(high - low), 0.0)
        before, sum_before = before + side * sum_before, sum_before + side
        side = max(np.float64(max(high, boxes[row, axis + 3]) - min(low, boxes[row, axis])), 0.0)
        after, sum_after = after + side * sum_after, sum_after + side
    return before, after
