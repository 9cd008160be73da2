"""Taking affine matrices apart and putting them together. All are (N, 4, 4) or (N, 3, 3)."""

from collections.abc import Callable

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


def affine_inverse(matrices: Floats, if_flat: Callable[[Floats], Floats] = safe_inverse) -> Floats:
    """Several times faster than `safe_inverse`. `if_flat` inverts those that are nearly flat."""
    (a, b, c), (d, e, f), (g, h, i) = linear = matrices[:, :3, :3].transpose(1, 2, 0).copy()
    adjugate = np.array(
        [
            [e * i - f * h, c * h - b * i, b * f - c * e],
            [f * g - d * i, a * i - c * g, c * d - a * f],
            [d * h - e * g, b * g - a * h, a * e - b * d],
        ]
    )
    volumes = (linear[0] * adjugate[:, 0]).sum(axis=0)
    is_flat = np.abs(volumes) <= 1e-9 * np.abs(linear).max(axis=(0, 1), initial=0.0) ** 3
    adjugate /= np.where(is_flat, 1.0, volumes)
    inverse = np.zeros_like(matrices)
    inverse[:, :3, :3], inverse[:, 3, 3] = adjugate.transpose(2, 0, 1), 1.0
    inverse[:, :3, 3] = -(adjugate * matrices[:, :3, 3].T).sum(axis=1).T
    if is_flat.any():
        inverse[is_flat] = if_flat(matrices[is_flat])
    return inverse


def split_rotation(linear: Floats) -> tuple[Floats, Floats]:
    """A proper rotation and an upper triangle that holds scale and shear; a mirror goes to Z."""
    rotation, stretch = np.linalg.qr(linear)
    signs = np.where(np.einsum("nii->ni", stretch) < 0.0, -1.0, 1.0)
    signs[:, 2] = signs[:, 0] * signs[:, 1] * np.sign(np.linalg.det(rotation))
    return rotation * signs[:, None, :], stretch * signs[:, :, None]


def transformed_boxes(matrices: Floats, boxes: Floats) -> Floats:
    """The lowest and highest corners (..., 2, 3) round those boxes, once transformed."""
    linear, low, high = matrices[..., :3, :3], boxes[..., 0, :], boxes[..., 1, :]
    centres = np.einsum("...ij,...j->...i", linear, (low + high) / 2) + matrices[..., :3, 3]
    reach = np.einsum("...ij,...j->...i", np.abs(linear), (high - low) / 2)
    return np.stack((centres - reach, centres + reach), axis=-2)


def transform_points(matrices: Floats, points: Floats) -> Floats:
    return np.asarray(np.einsum("nij,nj->ni", matrices[:, :3, :3], points) + matrices[:, :3, 3])
