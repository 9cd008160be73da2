"""Many rotations at a time. Quaternions are (N, 4), W first."""

from typing import Any

import numpy as np

from ..arrays import Floats, Ints
from .basis import quaternion_matrices
from .channels import AXIS_ANGLE_MODE, CHANNELS, EULER_AXES, QUATERNION_MODE
from .vectors import lengths

_CONJUGATE = np.array([1.0, -1.0, -1.0, -1.0])


def quaternions_of(rotations: Floats) -> Floats:
    """Unit quaternions from (N, 3, 3), with W not negative."""
    rows = quaternion_multiples(rotations)  # The longest loses least precision.
    best = rows[np.einsum("iin->in", rows).argmax(axis=0), :, np.arange(len(rotations))]
    length = lengths(best)[:, None]
    return np.asarray(best / np.where(best[:, :1] < 0.0, -length, length))


def quaternion_multiples(rotations: Floats) -> Floats:
    """(4, 4, N) from (N, 3, 3). Each row is the quaternion times four times one of its parts."""
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = rotations.transpose(1, 2, 0)
    return np.array(
        [
            [1 + xx + yy + zz, zy - yz, xz - zx, yx - xy],
            [zy - yz, 1 + xx - yy - zz, xy + yx, xz + zx],
            [xz - zx, xy + yx, 1 - xx + yy - zz, yz + zy],
            [yx - xy, xz + zx, yz + zy, 1 - xx - yy + zz],
        ]
    )


def slerped_matrices(starts: Floats, ends: Floats, shares: Floats) -> Floats:
    """(N, 3, 3): that share of the shorter way between quaternions, as Blender works it out."""
    cosine, t = np.einsum("ni,ni->n", starts, ends)[:, None], shares[:, None]
    is_near = np.abs(cosine) >= 1.0 - 1e-4
    angle = np.arccos(np.where(is_near, 0.0, np.abs(cosine)))
    weights = [np.where(is_near, w, np.sin(w * angle) / np.sin(angle)) for w in (1.0 - t, t)]
    mixed = starts * np.copysign(weights[0], cosine) + ends * weights[1]
    # It mixes near rotations linearly, and takes the result to be of unit length.
    squares = lengths(mixed)[:, None, None] ** 2
    return np.asarray(np.eye(3) + squares * (quaternion_matrices(mixed) - np.eye(3)))


def quaternion_product(left: Any, right: Any) -> tuple[Any, Any, Any, Any]:
    """The Hamilton product, by components that are each a number or an array."""
    (a, b, c, d), (w, x, y, z) = left, right
    return (
        a * w - b * x - c * y - d * z,
        a * x + b * w + c * z - d * y,
        a * y - b * z + c * w + d * x,
        a * z + b * y - c * x + d * w,
    )


def quaternion_products(left: Floats, right: Floats) -> Floats:
    return np.stack(quaternion_product(left.T, right.T), axis=1)


def rotation_differences(goals: Floats, rotations: Floats) -> Floats:
    """(N, 3): the shorter arc from each goal to each rotation, as its axis times its angle."""
    arcs = quaternion_products(rotations, goals * _CONJUGATE)
    sine, cosine = lengths(arcs[:, 1:]), arcs[:, 0]
    angle = np.copysign(2.0 * np.arctan2(sine, np.abs(cosine)), cosine)
    return np.asarray(arcs[:, 1:] * (angle / np.where(sine > 0.0, sine, 1.0))[:, None])


def apply_rotation_vectors(rotations: Floats, arcs: Floats) -> Floats:
    """Rotate each by an axis times an angle. By a share of `rotation_differences`, it is slerp."""
    half = 0.5 * lengths(arcs)
    vectors = arcs * (0.5 * np.sinc(half / np.pi))[:, None]  # sinc is finite at 0.
    return quaternion_products(np.column_stack((np.cos(half), vectors)), rotations)


def nearest_eulers(rotations: Floats, mode: int, near: Floats) -> Floats:
    """(N, 3): of all the angles that give each (3, 3) rotation, the nearest to `near`."""
    i, j, k, parity = EULER_AXES[mode].tolist()
    m = rotations.transpose(1, 2, 0)
    level = np.hypot(m[i, i], m[j, i])
    middle = np.arctan2(-m[k, i], level)
    last = np.where(level < 1e-9, parity * near[:, k], np.arctan2(m[j, i], m[i, i]))
    # Solved from the last angle, so that the pair is right together even near gimbal lock.
    sine, cosine = np.sin(last), np.cos(last)
    first = np.arctan2(sine * m[i, k] - cosine * m[j, k], cosine * m[j, j] - sine * m[i, j])
    # Angles by row, since NumPy is slow along a last axis of three.
    options, wanted = np.empty((2, 3, len(near))), np.ascontiguousarray(near.T)
    options[0, i], options[0, j], options[0, k] = first, middle, last
    options[1] = options[0] + np.pi
    options[1, j] = np.pi - middle
    options *= parity
    options += np.rint((wanted - options) / (2 * np.pi)) * (2 * np.pi)
    distances = np.abs(options - wanted).sum(axis=1)
    return np.asarray(np.where(distances[0] <= distances[1], options[0], options[1]).T)


def store_rotations(channels: Floats, modes: Ints, quaternions: Floats) -> None:
    """Write rotations to the channel that each row's mode uses, near the value that is there."""
    kinds = set(modes.tolist())
    for mode in kinds:
        rows = np.flatnonzero(modes == mode) if len(kinds) > 1 else slice(None)
        wanted = quaternions[rows]
        if mode == QUATERNION_MODE:
            columns = CHANNELS["rotation_quaternion"]
            is_far = (wanted * channels[rows, columns]).sum(axis=1) < 0.0
            channels[rows, columns] = np.where(is_far[:, None], -wanted, wanted)
        elif mode == AXIS_ANGLE_MODE:
            columns, sine = CHANNELS["rotation_axis_angle"], lengths(wanted[:, 1:])
            stored = channels[rows, columns]
            stored[:, 0] = 2.0 * np.arctan2(sine, wanted[:, 0])
            np.divide(wanted[:, 1:], sine[:, None], out=stored[:, 1:], where=sine[:, None] > 0.0)
            channels[rows, columns] = stored
        else:
            columns = CHANNELS["rotation_euler"]
            matrices = quaternion_matrices(wanted)
            channels[rows, columns] = nearest_eulers(matrices, mode, channels[rows, columns])
