"""Solving rows of objects' constraints against the scene graph.

Blender solves a collection's objects where they are in the collection. So *world* here is that
space for the members of an instance: the instancer's, less a shift by the collection's offset.
"""

from typing import Any

import numpy as np

from ...core.arrays import Floats, Ints, grouped
from ...core.constraints.constraint import MOST_NUMBERS, Kind, Operands, solve
from ...core.constraints.decomposition import unit_axes
from ...core.constraints.spaces import Frames
from ...core.graph import SceneGraph
from ...core.graph.spaces import frames_in_space, matrices_in
from ...core.kernels.transforms import NONE, SLOW
from ...core.maths.basis import basis_matrices

OWNER, TARGET, CUSTOM_SPACE = range(3)

# One constraint of one entity.
ROW = np.dtype(
    [
        ("slots", np.intp, 3),  # By the indices above. The owner's stands in for one that it lacks.
        ("shifts", np.float64, (3, 3)),
        ("bones", np.intp, 3),
        ("position", np.intp),  # In its stack.
        ("kind", np.intp),
        ("level", np.intp),  # Of its stack, or NONE for a free row.
        ("seen", np.int64),  # The graph's serial after it was last solved.
        ("influence", np.float64),
        ("curve", np.intp),  # Of its influence, while that plays the timeline.
        ("start_tick", np.int64),
        ("head_tail", np.float64),
        ("numbers", np.float64, MOST_NUMBERS),
        ("is_target_destroyed", np.bool_),
        ("final_target", np.float64, (4, 4)),
    ]
)


class ConstraintBatch:
    """Computes where whole stacks put their owners, from the graph as it is."""

    def __init__(self, graph: SceneGraph) -> None:
        self._graph, self._nodes = graph, graph.nodes
        self._kinds: list[Kind] = []
        self._numbers: dict[Kind, int] = {}

    def number_of(self, kind: Kind) -> int:
        """What stands for that kind in a row."""
        if kind not in self._numbers:
            self._numbers[kind] = len(self._kinds)
            self._kinds.append(kind)
        return self._numbers[kind]

    def solve(self, rows: Any) -> tuple[Ints, Floats]:
        """The owners' slots, and their matrices relative to their nodes' spaces."""
        nodes, owners = self._nodes, rows["slots"][:, OWNER]
        slots, firsts, places = np.unique(owners, return_index=True, return_inverse=True)
        matrices = frames_in_space(nodes, slots) @ self._bases(slots)
        shifts = self._shifts(rows, OWNER)[firsts]
        matrices[:, :3, 3] -= shifts
        active = np.flatnonzero(rows["influence"] > 0.0)
        keys = rows["position"] * len(self._kinds) + rows["kind"]
        for some in grouped(active, keys[active]) if len(active) else ():
            alike = rows if len(some) == len(rows) else rows[some]
            matrices[places[some]] = self._solve_alike(alike, matrices[places[some]])
        matrices[:, :3, 3] += shifts
        return slots, matrices

    def _solve_alike(self, rows: Any, owners: Floats) -> Floats:
        kind, modes = self._kinds[rows["kind"][0]], self._nodes.rotation_mode[rows["slots"]]
        targets = self._worlds(rows, TARGET)
        if (destroyed := rows["is_target_destroyed"]).any():
            targets[destroyed] = rows["final_target"][destroyed]
        if space := self._space(rows, TARGET, kind.target_space):
            targets = space.from_world(targets)
        batch = Operands(owners, targets, rows["numbers"], modes[:, OWNER], modes[:, TARGET])
        return solve(kind, batch, self._space(rows, OWNER, kind.owner_space), rows["influence"])

    def _worlds(self, rows: Any, role: int) -> Floats:
        slots = rows["slots"][:, role]
        matrices = matrices_in(self._nodes, slots, self._nodes.space[slots])
        matrices[:, :3, 3] -= self._shifts(rows, role)
        return matrices

    def _space(self, rows: Any, role: int, name: str) -> Frames | None:
        """An object's space of that name. One that only bones have is the world, as in Blender."""
        if name == "CUSTOM":
            return Frames(self._worlds(rows, CUSTOM_SPACE))
        if name != "LOCAL":
            return None
        graph, nodes, slots = self._graph, self._nodes, rows["slots"][:, role]
        frames, spaces = frames_in_space(nodes, slots), nodes.space[slots]
        is_as_authored = ~nodes.relinked[slots] & (nodes.flags[slots] & SLOW == 0)
        # Blender takes the parent object's matrix, even for the child of a bone or a vertex.
        if graph.anchors and (
            on := [r for r, s in enumerate(slots.tolist()) if s in graph.anchors]
        ):
            mounted = np.array(on)[is_as_authored[on]]
            inverses = [graph.parent_inverse_of(slot) for slot in slots[mounted].tolist()]
            parents = matrices_in(nodes, nodes.parent[slots[mounted]], spaces[mounted])
            frames[mounted] = parents @ np.reshape(inverses, (-1, 4, 4))
        frames[:, :3, 3] -= self._shifts(rows, role)
        # And for an object without a parent, its own rotation.
        if len(roots := np.flatnonzero(is_as_authored & (nodes.parent[slots] == spaces))):
            frames[roots, :3, :3] = unit_axes(self._bases(slots[roots]))
        return Frames(frames)

    def _shifts(self, rows: Any, role: int) -> Floats:
        is_inside = self._nodes.space[rows["slots"][:, role]] != NONE
        return np.asarray(rows["shifts"][:, role] * is_inside[:, None])

    def _bases(self, slots: Ints) -> Floats:
        return basis_matrices(self._nodes.channels[slots], self._nodes.rotation_mode[slots])
