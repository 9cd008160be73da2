"""The kernel that solves IK chains, by the method of Blender's standard solver.

That is selectively damped least squares (Buss and Kim, 2005). Where a chain ends up depends on
every step and on when the iteration stops, so these constants are Blender's and cannot be tuned.
"""

import math
from typing import NamedTuple, Protocol

from ..arrays import Floats, Ints

# A joint turns about all of its axes; about X and Z, with no twist; or about at most one of those
# two, and then perhaps about Y. A hinge's number is that one axis.
HINGE_X, BALL, HINGE_Z, SWING = range(4)
# A bone has four degrees of freedom: its angles about X, Y and Z, and its length.
TWIST, LENGTH = 1, 3

LARGEST_STEP = math.pi / 4
STEP_SHARE = 0.8  # How much of a damped step is taken.
SMALLEST_SINGULAR_VALUE = 1e-10
FEWEST_ITERATIONS = 12
SETTLED = (1e-3, 1e-3, 1e-3, 1e-5)  # A chain is solved once each degree moves by less than this.
AT_LIMIT = 1e-20


class Joints(NamedTuple):
    """The settings that chains of S bones, with D degrees of freedom, share."""

    kinds: Ints  # (S,).
    bones: Ints  # (D,): the bone of each degree of freedom that is not locked,
    degrees: Ints  # which of its four that is,
    weights: Floats  # and how readily it moves.
    limits: Floats  # (D, 2). Only a hinge's angles and the lengths may have finite ones.
    goal_weights: tuple[float, float]  # Of the tip's position, and of its rotation.
    longest_move: float  # How far towards its goal the tip is sent in one iteration.
    iterations: int


class Chains(NamedTuple):
    """N chains, root first. Each starts at the origin, and is 1 long."""

    rests: Floats  # (N, S, 3, 3): each bone's axes at rest, in its parent's.
    bases: Floats  # (N, S, 3, 3): its rotation from there.
    gaps: Floats  # (N, S, 3): from its tail to the next bone's head, along its own axes.
    values: Floats  # (N, S, 4): its degrees of freedom. Only a hinge's angles mean anything.
    goals: Floats  # (N, 3, 4): the axes and the position that the tip should have.


class IkKernels(Protocol):
    def solve_chains(self, joints: Joints, chains: Chains) -> None:
        """Change the `bases` and `values` of each chain, until it has settled."""
