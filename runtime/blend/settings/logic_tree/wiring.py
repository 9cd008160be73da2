"""What a tree's nodes and links mean: which run first, and what is joined to what."""

from collections.abc import Iterator
from typing import Any, NamedTuple

FOLLOWED_BY = {"SENSOR": "CONTROLLER", "CONTROLLER": "ACTUATOR"}


class Wire(NamedTuple):
    """A link from one brick's node to another's, through any reroutes."""

    start: Any
    end: Any
    last_link: Any

    @property
    def error(self) -> str | None:
        if FOLLOWED_BY.get(self.start.category) != self.end.category:
            is_skipping = (self.start.category, self.end.category) == ("SENSOR", "ACTUATOR")
            return "Needs a controller between" if is_skipping else _EXPECTED[self.end.category]
        return None if self.start.kind or self.end.kind else "Neither end is this object's"


_EXPECTED = {"CONTROLLER": "Takes only sensors", "ACTUATOR": "Takes only controllers"}


def is_brick(node: Any) -> bool:
    """Whether a node is a brick, the object's own or another's, and no frame or reroute."""
    return hasattr(node, "brick_name")


def in_running_order(tree: Any) -> list[Any]:
    """The bricks' nodes, from top to bottom."""
    return sorted(filter(is_brick, tree.nodes), key=_rank)


def wires(tree: Any) -> Iterator[Wire]:
    """The links between bricks, in the order in which they were made. Muting breaks one."""
    links = [each for each in tree.links if not (each.is_muted or each.from_node.mute)]
    feeding = {each.to_node: each for each in links if each.to_node.type == "REROUTE"}
    for link in links:
        start, end, passed = link.from_node, link.to_node, set()
        while start in feeding and start not in passed:
            passed.add(start)
            start = feeding[start].from_node
        if is_brick(start) and is_brick(end) and not end.mute:
            yield Wire(start, end, link)


def _rank(node: Any) -> tuple[float, float, str]:
    """A node's sort key. Blender reorders `nodes` on a click, so a tie is broken by name."""
    x, y, name = 0.0, 0.0, node.name
    while node is not None:  # A location is relative to the node's frame.
        x, y, node = x + node.location.x, y + node.location.y, node.parent
    return -round(y, 2), x, name
