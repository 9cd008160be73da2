"""The constraints that take some of a target's transform: the four Copies, and Child Of."""

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..maths.matrices import transform_points
from .constraint import Operands
from .decomposition import (
    composed,
    determinants,
    quotients,
    rotations_and_sizes,
    sizes,
    without_shear,
)
from .eulers import euler_modes, eulers_of, rotations_of


def copy_location(batch: Operands) -> Floats:
    """Numbers: the axes used, those inverted, and whether to add the owner's location."""
    owners, numbers = batch.owners, batch.numbers
    used, signs, offset = numbers[:, :3] != 0.0, 1.0 - 2.0 * numbers[:, 3:6], numbers[:, 6:7]
    own = owners[:, :3, 3]
    owners[:, :3, 3] = np.where(used, signs * batch.targets[:, :3, 3] + offset * own, own)
    return owners


def copy_rotation(batch: Operands, mix: str, order: str) -> Floats:
    """Numbers: the axes used, and those inverted."""
    owners, modes = batch.owners, euler_modes(batch.owner_modes, order)
    used, signs = batch.numbers[:, :3] != 0.0, 1.0 - 2.0 * batch.numbers[:, 3:6]
    own = eulers_of(owners, modes)
    angles = eulers_of(without_shear(batch.targets), modes, near=own)
    if mix == "OFFSET":  # Each axis in turn, which changes the angles of the others.
        for axis, only in enumerate(np.eye(3)):
            turned = rotations_of(angles, modes) @ rotations_of(own * only, modes)
            turned = eulers_of(turned, modes)
            turned[:, axis] *= signs[:, axis]
            angles[:, axis] = own[:, axis]
            angles = np.where(used[:, axis, None], turned, angles)
    else:
        angles = np.where(used, signs * angles, own if mix == "REPLACE" else 0.0)
    new = rotations_of(angles + own if mix == "ADD" else angles, modes)
    old, size = rotations_and_sizes(owners)
    rotations = new @ old if mix == "BEFORE" else old @ new if mix == "AFTER" else new
    owners[:, :3, :3] = rotations * size[:, None]
    return owners


def copy_scale(batch: Operands, is_uniform: bool, has_offset: bool, adds: bool) -> Floats:
    """Numbers: the axes used, and the power."""
    owners, used, power = batch.owners, batch.numbers[:, :3] != 0.0, batch.numbers[:, 3:4]
    own, size = sizes(owners), sizes(batch.targets)
    if is_uniform:
        volumes = np.abs(determinants(batch.targets))
        volumes = np.where(used.all(axis=1), volumes, np.where(used, size, 1.0).prod(axis=1))
        size = np.cbrt(volumes)[:, None]
    size = size**power
    if has_offset:
        size = size + own - 1.0 if adds else size * own
    owners[:, :3, :3] *= np.where(used | is_uniform, quotients(size, own, 1.0), 1.0)[:, None]
    return owners


def copy_transforms(batch: Operands, mix: str, removes_shear: bool) -> Floats:
    targets = without_shear(batch.targets) if removes_shear else batch.targets
    if mix == "REPLACE":
        return targets.copy()
    left, right = (targets, batch.owners) if mix.startswith("BEFORE") else (batch.owners, targets)
    if mix.endswith("FULL"):
        return left @ right
    if mix.endswith("SPLIT"):
        locations = left[:, :3, 3] + right[:, :3, 3]
    else:
        locations = transform_points(left, right[:, :3, 3])
    (first, first_size), (second, second_size) = map(rotations_and_sizes, (left, right))
    return composed(locations, first @ second, first_size * second_size)


def child_of(batch: Operands) -> Floats:
    """Numbers: the axes used of location, rotation and scale, then the inverse matrix by rows."""
    owners, used = batch.owners, batch.numbers[:, :9] != 0.0
    inverse = batch.numbers[:, 9:].reshape(-1, 4, 4)
    parents = batch.targets @ inverse
    if len(rows := np.flatnonzero(~used.all(axis=1))):
        left = _filtered(batch.targets[rows], used[rows], batch.target_modes[rows])
        parents[rows] = left @ _filtered(inverse[rows], used[rows], batch.owner_modes[rows])
    result = parents @ owners
    result[:, :3, 3] = np.where(used[:, :3], result[:, :3, 3], owners[:, :3, 3])
    return result


def _filtered(matrices: Floats, used: Bools, modes: Ints) -> Floats:
    """The matrices with only those of their nine channels."""
    modes = euler_modes(modes)
    rotations = rotations_of(eulers_of(matrices, modes) * used[:, 3:6], modes)
    size = np.where(used[:, 6:], sizes(matrices), 1.0)
    return composed(matrices[:, :3, 3] * used[:, :3], rotations, size)
