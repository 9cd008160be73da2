"""Culling the object tree against planes."""

from typing import Any

import numpy as np
from numba import njit

from ...arrays import Floats, Floats32, Ints
from ..spatial import OBJECT, STACK_DEPTH, WIDTH
from .simd import boxes_above, lowest_bit

_ALL_LANES = (1 << WIDTH) - 1


@njit(cache=True)
def cull(
    nodes: Floats32, first_leaf: int, occupants: Ints, world: Floats, bounds: Floats, planes: Floats
) -> Ints:
    # A bit for each id: reading them back in order is quicker than sorting.
    found = np.zeros(len(world) // 64 + 1, np.int64)
    # With each node goes a bit for each plane that it straddles; only those can cull below it.
    stack = np.empty((STACK_DEPTH, 2), np.int64)
    stack[0, 0], stack[0, 1] = 0, (1 << len(planes)) - 1
    size, count = 1, 0
    while size:
        size -= 1
        node, straddled = stack[np.uint64(size), 0], stack[np.uint64(size), 1]
        if not straddled:
            count += _take_subtree(nodes, first_leaf, occupants, node, found)
            continue
        reaching, cut = _ALL_LANES, (0, 0, 0, 0)
        while straddled:
            plane = np.uint64(lowest_bit(straddled))
            bit, straddled = straddled & -straddled, straddled & straddled - 1
            row = planes[plane, 0], planes[plane, 1], planes[plane, 2], planes[plane, 3]
            above = boxes_above(nodes, node, row)
            reaching, part = reaching & above, ~above >> WIDTH
            cut = (
                cut[0] | bit * (part & 1),
                cut[1] | bit * (part >> 1 & 1),
                cut[2] | bit * (part >> 2 & 1),
                cut[3] | bit * (part >> 3 & 1),
            )
        if node < first_leaf:
            for lane, own in enumerate(cut):
                stack[np.uint64(size), 0], stack[np.uint64(size), 1] = WIDTH * node + 1 + lane, own
                size += reaching >> lane & 1
            continue
        while reaching:
            lane, reaching = lowest_bit(reaching), reaching & reaching - 1
            i = np.uint64(occupants[np.uint64(WIDTH * (node - first_leaf) + lane), OBJECT])
            is_in = _oriented_box_reaches_in(world, bounds, i, planes, cut[lane])
            found[i >> np.uint64(6)] |= np.int64(is_in) << np.int64(i & np.uint64(63))
            count += is_in
    return _places_of_bits(found, count)


@njit(cache=True, forceinline=True)
def _take_subtree(nodes: Floats32, first_leaf: int, occupants: Ints, node: int, found: Ints) -> int:
    first, last, count = node, node, 0
    while first < first_leaf:
        first, last = WIDTH * first + 1, WIDTH * last + WIDTH
    for leaf in range(first, min(last + 1, len(nodes))):
        for lane in range(WIDTH):
            if nodes[np.uint64(leaf), 0, lane] != np.inf:
                i = occupants[np.uint64(WIDTH * (leaf - first_leaf) + lane), OBJECT]
                found[np.uint64(i >> 6)] |= np.int64(1) << (i & 63)
                count += 1
    return count


@njit(cache=True, forceinline=True)
def _places_of_bits(words: Ints, count: int) -> Ints:
    # Four at a time whether or not there are as many, since how many cannot be predicted.
    places, end = np.empty(count + 4, np.int64), 0
    for number in range(len(words)):
        word = words[number]
        while word:
            for _ in range(4):
                places[np.uint64(end)] = 64 * number + lowest_bit(word | -(1 << 63))
                end += word != 0
                word &= word - 1
    return places[:count]


@njit(cache=True, forceinline=True)
def _oriented_box_reaches_in(
    world: Floats, bounds: Floats, i: Any, planes: Floats, tested: int
) -> bool:
    reaches_in = True
    while tested:
        plane, tested = np.uint64(lowest_bit(tested)), tested & tested - 1
        x, y, z = planes[plane, 0], planes[plane, 1], planes[plane, 2]
        highest = x * world[i, 0, 3] + y * world[i, 1, 3] + z * world[i, 2, 3]
        for axis in range(3):
            slope = x * world[i, 0, axis] + y * world[i, 1, axis] + z * world[i, 2, axis]
            highest += max(slope * bounds[i, 0, axis], slope * bounds[i, 1, axis])
        reaches_in &= highest >= -planes[plane, 3]
    return reaches_in
