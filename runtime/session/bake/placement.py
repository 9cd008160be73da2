"""From a matrix for each tick to keys of location, rotation and stretch that never flip."""

import math
from typing import NamedTuple

import numpy as np

from ...core.arrays import Bools, Floats, Ints
from ...core.maths.matrices import split_rotation
from ...core.maths.rotations import apply_rotation_vectors, quaternions_of, rotation_differences
from ...core.maths.vectors import lengths
from .timing import Keys, Timing, find_jumps, spread

# Well above float32's noise, and well below the 1e-4 to which play agrees with Blender.
_LEAST_SHEAR = 2e-5
# Blender blends quaternions in a straight line. Over a quarter turn that is a degree off, and over
# half a turn it goes the wrong way round. What turns faster gets keys at ticks as well.
_MOST_TURN = math.pi / 2


class Placement(NamedTuple):
    """A matrix is its location, times its rotation, times its stretch."""

    location: Keys
    rotation: Keys  # Quaternions.
    stretch: Keys  # Scales, or with shear the nine numbers of a matrix, row by row.

    @property
    def has_shear(self) -> bool:
        return bool(self.stretch.values.shape[1] == 9)

    def within(self, first: float, last: float) -> "Placement":
        return Placement(*(keys.within(first, last) for keys in self))


def place(
    timing: Timing, ticks: Ints, matrices: Floats, last_tick: int, signs: tuple[float, ...]
) -> Placement:
    """`matrices` is (N, 3, 4), one for each of `ticks`. `signs` are those to prefer for scales."""
    rotations, stretches = _split(matrices[:, :, :3], np.array(signs))
    first, rows = spread(ticks, last_tick)
    quaternions = continuous(quaternions_of(rotations))[rows]
    locations, stretches = matrices[rows, :, 3], stretches[rows]
    turns = rotation_differences(quaternions[:-1], quaternions[1:])
    angles = lengths(turns)
    jumps = find_jumps(lengths(np.diff(locations, axis=0)))
    jumps |= find_jumps(lengths(np.diff(matrices[rows, :, :3].reshape(-1, 9), axis=0)))

    blend = timing.blend(first, jumps)
    turned_so_far = np.concatenate(([0.0], np.cumsum(np.where(jumps, 0.0, angles))))
    is_fast = np.diff(blend.keys(turned_so_far).values) > _MOST_TURN
    if is_fast.any():
        inside = np.searchsorted(blend.after, np.arange(len(rows)), "right") - 1
        extra = np.flatnonzero(np.append(is_fast, False)[inside])
        halves = extra[np.append(np.where(jumps, 0.0, angles), 0.0)[extra] > _MOST_TURN] + 0.5
        blend = timing.blend(first, jumps, first + np.concatenate((extra, halves)))
    left = np.concatenate((np.zeros((1, 3)), turns))[blend.after] * (blend.share - 1.0)[:, None]
    rotation = Keys(
        blend.frames,
        continuous(apply_rotation_vectors(quaternions[blend.after], left)),
        blend.holds,
    )
    return Placement(blend.keys(locations), rotation, blend.keys(stretches))


def continuous(quaternions: Floats) -> Floats:
    """Each with the sign that is nearer to the one before."""
    flips = np.einsum("ni,ni->n", quaternions[:-1], quaternions[1:]) < 0.0
    signs = np.cumprod(np.concatenate(([1.0], np.where(flips, -1.0, 1.0))))
    return np.asarray(quaternions * signs[:, None])


def _split(linear: Floats, signs: Floats) -> tuple[Floats, Floats]:
    """Rotations, and the stretch of each: three scales if those do for all."""
    sizes = np.sqrt(np.einsum("nij,nij->nj", linear, linear))
    axes = linear / np.where(sizes > 0.0, sizes, 1.0)[:, None, :]
    volumes = np.linalg.det(axes)
    is_solid = np.abs(volumes) > 1e-6
    rotations = np.tile(np.eye(3), (len(linear), 1, 1))
    if is_solid.any():
        solid = axes[is_solid]
        solid = solid * _scale_signs(solid, volumes[is_solid] < 0.0, signs)[:, None, :]
        found = _upright(solid)
        if np.abs(found - solid).max() > _LEAST_SHEAR:
            # The nearest rotation turns as evenly as the object does, which no one axis does.
            left, _, right = np.linalg.svd(solid * sizes[is_solid, None, :])
            found = left @ right
        # What is scaled to nothing has no rotation, and keeps the one that it had or will have.
        rotations = found[np.maximum(np.cumsum(is_solid) - 1, 0)]
    if not is_solid.all():
        is_flat = ~is_solid & (np.count_nonzero(sizes, axis=1) == 2)
        rotations[is_flat] = _of_flat(axes[is_flat])
    stretches = rotations.transpose(0, 2, 1) @ linear
    scales = np.einsum("nii->ni", stretches)
    shear = np.abs(stretches - scales[:, None, :] * np.eye(3))
    has_shear = (shear > _LEAST_SHEAR * sizes[:, None, :]).any()
    return rotations, stretches.reshape(-1, 9) if has_shear else scales


def _scale_signs(axes: Floats, is_mirrored: Bools, wanted: Floats) -> Floats:
    """Where it goes through a mirror, the axis that has turned about takes the sign."""
    flips = np.ones((len(axes), 3))
    flips[0] = wanted
    if (wanted.prod() < 0.0) != is_mirrored[0]:
        flips[0, wanted.argmin()] *= -1.0
    rows = np.flatnonzero(is_mirrored[1:] != is_mirrored[:-1]) + 1
    flips[rows, np.einsum("nij,nij->nj", axes[rows], axes[rows - 1]).argmin(axis=1)] = -1.0
    return np.asarray(np.cumprod(flips, axis=0))


def _upright(axes: Floats) -> Floats:
    """Gram-Schmidt for unit axes that are not mirrored, without a call to LAPACK for each."""
    x = axes[:, :, 0]
    z = np.cross(x, axes[:, :, 1])
    z /= lengths(z)[:, None]
    return np.stack((x, np.cross(z, x), z), axis=2)


def _of_flat(axes: Floats) -> Floats:
    """With one axis scaled to nothing, the other two say where it points."""
    normals = np.cross(np.roll(axes, -1, axis=2), np.roll(axes, -2, axis=2), axis=1)
    return split_rotation(axes + normals)[0]
