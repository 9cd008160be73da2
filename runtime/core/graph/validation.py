"""Checks the graph's invariants, for property tests."""

import numpy as np

from ..kernels.transforms import NONE, POINT, SLOW
from . import links
from .graph import SceneGraph
from .relations import Relation


def validate(graph: SceneGraph) -> None:
    nodes = graph.nodes
    living = np.flatnonzero(nodes.alive).tolist()
    assert graph.count == len(living), "the count is wrong"
    roots = [slot for slot in living if nodes.parent[slot] == NONE]
    reached = [slot for root in roots for slot in links.subtree(nodes, root).tolist()]
    assert sorted(reached) == living, "each living node is under just one living root"
    assert not (nodes.scheduled & ~nodes.alive).any(), "a destroyed node is scheduled"
    assert graph.anchors.keys() <= set(living) - set(roots), "an anchor with no parent"
    for slot in living:
        children = links.children(nodes, slot)
        assert (nodes.parent[children] == slot).all(), "a child names another parent"
        assert nodes.previous_sibling[children].tolist() == [NONE, *children][:-1], "sibling links"
        assert nodes.space[slot] in (NONE, *links.ancestors(nodes, slot)), "a space is an ancestor"
        is_vertex = graph.relation_of(slot) is Relation.VERTEX
        assert bool(nodes.flags[slot] & POINT) == is_vertex, "flag and relation disagree"
        assert not nodes.flags[slot] & SLOW or graph.slow.offset_of(slot), "SLOW, but no offset"
    rows = nodes.slow_row[nodes.slow_row != NONE]
    assert sorted(rows.tolist()) == list(range(graph.slow.count)), "one row for each slow node"
