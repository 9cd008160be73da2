"""Culling the object tree against planes, a whole level at a time."""

import numpy as np

from ...arrays import Bools, Floats, Floats32, Ints
from ..spatial import OBJECT, WIDTH

_LANES = np.arange(WIDTH)


def cull(
    nodes: Floats32, first_leaf: int, occupants: Ints, world: Floats, bounds: Floats, planes: Floats
) -> Ints:
    ahead, behind = np.maximum(planes[:, :3], 0.0), np.minimum(planes[:, :3], 0.0)
    # Times a box, these give the height of its highest and of its lowest corner over each plane.
    highest, lowest = np.hstack([behind, ahead]), np.hstack([ahead, behind])
    floor = -planes[:, 3:]

    straddling: Ints = np.zeros(1, np.int64)
    inside: Ints = np.zeros(0, np.int64)
    level_start = 0
    while level_start <= first_leaf:
        used = _used_lanes(nodes, straddling)
        boxes = nodes.take(straddling, 0).transpose(1, 0, 2).reshape(6, -1)
        boxes = boxes.compress(used, 1).astype(np.float64)
        children = _children(straddling)[used]
        reaches_in = (highest @ boxes >= floor).all(0)
        wholly_in = (lowest @ boxes >= floor).all(0)
        inside = np.append(_children(inside)[_used_lanes(nodes, inside)], children[wholly_in])
        straddling = children[reaches_in & ~wholly_in]
        level_start = WIDTH * level_start + 1

    ids = occupants[:, OBJECT]
    doubtful = ids[straddling - level_start]
    in_view = _oriented_boxes_reach_in(world.take(doubtful, 0), bounds.take(doubtful, 0), planes)
    return np.append(ids[inside - level_start], doubtful[in_view]).astype(np.int64)


def _children(parents: Ints) -> Ints:
    children: Ints = np.add.outer(WIDTH * parents + 1, _LANES)
    return children.ravel()


def _used_lanes(nodes: Floats32, parents: Ints) -> Bools:
    used: Bools = np.isfinite(nodes[parents, 0])
    return used.ravel()


def _oriented_boxes_reach_in(world: Floats, bounds: Floats, planes: Floats) -> Bools:
    count = len(world)
    columns = world[:, :3].transpose(1, 2, 0).reshape(3, 4 * count)
    local_planes = (planes[:, :3] @ columns).reshape(len(planes), 4, count)
    low, high = bounds.transpose(1, 2, 0).copy()
    normals = local_planes[:, :3]
    height = np.maximum(normals * low, normals * high).sum(1) + local_planes[:, 3]
    reaches_in: Bools = (height >= -planes[:, 3:]).all(0)
    return reaches_in
