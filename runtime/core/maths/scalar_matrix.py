"""One affine matrix in plain floats: the twelve numbers of its first three rows."""

from collections.abc import Sequence
from math import hypot
from typing import TypeAlias

import numpy as np

from ..arrays import Floats
from .matrices import safe_inverse
from .scalar_rotation import Quat, Triple, from_axes

Affine: TypeAlias = Sequence[float]

IDENTITY: Affine = (1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0)
# Axes whose cosines are below this are at right angles, but for the rounding of float32.
_RIGHT_ANGLE_COSINE = 1e-6


def affine_of(matrix: Floats) -> Affine:
    numbers: Affine = matrix[:3].ravel().tolist()
    return numbers


def array_of(matrix: Affine) -> Floats:
    return np.array([*matrix, 0.0, 0.0, 0.0, 1.0]).reshape(4, 4)


def affine_product(left: Affine, right: Affine) -> Affine:
    a, b, c, d, e, f, g, h, i, j, k, m = left
    xx, xy, xz, x, yx, yy, yz, y, zx, zy, zz, z = right
    return (
        a * xx + b * yx + c * zx, a * xy + b * yy + c * zy, a * xz + b * yz + c * zz,
        a * x + b * y + c * z + d,
        e * xx + f * yx + g * zx, e * xy + f * yy + g * zy, e * xz + f * yz + g * zz,
        e * x + f * y + g * z + h,
        i * xx + j * yx + k * zx, i * xy + j * yy + k * zy, i * xz + j * yz + k * zz,
        i * x + j * y + k * z + m,
    )  # fmt: skip


def transform_point(matrix: Affine, x: float, y: float, z: float) -> Triple:
    a, b, c, d, e, f, g, h, i, j, k, m = matrix
    return a * x + b * y + c * z + d, e * x + f * y + g * z + h, i * x + j * y + k * z + m


def determinant(matrix: Affine) -> float:
    a, b, c, _, e, f, g, _, i, j, k, _ = matrix
    return a * (f * k - g * j) + b * (g * i - e * k) + c * (e * j - f * i)


def axis_lengths(matrix: Affine) -> Triple:
    a, b, c, _, e, f, g, _, i, j, k, _ = matrix
    return hypot(a, e, i), hypot(b, f, j), hypot(c, g, k)


def inverted(matrix: Affine) -> Affine:
    """The inverse, with an axis that was scaled to nothing treated as in `safe_inverse`."""
    a, b, c, x, e, f, g, y, i, j, k, z = matrix
    volume = determinant(matrix)
    if abs(volume) <= 1e-12 * hypot(a, b, c, e, f, g, i, j, k) ** 3:
        return affine_of(safe_inverse(array_of(matrix)[None])[0])
    xx, xy, xz = (f * k - g * j) / volume, (c * j - b * k) / volume, (b * g - c * f) / volume
    yx, yy, yz = (g * i - e * k) / volume, (a * k - c * i) / volume, (c * e - a * g) / volume
    zx, zy, zz = (e * j - f * i) / volume, (b * i - a * j) / volume, (a * f - b * e) / volume
    return (
        xx, xy, xz, -xx * x - xy * y - xz * z,
        yx, yy, yz, -yx * x - yy * y - yz * z,
        zx, zy, zz, -zx * x - zy * y - zz * z,
    )  # fmt: skip


def scale_signs(matrix: Affine, preferred: Sequence[float]) -> Triple:
    """Signs for its scale that account for any mirror: those of `preferred`, or one flipped."""
    x, y, z = preferred
    signs = [-1.0 if x < 0.0 else 1.0, -1.0 if y < 0.0 else 1.0, -1.0 if z < 0.0 else 1.0]
    if determinant(matrix) * signs[0] * signs[1] * signs[2] < 0.0:
        signs[signs.index(min(signs))] *= -1.0
    return signs[0], signs[1], signs[2]


def unsheared_rotation(matrix: Affine, signs: Triple) -> Quat | None:
    """Its rotation, if its scale has those signs. None if it is sheared or flat."""
    a, b, c, _, e, f, g, _, i, j, k, _ = matrix
    x, y, z = hypot(a, e, i) * signs[0], hypot(b, f, j) * signs[1], hypot(c, g, k) * signs[2]
    if not (x and y and z):
        return None
    a, e, i, b, f, j, c, g, k = a / x, e / x, i / x, b / y, f / y, j / y, c / z, g / z, k / z
    if (
        hypot(a * b + e * f + i * j, a * c + e * g + i * k, b * c + f * g + j * k)
        > _RIGHT_ANGLE_COSINE
    ):
        return None
    return from_axes((a, e, i), (b, f, j), (c, g, k))


def nearest_rotation(matrix: Affine, signs: Triple) -> Quat:
    """Its rotation by polar decomposition, which ignores an uneven scale between two rotations."""
    if rotation := unsheared_rotation(matrix, signs):
        return rotation
    u, _, vt = np.linalg.svd(np.reshape(matrix, (3, 4))[:, :3] * signs)
    u[:, 2] *= np.sign(np.linalg.det(u @ vt))
    return from_axes(*(u @ vt).T.tolist())
