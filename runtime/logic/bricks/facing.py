"""The rotation with which a steered object faces where it goes."""

import math
from typing import Any

from mathutils import Matrix, Quaternion, Vector

_UP = Vector((0.0, 0.0, 1.0)).freeze()
_LEAST = 1e-6  # A shorter vector has no direction in float32.


def facing_rotation(now: Quaternion, axis: str, velocity: Vector, normal: Any) -> Quaternion | None:
    """The rotation that points an axis along the velocity, or None if that is zero.

    Z is up, or Y if Z points ahead. With a `normal` that is up, and the heading is laid into its
    plane. The axis "NONE" keeps the heading that Y has now.
    """
    if velocity.length < _LEAST and axis != "NONE":
        return None
    ahead: Any = now @ Vector((0.0, 1.0, 0.0)) if axis == "NONE" else velocity.normalized()
    if (right := ahead.cross(_UP)).length < _LEAST:  # Straight up or down.
        right = (now @ Vector((0.0, 1.0, 0.0) if axis[-1] == "X" else (1.0, 0.0, 0.0))).xy.to_3d()
        right = right if right.length > _LEAST else Vector((1.0, 0.0, 0.0))
    if normal is not None:
        ahead = normal.cross(right).normalized()
    up = right.cross(ahead).normalized() if normal is None else normal
    ahead = -ahead if axis.startswith("NEGATIVE") else ahead
    match axis[-1]:
        case "X":
            axes = ahead, up.cross(ahead), up
        case "Z":
            axes = up.cross(ahead), up, ahead
        case _:
            axes = ahead.cross(up), ahead, up
    return Matrix(axes).transposed().to_quaternion()


def turned_towards(now: Quaternion, goal: Quaternion, most: float) -> Quaternion:
    """The rotation that is at most that many radians from `now`, on the short way to `goal`."""
    angle = 2.0 * math.acos(min(abs(now.dot(goal)), 1.0))
    return now.slerp(goal, most / angle) if angle > most else goal
