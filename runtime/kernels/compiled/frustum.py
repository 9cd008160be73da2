"""Culling the object tree against planes."""

import numpy as np
from numba import njit

from ...arrays import Floats, Floats32, Ints
from ..spatial import OBJECT, STACK_DEPTH, WIDTH


def cull(
    nodes: Floats32, first_leaf: int, occupants: Ints, world: Floats, bounds: Floats, planes: Floats
) -> Ints:
    found = np.empty(len(occupants), np.int64)
    stack = np.empty((STACK_DEPTH, 2), np.int64)
    return found[: _cull(nodes, first_leaf, occupants, world, bounds, planes, stack, found)]


@njit(cache=True)
def _cull(
    nodes: Floats32,
    first_leaf: int,
    occupants: Ints,
    world: Floats,
    bounds: Floats,
    planes: Floats,
    stack: Ints,
    found: Ints,
) -> int:
    # With each node goes a bit for each plane that it straddles; only those can cull below it.
    stack[0, 0], stack[0, 1] = 0, (1 << len(planes)) - 1
    size, count = 1, 0
    while size:
        size -= 1
        node, inherited = stack[size, 0], stack[size, 1]
        for lane in range(WIDTH):
            if nodes[node, 0, lane] == np.inf:
                continue
            straddled = inherited
            if straddled:
                straddled = _planes_straddled(nodes, node, lane, planes, inherited)
                if straddled < 0:
                    continue
            if node < first_leaf:
                stack[size, 0], stack[size, 1] = WIDTH * node + 1 + lane, straddled
                size += 1
                continue
            object_id = occupants[WIDTH * (node - first_leaf) + lane, OBJECT]
            if not straddled or _oriented_box_reaches_in(
                world, bounds, object_id, planes, straddled
            ):
                found[count] = object_id
                count += 1
    return count


@njit(cache=True, forceinline=True)
def _planes_straddled(nodes: Floats32, node: int, lane: int, planes: Floats, tested: int) -> int:
    """The bits of `tested` whose plane cuts the box, or -1 if the box is behind one."""
    straddled = 0
    for plane in range(len(planes)):
        if tested >> plane & 1:
            highest = lowest = planes[plane, 3]
            for axis in range(3):
                a = planes[plane, axis] * nodes[node, axis, lane]
                b = planes[plane, axis] * nodes[node, axis + 3, lane]
                highest += max(a, b)
                lowest += min(a, b)
            straddled |= -int(highest < 0.0) | int(lowest < 0.0) << plane
    return straddled


@njit(cache=True, forceinline=True)
def _oriented_box_reaches_in(
    world: Floats, bounds: Floats, i: int, planes: Floats, tested: int
) -> bool:
    reaches_in = True
    for plane in range(len(planes)):
        if tested >> plane & 1:
            x, y, z = planes[plane, 0], planes[plane, 1], planes[plane, 2]
            highest = x * world[i, 0, 3] + y * world[i, 1, 3] + z * world[i, 2, 3]
            for axis in range(3):
                slope = x * world[i, 0, axis] + y * world[i, 1, axis] + z * world[i, 2, axis]
                highest += max(slope * bounds[i, 0, axis], slope * bounds[i, 1, axis])
            reaches_in &= highest >= -planes[plane, 3]
    return reaches_in
