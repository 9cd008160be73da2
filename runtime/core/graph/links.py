"""The tree's links: each node's children are a doubly linked list, so an edit costs O(1)."""

import sys

import numpy as np

from ..arrays import Ints
from ..kernels.transforms import NONE, NodeArrays


def link_new(nodes: NodeArrays, slots: Ints, parents: Ints) -> None:
    """Set every link of `slots`, whose parents are all among them or NONE."""
    order = np.argsort(parents, kind="stable")
    slots, parents = slots[order], parents[order]
    nodes.parent[slots] = parents
    nodes.first_child[slots] = nodes.next_sibling[slots] = nodes.previous_sibling[slots] = NONE
    siblings = (parents[:-1] == parents[1:]) & (parents[1:] != NONE)
    nodes.next_sibling[slots[:-1][siblings]] = slots[1:][siblings]
    nodes.previous_sibling[slots[1:][siblings]] = slots[:-1][siblings]
    is_first = (nodes.previous_sibling[slots] == NONE) & (parents != NONE)
    nodes.first_child[parents[is_first]] = slots[is_first]
    nodes.restructured()


def relink(nodes: NodeArrays, slot: int, parent: int) -> None:
    """Make `slot` the first child of `parent`, or with NONE a root."""
    before, after = nodes.previous_sibling[slot], nodes.next_sibling[slot]
    if before != NONE:
        nodes.next_sibling[before] = after
    elif nodes.parent[slot] != NONE:
        nodes.first_child[nodes.parent[slot]] = after
    if after != NONE:
        nodes.previous_sibling[after] = before

    after = NONE if parent == NONE else nodes.first_child[parent]
    nodes.parent[slot], nodes.previous_sibling[slot], nodes.next_sibling[slot] = parent, NONE, after
    if after != NONE:
        nodes.previous_sibling[after] = slot
    if parent != NONE:
        nodes.first_child[parent] = slot
    nodes.restructured()


def children(nodes: NodeArrays, slot: int) -> list[int]:
    found = []
    child = nodes.first_child.item(slot)
    while child != NONE:
        found.append(child)
        child = nodes.next_sibling.item(child)
    return found


def subtree(nodes: NodeArrays, root: int, limit: int = sys.maxsize) -> Ints:
    """`root` and its descendants, depth first; or the first `limit` of those."""
    found: list[int] = []
    waiting = [root]
    while waiting and len(found) < limit:
        found.append(waiting.pop())
        waiting += reversed(children(nodes, found[-1]))
    return np.array(found, np.intp)


def ancestors(nodes: NodeArrays, slot: int) -> list[int]:
    """The ancestors of a slot, from its parent up to the root."""
    found = []
    while (slot := nodes.parent.item(slot)) != NONE:
        found.append(slot)
    return found
