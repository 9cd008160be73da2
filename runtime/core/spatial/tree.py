"""What object trees and mesh trees have in common. `kernels.spatial` describes the layout."""

import numpy as np

from ..arrays import Floats, Floats32, Ints
from ..kernels.spatial import EMPTY_BOX, NOTHING, WIDTH
from ..maths.boxes import areas


def tree_shape(slots: int) -> tuple[int, int]:
    """The first leaf and the number of nodes of the smallest tree with that many slots."""
    leaves = max(1, -(-slots // WIDTH))
    first_leaf, level_size = 0, 1
    while level_size < leaves:
        first_leaf += level_size
        level_size *= WIDTH
    return first_leaf, first_leaf + leaves


def empty_tree(node_count: int) -> Floats32:
    return np.tile(EMPTY_BOX[:, None], (node_count, 1, WIDTH))


def slot_boxes(nodes: Floats32, first_leaf: int, slots: Ints) -> Floats32:
    return np.ascontiguousarray(nodes[first_leaf + slots // WIDTH, :, slots % WIDTH])


def slot_sides(nodes: Floats32, first_leaf: int, slots: Ints, sides: range) -> Floats32:
    """Some sides of the slots' boxes, as (sides, slots). Those of slot NOTHING are empty."""
    starts = (slots // WIDTH * (5 * WIDTH) + slots).astype(np.intp)
    leaves = nodes[first_leaf:].reshape(-1)
    values = np.array([leaves[WIDTH * side :].take(starts, mode="clip") for side in sides])
    values[:, (slots == NOTHING).nonzero()[0]] = EMPTY_BOX[sides, None]
    return values


def level_boxes(nodes: Floats32) -> list[Floats32]:
    """The (N, 2, 3) boxes of each level, from the root's children to the items."""
    levels, start = [], 0
    while start < len(nodes):
        boxes = nodes[start : WIDTH * start + 1].transpose(0, 2, 1).reshape(-1, 2, 3)
        levels.append(boxes[np.isfinite(boxes[:, 0, 0])])
        start = WIDTH * start + 1
    return levels


def children_met(sides: Floats32) -> Floats:
    """How many children a ray through each node (6, WIDTH, N) can expect to meet; 0 if empty."""
    whole = areas(np.concatenate([sides[:3].min(1), sides[3:].max(1)]))
    met: Floats = areas(sides).sum(0) / np.where(whole > 0.0, whole, 1.0)
    return met


def crowding(nodes: Floats32, first_leaf: int) -> Floats:
    """For each level above the leaves, how many children a ray through a node can expect to meet.

    Unlike a total of surface areas, this ignores scale, and one huge or distant item cannot mask
    the worsening of the rest.
    """
    used = np.flatnonzero(np.isfinite(nodes[:first_leaf, 0]).any(1))
    if not len(used):
        return np.zeros(0)
    met = children_met(nodes.take(used, 0).transpose(1, 2, 0).copy())
    level = np.log2((WIDTH - 1) * used + 1).astype(np.int64) // (WIDTH.bit_length() - 1)
    return np.asarray(np.bincount(level, met) / np.bincount(level), np.float64)


def crowding_rise(nodes: Floats32, first_leaf: int, built_crowding: Floats) -> float:
    """The mean rise in crowding since a build. A fall on one level excuses no rise on another."""
    now = crowding(nodes, first_leaf)
    if not len(now):
        return 0.0
    if not len(built_crowding):  # Every box was empty then, so the order means nothing.
        return np.inf
    return float(np.maximum(now - built_crowding, 0.0).mean())


def validate_tree(nodes: Floats32, first_leaf: int) -> None:
    """Assert that each lane above the leaves holds exactly the union of its child's boxes."""
    lanes = nodes.transpose(0, 2, 1).reshape(-1, 6)
    proper = np.isfinite(lanes).all(1) & (lanes[:, :3] < lanes[:, 3:]).all(1)
    assert (proper | (lanes == EMPTY_BOX).all(1)).all(), "a box is neither proper nor empty"
    unions = np.hstack([nodes[1:, :3].min(2), nodes[1:, 3:].max(2)])
    assert (lanes[: len(unions)] == unions).all(), "a node does not fit its children"
    beyond = lanes[len(unions) : WIDTH * first_leaf]
    assert (beyond == EMPTY_BOX).all(), "a lane leads past the last node"
