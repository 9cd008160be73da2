"""Matrices relative to `space`: the empty that instances a node's collection, or else the world.

They are products of local matrices where they can be, so they are the same wherever that empty is,
even if it is scaled to nothing. The graph must have been propagated.
"""

import numpy as np

from ..arrays import Floats, Ints
from ..kernels.transforms import NONE, POINT, SLOW, SOLVED, NodeArrays
from ..maths.matrices import affine_inverse
from .relations import frames


def matrices_in(nodes: NodeArrays, slots: Ints, spaces: Ints) -> Floats:
    """The (N, 4, 4) matrices of nodes, each relative to itself, an ancestor or the world (NONE)."""
    result: Floats = nodes.world[slots]
    if not len(inside := np.flatnonzero(spaces != NONE)):
        return result
    result[inside], at = np.eye(4), slots.copy()
    rows = inside
    while len(rows := rows[at[rows] != spaces[rows]]):
        here, flags = at[rows], nodes.flags[at[rows]]
        is_solved = (flags & SOLVED != 0) & (nodes.space[here] == spaces[rows])
        is_product = is_solved | (flags == 0)
        if len(others := rows[~is_product]):
            inverses = affine_inverse(nodes.world[spaces[others]])
            result[others] = inverses @ nodes.world[at[others]] @ result[others]
        at[rows] = np.where(is_solved, spaces[rows], nodes.parent[here])
        rows = rows[is_product]
        result[rows] = nodes.local[here[is_product]] @ result[rows]
    return result


def frames_in_space(nodes: NodeArrays, slots: Ints) -> Floats:
    """The (N, 4, 4) matrices of the parent-inverse nodes of `slots`, relative to their spaces."""
    result, spaces = frames(nodes, slots), nodes.space[slots]
    if (inside := spaces != NONE).any():
        is_plain = nodes.flags[slots] & (POINT | SLOW) == 0
        plain, others = inside & is_plain, inside & ~is_plain
        parents = matrices_in(nodes, nodes.parent[slots[plain]], spaces[plain])
        result[plain] = parents @ nodes.offset[slots[plain]]
        if others.any():
            result[others] = affine_inverse(nodes.world[spaces[others]]) @ result[others]
    return result
