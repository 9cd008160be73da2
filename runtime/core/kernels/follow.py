"""The kernels that move followers. Each takes one row per follower.

A response is a 2 by 2 matrix that takes a gap and its velocity from one tick to the next, stored as
(gap from gap, gap from velocity, velocity from gap, velocity from velocity). A state is the present
value and then that velocity. The kernels read `before` and write `after`, so they can be run again.
"""

from typing import Protocol

from ..arrays import Bools, Floats, Ints
from .transforms import NodeArrays

# A gap or velocity below this is nothing, so that a follower of something at rest comes to rest.
SETTLED = 1e-12

Step = tuple[Floats, Floats, Floats]  # The responses, and the states `before` and `after`.


class FollowKernels(Protocol):
    def goal_points(self, matrices: Floats, index: Ints, points: Floats) -> Floats:
        """(N, 3): `points[:, 0]` transformed by `matrices[index]`, plus `points[:, 1]`."""

    def goal_rotations(
        self, matrices: Floats, index: Ints, offsets: Floats, flat: Floats
    ) -> Floats:
        """(N, 4): the rotation of `matrices[index] @ offsets`, or `flat` where that has none."""

    def goal_scales(self, matrices: Floats, index: Ints, offsets: Floats) -> Floats:
        """(N, 3): the lengths of the axes of `matrices[index] @ offsets`."""

    def smooth_vectors(
        self, nodes: NodeArrays, slots: Ints, column: int, goals: Floats, axes: Bools, step: Step
    ) -> bool:
        """Move three channels, from `column` on, towards their goals. States are (N, 6).

        Schedules the nodes that this changed, and returns whether there were any.
        """

    def smooth_rotations(self, nodes: NodeArrays, slots: Ints, goals: Floats, step: Step) -> bool:
        """Move rotations towards their goals, each stored in its node's mode. States are (N, 7)."""
