"""The constraints that keep a location, a rotation, a scale or a distance within limits."""

import numpy as np

from ..arrays import Floats
from .constraint import Operands
from .decomposition import normalised, quotients, sizes, without_shear
from .eulers import euler_modes, eulers_of, rotations_of


def limit_location(batch: Operands) -> Floats:
    """Numbers: the lowest values, the highest, and then which of those six apply."""
    batch.owners[:, :3, 3] = _limited(batch.owners[:, :3, 3], batch.numbers)
    return batch.owners


def limit_scale(batch: Operands) -> Floats:
    """Numbers: as for `limit_location`."""
    size = sizes(batch.owners)
    batch.owners[:, :3, :3] *= quotients(_limited(size, batch.numbers), size, 1.0)[:, None]
    return batch.owners


def limit_rotation(batch: Operands, order: str, is_legacy: bool) -> Floats:
    """Numbers: the lowest angles, the highest, and the axes that are limited."""
    owners, modes = without_shear(batch.owners), euler_modes(batch.owner_modes, order)
    low, high, used = batch.numbers[:, :3], batch.numbers[:, 3:6], batch.numbers[:, 6:9] != 0.0
    angles = eulers_of(owners, modes)
    if is_legacy:
        limited = np.where(angles > high, high, np.maximum(angles, low))
    else:  # The limits are the ends of an arc, and an angle outside it goes to the nearer.
        middle, reach = 0.5 * (low + high), 0.5 * (high - low)
        off_middle = (angles - middle + np.pi) % (2 * np.pi) - np.pi
        limited = np.where(reach > 0.0, middle + np.clip(off_middle, -reach, reach), low)
    linear = rotations_of(np.where(used, limited, angles), modes) * sizes(owners)[:, None]
    np.copyto(owners[:, :3, :3], linear, where=used.any(axis=1)[:, None, None])
    return owners


def limit_distance(batch: Operands, region: str) -> Floats:
    """Numbers: the distance."""
    owners, centres, limit = batch.owners, batch.targets[:, :3, 3], batch.numbers[:, :1]
    away, distance = normalised(owners[:, :3, 3] - centres)
    if region != "LIMITDIST_ONSURFACE":
        limit = (np.minimum if region == "LIMITDIST_INSIDE" else np.maximum)(distance, limit)
    owners[:, :3, 3] += away * (limit - distance)
    return owners


def _limited(values: Floats, numbers: Floats) -> Floats:
    values = np.where(numbers[:, 6:9], np.maximum(values, numbers[:, :3]), values)
    return np.where(numbers[:, 9:12], np.minimum(values, numbers[:, 3:6]), values)
