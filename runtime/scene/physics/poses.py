"""A pose is a position and a rotation: all of a world matrix that a rigid body can have."""

import math

import numpy as np

from ...core.arrays import Floats
from ...core.maths.rotations import quaternion_product
from ...core.maths.scalar_matrix import Affine, scale_signs, unsheared_rotation
from ...core.maths.scalar_rotation import Triple, conjugate, rotated, rotation_rows
from ...core.maths.vectors import dot
from ..entities.transform import Transform
from .rapier import Pose

_ALIGNED = 1e-6


def decompose(transform: Transform) -> tuple[Pose, Floats]:
    """Its pose, and the (3, 3) scale matrix, with mirror and shear, that is left for its shape."""
    pose = _pose(transform, world := transform.world_matrix())
    return pose, np.array(rotation_rows(pose[1])).T @ np.reshape(world, (3, 4))[:, :3]


def world_pose(transform: Transform) -> Pose:
    return _pose(transform, transform.world_matrix())


def _pose(transform: Transform, world: Affine) -> Pose:
    u, v, w = zip(*rotation_rows(rotation := transform.world_rotation()), strict=True)
    x, y, z = world[0::4], world[1::4], world[2::4]
    # Under a mirrored or unevenly scaled parent, an object's axes are not those of its rotation.
    if math.hypot(dot(u, y), dot(u, z), dot(v, x), dot(v, z), dot(w, x), dot(w, y)) > _ALIGNED:
        signs = scale_signs(world, transform.world_scale())
        rotation = unsheared_rotation(world, signs) or rotation
    return (world[3], world[7], world[11]), rotation


def transform_point(pose: Pose, point: Triple) -> Triple:
    (x, y, z), (u, v, w) = pose[0], rotated(pose[1], point)
    return x + u, y + v, z + w


def compose(outer: Pose, inner: Pose) -> Pose:
    return transform_point(outer, inner[0]), quaternion_product(outer[1], inner[1])


def relative(pose: Pose, to: Pose) -> Pose:
    back, (x, y, z), (u, v, w) = conjugate(to[1]), pose[0], to[0]
    return rotated(back, (x - u, y - v, z - w)), quaternion_product(back, pose[1])


def gap_between(first: Pose, second: Pose) -> float:
    """The greater of the distance and, for small rotations, the angle."""
    position, (_, *axis) = relative(first, second)
    return max(math.hypot(*position), 2 * math.hypot(*axis))
