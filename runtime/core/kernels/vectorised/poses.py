"""Poses as array operations over all characters, and over all the bones of a level."""

import numpy as np

from ...arrays import Bools, Floats, Floats32, Ints
from ...maths.basis import rotations_in_mode
from ...maths.channels import CHANNELS
from ..poses import BONE_WIDTH


def sample(cubics: Floats32, segments: Ints, times: Floats32) -> Floats:
    chosen, t = cubics.take(segments, axis=0), times[:, None]
    values = chosen[:, 3] * t
    for power in (2, 1):
        values += chosen[:, power]
        values *= t
    values += chosen[:, 0]
    return values.astype(np.float64)


def blend(
    values: Floats, rows: Ints, cells: Ints, over: Floats, amounts: Floats, quats: Ints
) -> None:
    flat, at = values.reshape(-1), rows[:, None] * values.shape[1] + cells
    is_partial = amounts != 1.0
    if is_partial.any():
        under = flat.take(at)
        if len(quats):
            dots = (under * over).take(quats.T, axis=1).sum(axis=1)
            flipped, which = np.nonzero((dots < 0.0) & is_partial[:, None])
            over[flipped[:, None], quats[which]] *= -1.0
        whole = over[~is_partial]
        over -= under
        over *= amounts[:, None]
        over += under
        over[~is_partial] = whole
    flat[at] = over


def compose(rows: Floats, modes: Ints, is_connected: Bools, offsets: Floats) -> Floats:
    count, bones = len(rows), len(modes)
    # By channel, bone and character, so that each operation runs through memory in order.
    by_bone = rows[:, : bones * BONE_WIDTH].reshape(count, bones, BONE_WIDTH)
    channels = np.ascontiguousarray(by_bone.transpose(2, 1, 0))
    bases = np.zeros((bones, 4, 4, count))
    for mode in np.unique(modes).tolist():
        own = slice(None) if (modes == mode).all() else np.flatnonzero(modes == mode)
        some = channels[:, own]
        axes = rotations_in_mode(some.reshape(BONE_WIDTH, -1).T, mode).transpose(1, 2, 0)
        scaled = axes.reshape(3, 3, -1, count) * some[CHANNELS["scale"]]
        bases[own, :3, :3] = scaled.transpose(2, 0, 1, 3)
    bases[~is_connected, :3, 3] = channels[CHANNELS["location"], ~is_connected].transpose(1, 0, 2)
    bases[:, 3, 3] = 1.0
    # One large product for each bone takes a tenth of the time of a small one for each matrix.
    products = offsets @ bases.reshape(bones, 4, 4 * count)
    return np.ascontiguousarray(products.reshape(bases.shape).transpose(3, 0, 1, 2))


def chain(matrices: Floats, bones: Ints, parents: Ints, ends: Ints) -> None:
    start = 0
    for end in ends.tolist():
        level, above = bones[start:end], parents[start:end]
        matrices[:, level] = matrices.take(above, axis=1) @ matrices.take(level, axis=1)
        start = end
