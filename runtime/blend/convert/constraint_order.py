"""The order in which objects' constraints are solved."""

from __future__ import annotations

import contextlib
from graphlib import CycleError, TopologicalSorter
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .object_def import ObjectDef

# Each level is a batch of its own, which costs what Blender takes for some twenty objects.
MOST_LEVELS = 8

_Node = tuple["ObjectDef", bool]  # Where an object is, or with True its pose and its shape.


def order_stacks(constrained: list[ObjectDef]) -> None:
    """Give their stacks levels, and obstacles to those in a cycle or in too long a chain."""
    inputs: dict[_Node, list[_Node]] = {}
    waiting = [(definition, False) for definition in constrained]
    while waiting:
        if (node := waiting.pop()) not in inputs:
            inputs[node] = _inputs(*node)
            waiting += inputs[node]
    sorter = TopologicalSorter(inputs)
    with contextlib.suppress(CycleError):  # It still gives all that does not wait for the cycle.
        sorter.prepare()
    depths: dict[_Node, int] = {}
    while ready := sorter.get_ready():
        sorter.done(*ready)
        for node in ready:
            above = max((depths[each] for each in inputs[node]), default=0)
            depths[node] = above + (node[0].is_constrained and not node[1])
    # Blender evaluates all that a chain's end depends on, so it may as well place those too.
    too_deep = {node for node, depth in depths.items() if depth > MOST_LEVELS}
    for node in reversed(depths):
        if node in too_deep:
            too_deep.update(inputs[node])
    for definition in constrained:
        stack, node = definition.stack, (definition, False)
        assert stack
        stack.level = depths.get(node, 1) - 1
        if node not in depths:
            stack.obstacles.append("it is in a dependency cycle, or depends on one")
        elif node in too_deep:
            stack.obstacles.append(f"it is in a chain of over {MOST_LEVELS} constrained objects")


def _inputs(definition: ObjectDef, is_shape: bool) -> list[_Node]:
    if is_shape:
        needs = [(each, shape) for each in definition.needs for shape in (False, True)]
        return [(definition, False), *needs]
    inputs = [(definition.parent, definition.mount is not None)] if definition.parent else []
    targets = definition.stack.targets if definition.stack else []
    posed = {each.object for each in targets if each.bone}
    if any(each.object == definition.object for each in targets):
        inputs.append((definition, False))
    return inputs + [(each, each.object in posed) for each in definition.placed_by]
