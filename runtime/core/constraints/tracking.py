"""The constraints that point an axis at a target. Axes 0 to 2 are X, Y, Z; 3 to 5 the negatives."""

import numpy as np

from ..arrays import Floats
from ..maths.basis import quaternion_matrices
from .constraint import Operands
from .decomposition import are_flat, crosses, dots, normalised, offsets, rejected, sizes

_AXES = np.concatenate((np.eye(3), -np.eye(3)))
_PARALLEL = 2.0**-23  # The sine of the least angle that float32 can tell from none.


def track_to(batch: Operands, track: int, up: int, uses_target_z: bool) -> Floats:
    owners = batch.owners
    rotations = np.tile(np.eye(3), (len(owners), 1, 1))
    if track % 3 != up:
        away, distance = normalised(offsets(batch.targets, owners))
        ahead = np.where(distance, away, _AXES[2]) * (-1.0 if track < 3 else 1.0)
        upward = batch.targets[:, :3, 2] if uses_target_z else _AXES[None, 2]
        upward, length = normalised(rejected(np.broadcast_to(upward, ahead.shape), ahead))
        rotations = _frames(track % 3, ahead, up, np.where(length, upward, _AXES[1]))
    owners[:, :3, :3] = rotations * sizes(owners)[:, None]
    return owners


def locked_track(batch: Operands, track: int, lock: int) -> Floats:
    owners, size = batch.owners, sizes(batch.owners)
    rotations, can_turn = np.eye(3), ~are_flat(owners)
    if track % 3 != lock:
        locked = normalised(owners[:, :3, lock])[0]
        toward = normalised(offsets(owners, batch.targets))[0]
        ahead, sine = normalised(rejected(toward, locked))
        rotations = _frames(track % 3, ahead if track < 3 else -ahead, lock, locked)
        can_turn &= sine[:, 0] > 0.0
    np.copyto(owners[:, :3, :3], rotations * size[:, None], where=can_turn[:, None, None])
    return owners


def damped_track(batch: Operands, track: int) -> Floats:
    owners = batch.owners
    linear = owners[:, :3, :3]
    toward = normalised(offsets(owners, batch.targets))[0]
    ahead, length = normalised(linear @ _AXES[track])
    ahead = np.where(length, ahead, _AXES[track])
    (axes, sine), cosine = normalised(crosses(ahead, toward), _PARALLEL), dots(ahead, toward)
    if len(rows := np.flatnonzero((sine == 0.0) & (cosine < 0.0))):  # Straight behind it.
        axes[rows] = normalised(crosses(ahead[rows], linear[rows] @ _AXES[(track + 1) % 6]))[0]
    half = 0.5 * np.arctan2(sine, cosine) * axes.any(axis=1, keepdims=True)
    turns = quaternion_matrices(np.concatenate((np.cos(half), axes * np.sin(half)), axis=1))
    owners[:, :3, :3] = turns @ linear
    return owners


def _frames(first: int, first_axes: Floats, second: int, second_axes: Floats) -> Floats:
    """Right-handed (N, 3, 3) frames with those two of their axes."""
    frames, third = np.empty((len(first_axes), 3, 3)), 3 - first - second
    frames[:, :, first], frames[:, :, second] = first_axes, second_axes
    across = crosses(frames[:, :, (third + 1) % 3], frames[:, :, (third + 2) % 3])
    frames[:, :, third] = normalised(across)[0]
    return frames
