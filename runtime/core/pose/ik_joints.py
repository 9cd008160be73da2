"""The settings of an IK chain's bones, and what they mean to the solver."""

import math
from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from ..kernels.ik import BALL, HINGE_X, HINGE_Z, LENGTH, SWING, TWIST, Joints
from ..maths.joints import turns, twist, twists

_LEAST_WEIGHT = 0.01
_LENGTHS = (0.001, math.inf)  # Of a bone that stretches, as a share of its chain.


class Freedom(NamedTuple):
    """An axis that a bone may turn about."""

    stiffness: float = 0.0
    limits: tuple[float, float] = (-math.inf, math.inf)


class Joint(NamedTuple):
    """How IK may move one bone."""

    axes: tuple[Freedom | None, ...]  # X, Y and Z. A locked one is None.
    stretch: float

    @property
    def kind(self) -> int:
        x, y, z = self.axes
        if x and z:
            return BALL if y else SWING
        return HINGE_Z if z else HINGE_X


class IkSettings(NamedTuple):
    """What chains must have in common to be solved together."""

    bones: tuple[Joint, ...]  # Root first.
    position_weight: float  # What is left of 1 is the weight of the target's rotation.
    iterations: int


def solver_joints(bones: tuple[Joint, ...], position_weight: float, iterations: int) -> Joints:
    free = []
    for bone, (axes, stretch) in enumerate(bones):
        free += [(bone, i, 1.0 - a.stiffness, a.limits) for i, a in enumerate(axes) if a]
        free += [(bone, LENGTH, stretch**2, _LENGTHS)] if stretch else []
    owners, degrees, weights, limits = map(np.array, zip(*free, strict=True))
    segments = len(bones) + sum(bool(bone.stretch) for bone in bones)  # A stretch counts as one.
    return Joints(
        np.array([bone.kind for bone in bones], np.intp),
        owners.astype(np.intp),
        degrees.astype(np.intp),
        np.maximum(weights, _LEAST_WEIGHT),
        limits,
        (math.sqrt(position_weight), math.sqrt(1.0 - position_weight)),
        0.5 / segments,
        iterations,
    )


def starting_pose(bones: tuple[Joint, ...], posed: Floats) -> tuple[Floats, Floats]:
    """The `bases` and `values` of chains that are so posed, less any turn about a locked axis."""
    bases, values = posed.copy(), np.zeros((*posed.shape[:2], 4))
    for bone, joint in enumerate(bones):
        basis, angles = posed[:, bone], values[:, bone, :3]
        if joint.kind == SWING:
            twist(bases[:, bone], -twists(basis))
        elif joint.kind != BALL:
            x, y, z = joint.axes
            if x:
                angles[:, HINGE_X] = -np.arctan2(basis[:, 1, 2], basis[:, 2, 2])
            if z:
                angles[:, HINGE_Z] = -np.arctan2(basis[:, 0, 1], basis[:, 0, 0])
            bases[:, bone] = turns(angles)
            if y:
                angles[:, TWIST] = twists(basis)
                twist(bases[:, bone], angles[:, TWIST])
    return bases, values
