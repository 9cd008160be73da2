"""Converts a matrix for each tick into keys of location, rotation and stretch that never flip."""

import math
from typing import NamedTuple

import numpy as np

from ...core.arrays import Bools, Floats, Ints
from ...core.maths.matrices import split_rotation
from ...core.maths.rotations import apply_rotation_vectors, quaternions_of, rotation_differences
from ...core.maths.vectors import lengths
from .timing import Keys, Timing, find_jumps, spread

# Well above float32's noise, and well below the 1e-4 to which play agrees with Blender.
_MIN_SHEAR = 2e-5
# Blender blends quaternions in a straight line. Over a quarter turn that is a degree off, and over
# half a turn it goes the wrong way round. What rotates faster gets keys at ticks as well.
_MAX_ANGLE = math.pi / 2


class TransformKeys(NamedTuple):
    """The keys of a transform, whose matrix is location times rotation times stretch."""

    location: Keys
    rotation: Keys  # Quaternions.
    stretch: Keys  # Scales, or with shear the nine numbers of a matrix, row by row.

    @property
    def has_shear(self) -> bool:
        return bool(self.stretch.values.shape[1] == 9)

    def within(self, first: float, last: float) -> "TransformKeys":
        return TransformKeys(*(keys.within(first, last) for keys in self))


def transform_keys(
    timing: Timing, ticks: Ints, matrices: Floats, last_tick: int, signs: tuple[float, ...]
) -> TransformKeys:
    """Key (N, 3, 4) `matrices`, one for each of `ticks`. `signs` are those to prefer for scales."""
    rotations, stretches = _decompose(matrices[:, :, :3], np.array(signs))
    first, rows = spread(ticks, last_tick)
    quaternions = continuous(quaternions_of(rotations))[rows]
    locations, stretches = matrices[rows, :, 3], stretches[rows]
    arcs = rotation_differences(quaternions[:-1], quaternions[1:])
    angles = lengths(arcs)
    jumps = find_jumps(lengths(np.diff(locations, axis=0)))
    jumps |= find_jumps(lengths(np.diff(matrices[rows, :, :3].reshape(-1, 9), axis=0)))

    blend = timing.blend(first, jumps)
    total_angle = np.concatenate(([0.0], np.cumsum(np.where(jumps, 0.0, angles))))
    is_fast = np.diff(blend.keys(total_angle).values) > _MAX_ANGLE
    if is_fast.any():
        inside = np.searchsorted(blend.after, np.arange(len(rows)), "right") - 1
        extra = np.flatnonzero(np.append(is_fast, False)[inside])
        halves = extra[np.append(np.where(jumps, 0.0, angles), 0.0)[extra] > _MAX_ANGLE] + 0.5
        blend = timing.blend(first, jumps, first + np.concatenate((extra, halves)))
    left = np.concatenate((np.zeros((1, 3)), arcs))[blend.after] * (blend.share - 1.0)[:, None]
    rotated = continuous(apply_rotation_vectors(quaternions[blend.after], left))
    rotation = Keys(blend.frames, rotated, blend.holds)
    return TransformKeys(blend.keys(locations), rotation, blend.keys(stretches))


def continuous(quaternions: Floats) -> Floats:
    """The quaternions, each with the sign that is nearer to the one before."""
    flips = np.einsum("ni,ni->n", quaternions[:-1], quaternions[1:]) < 0.0
    signs = np.cumprod(np.concatenate(([1.0], np.where(flips, -1.0, 1.0))))
    return np.asarray(quaternions * signs[:, None])


def _decompose(linear: Floats, signs: Floats) -> tuple[Floats, Floats]:
    """Split into rotations and stretches. A stretch is three scales, unless any has shear."""
    sizes = np.sqrt(np.einsum("nij,nij->nj", linear, linear))
    axes = linear / np.where(sizes > 0.0, sizes, 1.0)[:, None, :]
    volumes = np.linalg.det(axes)
    is_solid = np.abs(volumes) > 1e-6
    rotations = np.tile(np.eye(3), (len(linear), 1, 1))
    if is_solid.any():
        solid = axes[is_solid]
        solid = solid * _scale_signs(solid, volumes[is_solid] < 0.0, signs)[:, None, :]
        found = _orthonormalised(solid)
        if np.abs(found - solid).max() > _MIN_SHEAR:
            # The nearest rotation changes as evenly as the object does, which no one axis does.
            left, _, right = np.linalg.svd(solid * sizes[is_solid, None, :])
            found = left @ right
        # What is scaled to nothing has no rotation, and keeps the one that it had or will have.
        rotations = found[np.maximum(np.cumsum(is_solid) - 1, 0)]
    if not is_solid.all():
        is_flat = ~is_solid & (np.count_nonzero(sizes, axis=1) == 2)
        rotations[is_flat] = _rotations_of_flat(axes[is_flat])
    stretches = rotations.transpose(0, 2, 1) @ linear
    scales = np.einsum("nii->ni", stretches)
    shear = np.abs(stretches - scales[:, None, :] * np.eye(3))
    has_shear = (shear > _MIN_SHEAR * sizes[:, None, :]).any()
    return rotations, stretches.reshape(-1, 9) if has_shear else scales


def _scale_signs(axes: Floats, is_mirrored: Bools, wanted: Floats) -> Floats:
    """The signs of the scales. When it becomes mirrored, the reversed axis takes the sign."""
    flips = np.ones((len(axes), 3))
    flips[0] = wanted
    if (wanted.prod() < 0.0) != is_mirrored[0]:
        flips[0, wanted.argmin()] *= -1.0
    rows = np.flatnonzero(is_mirrored[1:] != is_mirrored[:-1]) + 1
    flips[rows, np.einsum("nij,nij->nj", axes[rows], axes[rows - 1]).argmin(axis=1)] = -1.0
    return np.asarray(np.cumprod(flips, axis=0))


def _orthonormalised(axes: Floats) -> Floats:
    """Gram-Schmidt for unit axes that are not mirrored, without a call to LAPACK for each."""
    x = axes[:, :, 0]
    z = np.cross(x, axes[:, :, 1])
    z /= lengths(z)[:, None]
    return np.stack((x, np.cross(z, x), z), axis=2)


def _rotations_of_flat(axes: Floats) -> Floats:
    """The rotations of matrices with one axis scaled to zero, from their other two axes."""
    normals = np.cross(np.roll(axes, -1, axis=2), np.roll(axes, -2, axis=2), axis=1)
    return split_rotation(axes + normals)[0]
