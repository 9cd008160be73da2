"""A batched reader of poses. Each call into Rapier costs a fifth of a body's share of a step."""

from collections.abc import Sequence
from operator import attrgetter

import numpy as np

from ....core.arrays import Floats, Ints
from .library import rapier
from .world import RigidBody

# A serialised pose as float32: two of header, X, Y, Z and W, then the position. Reading it so
# takes a quarter of the time.
_POSE_WIDTH, _POSE_COLUMNS = 9, [6, 7, 8, 5, 2, 3, 4]
_WEIGHTS = np.sqrt([2.0, 3.0, 5.0, 7.0, 11.0, 13.0, 17.0])  # For a checksum of a pose.
_ROUNDING = 1e-9
_position = attrgetter("position")


class PoseReader:
    def __init__(self, bodies: Sequence[RigidBody]) -> None:
        self._bodies = [each.native for each in bodies]
        self._sums = np.full(len(bodies), np.nan)
        self._is_still = np.ones(len(bodies), bool)

    def awake(self) -> tuple[Ints, Floats]:
        """The rows and (N, 7) poses of those that are awake. One that has just moved must be."""
        bodies, rows = self._bodies, np.arange(len(self._bodies))
        still = self._is_still.nonzero()[0].tolist()
        if asleep := [row for row in still if bodies[row].is_sleeping]:
            rows = np.delete(rows, asleep)
            bodies = [bodies[row] for row in rows.tolist()]
        packed = b"".join(map(rapier.Isometry3.to_bytes, map(_position, bodies)))
        columns = np.frombuffer(packed, "<f4").reshape(len(rows), _POSE_WIDTH).T
        poses = columns[_POSE_COLUMNS].astype(np.float64).T  # NumPy is slow along short rows.
        sums = poses @ _WEIGHTS
        self._is_still[rows], self._sums[rows] = abs(sums - self._sums[rows]) < _ROUNDING, sums
        return rows, poses
