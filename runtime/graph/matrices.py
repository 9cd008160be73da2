"""Taking affine matrices apart and putting them together. All are (N, 4, 4) or (N, 3, 3)."""

import numpy as np

from ..arrays import Floats


def safe_inverse(matrices: Floats) -> Floats:
    """The inverse; along an axis that was scaled to nothing, the scale is taken to be 1."""
    u, scales, vt = np.linalg.svd(matrices[:, :3, :3])
    scales[scales <= 1e-14 * scales[:, :1]] = 1.0
    inverse = np.zeros_like(matrices)
    inverse[:, :3, :3] = (vt.transpose(0, 2, 1) / scales[:, None, :]) @ u.transpose(0, 2, 1)
    inverse[:, :3, 3:] = -inverse[:, :3, :3] @ matrices[:, :3, 3:]
    inverse[:, 3, 3] = 1.0
    return inverse


def split_rotation(linear: Floats) -> tuple[Floats, Floats]:
    """A proper rotation and an upper triangle that holds scale and shear; a mirror goes to Z."""
    rotation, stretch = np.linalg.qr(linear)
    signs = np.where(np.einsum("nii->ni", stretch) < 0.0, -1.0, 1.0)
    signs[:, 2] = signs[:, 0] * signs[:, 1] * np.sign(np.linalg.det(rotation))
    return rotation * signs[:, None, :], stretch * signs[:, :, None]


def quaternions_of(rotations: Floats) -> Floats:
    """(N, 4) unit quaternions, W first and not negative."""
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = rotations.transpose(1, 2, 0)
    # Each row is the quaternion times one of its components. The longest loses least precision.
    rows = np.array(
        [
            [1 + xx + yy + zz, zy - yz, xz - zx, yx - xy],
            [zy - yz, 1 + xx - yy - zz, xy + yx, xz + zx],
            [xz - zx, xy + yx, 1 - xx + yy - zz, yz + zy],
            [yx - xy, xz + zx, yz + zy, 1 - xx - yy + zz],
        ]
    )
    best = rows[np.einsum("iin->in", rows).argmax(axis=0), :, np.arange(len(rotations))]
    length = np.linalg.norm(best, axis=1, keepdims=True)
    return np.asarray(best / np.where(best[:, :1] < 0.0, -length, length))


def slerp(start: Floats, end: Floats, amount: Floats) -> Floats:
    """Unit quaternions (N, 4), `amount` (N,) of the way along the shorter arc."""
    end = np.where(np.einsum("ni,ni->n", start, end)[:, None] < 0.0, -end, end)
    chord, mean = np.linalg.norm(end - start, axis=1), np.linalg.norm(end + start, axis=1)
    turns = 2.0 * np.arctan2(chord, mean) / np.pi
    # sinc stays finite as the angle goes to zero.
    from_start = (1.0 - amount) * np.sinc((1.0 - amount) * turns) / np.sinc(turns)
    from_end = amount * np.sinc(amount * turns) / np.sinc(turns)
    return np.asarray(start * from_start[:, None] + end * from_end[:, None])


def transform_points(matrices: Floats, points: Floats) -> Floats:
    return np.asarray(np.einsum("nij,nj->ni", matrices[:, :3, :3], points) + matrices[:, :3, 3])
