"""The tree itself: each node's children as a doubly linked list, so an edit costs O(1)."""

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
    eldest = (nodes.previous_sibling[slots] == NONE) & (parents != NONE)
    nodes.first_child[parents[eldest]] = slots[eldest]
    nodes.restructured()


def relink(nodes: NodeArrays, slot: int, parent: int) -> None:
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


def subtree(nodes: NodeArrays, root: int, most: int = sys.maxsize) -> Ints:
    """`root` and all below it, depth first; or the first `most` of those."""
    found: list[int] = []
    waiting = [root]
    while waiting and len(found) < most:
        found.append(waiting.pop())
        waiting += reversed(children(nodes, found[-1]))
    return np.array(found, np.intp)


def ancestors(nodes: NodeArrays, slot: int) -> list[int]:
    """The parent first, the root last."""
    found = []
    while (slot := nodes.parent.item(slot)) != NONE:
        found.append(slot)
    return found
