"""The skinning kernels in NumPy; `SkinKernels` says what each does."""

import weakref

import numpy as np

from ...arrays import Floats, Floats32, Ints
from ...maths.rotations import quaternion_product
from ..skins import Influences

# Vertices in one matrix product. More have more bones between them, so more zeros to multiply.
_BLOCK = 256
# Vertices of all characters in one step of dual quaternions, so that the arrays stay in the cache.
_MOST_AT_ONCE = 1 << 14
_POINT = np.dtype((np.void, 12))  # NumPy moves one of these faster than three floats.

_Block = tuple[Ints, Ints, Floats32]  # Some vertices, their bones, and their dense weights.
_blocks: weakref.WeakKeyDictionary[Influences, list[_Block]] = weakref.WeakKeyDictionary()


def blend_linear(influences: Influences, matrices: Floats32, points: Floats32) -> Floats32:
    count = len(matrices)
    posed = np.empty((count, points.shape[1], 3), np.float32)
    columns = np.ascontiguousarray(matrices.transpose(1, 3, 0, 2)).reshape(-1, 4, 3 * count)
    for rows, bones, weights in _blocks_of(influences):
        used, own = columns.take(bones, 0), points.take(rows, 1)
        if len(points) < count:  # The points go into the weights, and one product does it all.
            whole = np.column_stack((own[0], np.ones(len(rows), np.float32)))
            terms = (weights[:, :, None] * whole[:, None]).reshape(len(rows), -1)
            block = terms @ used.reshape(-1, 3 * count)
        else:
            blended = (weights @ used.reshape(len(bones), -1)).reshape(len(rows), 4, -1)
            own = own.transpose(1, 2, 0).repeat(3, axis=2)
            block = np.einsum("vjn,vjn->vn", blended[:, :3], own) + blended[:, 3]
        posed.view(_POINT)[:, rows, 0] = np.ascontiguousarray(block).view(_POINT).T
    return posed


def blend_dual(
    influences: Influences, matrices: Floats32, rotations: Floats32, points: Floats32
) -> Floats32:
    count, starts = len(matrices), influences.starts.astype(np.intp)
    posed = np.empty((count, points.shape[1], 3), np.float32)
    m, q = matrices.transpose(2, 3, 1, 0).copy(), rotations.transpose(2, 1, 0).copy()
    sizes, step = np.diff(starts), max(_MOST_AT_ONCE // count, 1)
    order = np.argsort(-sizes, kind="stable")  # So those that have a k-th bone come first.
    for rows in np.split(order, range(step, len(order), step)):
        own = points.take(rows, 1).transpose(2, 1, 0).copy()
        real, dual = np.zeros((2, 4, len(rows), count), np.float32)
        for k in range(sizes[rows[0]]):
            entries = starts[rows[sizes[rows] > k]] + k
            bones, some = influences.bones[entries], slice(len(entries))
            bone, turn, (x, y, z) = m.take(bones, 2), q.take(bones, 1), own[:, some]
            weights = influences.weights[entries, None]
            turn *= np.where((turn * real[:, some]).sum(axis=0) < 0.0, -weights, weights)
            moved = bone[:, 0] * x + bone[:, 1] * y + bone[:, 2] * z + bone[:, 3]
            real[:, some] += turn
            dual[:, some] += quaternion_product((0.0, *moved), turn)
        inverse = real / (real * real).sum(axis=0)
        inverse[1:] *= -1.0
        posed[:, rows] = np.transpose(quaternion_product(dual, inverse)[1:])
    return posed


def posed_bounds(poses: Floats, bones: Ints, boxes: Floats, to_mesh: Floats) -> Floats:
    count = len(poses)
    rows = poses.transpose(1, 0, 2, 3)[bones, :, :3]
    if len(boxes) < count:  # One product for each bone, not for each bone of each character.
        placed = (rows.reshape(len(bones), -1, 4) @ boxes[0]).reshape(rows.shape)
    else:
        placed = rows @ boxes.transpose(1, 0, 2, 3)
    if (to_mesh[:, :3, :3] != np.eye(3)).any():
        placed = to_mesh[:, :3, :3] @ placed
    centres = placed[..., 3]
    reach = np.abs(placed[..., 0]) + np.abs(placed[..., 1]) + np.abs(placed[..., 2])
    corners = (centres - reach).min(axis=0), (centres + reach).max(axis=0)
    return np.asarray(np.stack(corners, axis=1) + to_mesh[:, None, :3, 3])


def _blocks_of(influences: Influences) -> list[_Block]:
    """The weights as dense blocks, each of vertices that have much the same bones."""
    if influences not in _blocks:
        starts, blocks = influences.starts.astype(np.intp), list[_Block]()
        order = np.argsort(np.maximum.reduceat(influences.bones, starts[:-1]), kind="stable")
        for rows in map(np.sort, np.split(order, range(_BLOCK, len(order), _BLOCK))):
            sizes = starts[rows + 1] - starts[rows]
            entries = np.repeat(starts[rows + 1] - sizes.cumsum(), sizes) + np.arange(sizes.sum())
            bones, columns = np.unique(influences.bones[entries], return_inverse=True)
            weights = np.zeros((len(rows), len(bones)), np.float32)
            places = np.repeat(np.arange(len(rows)), sizes), columns
            np.add.at(weights, places, influences.weights[entries])
            blocks.append((rows, bones, weights))
        _blocks[influences] = blocks
    return _blocks[influences]
