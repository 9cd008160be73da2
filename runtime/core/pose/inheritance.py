"""How a bone follows its parent: Inherit Rotation, Inherit Scale and Local Location."""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from ..constraints.decomposition import without_shear


class Inheritance(NamedTuple):
    rotation: bool = True
    scale: str = "FULL"
    local_location: bool = True


PLAIN = Inheritance()  # The bone's matrix is just a product.


class ParentTransform(NamedTuple):
    """What takes a bone's own matrix into the armature's space. Each has any leading shape."""

    axes: Floats  # (..., 3, 3), for its rotation and scale.
    frame: Floats  # (..., 4, 4), for its location.
    post_scale: Floats  # (..., 3), along its own axes.

    def apply(self, local: Floats) -> Floats:
        pose = self.frame @ local
        pose[..., :3, :3] = self.axes @ local[..., :3, :3] * self.post_scale[..., None, :]
        return pose


def parent_transform(
    rule: Inheritance, offset: Floats, parent_rest: Floats, parent: Floats
) -> ParentTransform:
    """For bones with that rest `offset` from their posed `parent`. A root's is the identity."""
    posed, mode = parent[..., :3, :3], rule.scale
    axes, post_scale = posed, np.ones(posed.shape[:-1])
    if not rule.rotation:
        axes = np.broadcast_to(parent_rest[..., :3, :3], posed.shape)
        if mode == "FULL":
            axes = axes * _scales(posed)[..., None, :]
        elif mode == "FIX_SHEAR":
            axes = axes * _scales_of_volume(posed)[..., None, :]
        elif mode == "ALIGNED":
            post_scale = _scales_of_volume(posed)
    elif mode == "NONE_LEGACY":
        axes = _normalised(posed)
    elif mode in ("NONE", "AVERAGE", "ALIGNED"):
        square = without_shear(posed)
        axes, post_scale = _normalised(square), _scales(square) if mode == "ALIGNED" else post_scale
    if mode == "AVERAGE":
        axes = axes * np.cbrt(np.abs(np.linalg.det(posed)))[..., None, None]
    axes = axes @ offset[..., :3, :3]
    frame = parent @ offset
    if not rule.local_location:
        frame[..., :3, :3] = posed
    return ParentTransform(without_shear(axes) if mode == "FIX_SHEAR" else axes, frame, post_scale)


def _scales(axes: Floats) -> Floats:
    return np.asarray(np.sqrt((axes * axes).sum(axis=-2)))


def _normalised(axes: Floats) -> Floats:
    scales = _scales(axes)[..., None, :]
    return axes / np.where(scales > 0.0, scales, 1.0)


def _scales_of_volume(axes: Floats) -> Floats:
    """The scales, shrunk alike until their product is the volume that shear leaves."""
    scales = _scales(axes)
    box = scales.prod(axis=-1)
    share = np.divide(np.abs(np.linalg.det(axes)), box, np.ones_like(box), where=box > 0.0)
    return np.asarray(scales * np.cbrt(share)[..., None])
