"""Writing a matrix into authored channels, the one place where they are recovered from one."""

import math

import numpy as np

from ..arrays import Floats
from ..kernels.transforms import (
    AXIS_ANGLE_MODE,
    CHANNELS,
    EULER_AXES,
    QUATERNION_MODE,
    REST_CHANNELS,
    SHEAR,
)
from ..kernels.vectorised.basis import rotation_matrices
from .matrices import quaternions_of

_ROTATIONS = ("rotation_euler", "rotation_quaternion", "rotation_axis_angle")
# Below this, shear is the rounding of a float32 matrix and not something that was meant.
_LEAST_SHEAR = 1e-6


def fit_channels(row: Floats, mode: int, basis: Floats) -> None:
    """Make `row` give `basis`, keeping its deltas and, if it can, its scale's signs."""
    delta_scale = row[CHANNELS["delta_scale"]]
    lengths = np.linalg.norm(basis[:3, :3], axis=0)
    delta_scale[(delta_scale == 0.0) & (lengths > 0.0)] = 1.0
    signs = np.where(row[CHANNELS["scale"]] * delta_scale < 0.0, -1.0, 1.0)
    if np.linalg.det(basis[:3, :3]) * signs.prod() < 0.0:
        signs[signs.argmin()] *= -1.0
    current = rotation_matrices(row[None], np.array([mode]))[0]
    axes = basis[:3, :3] / np.where(lengths > 0.0, lengths * signs, 1.0)
    rotation = _upright(axes, current)

    row[CHANNELS["location"]] = basis[:3, 3] - row[CHANNELS["delta_location"]]
    np.divide(lengths * signs, delta_scale, out=row[CHANNELS["scale"]], where=delta_scale != 0.0)
    shear = (rotation.T @ axes)[[0, 0, 1], [1, 2, 2]]
    row[SHEAR:] = np.where(np.abs(shear) < _LEAST_SHEAR, 0.0, shear)
    unturned = row.copy()
    for name in _ROTATIONS:
        unturned[CHANNELS[name]] = REST_CHANNELS[CHANNELS[name]]
    fit_rotation(row, mode, rotation_matrices(unturned[None], np.array([mode]))[0].T @ rotation)


def fit_rotation(row: Floats, mode: int, rotation: Floats) -> None:
    """Store a rotation matrix in the channel that `mode` uses, near the value that is there."""
    if mode not in (QUATERNION_MODE, AXIS_ANGLE_MODE):
        euler = row[CHANNELS["rotation_euler"]]
        euler[:] = _nearest_euler(rotation, mode, euler)
        return
    quaternion = quaternions_of(rotation[None])[0]
    if mode == QUATERNION_MODE:
        stored = row[CHANNELS["rotation_quaternion"]]
        stored[:] = -quaternion if quaternion @ stored < 0.0 else quaternion
        return
    stored, sine = row[CHANNELS["rotation_axis_angle"]], float(np.linalg.norm(quaternion[1:]))
    stored[0] = 2.0 * math.atan2(sine, quaternion[0])
    if sine > 0.0:
        stored[1:] = quaternion[1:] / sine


def _upright(axes: Floats, fallback: Floats) -> Floats:
    """Gram-Schmidt. An axis with no direction of its own is chosen at right angles to the rest."""
    found: dict[int, Floats] = {}

    def accept(index: int, axis: Floats) -> None:
        for other in found.values():
            axis = axis - (axis @ other) * other
        if (length := np.linalg.norm(axis)) > 1e-7:
            found[index] = axis / length

    for index in range(3):
        if len(found) < 2:
            accept(index, axes[:, index])
    for index in range(3):
        if len(found) < 2 and index not in found:
            accept(index, fallback[:, index])
    (last,) = {0, 1, 2} - found.keys()
    found[last] = np.cross(found[(last + 1) % 3], found[(last + 2) % 3])
    return np.stack([found[0], found[1], found[2]], axis=1)


def _nearest_euler(rotation: Floats, mode: int, near: Floats) -> Floats:
    i, j, k, parity = EULER_AXES[mode].tolist()
    middle = math.atan2(-rotation[k, i], math.hypot(rotation[i, i], rotation[j, i]))
    locked = math.hypot(rotation[i, i], rotation[j, i]) < 1e-9
    last = parity * near[k] if locked else math.atan2(rotation[j, i], rotation[i, i])
    # Solved from the last angle, so that the pair is right together even near gimbal lock.
    sine, cosine = math.sin(last), math.cos(last)
    first = math.atan2(
        sine * rotation[i, k] - cosine * rotation[j, k],
        cosine * rotation[j, j] - sine * rotation[i, j],
    )
    options = np.empty((2, 3))
    options[:, [i, j, k]] = [
        (first, middle, last),
        (first + math.pi, math.pi - middle, last + math.pi),
    ]
    options *= parity
    options += np.round((near - options) / math.tau) * math.tau
    return np.asarray(options[np.abs(options - near).sum(axis=1).argmin()])
