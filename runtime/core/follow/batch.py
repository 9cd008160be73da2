"""A batch of followers that smooth the same channel."""

from enum import Enum
from typing import Any

import numpy as np

from ..arrays import Floats, Ints
from ..graph import SceneGraph
from ..graph.relations import frames, has_frame
from ..kernels import Kernels
from ..kernels.transforms import NONE
from ..maths.basis import quaternion_matrices, rotations_without_delta
from ..maths.channels import CHANNELS, EULER, LOCATION, SCALE
from ..maths.matrices import safe_inverse
from ..maths.rotations import nearest_eulers, quaternions_of
from .spec import Follow


class Kind(Enum):
    """The channels, in the order of moving: a follower aims from where it has just gone."""

    POSITION = LOCATION
    ROTATION = NONE
    ANGLES = EULER  # A rotation about some axes only.
    SIZE = SCALE


def kinds_of(follow: Follow) -> dict[Kind, tuple[bool, ...]]:
    rotating = Kind.ROTATION if all(follow.rotation) else Kind.ANGLES
    axes = {Kind.POSITION: follow.position, rotating: follow.rotation, Kind.SIZE: follow.scale}
    with_arm = Kind.POSITION if follow.clearance else None
    return {kind: chosen for kind, chosen in axes.items() if any(chosen) or kind is with_arm}


class FollowBatch:
    """One channel of many followers, as arrays in the order in which they must be moved."""

    def __init__(
        self, graph: SceneGraph, kernels: Kernels, specs: dict[int, Follow], kind: Kind, aims: bool
    ) -> None:
        self._graph, self._kernels, self._specs = graph, kernels.follow, specs
        self.kind, self._aims = kind, aims
        self.added: list[tuple[int, Follow, int]] = []
        self._rows: dict[str, Any] = {}
        self.ranges: dict[int, slice] = {}  # By rank.
        self._responses = self._after = np.empty(0)
        self._is_direct = True

    @property
    def slots(self) -> Ints:
        return np.asarray(self._rows["slot"])

    def pack(self, versions: Ints, ranks: Ints) -> None:
        """Take in the added rows, drop those whose version is stale, and sort by rank."""
        rows = self._rows
        if self.added:
            new = self._new_rows()
            rows = {name: np.concatenate((rows[name], new[name])) for name in new} if rows else new
        order = np.flatnonzero(rows["version"] == versions[rows["slot"]])
        order = order[np.argsort(ranks[rows["slot"][order]], kind="stable")]
        self._rows = rows = {name: column[order] for name, column in rows.items()}
        used, starts = np.unique(ranks[rows["slot"]], return_index=True)
        ends = [*starts[1:].tolist(), len(order)]
        self.ranges = dict(zip(used.tolist(), map(slice, starts.tolist(), ends), strict=False))
        self._after = rows["state"].copy()
        has_parent = has_frame(self._graph.nodes, rows["slot"])
        self._is_direct = not (has_parent.any() or rows["on_bone"].any())

    def measure(self, is_chosen: Any) -> None:
        """Restart the chosen slots from where they are now."""
        rows = np.flatnonzero(is_chosen[self.slots])
        if len(rows):
            self._rows["state"][rows, :-3] = self._current(self.slots[rows])

    def begin(self, dt: float) -> None:
        rows = self._rows
        self._responses = rows["response"]
        if "later" in rows:
            earlier = np.einsum("nk,nki->ni", rows["later"], rows["jumps"])
            rows["state"][:, -3:] = earlier - self._responses[:, :1] * rows["gap"]
        if rows["snaps"].any():
            self._responses = self._responses * ~rows["snaps"][:, None]
            rows["snaps"][:] = False

    def advance(self, span: slice) -> bool:
        rows, nodes = self._rows, self._graph.nodes
        slots, before = rows["slot"][span], rows["state"][span]
        step = self._responses[span], before, self._after[span]
        goals = self._goals(span, before[:, :-3])
        if self.kind is Kind.ROTATION:
            return self._kernels.smooth_rotations(nodes, slots, goals, step)
        column, axes = self.kind.value, rows["axes"][span]
        return self._kernels.smooth_vectors(nodes, slots, column, goals, axes, step)

    def end(self) -> None:
        rows = self._rows
        if "later" in rows:
            measured = self._after[:, -3:]
            rows["jumps"] = np.roll(rows["jumps"], 1, axis=1)
            rows["jumps"][:, 0] = measured - rows["gap"]
            rows["gap"] = self._responses[:, :1] * measured + rows["state"][:, -3:]
        rows["state"], self._after = self._after, rows["state"]

    def _new_rows(self) -> dict[str, Any]:
        slots, follows, versions = (np.array(each) for each in zip(*self.added, strict=True))
        self.added = []
        offsets = np.array([follow.offset for follow in follows])
        rows = {
            "slot": slots,
            "version": versions,
            "target": np.array([follow.target for follow in follows]),
            "on_bone": np.array([follow.bone is not None for follow in follows]),
            "snaps": np.array([follow.snaps for follow in follows]),
            "axes": np.array([kinds_of(follow)[self.kind] for follow in follows]),
            "response": np.array([follow.response.matrix for follow in follows]),
            "state": np.column_stack((self._current(slots), np.zeros((len(slots), 3)))),
        }
        signs = np.where(self._graph.nodes.channels[slots, CHANNELS["scale"]] < 0.0, -1.0, 1.0)
        if self.kind is Kind.POSITION:
            rows["offset"] = np.stack((offsets[:, :3, 3], [each.shift for each in follows]), axis=1)
        elif self._aims:
            rows["offset"] = np.array([follow.aim for follow in follows]) @ offsets[:, :3, :3]
        else:  # A mirrored follower stays mirrored, and the rotation is what is left over.
            rows["offset"], rows["signs"] = offsets[:, :3, :3] * signs[:, None, :], signs
        if follows[0].response.later is not None:
            rows["later"] = np.array([follow.response.later for follow in follows])
            rows["jumps"] = np.zeros((*rows["later"].shape, 3))
            rows["gap"] = np.zeros((len(slots), 3))
        return rows

    def _current(self, slots: Ints) -> Floats:
        channels = self._graph.nodes.channels[slots]
        if self.kind is not Kind.ROTATION:
            return np.asarray(channels[:, self.kind.value : self.kind.value + 3])
        modes = self._graph.nodes.rotation_mode[slots]
        return quaternions_of(rotations_without_delta(channels, modes))

    def _goals(self, span: slice, current: Floats) -> Floats:
        nodes = self._graph.nodes
        slots, offsets = self._rows["slot"][span], self._rows["offset"][span]
        matrices, index = self._targets(span)
        if self.kind is Kind.POSITION:
            if not self._is_direct:  # The shift is in the world, so `_targets` has applied it.
                offsets = offsets * [[1.0], [0.0]]
            return self._kernels.goal_points(matrices, index, offsets)
        if self.kind is Kind.SIZE:
            lengths = self._kernels.goal_scales(matrices, index, offsets)
            return np.asarray(lengths * self._rows["signs"][span])
        if self._aims:
            directions = matrices[index, :3, 3] - self._eyes(slots)
            matrices, index = _look_at(directions), np.arange(len(slots))
        if self.kind is Kind.ROTATION:
            return self._kernels.goal_rotations(matrices, index, offsets, current)
        wanted = self._kernels.goal_rotations(matrices, index, offsets, np.zeros((len(slots), 4)))
        goals, modes = current.copy(), np.maximum(1, nodes.rotation_mode[slots])
        for mode in set(modes.tolist()):
            rows = (modes == mode) & wanted.any(axis=1)
            goals[rows] = nearest_eulers(quaternion_matrices(wanted[rows]), mode, current[rows])
        return goals

    def _eyes(self, slots: Ints) -> Floats:
        """The points that they aim from."""
        rows = self._graph.nodes.channels[slots]
        return np.asarray(rows[:, CHANNELS["location"]] + rows[:, CHANNELS["delta_location"]])

    def _targets(self, span: slice) -> tuple[Floats, Ints]:
        """The targets' matrices, each in its follower's space, and the index of each row's."""
        nodes = self._graph.nodes
        slots, targets = self._rows["slot"][span], self._rows["target"][span]
        if self._is_direct:
            return nodes.world, targets
        matrices = nodes.world[targets]
        for row in np.flatnonzero(self._rows["on_bone"][span]).tolist():
            if bone := self._specs[slots[row]].bone:
                matrices[row] = matrices[row] @ bone(int(targets[row]))
        if self.kind is Kind.POSITION:
            matrices[:, :3, 3] += self._rows["offset"][span, 1]
        if (inside := has_frame(nodes, slots)).any():
            matrices[inside] = safe_inverse(frames(nodes, slots[inside])) @ matrices[inside]
        return matrices, np.arange(len(slots))


def _look_at(directions: Floats) -> Floats:
    """The (N, 4, 4) frames that look down -Z along the directions, with Y as near Z as can be."""
    right = np.cross(directions, (0.0, 0.0, 1.0))
    right[~right.any(axis=1)] = (1.0, 0.0, 0.0)
    axes = np.stack((right, np.cross(right, directions), -directions), axis=2)
    lengths = np.linalg.norm(axes, axis=1, keepdims=True)
    matrices = np.zeros((len(directions), 4, 4))
    matrices[:, :3, :3] = axes / np.where(lengths > 0.0, lengths, 1.0)
    return matrices
