"""Taking matrices apart by Blender's rules, which decide what shear and mirroring do."""

import numpy as np

from ..arrays import Bools, Floats
from ..maths.vectors import cross, lengths

# A shorter vector has no direction: in Blender's float32 it would be exactly zero.
_NO_LENGTH = 1e-9


def dots(a: Floats, b: Floats) -> Floats:
    """(N, 1) from two (N, K)."""
    return np.asarray(np.einsum("ni,ni->n", a, b)[:, None])


def crosses(a: Floats, b: Floats) -> Floats:
    return np.array(cross(a.T, b.T)).T


def quotients(above: Floats, below: Floats, otherwise: float = 0.0) -> Floats:
    """`above / below`, or `otherwise` where that divides by zero."""
    if below.all():
        return above / below
    return np.where(below == 0.0, otherwise, above / np.where(below == 0.0, 1.0, below))


def normalised(vectors: Floats, shortest: float = _NO_LENGTH) -> tuple[Floats, Floats]:
    """Unit vectors and their (N, 1) lengths. Both are zero for what has no direction."""
    length = lengths(vectors)[:, None]
    length[length < shortest] = 0.0
    return quotients(vectors, length), length


def offsets(starts: Floats, ends: Floats) -> Floats:
    """(N, 3) from origin to origin. Coordinates that are equal in float32 do not differ."""
    start, end = starts[:, :3, 3], ends[:, :3, 3]
    return np.asarray((end - start) * (start.astype(np.float32) != end.astype(np.float32)))


def rejected(vectors: Floats, axes: Floats) -> Floats:
    """What is left of the vectors at right angles to unit axes."""
    return vectors - axes * dots(vectors, axes)


def sizes(matrices: Floats) -> Floats:
    """(N, 3): the lengths of the axes."""
    linear = matrices[:, :3, :3]
    return np.asarray(np.sqrt(np.einsum("nij,nij->nj", linear, linear)))


def unit_axes(matrices: Floats) -> Floats:
    return quotients(matrices[:, :3, :3], sizes(matrices)[:, None])


def determinants(matrices: Floats) -> Floats:
    return dots(crosses(matrices[:, :3, 0], matrices[:, :3, 1]), matrices[:, :3, 2])[:, 0]


def are_flat(matrices: Floats) -> Bools:
    """Whether they have no volume, as when an axis of theirs or of a parent is scaled to zero."""
    return np.asarray(np.abs(determinants(matrices)) <= 1e-12 * sizes(matrices).prod(axis=1))


def are_similarities(matrices: Floats) -> Bools:
    """Whether they only move, turn and evenly scale, with no mirror and not to zero."""
    linear, square = matrices[:, :3, :3], np.cbrt(determinants(matrices))[:, None, None]
    square *= np.abs(square)
    errors = np.abs(linear.transpose(0, 2, 1) @ linear - square * np.eye(3))
    return np.asarray((errors < 1e-6 * square).all(axis=(1, 2)))


def rotations_and_sizes(matrices: Floats) -> tuple[Floats, Floats]:
    """The unit axes, which keep any shear, and their lengths. A mirror negates all of both."""
    size = sizes(matrices) * np.where(determinants(matrices) < 0.0, -1.0, 1.0)[:, None]
    return quotients(matrices[:, :3, :3], size[:, None]), size


def composed(locations: Floats, rotations: Floats, size: Floats) -> Floats:
    matrices = np.zeros((len(locations), 4, 4))
    matrices[:, :3, :3] = rotations * size[:, None]
    matrices[:, :3, 3], matrices[:, 3, 3] = locations, 1.0
    return matrices


def without_shear(matrices: Floats) -> Floats:
    """Keep the Y axis and the volume, and turn X and Z by equal angles until all are square."""
    result = matrices.copy().reshape(-1, *matrices.shape[-2:])
    y = normalised(result[:, :3, 1])[0]
    result[:, :3, 0], result[:, :3, 2] = (rejected(result[:, :3, i], y) for i in (0, 2))
    (x, x_size), (z, z_size) = normalised(result[:, :3, 0]), normalised(result[:, :3, 2])
    cosines = np.abs(dots(x, z))  # Blender leaves axes alone that are nearly square or parallel.
    if len(rows := np.flatnonzero((cosines > 1e-4) & (cosines < 1.0 - 2.0**-23))):
        middle, across = normalised(x[rows] + z[rows])[0], normalised(x[rows] - z[rows])[0]
        factor = np.sqrt(0.5 * np.sqrt(1.0 - cosines[rows] ** 2))
        result[rows, :3, 0] = (middle + across) * x_size[rows] * factor
        result[rows, :3, 2] = (middle - across) * z_size[rows] * factor
    return result.reshape(matrices.shape)
