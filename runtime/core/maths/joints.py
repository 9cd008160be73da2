"""The rotations of bones in a chain, as matrices. Arrays may have any leading shape."""

import numpy as np

from ..arrays import Floats

_IDENTITY = np.eye(3)
_CROSS = np.cross(_IDENTITY[:, None], _IDENTITY).transpose(0, 2, 1).reshape(3, 9)


def cross_matrices(vectors: Floats) -> Floats:
    """The matrices that take `x` to the cross product of each vector and `x`."""
    return (vectors.reshape(-1, 3) @ _CROSS).reshape(*vectors.shape, 3)


def turns(vectors: Floats) -> Floats:
    """The rotations by axes times angles, by Rodrigues' formula."""
    angles = np.sqrt(np.einsum("...i,...i", vectors, vectors))[..., None] + 1e-100
    axes = vectors / angles
    cosines = np.cos(angles)
    rotations = (axes * (1.0 - cosines))[..., None] * axes[..., None, :]
    rotations += cross_matrices(axes * np.sin(angles)) + cosines[..., None] * _IDENTITY
    return np.asarray(rotations)


def twists(bases: Floats) -> Floats:
    """The angles about Y that come before a swing about X and Z."""
    trace = np.einsum("...ii", bases)
    return np.asarray(2.0 * np.arctan2(bases[..., 0, 2] - bases[..., 2, 0], trace + 1.0))


def twist(bases: Floats, angles: Floats) -> None:
    """Turn each about its own Y axis, in place."""
    turned = (bases[..., 2] + 1j * bases[..., 0]) * np.exp(1j * angles)[..., None].conj()
    bases[..., 2], bases[..., 0] = turned.real, turned.imag


def chain_axes(rests: Floats, bases: Floats) -> Floats:
    """(N, S, 3, 3): the axes of each bone of N chains, from its rest and basis in its parent."""
    axes = rests @ bases
    for bone in range(1, axes.shape[1]):
        axes[:, bone] = axes[:, bone - 1] @ axes[:, bone]
    return axes


def chain_arms(axes: Floats, gaps: Floats, lengths: Floats) -> Floats:
    """(N, S, 3): the way from each bone's head to the tip of its chain."""
    spans = np.einsum("nsij,nsj->nsi", axes, gaps) + axes[..., 1] * lengths[..., None]
    for bone in range(spans.shape[1] - 1, 0, -1):
        spans[:, bone - 1] += spans[:, bone]
    return np.asarray(spans)
