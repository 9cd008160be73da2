"""Authored channels to basis matrices, many at a time."""

import numpy as np

from ..arrays import Floats, Ints
from .channels import AXIS_ANGLE_MODE, CHANNELS, EULER_AXES, QUATERNION_MODE, REST_CHANNELS, SHEAR


def basis_matrices(channels: Floats, modes: Ints) -> Floats:
    """(N, 4, 4) from N rows of channels."""
    channels = np.asfortranarray(channels)
    linear = rotation_matrices(channels, modes)
    shear = channels[:, SHEAR:]
    if shear.any():
        linear = linear @ _shear_matrices(shear)
    scale = channels[:, CHANNELS["scale"]] * channels[:, CHANNELS["delta_scale"]]
    basis = _by_element(len(channels), 4)
    basis[:, :3, :3] = linear * scale[:, None, :]
    basis[:, :3, 3] = channels[:, CHANNELS["location"]] + channels[:, CHANNELS["delta_location"]]
    basis[:, 3] = 0.0, 0.0, 0.0, 1.0
    return np.ascontiguousarray(basis)


def rotation_matrices(channels: Floats, modes: Ints) -> Floats:
    """(N, 3, 3): the delta rotation, then the rotation, each in the row's own mode."""
    if len(modes) and (modes == modes[0]).all():
        return _rotations_with_delta(channels, int(modes[0]))
    rotations = np.empty((len(channels), 3, 3))
    for mode in np.unique(modes).tolist():
        rows = modes == mode
        rotations[rows] = _rotations_with_delta(channels[rows], mode)
    return rotations


def rotations_in_mode(channels: Floats, mode: int) -> Floats:
    """(N, 3, 3), without the delta rotation, which a bone's channels lack."""
    if mode == AXIS_ANGLE_MODE:
        rows = channels[:, CHANNELS["rotation_axis_angle"]]
        return quaternion_matrices(axis_angle_quaternions(rows))
    if mode == QUATERNION_MODE:
        return quaternion_matrices(channels[:, CHANNELS["rotation_quaternion"]])
    return _euler_matrices(channels[:, CHANNELS["rotation_euler"]], mode)


def rotations_without_delta(channels: Floats, modes: Ints) -> Floats:
    plain = channels.copy()
    for delta in ("delta_rotation_euler", "delta_rotation_quaternion"):
        plain[:, CHANNELS[delta]] = REST_CHANNELS[CHANNELS[delta]]
    return rotation_matrices(plain, modes)


def quaternion_matrices(quaternions: Floats) -> Floats:
    """(N, 3, 3) from (N, 4) in the order W, X, Y, Z, of any length."""
    w, x, y, z = quaternions.T
    norm = w * w + x * x + y * y + z * z
    zero = norm == 0.0  # Blender normalises a zero quaternion to 180 degrees about X.
    x = x + zero
    s = 2.0 / (norm + zero)
    out = _by_element(len(quaternions), 3)
    out[:, 0, 0], out[:, 1, 1] = 1.0 - s * (y * y + z * z), 1.0 - s * (x * x + z * z)
    out[:, 2, 2] = 1.0 - s * (x * x + y * y)
    out[:, 0, 1], out[:, 1, 0] = s * (x * y - w * z), s * (x * y + w * z)
    out[:, 0, 2], out[:, 2, 0] = s * (x * z + w * y), s * (x * z - w * y)
    out[:, 1, 2], out[:, 2, 1] = s * (y * z - w * x), s * (y * z + w * x)
    return out


def axis_angle_quaternions(rows: Floats) -> Floats:
    """(N, 4) from rows of angle, X, Y, Z. A zero axis gives no rotation."""
    length = np.linalg.norm(rows[:, 1:], axis=1)
    half = np.where(length > 0.0, 0.5 * rows[:, 0], 0.0)
    quaternions: Floats = rows * (np.sin(half) / np.where(length > 0.0, length, 1.0))[:, None]
    quaternions[:, 0] = np.cos(half)
    return quaternions


def _by_element(count: int, size: int) -> Floats:
    """Unset matrices, laid out so that NumPy's inner loop runs over them and not over a row."""
    return np.empty((size, size, count)).transpose(2, 0, 1)


def _rotations_with_delta(channels: Floats, mode: int) -> Floats:
    rotations = rotations_in_mode(channels, mode)
    if mode == AXIS_ANGLE_MODE:
        return rotations
    if mode == QUATERNION_MODE:
        delta = channels[:, CHANNELS["delta_rotation_quaternion"]]
        return (
            rotations if (delta == (1, 0, 0, 0)).all() else quaternion_matrices(delta) @ rotations
        )
    delta = channels[:, CHANNELS["delta_rotation_euler"]]
    return _euler_matrices(delta, mode) @ rotations if delta.any() else rotations


def _euler_matrices(angles: Floats, mode: int) -> Floats:
    i, j, k, parity = EULER_AXES[mode].tolist()
    ordered = parity * angles.T[[i, j, k]]
    (sa, sb, sc), (ca, cb, cc) = np.sin(ordered), np.cos(ordered)
    out = _by_element(len(angles), 3)
    out[:, i, i], out[:, j, i], out[:, k, i] = cb * cc, cb * sc, -sb
    out[:, i, j], out[:, j, j] = sa * sb * cc - ca * sc, sa * sb * sc + ca * cc
    out[:, i, k], out[:, j, k] = ca * sb * cc + sa * sc, ca * sb * sc - sa * cc
    out[:, k, j], out[:, k, k] = sa * cb, ca * cb
    return out


def _shear_matrices(shear: Floats) -> Floats:
    xy, xz, yz = shear.T
    out = np.zeros((len(shear), 3, 3))
    out[:, 0, 0], out[:, 0, 1], out[:, 0, 2], out[:, 1, 2] = 1.0, xy, xz, yz
    out[:, 1, 1] = np.sqrt(np.maximum(0.0, 1.0 - xy * xy))
    out[:, 2, 2] = np.sqrt(np.maximum(0.0, 1.0 - xz * xz - yz * yz))
    return out
