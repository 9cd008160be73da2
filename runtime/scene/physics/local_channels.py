"""From poses in the world to the channels of objects that have a parent or are in an instance."""

import numpy as np

from ...core.arrays import Bools, Floats
from ...core.maths.channels import CHANNELS, SHEAR
from ...core.maths.matrices import safe_inverse, transform_points
from ...core.maths.rotations import quaternions_of
from ...core.maths.scalar_rotation import rotation_rows
from ...core.maths.vectors import lengths

_ROUNDING = 1e-6  # Of a float32 parent inverse, which is no reason to change a scale or a shear.


def to_local(
    frames: Floats, poses: Floats, shape_scales: Floats, channels: Floats, rotates: Bools
) -> tuple[Floats, Floats, Floats]:
    """Local positions and quaternions, and `channels` with the scale and shear that go with them.

    Those two change where a frame is scaled unevenly, so that what `rotates` keeps its shape.
    """
    inverses = safe_inverse(frames)
    rotations = np.array(rotation_rows(tuple(poses[:, 3:].T))).transpose(2, 0, 1)
    bases = inverses[:, :3, :3] @ rotations @ shape_scales
    deltas = channels[:, CHANNELS["delta_scale"]]
    before = channels[:, CHANNELS["scale"]] * deltas
    scales = np.copysign(np.linalg.norm(bases, axis=1), before)
    has_volume = scales.all(axis=1)  # What is scaled to a plate has lost an axis.
    axes = bases / np.where(scales, scales, 1.0)[:, None]
    axes[~has_volume] = (inverses[:, :3, :3] @ rotations)[~has_volume]
    x, y = _unit(axes[:, :, 0]), axes[:, :, 1]
    z = _unit(np.cross(x, y))
    upright = np.stack((x, np.cross(z, x), z), axis=2)
    shears = (upright.transpose(0, 2, 1) @ axes)[:, (0, 0, 1), (1, 2, 2)]
    errors = np.hstack((shears - channels[:, SHEAR:], scales / np.where(before, before, 1.0) - 1.0))
    changed = rotates & has_volume & (np.abs(errors).max(axis=1) > _ROUNDING)
    channels[changed, CHANNELS["scale"]] = scales[changed] / deltas[changed]
    channels[changed, SHEAR:] = shears[changed]
    return transform_points(inverses, poses[:, :3]), quaternions_of(upright), channels


def _unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.maximum(lengths(vectors), 1e-30)[:, None])
