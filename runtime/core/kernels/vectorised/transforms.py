"""Propagation level by level, or as a parallel scan where the levels are many and thin."""

from typing import NamedTuple, TypeAlias

import numpy as np

from ...arrays import Ints, grouped
from ...maths.basis import basis_matrices
from ...maths.forest import Forest
from ...maths.matrices import transform_points
from ..transforms import NONE, POINT, SLOW, SOLVED, NodeArrays

# A level costs about as much to start as this many matrix products.
_LEVEL_OVERHEAD = 100
# A lone subtree up to this size is walked in Python, which spares ordering the whole forest.
_SMALL_SUBTREE = 32
# About a megabyte of channels. Fewer, and the calls into NumPy would cost more than the misses.
_ROWS_IN_CACHE = 5000
# Likewise for the three temporary arrays of a product.
_PRODUCTS_IN_CACHE = 1000


class _Products(NamedTuple):
    """world[slots] = left[above] @ right[slots], each side being `local` or else `world`."""

    slots: Ints
    above: Ints
    left_is_local: bool = False
    right_is_local: bool = True


_Step: TypeAlias = _Products | Ints  # The latter for `_place_others`.


class _Layout:
    """The forest, and the plan for the last scheduled set: most ticks move the same nodes.

    Slots are kept as int32: the conversions cost little beside the products, and memory is halved.
    """

    def __init__(self, nodes: NodeArrays) -> None:
        self.forest = Forest(np.where(nodes.flags & (SLOW | SOLVED) == SLOW, NONE, nodes.parent))
        self.scheduled: Ints = np.empty(0, np.int32)
        self.moved: Ints | slice = self.scheduled
        self.steps: list[_Step] = []


def propagate(nodes: NodeArrays, scheduled: Ints) -> None:
    _compose(nodes, scheduled[nodes.recompose[scheduled]])
    moved, steps = _plan_small(nodes, scheduled) or _plan(nodes, scheduled)
    sides = nodes.world, nodes.local
    for step in steps:
        if isinstance(step, _Products):
            slots = step.slots.astype(np.intp)
            left, right = sides[step.left_is_local], sides[step.right_is_local]
            nodes.world[slots] = left.take(step.above, 0) @ right.take(slots, 0)
        else:
            _place_others(nodes, step)
    nodes.stamp[moved] = nodes.serial
    nodes.scheduled[scheduled] = nodes.recompose[scheduled] = False


def _compose(nodes: NodeArrays, slots: Ints) -> None:
    flags = nodes.flags[slots]
    if flags.any():
        slots, flags = slots[flags & SOLVED == 0], flags[flags & SOLVED == 0]
    # A few at a time, so that the many passes over their channels find them in the cache.
    for start in range(0, len(slots), _ROWS_IN_CACHE):
        some, own = slots[start : start + _ROWS_IN_CACHE], flags[start : start + _ROWS_IN_CACHE]
        rows = _as_slice(some)
        basis = basis_matrices(nodes.channels[rows], nodes.rotation_mode[rows])
        if own.any() or nodes.parent[rows].max() != NONE:  # Else none has a parent inverse.
            offsets, slow = nodes.offset.take(some, 0), own & SLOW != 0
            offsets[slow] = nodes.slow_frames[nodes.slow_row[some[slow]]]
            basis = offsets @ basis
        nodes.local[rows] = basis


def _as_slice(slots: Ints) -> Ints | slice:
    """The slots as a slice if they are an unbroken run, which then needs no gathering."""
    is_run = slots[-1] - slots[0] == len(slots) - 1 and (slots[1:] > slots[:-1]).all()
    return slice(slots[0], slots[-1] + 1) if is_run else slots


def _place_others(nodes: NodeArrays, slots: Ints) -> None:
    """Write the world matrices of roots and flagged nodes."""
    flags = nodes.flags[slots]
    if not flags.any():
        rows = _as_slice(slots)
        nodes.world[rows] = nodes.local[rows]
        return
    placed = nodes.local.take(slots, 0)
    space = nodes.space[slots]
    inside = (space >= 0) & ((flags == POINT) | (flags & SOLVED != 0))
    placed[inside] = nodes.world[space[inside]] @ placed[inside]
    point = flags == POINT
    above = nodes.world[nodes.parent[slots[point]]]
    placed[point, :3, 3] += transform_points(above, nodes.vertex[slots[point]])
    placed[point & inside, :3, 3] -= nodes.world[space[point & inside], :3, 3]
    nodes.world[slots] = placed


def _plan_small(nodes: NodeArrays, scheduled: Ints) -> tuple[Ints, list[_Step]] | None:
    if len(scheduled) > 1 or (nodes.layout and np.array_equal(nodes.layout.scheduled, scheduled)):
        return None
    levels, count = [scheduled.tolist()], 1
    while levels[-1]:
        level = []
        for slot in levels[-1]:
            child = nodes.first_child[slot]
            while child >= 0:
                count += 1
                if count > _SMALL_SUBTREE:
                    return None
                if nodes.flags[child] & (SLOW | SOLVED) != SLOW:
                    level.append(child)
                child = nodes.next_sibling[child]
        levels.append(level)
    arrays = [np.array(level, np.intp) for level in levels[:-1]]
    return np.concatenate(arrays), [step for level in arrays for step in _level(nodes, level)]


def _plan(nodes: NodeArrays, scheduled: Ints) -> tuple[Ints | slice, list[_Step]]:
    if nodes.layout is None:
        nodes.layout = _Layout(nodes)
    layout: _Layout = nodes.layout
    if not np.array_equal(layout.scheduled, scheduled):
        forest = layout.forest
        moved = forest.subtrees(scheduled)
        depth = forest.depth[moved]
        levels = int(np.count_nonzero(np.bincount(depth)))
        # Chains take two rounds for each doubling of the depth, and twice the products.
        if (levels - 2 * levels.bit_length() - 8) * _LEVEL_OVERHEAD <= len(moved):
            parts = [_level(nodes, level) for level in grouped(moved, depth)]
        else:
            # A flagged node is no product of matrices, so each one starts a new round of chains.
            rounds = forest.count_above(nodes.flags != 0)[moved]
            parts = [_chains(nodes, forest, part) for part in grouped(moved, rounds)]
        layout.scheduled, layout.moved = scheduled.astype(np.int32), _as_slice(moved)
        layout.steps = [step for part in parts for step in part]
    return layout.moved, layout.steps


def _level(nodes: NodeArrays, slots: Ints) -> list[_Step]:
    """The steps for nodes whose parents are up to date."""
    parents = nodes.parent[slots]
    plain = (parents >= 0) & (nodes.flags[slots] == 0)
    others: list[_Step] = [] if plain.all() else [slots[~plain]]
    return others + _in_pieces(_Products(slots[plain], parents[plain]))


def _chains(nodes: NodeArrays, forest: Forest, slots: Ints) -> list[_Step]:
    """Brent and Kung's scan, down each path from a head: a node whose parent is up to date.

    `slots` are depth first. A node at a depth that 2 ** k divides first gathers the product of the
    2 ** k matrices that end with its own, and is then placed from the node just above those.
    """
    parents = nodes.parent[slots]
    above = np.searchsorted(forest.position[slots], forest.position[parents])
    above = above.clip(max=len(slots) - 1)
    is_head = slots[above] != parents
    heads = np.maximum.accumulate(np.where(is_head, np.arange(len(slots)), 0))
    depth = forest.depth[slots] - forest.depth[slots[heads]]
    gathering: list[_Step] = []
    placing: list[_Step] = []
    rows, span = np.flatnonzero(~is_head), 1
    while len(rows):
        is_odd = depth[rows] & span != 0
        odd, rows, is_first = rows[is_odd], rows[~is_odd], span == 1
        placing[:0] = _in_pieces(_Products(slots[odd], slots[above[odd]], False, is_first))
        gathering += _in_pieces(_Products(slots[rows], slots[above[rows]], is_first, is_first))
        above[rows], span = above[above[rows]], 2 * span
    return _level(nodes, slots[is_head]) + gathering + placing


def _in_pieces(products: _Products) -> list[_Step]:
    slots, above, left, right = products
    pieces = (slice(at, at + _PRODUCTS_IN_CACHE) for at in range(0, len(slots), _PRODUCTS_IN_CACHE))
    return [_Products(slots[piece], above[piece], left, right) for piece in pieces]
