"""Handles to nodes. A handle is a slot and a generation, so it knows when its node is destroyed."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from ..arrays import Floats, Ints, read_only
from ..errors import DestroyedError
from ..kernels.transforms import NONE
from . import links
from .relations import frames

if TYPE_CHECKING:
    from .graph import SceneGraph


class Node:
    """A node of the scene graph: an object's own, or the parent-inverse node just above it.

    Matrices are (4, 4), read-only and always up to date, even just after a write.
    """

    __slots__ = ("_generation", "_graph", "_is_parent_inverse", "_slot", "client", "name")

    def __init__(
        self, graph: SceneGraph, slot: int, generation: int, is_parent_inverse: bool = False
    ) -> None:
        self._graph, self._slot, self._generation = graph, slot, generation
        self._is_parent_inverse = is_parent_inverse
        self.name: str = graph.names[slot]
        self.client: Any = None if is_parent_inverse else graph.client(slot)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Node) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key()[1:])  # No address, so that a set has the same order in a replay.

    def __repr__(self) -> str:
        return f"<{'Parent-inverse node' if self._is_parent_inverse else 'Node'} {self.name!r}>"

    def _key(self) -> tuple[int, int, int, bool]:
        return id(self._graph), self._slot, self._generation, self._is_parent_inverse

    @property
    def alive(self) -> bool:
        graph = self._graph
        if graph.closed or graph.nodes.generation.item(self._slot) != self._generation:
            return False
        return not self._is_parent_inverse or graph.nodes.parent.item(self._slot) != NONE

    def _live_slot(self) -> int:
        if not self.alive:
            cause = ": its game is closed" if self._graph.closed else ""
            what = "The parent-inverse node of " if self._is_parent_inverse else ""
            raise DestroyedError(f'{what}"{self.name}" was destroyed{cause}')
        return self._slot

    @property
    def is_parent_inverse(self) -> bool:
        return self._is_parent_inverse

    @property
    def parent(self) -> Node | None:
        """The node above: for an object its parent-inverse node, and for that the parent's node."""
        slot = self._live_slot()
        parent = self._graph.nodes.parent.item(slot)
        if parent == NONE:
            return None
        return self._graph.node(parent) if self._is_parent_inverse else self._graph.node(slot, True)

    @property
    def children(self) -> list[Node]:
        slot, graph = self._live_slot(), self._graph
        if self._is_parent_inverse:
            return [graph.node(slot)]
        return [graph.node(child, True) for child in links.children(graph.nodes, slot)]

    @property
    def relation(self) -> str:
        """How the object follows its parent: normal, vertex, three vertices, bone or path."""
        return self._graph.relation_of(self._live_slot()).value

    @property
    def slow(self) -> float:
        """The slow-parent offset. With 0 the object follows its parent rigidly."""
        return self._graph.slow.offset_of(self._live_slot())

    @property
    def local(self) -> Floats:
        """Blender's `matrix_basis`, or for a parent-inverse node `matrix_parent_inverse`."""
        slot, graph = self._live_slot(), self._graph
        graph.update()
        matrix = graph.parent_inverse_of(slot) if self._is_parent_inverse else graph.basis_of(slot)
        return read_only(matrix)

    @property
    def world(self) -> Floats:
        slot, graph = self._live_slot(), self._graph
        graph.update()
        if self._is_parent_inverse:
            return read_only(frames(graph.nodes, np.array([slot]))[0])
        return read_only(graph.nodes.world[slot].copy())

    @property
    def bounding_box(self) -> Floats:
        """The (2, 3) lowest and highest corner of the posed object, in the node's own space."""
        slot = self._live_slot()
        if self._is_parent_inverse:
            return read_only(np.zeros((2, 3)))
        host = self._graph.host
        return read_only(host.bounds_of(slot) if host else self._graph.nodes.bounds[slot].copy())

    @property
    def radius(self) -> float:
        """The world-space radius of a sphere around the node's origin that holds its box."""
        corners = np.stack(np.meshgrid(*self.bounding_box.T), axis=-1).reshape(8, 3)
        return float(np.linalg.norm(corners @ self.world[:3, :3].T, axis=1).max())

    @property
    def client_info(self) -> Any:
        """Anything that a controller wants to keep with the object. Copies get the same value."""
        return self._graph.client_infos.get(self._live_slot())

    @client_info.setter
    def client_info(self, value: Any) -> None:
        self._graph.client_infos[self._live_slot()] = value


class Nodes:
    """The sequence of nodes that a callback receives. Handles are made only for those read."""

    def __init__(self, graph: SceneGraph, slots: Ints, destroyed: bool = False) -> None:
        self._graph, self._slots = graph, slots
        self._generations = graph.nodes.generation[slots] - destroyed

    def __len__(self) -> int:
        return len(self._slots)

    def __getitem__(self, index: int) -> Node:
        nodes = self._graph.nodes
        slot, generation = int(self._slots[index]), int(self._generations[index])
        deaths = nodes.generation.item(slot) - generation
        if deaths and (deaths > 1 or nodes.alive[slot]):
            raise DestroyedError("A node of this batch is gone: read a batch during its callback")
        return Node(self._graph, slot, generation)

    def __iter__(self) -> Iterator[Node]:
        return (self[index] for index in range(len(self)))


def slots_of(nodes: Nodes) -> Ints:
    """The slots of a batch, for the runtime's own controllers, which work on the arrays."""
    return nodes._slots


def graph_and_slot(node: Node) -> tuple[SceneGraph, int]:
    return node._graph, node._live_slot()
