"""Applying a part of a constraint's result, by Shoemake and Duff's polar decomposition."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..arrays import Bools, Floats
from ..maths.basis import quaternion_matrices
from ..maths.rotations import quaternions_of
from .decomposition import dots

# Blender's own interpolation of two 3 x 3 matrices, as nested lists.
Lerp = Callable[[Any, Any, float], Any]

# A cosine that comes only from rounding, as down a chain of float32 bones.
_NO_COSINE = 4e-6
_IDENTITY = np.eye(3)
_NEXT, _PREVIOUS = np.array((1, 2, 0)), np.array((2, 0, 1))


def interpolated(starts: Floats, ends: Floats, shares: Floats, lerp: Lerp) -> Floats:
    """Interpolate the rotations on a sphere, and the rest linearly.

    A flat matrix has many rotations, and half a turn can go either way: there `lerp` decides.
    """
    result = starts + shares[:, None, None] * (ends - starts)
    rows = np.flatnonzero((starts[:, :3, :3] != ends[:, :3, :3]).any(axis=(1, 2)))
    if not (count := len(rows)):
        return result
    t, linear = shares[rows, None], np.concatenate((starts[rows, :3, :3], ends[rows, :3, :3]))
    rotations, is_flat = _rotations(linear)
    quaternions, stretches = quaternions_of(rotations), rotations.transpose(0, 2, 1) @ linear
    first, second = quaternions[:count], quaternions[count:]
    cosine = dots(first, second)
    is_near = np.abs(cosine) >= 1.0 - 1e-4
    angle = np.arccos(np.where(is_near, 0.0, np.abs(cosine)))
    weights = [np.where(is_near, w, np.sin(w * angle) / np.sin(angle)) for w in (1.0 - t, t)]
    mixed = first * np.copysign(weights[0], cosine) + second * weights[1]
    # Blender mixes near rotations linearly, and takes the result to be of unit length.
    rotation = _IDENTITY + dots(mixed, mixed)[:, None] * (quaternion_matrices(mixed) - _IDENTITY)
    stretch = stretches[:count] + t[:, None] * (stretches[count:] - stretches[:count])
    result[rows, :3, :3] = rotation @ stretch
    is_open = is_flat[:count] | is_flat[count:] | (np.abs(cosine[:, 0]) < _NO_COSINE)
    if len(rows := rows[is_open]):
        # Without float64's own rounding errors, which differ between the back ends.
        pairs = (linear.reshape(2, -1, 3, 3)[:, is_open].round(12) + 0.0).tolist()
        result[rows, :3, :3] = list(map(lerp, *pairs, shares[rows].tolist()))
    return result


def _rotations(linear: Floats) -> tuple[Floats, Bools]:
    """The proper rotations that leave symmetric stretches, and which of the matrices are flat.

    Cayley and Hamilton's theorem gives them from the sums and the product of the singular values.
    """
    m = linear.transpose(1, 2, 0).copy()
    after, before = m[_NEXT], m[_PREVIOUS]
    cofactors = after[:, _NEXT] * before[:, _PREVIOUS] - after[:, _PREVIOUS] * before[:, _NEXT]
    determinants = (m[0] * cofactors[0]).sum(axis=0)
    squares, pair_squares = ((each * each).sum(axis=0).sum(axis=0) for each in (m, cofactors))
    product, total = np.abs(determinants), np.sqrt(3.0 * squares)
    for _ in range(8):  # Each round leaves at most a ninth of the error.
        pairs = np.sqrt(pair_squares + 2.0 * product * total)
        total = np.sqrt(squares + 2.0 * pairs)
    cubes = (linear @ m.T.copy() @ linear).transpose(1, 2, 0)
    rotations = ((squares + pairs) * m - cubes) * np.sign(determinants) + total * cofactors
    is_flat = product <= 1e-9 * total**3
    return (rotations / (total * pairs - product)).transpose(2, 0, 1), is_flat
