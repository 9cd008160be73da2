"""How a parent-inverse node hangs from the parent."""

from enum import StrEnum
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..kernels.transforms import FRAMED, NONE, POINT, SLOW, NodeArrays
from ..maths.matrices import transform_points


class Relation(StrEnum):
    """Slowness is apart from these: any of them can lag."""

    NORMAL = "normal"
    VERTEX = "vertex"
    TRIANGLE = "three vertices"
    BONE = "bone"
    PATH = "path"


class Anchor(NamedTuple):
    """Kept for each relation but the normal one, whose `offset` is just the parent inverse."""

    relation: Relation
    parent_inverse: Floats


def has_frame(nodes: NodeArrays, slots: Ints | int) -> Any:
    """Whether their channels are in any space but the world's."""
    return (nodes.parent[slots] != NONE) | (nodes.flags[slots] & FRAMED != 0)


def relation_frames(nodes: NodeArrays, slots: Ints) -> Floats:
    """(N, 4, 4): where the relations put the parent-inverse nodes of `slots`, before any lag."""
    parents, point = nodes.parent[slots], nodes.flags[slots] & POINT != 0
    above: Floats = nodes.world[parents]
    above[parents == NONE] = np.eye(4)
    if point.any():
        positions = transform_points(above[point], nodes.vertex[slots[point]])
        above[point] = space_frames(nodes, slots[point])
        above[point, :3, 3] = positions
    return np.asarray(above @ nodes.offset[slots])


def frames(nodes: NodeArrays, slots: Ints) -> Floats:
    """(N, 4, 4): the world matrices of the parent-inverse nodes of `slots`."""
    result = relation_frames(nodes, slots)
    held = nodes.flags[slots] & SLOW != 0
    result[held] = nodes.slow_frames[nodes.slow_row[slots[held]]]
    return result


def space_frames(nodes: NodeArrays, slots: Ints) -> Floats:
    spaces = nodes.space[slots]
    result: Floats = nodes.world[spaces]
    result[spaces == NONE] = np.eye(4)
    return result
