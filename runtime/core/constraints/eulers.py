"""Euler angles as Blender's constraints find them, each row in the order of its own mode."""

import numpy as np

from ..arrays import Floats, Ints
from ..maths.basis import rotation_matrices
from ..maths.channels import CHANNELS, EULER_AXES, REST_CHANNELS, ROTATION_MODES
from .decomposition import unit_axes

_GIMBAL_LOCK = 0.0000375  # Blender's limit for the cosine of the middle angle.
_TIE = 1e-6  # Two solutions that float32 cannot tell apart: Blender takes the first.


def euler_modes(modes: Ints, order: str = "AUTO") -> Ints:
    """The modes to use: that order, or else the given ones, with XYZ for what is not Euler."""
    return np.maximum(modes, 1) if order == "AUTO" else np.full(len(modes), ROTATION_MODES[order])


def eulers_of(matrices: Floats, modes: Ints, near: Floats | None = None) -> Floats:
    """(N, 3): of the two solutions for each matrix, the smaller or the one nearer to `near`."""
    rows, axes = np.arange(len(modes)), EULER_AXES[modes].T
    m = unit_axes(matrices)[rows, axes[:3, None], axes[None, :3]]
    level = np.hypot(m[0, 0], m[1, 0])
    signs = np.array([[1.0], [-1.0]])
    first = np.arctan2(signs * m[2, 1], signs * m[2, 2])
    middle = np.arctan2(-m[2, 0], signs * level)
    last = np.arctan2(signs * m[1, 0], signs * m[0, 0])
    if (locked := level <= _GIMBAL_LOCK).any():
        first[:, locked] = np.arctan2(-m[1, 2], m[1, 1])[locked]
        middle[1, locked], last[:, locked] = middle[0, locked], 0.0
    options = np.empty((2, len(modes), 3))
    for axis, angles in zip(axes, (first, middle, last), strict=False):
        options[:, rows, axis] = angles * axes[3]
    if near is not None:
        options -= np.rint((options - near) / (2 * np.pi)) * (2 * np.pi)
    distances = np.abs(options if near is None else options - near).sum(axis=2, keepdims=True)
    return np.asarray(np.where(distances[0] > distances[1] + _TIE, options[1], options[0]))


def rotations_of(eulers: Floats, modes: Ints) -> Floats:
    """(N, 3, 3). In float32 half a turn is a little over, which decides the shorter way round."""
    channels = np.zeros((len(eulers), len(REST_CHANNELS)), order="F")
    channels[:, CHANNELS["rotation_euler"]] = eulers.astype(np.float32)
    return rotation_matrices(channels, modes)
