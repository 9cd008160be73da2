"""What the graph and the tree of objects take, counted from their arrays."""

import sys

import numpy as np
import pytest

from playgraph.runtime.core.graph.graph import SceneGraph
from playgraph.runtime.core.kernels.transforms import NONE
from playgraph.runtime.core.spatial.object_tree import ObjectTree


def held_bytes(owner):
    """Of its arrays and lists, and those of its parts from the same package."""
    if isinstance(owner, np.ndarray):
        return (owner if owner.base is None else owner.base).nbytes
    if isinstance(owner, list):
        return sys.getsizeof(owner) + sum(map(held_bytes, owner))
    if type(owner).__module__.startswith("playgraph.runtime.core.spatial"):
        return sum(map(held_bytes, vars(owner).values()))
    return 0


def graph_bytes(graph):
    lists = [value for value in vars(graph).values() if isinstance(value, list)]
    arrays = [value for value in vars(graph.nodes).values() if isinstance(value, np.ndarray)]
    spare_column = 8 * len(graph.nodes.alive)
    return sum(map(sys.getsizeof, lists)) + sum(map(held_bytes, arrays)) + spare_column


# A tree is at its largest for its objects just after it gains a level, at 4**7 or 4**8 slots.
@pytest.mark.parametrize(("start", "end"), [(10_000, 18_000), (48_000, 68_000)])
def test_graph_and_tree_take_under_1_kb_an_object_as_they_grow_seed1(kernels, start, end):
    rng = np.random.default_rng(1)
    graph, tree = SceneGraph(kernels), ObjectTree(kernels.spatial)
    nodes, count, seen_reordering = graph.nodes, 0, False
    while count < end:
        arrivals = count // 300 or start
        slots = graph.add([""] * arrivals, np.full(arrivals, NONE))
        count += arrivals
        nodes.world[slots, :3, 3] = rng.uniform(-100, 100, (arrivals, 3))
        tree.insert(slots, np.full(arrivals, -1))
        tree.refit(slots[:0], nodes.world, nodes.bounds)
        seen_reordering |= tree._rebuild is not None
        assert (graph_bytes(graph) + held_bytes(tree)) / count < 1024, count
    assert seen_reordering
