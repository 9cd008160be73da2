"""Judging from a sample of its nodes how far a tree of objects has degraded since a rebuild."""

import numpy as np

from ..arrays import Floats, Floats32, Ints
from ..kernels.spatial import EMPTY_BOX, WIDTH
from ..maths.boxes import areas
from .tree import children_met

# About this many nodes are looked at on each level. More would steady the verdict, and cost more.
_SAMPLE = 128
# How far the mean crowding of the levels may rise. At this, rays among drifting objects open about
# a fifth more nodes than in a fresh tree, which leaves time to rebuild. Less would cost more.
_CROWDING_ALLOWANCE = 0.025
# The same trade for the area of the leaves after the ordered ones, as a share of theirs.
_TAIL_ALLOWANCE = 0.15
# And for the share by which the leaves may stretch, which costs rays about twice as much.
_STRETCH_ALLOWANCE = 0.12
# Leaves that start with this many times the usual area are ignored: their changes would drown the
# others', and a new order would not shrink them.
_GIANT = 16.0


class TreeQuality:
    """Samples of a freshly built tree, against which its later states are measured."""

    def __init__(self, nodes: Floats32, first_leaf: int, ordered: int, inherited: float) -> None:
        """Take as the standard a tree whose first `ordered` slots have just been ordered."""
        levels: list[Ints] = []
        reach_tail = []
        children = ordered // WIDTH  # The full nodes of the level below.
        while children and WIDTH ** len(levels) <= first_leaf:
            levels.append(places := _spread(-(-children // WIDTH)))
            reach_tail.append(WIDTH * places + np.arange(WIDTH)[:, None] >= children)
            children //= WIDTH
        # Levels are counted from the leaves, as a tree that grows may get a new root.
        self._levels = np.repeat(np.arange(len(levels)), [len(places) for places in levels])
        self._leaves_below = WIDTH ** (self._levels + 1)
        self._places = np.concatenate([self._levels[:0], *levels])
        # The tail is judged apart, so the lanes that can hold some of it are left out.
        self._left_out = np.hstack([np.zeros((WIDTH, 0), bool), *reach_tail]).nonzero()
        self._inherited = inherited
        self._built_crowding, leaf_areas = self._measure(nodes, first_leaf)
        self._ordinary = (leaf_areas > 0.0) & (leaf_areas < _GIANT * _median_area(leaf_areas))
        self._built_stretch = self._stretch(leaf_areas)

    def degradation(self, nodes: Floats32, first_leaf: int) -> float:
        """How much worse the order has become: 0 in a fresh tree, and 1 when a rebuild is due."""
        crowding, leaf_areas = self._measure(nodes, first_leaf)
        # A fall on one level excuses no rise on another.
        rise = float(np.maximum(crowding - self._built_crowding, 0.0).sum()) / max(len(crowding), 1)
        stretch = self._stretch(leaf_areas) / self._built_stretch - 1.0
        return self._inherited + max(rise / _CROWDING_ALLOWANCE, stretch / _STRETCH_ALLOWANCE)

    def _measure(self, nodes: Floats32, first_leaf: int) -> tuple[Floats, Floats]:
        """The crowding of each level, zero if all its boxes are empty, and some leaves' areas."""
        sample = first_leaf // self._leaves_below + self._places
        sides = nodes.take(sample, 0).transpose(1, 2, 0).copy()
        lanes, columns = self._left_out
        sides[:, lanes, columns] = EMPTY_BOX[:, None]
        met = children_met(sides)
        used = np.maximum(np.bincount(self._levels, met > 0.0), 1.0)
        crowding = np.asarray(np.bincount(self._levels, met) / used, np.float64)
        return crowding, areas(sides[..., : self._levels.searchsorted(1)]).ravel()

    def _stretch(self, leaf_areas: Floats) -> float:
        """The mean area over the median. This sees a few outliers, which crowding misses."""
        ordinary = leaf_areas[self._ordinary & (leaf_areas > 0.0)]
        return (
            float(ordinary.sum()) / len(ordinary) / _median_area(ordinary) if len(ordinary) else 1.0
        )


def tail_degradation(nodes: Floats32, first_leaf: int, ordered: int, end: int) -> float:
    """The degradation that the objects in slots `ordered` to `end` add."""
    leaves, tail_leaves = ordered // WIDTH, (end - ordered) // WIDTH
    if not (leaves and tail_leaves):
        return 0.0
    tail = _leaf_areas(nodes, first_leaf + leaves, tail_leaves).mean() * tail_leaves
    if usual := _median_area(_leaf_areas(nodes, first_leaf, leaves)):
        return float(tail) / (usual * leaves) / _TAIL_ALLOWANCE
    return np.inf if tail else 0.0


def _median_area(leaf_areas: Floats) -> float:
    """The median of those that are not empty, which one huge object cannot sway."""
    used = np.sort(leaf_areas[leaf_areas > 0.0])
    return float(used[len(used) // 2]) if len(used) else 0.0


def _spread(count: int) -> Ints:
    # An odd step meets every lane equally often.
    return np.arange(0, count, count // _SAMPLE | 1)


def _leaf_areas(nodes: Floats32, first: int, count: int) -> Floats:
    parents, lanes = np.divmod(first + _spread(count) - 1, WIDTH)
    return areas(nodes[parents, :, lanes].T)
