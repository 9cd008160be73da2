"""Objects' stacks of constraints that are solved together."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from ...core.arrays import Bools, Floats, Ints, grouped
from ...core.constraints.constraint import MOST_NUMBERS, Kind, Operands, solve
from ...core.constraints.spaces import Frames
from ...core.kernels.transforms import NONE, NodeArrays
from .constraint_sources import SOURCE, Sources

OWNER, TARGET, CUSTOM_SPACE = range(3)

# One constraint of one entity.
ROW = np.dtype(
    [
        ("sources", SOURCE, 3),  # By the roles above. The owner stands in for one that it lacks.
        ("versions", np.intp, 3),  # Of the poses that they were last read from.
        ("position", np.intp),  # In its stack.
        ("kind", np.intp),
        ("level", np.intp),  # Of its stack.
        ("influence", np.float64),
        ("curve", np.intp),  # Of its influence, while that plays the timeline.
        ("start_tick", np.int64),
        ("head_tail", np.float64),
        ("target_mode", np.intp),
        ("numbers", np.float64, MOST_NUMBERS),
    ]
)


class _Alike(NamedTuple):
    """Constraints of one kind, each at the same position in another stack."""

    kind: Kind
    rows: Ints
    places: Ints | slice  # Of their owners, among the batch's.
    copied: Any  # The rows, as they were when the batch was made.
    owners: Sources
    targets: Sources
    custom_spaces: Sources | None


class ConstraintBatch:
    """Whole stacks, sorted by kind. It is kept for as long as the same ones fall due."""

    def __init__(
        self,
        nodes: NodeArrays,
        table: Any,
        rows: Ints,
        kinds: Sequence[Kind],
        sources: Callable[[Ints, int], Sources],
    ) -> None:
        """`sources` gives those of rows of the table, in a role."""
        self._nodes, self._table, self.rows = nodes, table, rows
        owners = table["sources"]["slot"][rows, OWNER]
        self.slots, firsts, places = np.unique(owners, return_index=True, return_inverse=True)
        self._owners, self._unconstrained = sources(rows[firsts], OWNER), np.empty((0, 4, 4))
        self._unmoved_at = NONE  # The graph's serial when `_unconstrained` last held.
        read = table["sources"]["slot"][rows]
        read = np.append(read[read != owners[:, None]], nodes.parent[self.slots])
        self._read = np.unique(read[read != NONE])
        self._groups: list[_Alike] = []
        keys = table["position"][rows] * len(kinds) + table["kind"][rows]
        by_owner = np.argsort(places)
        for some in grouped(by_owner, keys[by_owner]):
            alike, is_all = rows[some], len(some) == len(self.slots)
            kind = kinds[table["kind"][alike[0]]]
            is_custom = "CUSTOM" in (kind.owner_space, kind.target_space)
            group = _Alike(
                kind,
                alike,
                slice(None) if is_all else places[some],
                table.take(alike),
                self._owners if is_all else sources(alike, OWNER),
                sources(alike, TARGET),
                sources(alike, CUSTOM_SPACE) if is_custom else None,
            )
            self._groups.append(group)

    def solve(self) -> Floats:
        """The owners' matrices, relative to their nodes' spaces."""
        if self._nodes.stamp[self.slots].max() > self._unmoved_at:
            self._unconstrained, self._unmoved_at = self._owners.unconstrained(), self._nodes.serial
        matrices = self._unconstrained.copy()
        for group in self._groups:
            if ((influences := self._table["influence"][group.rows]) > 0.0).any():
                places = group.places
                matrices[places] = self._solve_alike(group, matrices[places], influences)
        if self._owners.shifts is not None:
            matrices[:, :3, 3] += self._owners.shifts
        return matrices

    def note_own_move(self) -> bool:
        """Call this once its results are propagated. False if they moved any of its own inputs."""
        nodes = self._nodes
        if (nodes.stamp[self._read] == nodes.serial).any():
            return False
        self._unmoved_at = nodes.serial
        return True

    def _solve_alike(self, group: _Alike, owners: Floats, influences: Floats) -> Floats:
        kind, rows, modes = group.kind, group.copied, self._nodes.rotation_mode
        targets = group.targets.targets(kind.target_space, rows["head_tail"])
        custom = Frames(group.custom_spaces.targets("WORLD")) if group.custom_spaces else None
        if custom and kind.target_space == "CUSTOM":
            targets = Frames(custom.worlds, kind.reads_bone).from_world(targets)
        # A space that only bones have is the world, as in Blender.
        space = custom if kind.owner_space == "CUSTOM" else None
        space = group.owners.local_spaces() if kind.owner_space == "LOCAL" else space
        is_object = group.targets.is_alive & (rows["sources"]["bone"][:, TARGET] == NONE)
        target_modes = np.where(is_object, modes[group.targets.slots], rows["target_mode"])
        batch = Operands(owners, targets, rows["numbers"], modes[group.owners.slots], target_modes)
        return solve(kind, batch, space, influences)


class Plan:
    """What holds until rows come or go, or the graph's structure changes."""

    def __init__(
        self, structure: object, table: Any, is_used: Bools, sources: Callable[[Ints, int], Sources]
    ) -> None:
        self.structure = structure
        self.slots: Ints = np.ascontiguousarray(table["sources"]["slot"].T)  # By role and row.
        self.keyed = np.flatnonzero(is_used & (table["curve"] != NONE))
        self.bones: dict[int, tuple[Ints, Sources]] = {}  # By role: the rows that read one.
        for role in TARGET, CUSTOM_SPACE:
            if len(rows := np.flatnonzero(is_used & (table["sources"]["bone"][:, role] != NONE))):
                self.bones[role] = rows, sources(rows, role)
        self.is_timed = bool(len(self.keyed) or self.bones)
        self.batches: dict[
            int, tuple[bytes, ConstraintBatch]
        ] = {}  # By level, with what was stale.
