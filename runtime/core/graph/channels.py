"""Decomposes a matrix into a node's channels: its authored location, rotation and scale."""

import numpy as np

from ..arrays import Floats
from ..kernels.transforms import NodeArrays
from ..maths.basis import rotation_matrices, rotations_without_delta
from ..maths.channels import CHANNELS, QUATERNION_MODE, REST_CHANNELS, SHEAR
from ..maths.rotations import quaternions_of, store_rotations

_ROTATIONS = ("rotation_euler", "rotation_quaternion", "rotation_axis_angle")
# Below this, shear is the rounding of a float32 matrix and not something that was meant.
_MIN_SHEAR = 1e-6


def fit_channels(row: Floats, mode: int, basis: Floats) -> None:
    """Set a row of channels to give `basis`, keeping its deltas and, if it can, its signs."""
    delta_scale, modes = row[CHANNELS["delta_scale"]], np.array([mode])
    lengths = np.linalg.norm(basis[:3, :3], axis=0)
    delta_scale[(delta_scale == 0.0) & (lengths > 0.0)] = 1.0
    signs = np.where(row[CHANNELS["scale"]] * delta_scale < 0.0, -1.0, 1.0)
    if np.linalg.det(basis[:3, :3]) * signs.prod() < 0.0:
        signs[signs.argmin()] *= -1.0
    axes = basis[:3, :3] / np.where(lengths > 0.0, lengths * signs, 1.0)
    rotation = _orthonormalised(axes, fallback=rotation_matrices(row[None], modes)[0])

    row[CHANNELS["location"]] = basis[:3, 3] - row[CHANNELS["delta_location"]]
    np.divide(lengths * signs, delta_scale, out=row[CHANNELS["scale"]], where=delta_scale != 0.0)
    shear = (rotation.T @ axes)[[0, 0, 1], [1, 2, 2]]
    row[SHEAR:] = np.where(np.abs(shear) < _MIN_SHEAR, 0.0, shear)
    deltas_only = row.copy()
    for name in _ROTATIONS:
        deltas_only[CHANNELS[name]] = REST_CHANNELS[CHANNELS[name]]
    fit_rotation(row, mode, rotation_matrices(deltas_only[None], modes)[0].T @ rotation)


def change_rotation_mode(nodes: NodeArrays, slot: int, mode: int) -> None:
    """Change the mode as Blender does: convert the rotation, except between Euler orders."""
    old = nodes.rotation_mode.item(slot)
    if old != mode and min(old, mode) <= QUATERNION_MODE:
        row = nodes.channels[slot]
        fit_rotation(row, mode, rotations_without_delta(row[None], np.array([old]))[0])
    nodes.rotation_mode[slot] = mode


def fit_rotation(row: Floats, mode: int, rotation: Floats) -> None:
    store_rotations(row[None], np.array([mode]), quaternions_of(rotation[None]))


def _orthonormalised(axes: Floats, fallback: Floats) -> Floats:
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
