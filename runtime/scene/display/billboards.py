"""Billboards and halos: faces that are drawn with their X axis towards the camera."""

from typing import Any

import numpy as np

from ...blend.convert.vertex_arrays import unit
from ...core.arrays import Bools, Floats, Floats32
from ...core.spatial import View


def turned(
    matrices: Floats32, is_halo: Bools, signs: Floats, view: View, has_own_axis: bool
) -> Floats32:
    """Column-major matrices, turned about their origins. `signs` are those of their scales."""
    axes, origins = matrices[:, :3, :3], matrices[:, 3, :3]
    is_parallel = has_own_axis and view.orthographic
    towards = np.broadcast_to(view.axes[:, 2], origins.shape) if is_parallel else view.eye - origins
    ahead = _or_x(towards)
    up = _or_x(axes[:, 2] if has_own_axis else np.broadcast_to((0.0, 0.0, 1.0), origins.shape))
    along, is_halo = (ahead * up).sum(axis=1, keepdims=True), is_halo[:, None]
    # A halo's up gives way to the direction of the camera, and a billboard's does not.
    ahead, up = (
        np.where(is_halo, ahead, _or_x(ahead - along * up)),
        np.where(is_halo, _or_x(up - along * ahead), up),
    )
    scales = np.linalg.norm(axes, axis=2) * (1.0 if has_own_axis else signs)
    result = matrices.copy()
    result[:, :3, :3] = np.stack((ahead, unit(np.cross(up, ahead)), up), 1) * scales[..., None]
    return result


def turns(world: Any, signs: Floats, view: View, has_own_axis: bool) -> dict[str, Any]:
    """By orientation, the matrix that turns such faces within an object that stays as it is."""
    both = turned(np.stack((world, world)), np.array([False, True]), signs, view, has_own_axis)
    return dict(zip(("BILLBOARD", "HALO"), both @ np.linalg.pinv(world), strict=True))


def _or_x(vectors: Any) -> Floats32:
    """Normalised. One with no length becomes the X axis."""
    is_null = np.linalg.norm(vectors, axis=1, keepdims=True) < 1e-6
    return unit(np.where(is_null, (1.0, 0.0, 0.0), vectors))
