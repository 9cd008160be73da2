"""A forest in depth-first order, where a subtree is one run, found with no loop over depth."""

import numpy as np

from ..arrays import Bools, Ints


class Forest:
    def __init__(self, parent: Ints) -> None:
        count = len(parent)
        enter, leave = _tour(parent)
        steps = np.zeros(2 * count, np.intp)
        steps[enter] = 1
        entered = np.cumsum(steps, dtype=np.int32)
        self.position = entered[enter] - 1
        self.end = entered[leave]
        self.depth = (2 * self.position - enter).astype(np.int32)
        self.order = np.empty(count, np.int32)
        self.order[self.position] = np.arange(count)

    def subtrees(self, slots: Ints) -> Ints:
        """The slots and all that is below them, each once, parents first."""
        starts = np.sort(self.position[slots])
        ends = self.end[self.order[starts]]
        topmost = np.ones(len(starts), bool)
        topmost[1:] = starts[1:] >= np.maximum.accumulate(ends)[:-1]
        starts, lengths = starts[topmost], (ends - starts)[topmost]
        firsts = np.cumsum(lengths) - lengths
        positions: Ints = np.repeat(starts - firsts, lengths) + np.arange(lengths.sum())
        return self.order[positions]

    def count_above(self, marked: Bools) -> Ints:
        """By slot: how many marked nodes lie on the path from its root to it, itself included."""
        size = len(marked) + 1
        opened = np.bincount(self.position[marked], minlength=size)
        closed = np.bincount(self.end[marked], minlength=size)
        return np.cumsum(opened - closed)[self.position]


def _tour(parent: Ints) -> tuple[Ints, Ints]:
    """When a walk round the forest enters and leaves each node: list ranking by pointer jumping."""
    count = len(parent)
    finish = 2 * count
    by_parent = np.argsort(parent, kind="stable")
    parents = parent[by_parent].astype(np.intp)
    has_next = parents[:-1] == parents[1:]
    is_first = np.concatenate(([True], ~has_next)) & (parents >= 0)

    # Event n enters node n, and event count + n leaves it.
    successor = np.empty(finish + 1, np.intp)
    successor[:count] = np.arange(count, finish)
    successor[parents[is_first]] = by_parent[is_first]
    successor[count + by_parent] = np.where(parents >= 0, count + parents, finish)
    successor[count + by_parent[:-1][has_next]] = by_parent[1:][has_next]
    successor[finish] = finish

    remaining = np.ones(finish + 1, np.intp)
    remaining[finish] = 0
    for _ in range(finish.bit_length()):
        remaining += remaining[successor]
        successor = successor[successor]
    times = finish - remaining
    return times[:count], times[count:finish]
