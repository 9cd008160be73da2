"""Culling the object tree against planes, a whole level at a time."""

import numpy as np

from ...arrays import Bools, Floats, Floats32, Ints
from ..spatial import OBJECT, WIDTH

# The walk starts at the last level with no more nodes than this: testing all their boxes costs less
# than the calls into NumPy that the levels above would take.
_FIRST_NODES = 256
_LANES = np.arange(WIDTH)


def cull(
    nodes: Floats32, first_leaf: int, occupants: Ints, world: Floats, bounds: Floats, planes: Floats
) -> Ints:
    # Times a box, these give the height of its highest and of its lowest corner over each plane.
    # An empty box gives NaN or minus infinity, even with no planes: the last row is left zero.
    weights, floor = np.zeros((2, len(planes) + 1, 6)), np.zeros((len(planes) + 1, 1))
    weights[0, :-1, 3:] = weights[1, :-1, :3] = np.maximum(planes[:, :3], 0.0)
    weights[0, :-1, :3] = weights[1, :-1, 3:] = np.minimum(planes[:, :3], 0.0)
    floor[:-1, 0] = -planes[:, 3]

    start = 0  # The first node of a level.
    while start < first_leaf and (WIDTH - 1) * start + 1 < _FIRST_NODES:
        start = WIDTH * start + 1
    doubtful: Ints = np.arange(start, min(WIDTH * start + 1, len(nodes)))
    inside = doubtful[:0]
    with np.errstate(invalid="ignore"):
        while start <= first_leaf:
            if start == first_leaf:
                leaves = inside.compress(inside < len(nodes))
                inside = _children(leaves).compress(
                    np.isfinite(nodes.reshape(-1, WIDTH).take(6 * leaves, 0)).ravel()
                )
            elif len(inside):
                inside = _children(inside)
            boxes = nodes.take(doubtful, 0).transpose(1, 0, 2).astype(np.float64, order="C")
            reaches_in, wholly_in = np.all(weights @ boxes.reshape(6, -1) >= floor, axis=1)
            children = _children(doubtful)
            inside = np.concatenate((inside, children.compress(wholly_in)))
            doubtful, start = children.compress(reaches_in > wholly_in), WIDTH * start + 1

    ids = occupants.reshape(-1)[OBJECT:]
    asked, sure = (ids.take(occupants.shape[1] * (each - start)) for each in (doubtful, inside))
    in_view = _oriented_boxes_reach_in(world.take(asked, 0), bounds.take(asked, 0), planes)
    return np.sort(np.concatenate((sure, asked.compress(in_view)))).astype(np.int64)


def _children(parents: Ints) -> Ints:
    children = np.empty((len(parents), WIDTH), np.int64)
    np.add(WIDTH * parents + 1, _LANES[:, None], out=children.T)
    return children.ravel()


def _oriented_boxes_reach_in(world: Floats, bounds: Floats, planes: Floats) -> Bools:
    count = len(world)
    columns = world[:, :3].transpose(1, 2, 0).reshape(3, 4 * count)
    local_planes = (planes[:, :3] @ columns).reshape(len(planes), 4, count)
    low, high = bounds.transpose(1, 2, 0).copy()
    normals = local_planes[:, :3]
    height = np.maximum(normals * low, normals * high).sum(1) + local_planes[:, 3]
    reaches_in: Bools = (height >= -planes[:, 3:]).all(0)
    return reaches_in
