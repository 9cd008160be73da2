"""The constraints that keep a location, a rotation, a scale or a distance within limits."""

import numpy as np

from ..arrays import Floats
from .constraint import Operands
from .decomposition import normalised, offsets, quotients, sizes, without_shear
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
        is_high_nearer = (_turns_between(angles, high) < _turns_between(angles, low)) & (high > low)
        is_inside = (angles - low) % (2 * np.pi) < high - low
        limited = np.where(is_inside, angles, np.where(is_high_nearer, high, low))
    linear = rotations_of(np.where(used, limited, angles), modes) * sizes(owners)[:, None]
    np.copyto(owners[:, :3, :3], linear, where=used.any(axis=1)[:, None, None])
    return owners


def limit_distance(batch: Operands, region: str) -> Floats:
    """Numbers: the distance."""
    owners, limit = batch.owners, batch.numbers[:, :1]
    away, distance = normalised(offsets(batch.targets, owners))
    if region != "LIMITDIST_ONSURFACE":
        limit = (np.minimum if region == "LIMITDIST_INSIDE" else np.maximum)(distance, limit)
    owners[:, :3, 3] += away * (limit - distance)
    return owners


def _turns_between(starts: Floats, ends: Floats) -> Floats:
    """The shorter way round. It is rounded as in Blender, which settles a tie between two ends."""
    gaps = (ends.astype(np.float32) - starts.astype(np.float32)).astype(np.float64)
    return np.asarray(np.abs((gaps / (2 * np.pi) + 0.5).astype(np.float32) % 1.0 - 0.5))


def _limited(values: Floats, numbers: Floats) -> Floats:
    values = np.where(numbers[:, 6:9], np.maximum(values, numbers[:, :3]), values)
    return np.where(numbers[:, 9:12], np.minimum(values, numbers[:, 3:6]), values)
