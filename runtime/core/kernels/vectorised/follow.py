"""Followers, a whole batch to each operation."""

import numpy as np

from ...arrays import Bools, Floats, Ints
from ...maths import rotations
from ...maths.matrices import transform_points
from ..follow import SETTLED, Step
from ..transforms import NodeArrays


def goal_points(matrices: Floats, index: Ints, points: Floats) -> Floats:
    return transform_points(matrices.take(index, 0), points[:, 0]) + points[:, 1]


def goal_rotations(matrices: Floats, index: Ints, offsets: Floats, flat: Floats) -> Floats:
    x, y, z = (matrices.take(index, 0)[:, :3, :3] @ offsets).transpose(2, 0, 1)
    normal = np.cross(x, y)
    sign = np.where(np.einsum("ni,ni->n", normal, z) < 0.0, -1.0, 1.0)[:, None]
    lengths = np.linalg.norm((x, normal), axis=2, keepdims=True)
    is_flat = ~(lengths > 0.0).all(axis=0)
    x, z = np.array((x, normal)) * sign / np.where(is_flat, 1.0, lengths)
    found = rotations.quaternions_of(np.stack((x, np.cross(z, x), z), axis=2))
    return np.where(is_flat, flat, found)


def goal_scales(matrices: Floats, index: Ints, offsets: Floats) -> Floats:
    return np.asarray(np.linalg.norm(matrices.take(index, 0)[:, :3, :3] @ offsets, axis=1))


def smooth_vectors(
    nodes: NodeArrays, slots: Ints, column: int, goals: Floats, axes: Bools, step: Step
) -> bool:
    _, before, after = step
    after[:, :3] = goals + _respond(before[:, :3] - goals, *step)
    present = nodes.channels[slots, column : column + 3]
    wanted = np.where(axes, after[:, :3], present)
    nodes.channels[slots, column : column + 3] = wanted
    return _schedule(nodes, slots[(wanted != present).any(axis=1)])


def smooth_rotations(nodes: NodeArrays, slots: Ints, goals: Floats, step: Step) -> bool:
    _, before, after = step
    gaps = _respond(rotations.rotation_differences(goals, before[:, :4]), *step)
    after[:, :4] = rotations.apply_rotation_vectors(goals, gaps)
    present = nodes.channels.take(slots, 0)
    wanted = present.copy()
    rotations.store_rotations(wanted, nodes.rotation_mode[slots], after[:, :4])
    moved = (np.abs(wanted - present) > SETTLED).any(axis=1)
    nodes.channels[slots[moved]] = wanted[moved]
    return _schedule(nodes, slots[moved])


def _respond(gap: Floats, responses: Floats, before: Floats, after: Floats) -> Floats:
    """Returns the new gap, and stores the new velocity."""
    (a, b, c, d), velocity = responses.T[:, :, None], before[:, -3:]
    gap, velocity = a * gap + b * velocity, c * gap + d * velocity
    after[:, -3:] = np.where(np.abs(velocity) < SETTLED, 0.0, velocity)
    return np.where(np.abs(gap) < SETTLED, 0.0, gap)


def _schedule(nodes: NodeArrays, slots: Ints) -> bool:
    nodes.scheduled[slots] = nodes.recompose[slots] = True
    return bool(len(slots))
