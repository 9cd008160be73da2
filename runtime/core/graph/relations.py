"""Parent relations: how a parent-inverse node follows the parent. A frame is its world matrix."""

from enum import StrEnum
from typing import Any

import numpy as np

from ..arrays import Floats, Ints
from ..kernels.transforms import FRAMED, NONE, POINT, SLOW, NodeArrays
from ..maths.matrices import transform_points


class Relation(StrEnum):
    """What part of its parent a child follows. Any of these can also be slow: see `slow.py`."""

    NORMAL = "normal"
    VERTEX = "vertex"
    TRIANGLE = "three vertices"
    BONE = "bone"
    PATH = "path"


def has_frame(nodes: NodeArrays, slots: Ints | int) -> Any:
    """Whether the channels of those slots are in any space but the world's."""
    return (nodes.parent[slots] != NONE) | (nodes.flags[slots] & FRAMED != 0)


def relation_frames(nodes: NodeArrays, slots: Ints) -> Floats:
    """The (N, 4, 4) frames where the relations put them, before any slow parent's lag."""
    parents, point = nodes.parent[slots], nodes.flags[slots] & POINT != 0
    result: Floats = nodes.world[parents]
    result[parents == NONE] = np.eye(4)
    if point.any():
        positions = transform_points(result[point], nodes.vertex[slots[point]])
        result[point] = space_frames(nodes, slots[point])
        result[point, :3, 3] = positions
    return np.asarray(result @ nodes.offset[slots])


def frames(nodes: NodeArrays, slots: Ints) -> Floats:
    """The (N, 4, 4) world matrices of the parent-inverse nodes of `slots`."""
    result = relation_frames(nodes, slots)
    slow = nodes.flags[slots] & SLOW != 0
    result[slow] = nodes.slow_frames[nodes.slow_row[slots[slow]]]
    return result


def space_frames(nodes: NodeArrays, slots: Ints) -> Floats:
    """The (N, 4, 4) world matrices of the empties that instance `slots`, or the identity."""
    spaces = nodes.space[slots]
    result: Floats = nodes.world[spaces]
    result[spaces == NONE] = np.eye(4)
    return result
