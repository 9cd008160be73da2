"""Reading many bodies' poses. Each call into Rapier costs a fifth of a body's share of a step."""

from collections.abc import Sequence
from operator import attrgetter

import numpy as np

from ....core.arrays import Floats, Ints
from .library import rapier
from .world import RigidBody

# A serialised pose as float32: two of header, X, Y, Z and W, then the position. Reading it so
# takes a quarter of the time.
_POSE_WIDTH, _POSE_COLUMNS = 9, [6, 7, 8, 5, 2, 3, 4]
_MIX = np.sqrt([2.0, 3.0, 5.0, 7.0, 11.0, 13.0, 17.0])  # One number that changes with a pose.
_ROUNDING = 1e-9
_position = attrgetter("position")


class PoseReader:
    def __init__(self, rigids: Sequence[RigidBody]) -> None:
        self._bodies = [each.native for each in rigids]
        self._mixed = np.full(len(rigids), np.nan)
        self._is_still = np.ones(len(rigids), bool)

    def awake(self) -> tuple[Ints, Floats]:
        """Their rows, and (N, 7) positions and quaternions. What has just moved is not asked."""
        bodies, rows = self._bodies, np.arange(len(self._bodies))
        still = self._is_still.nonzero()[0].tolist()
        if asleep := [row for row in still if bodies[row].is_sleeping]:
            rows = np.delete(rows, asleep)
            bodies = [bodies[row] for row in rows.tolist()]
        packed = b"".join(map(rapier.Isometry3.to_bytes, map(_position, bodies)))
        columns = np.frombuffer(packed, "<f4").reshape(len(rows), _POSE_WIDTH).T
        poses = columns[_POSE_COLUMNS].astype(np.float64).T  # NumPy is slow along short rows.
        mixed = poses @ _MIX
        self._is_still[rows], self._mixed[rows] = abs(mixed - self._mixed[rows]) < _ROUNDING, mixed
        return rows, poses
