"""The scene graph: a tree of transforms that recomputes only what has changed."""

import sys
from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np

from ..arrays import Floats, Ints, grown
from ..errors import InvalidValueError
from ..kernels import Kernels
from ..kernels.transforms import NONE, POINT, SOLVED, NodeArrays
from ..maths.basis import basis_matrices
from ..time.profiler import Profiler
from . import links
from .callbacks import Callbacks
from .node import Node
from .relations import Relation
from .slow import SlowParents

# Each pass settles one more hand-over between solvers, such as a slow child on a constrained
# object. Real scenes need a few, and only a dependency cycle goes on forever.
_MAX_PASSES = 1000


class GraphHost(Protocol):
    """The scene that a graph belongs to. A bare graph has none."""

    def make_client(self, slot: int) -> Any:
        """Make the handle that users get for the object in that slot."""

    def bounds_of(self, slot: int) -> Floats:
        """The exact (2, 3) bounds of the object in that slot, as it is posed."""


class SceneGraph:
    """Owns the nodes, which are addressed by slot: their row in the arrays of `nodes`.

    Whoever writes to a node calls `schedule`, and whoever reads a world matrix calls `update`
    first. `editing` changes the tree's structure. Users never see a slot: they get a `Node`.
    """

    def __init__(
        self, kernels: Kernels, host: GraphHost | None = None, profiler: Profiler | None = None
    ) -> None:
        self.host, self.profiler = host, profiler or Profiler()
        self._propagate = kernels.transforms.propagate
        self.nodes = NodeArrays()
        self.names: list[str] = []
        self._clients: list[Any] = []  # By slot: the handle that users get, or None until needed.
        self.client_infos: dict[int, Any] = {}
        self.anchors: dict[int, Relation] = {}  # Of the slots whose relation is not the normal one.
        # By slot, but only for those: their `offset` is the anchor times this.
        self.parent_inverses = np.empty((0, 4, 4))
        self.slow = SlowParents(self)
        self.callbacks = Callbacks(self)
        self.closed = False
        self.count = 0  # How many nodes are alive.
        self.max_nodes = sys.maxsize  # A spawn may not take `count` past this.
        self.link_serial = 0  # Incremented whenever a node is given another parent.
        self.population_serial = 0  # Incremented whenever nodes are added or destroyed.
        self._free: list[int] = []
        self._destroyed: list[Ints] = []  # In this tick, so not yet free.
        self._bone_slots: Ints | None = None
        self._any_scheduled = self._unsolved = self._solving = False

    def node(self, slot: int, is_parent_inverse: bool = False) -> Node:
        return Node(self, slot, self.nodes.generation.item(slot), is_parent_inverse)

    def client(self, slot: int) -> Any:
        """The handle of a slot, made on demand: most objects of a large scene never need one."""
        if self._clients[slot] is None and self.host:
            self._clients[slot] = self.host.make_client(slot)
        return self._clients[slot]

    def clients(self, slots: Ints) -> list[Any]:
        listed = slots.tolist()
        found = list(map(self._clients.__getitem__, listed))
        return found if all(found) else list(map(self.client, listed))

    def close(self) -> None:
        self.closed = True
        self.nodes.restructured()
        self.callbacks.clear()

    def add(self, names: Sequence[str], parents: Ints) -> Ints:
        """Add nodes, whose transforms the caller fills in. `parents` are indices into `names`."""
        reused = [self._free.pop() for _ in range(min(len(names), len(self._free)))]
        used, total = len(self.names), len(self.names) + len(names) - len(reused)
        slots = np.concatenate((np.array(reused, np.intp), np.arange(used, total)))
        self.nodes.reserve(total)
        for slot, name in zip(reused, names, strict=False):
            self.names[slot], self._clients[slot] = name, None
        self.names += names[len(reused) :]
        self._clients += [None] * (total - used)
        links.link_new(self.nodes, slots, np.where(parents == NONE, NONE, slots[parents]))
        self.nodes.alive[slots] = True
        self.count += len(slots)
        self.population_serial += 1
        self.schedule(slots)
        return slots

    def remove(self, slots: Ints) -> None:
        """Remove nodes that no living node is linked to. Their slots are freed after the tick."""
        nodes = self.nodes
        nodes.alive[slots] = nodes.scheduled[slots] = nodes.unannounced[slots] = False
        nodes.generation[slots] += 1
        nodes.parent[slots] = nodes.first_child[slots] = NONE
        for slot in slots[nodes.slow_row[slots] != NONE].tolist():
            self.slow.remove(slot)
        if self.anchors:
            for slot in slots.tolist():
                self.set_relation(slot, Relation.NORMAL, nodes.offset[slot])
        self._destroyed.append(slots)
        self.count -= len(slots)
        self.population_serial += 1
        self._unsolved = True

    def relation_of(self, slot: int) -> Relation:
        return self.anchors.get(slot, Relation.NORMAL)

    def parent_inverse_of(self, slot: int) -> Floats:
        return np.array((self.parent_inverses if slot in self.anchors else self.nodes.offset)[slot])

    def basis_of(self, slot: int) -> Floats:
        rows = slice(slot, slot + 1)
        basis: Floats = basis_matrices(self.nodes.channels[rows], self.nodes.rotation_mode[rows])[0]
        return basis

    def set_relation(self, slot: int, relation: Relation, parent_inverse: Floats) -> None:
        """Set how a node follows its parent. Its anchor is at the origin until `move_anchors`."""
        nodes = self.nodes
        if Relation.BONE in (relation, self.relation_of(slot)):
            self._bone_slots = None
        self.anchors.pop(slot, None)
        if relation is not Relation.NORMAL:
            self._add_anchor(slot, relation, parent_inverse)
        if relation is Relation.VERTEX:
            nodes.set_vertex(slot, 0.0)
        nodes.offset[slot] = parent_inverse
        flags = nodes.flags.item(slot)
        nodes.flags[slot] = flags | POINT if relation is Relation.VERTEX else flags & ~POINT
        nodes.restructured()

    def copy_anchor(self, original: int, copy: int) -> None:
        self._add_anchor(copy, self.anchors[original], self.parent_inverses[original])
        if self.relation_of(copy) is Relation.VERTEX:
            self.nodes.set_vertex(copy, self.nodes.vertex[original])
        self._bone_slots = None

    def _add_anchor(self, slot: int, relation: Relation, parent_inverse: Floats) -> None:
        if slot >= len(self.parent_inverses):
            self.parent_inverses = grown(self.parent_inverses, len(self.nodes.alive))
        self.anchors[slot], self.parent_inverses[slot] = relation, parent_inverse

    def move_anchors(self, slots: Ints, anchors: Floats) -> None:
        """Set the (N, 4, 4) frames of the vertices, bones or path points, in the parents' space."""
        point = self.nodes.flags[slots] & POINT != 0
        if point.any():
            self.nodes.vertex[slots[point]] = anchors[point, :3, 3]
            self.invalidate(slots[point])
            slots, anchors = slots[~point], anchors[~point]
        self.nodes.offset[slots] = anchors @ self.parent_inverses[slots]
        self.invalidate(slots)

    def set_solved(self, slots: Ints, matrices: Floats) -> None:
        """Give nodes matrices from a solver in place of their channels, relative to `space`."""
        nodes = self.nodes
        if not (nodes.flags[slots] & SOLVED).all():
            nodes.flags[slots] |= SOLVED
            nodes.restructured()
        nodes.local[slots] = matrices
        self.invalidate(slots)

    def schedule(self, slots: Ints | int) -> None:
        """Mark nodes as written to, so that they are recomputed and reported to `on_scheduled`."""
        self.invalidate(slots)
        self.callbacks.note_scheduled(slots)

    def schedule_one(self, slot: int) -> None:
        """`schedule` for one slot, in a third of the time."""
        cells = self.nodes.cells
        cells.scheduled[slot] = cells.recompose[slot] = self._any_scheduled = self._unsolved = True
        if self.callbacks.listeners["on_scheduled"]:
            self.callbacks.note_scheduled(slot)

    def invalidate(self, slots: Ints | int) -> None:
        """Mark nodes for recomputing, with no callback: for changes that follow from others."""
        self.nodes.scheduled[slots] = self.nodes.recompose[slots] = True
        self.note_scheduled_by_kernel()

    def note_scheduled_by_kernel(self) -> None:
        self._any_scheduled = self._unsolved = True

    def request_solve(self) -> None:
        self._unsolved = True

    @property
    def is_current(self) -> bool:
        """Whether every world matrix is up to date."""
        return not self._unsolved

    def propagate(self) -> None:
        """Recompute the scheduled nodes and their descendants, without running any solver."""
        if self._any_scheduled:
            self._any_scheduled = False
            scheduled = np.flatnonzero(self.nodes.scheduled)
            if len(scheduled):
                self.nodes.serial += 1
                self._propagate(self.nodes, scheduled)

    def update(self) -> None:
        """Bring every world matrix up to date. Costs nothing if nothing has changed."""
        if not self._unsolved or self._solving:
            return
        self._solving = True
        try:
            with self.profiler.section("transforms"):
                for _ in range(_MAX_PASSES):
                    if not (changed := self._solve_once()):
                        self._unsolved = False
                        return
        finally:
            self._solving = False
        names = ", ".join(f'"{self.names[slot]}"' for slot in np.unique(changed[0])[:10].tolist())
        raise InvalidValueError(f"A dependency cycle keeps moving {names}")

    def _solve_once(self) -> list[Ints]:
        changed = []
        for solver in (*self.callbacks.solvers, self.slow):
            self.propagate()
            if (slots := solver._solve()) is not None:
                changed.append(slots)
        return changed

    def moved_since(self, serial: int) -> Ints:
        """The slots recomputed after `nodes.serial` had that value; some may since have died."""
        return np.flatnonzero(self.nodes.stamp > serial)

    def start(self) -> None:
        """Update, and have new slow children lag from where they are now."""
        self.update()
        if self.slow.count:
            self.slow.start()
            self.update()

    def advance(self, dt: float) -> None:
        """Move followers and slow children on by one tick, and update every world matrix."""
        if self.anchors and len(bone_slots := self._bone_children()):
            self.invalidate(bone_slots)
        if advancing := [each for each in (*self.callbacks.solvers, self.slow) if each._begin(dt)]:
            self._unsolved = True
            try:
                self.update()
            finally:
                for solver in advancing:
                    solver._end()
        self.start()

    def reuse_destroyed(self) -> None:
        """Free the slots of the nodes destroyed in this tick."""
        if self.callbacks.any_scheduled:
            self.callbacks.deliver_scheduled()
        if not self._destroyed:
            return
        self.callbacks.flush_destroyed()
        slots, self._destroyed = np.concatenate(self._destroyed), []
        self.nodes.flags[slots] = self.nodes.stamp[slots] = 0
        for slot in slots.tolist():
            self.client_infos.pop(slot, None)
        self._free += sorted(slots.tolist(), reverse=True)

    def announce_updates(self) -> None:
        """Call `on_transform_updated` and `on_rescheduled`, at the end of a tick."""
        callbacks = self.callbacks
        if self._unsolved:
            self.update()
        callbacks.deliver_updated()
        if callbacks.listeners["on_rescheduled"]:
            slots = np.union1d(self._bone_children(), self.slow.lagging())
            callbacks.deliver("on_rescheduled", slots)

    def solver_inputs(self, slot: int) -> list[int]:
        """The slots that constraints, followers and the like read to place this one."""
        return [each for solver in self.callbacks.solvers for each in solver._depends_on(slot)]

    def _bone_children(self) -> Ints:
        if self._bone_slots is None:
            slots = [slot for slot, each in self.anchors.items() if each is Relation.BONE]
            self._bone_slots = np.array(slots, np.intp)
        return self._bone_slots
