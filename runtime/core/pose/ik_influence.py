"""Applying a part of an IK constraint. It moves the goal, or with a pole scales the result back."""

import numpy as np

from ..arrays import Floats
from ..constraints.decomposition import rotations_and_sizes
from ..maths.rotations import quaternion_multiples, slerped_matrices
from ..maths.vectors import lengths

# Blender takes a quaternion to be of unit length if its square is this near to 1.
_NEARLY_UNIT = 6e-4


def partial_goals(tips: Floats, goals: Floats, shares: Floats) -> Floats:
    """(N, 3, 4): that share of the way from where each chain ends to its goal."""
    mixed = tips + shares[:, None, None] * (goals - tips)
    starts, ends = (_quaternions(rotations_and_sizes(each)[0]) for each in (tips, goals))
    mixed[..., :3] = slerped_matrices(starts, ends, shares)
    return mixed


def partial_changes(changes: Floats, shares: Floats) -> Floats:
    """(N, S, 3, 3): that share of the way from no change to each bone's."""
    rotations, scales = rotations_and_sizes(changes.reshape(-1, 3, 3))
    shares, unturned = np.repeat(shares, changes.shape[1]), np.tile(np.eye(4)[0], (len(scales), 1))
    rotations = slerped_matrices(unturned, _quaternions(rotations), shares)
    return (rotations * (1.0 + shares[:, None] * (scales - 1.0))[:, None]).reshape(changes.shape)


def _quaternions(rotations: Floats) -> Floats:
    """By Blender's choice of formula, which matters where there is shear."""
    (x, y, z), rows = np.einsum("nii->in", rotations), np.arange(len(rotations))
    parts = np.where(z < 0.0, np.where(x > y, 1, 2), np.where(x < -y, 3, 0))
    multiples = quaternion_multiples(rotations)[parts, :, rows]
    quaternions = multiples / (2.0 * np.sqrt(multiples[rows, parts]))[:, None]
    length = lengths(quaternions)[:, None]
    return np.asarray(quaternions / np.where(abs(length**2 - 1.0) < _NEARLY_UNIT, 1.0, length))
