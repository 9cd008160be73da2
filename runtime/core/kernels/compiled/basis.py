"""One node's authored channels to the axes of its basis, all in registers."""

import math
from typing import Any

from numba import njit

from ...arrays import Floats
from ...maths.channels import (
    AXIS_ANGLE,
    AXIS_ANGLE_MODE,
    DELTA_EULER,
    DELTA_QUATERNION,
    DELTA_SCALE,
    EULER,
    EULER_AXES,
    QUATERNION,
    QUATERNION_MODE,
    SCALE,
    SHEAR,
)
from ..spatial import Vector3
from .trigonometry import sine_and_cosine
from .vectors import Quaternion, plus_scaled, quaternion_product, scaled


@njit(cache=True, forceinline=True, error_model="numpy", fastmath={"contract"})
def basis_axes(channels: Floats, slot: Any, mode: int) -> tuple[Vector3, Vector3, Vector3]:
    # All is read before any branch. Numba counts the references to an array that outlives one,
    # with atomic instructions.
    is_euler = mode > QUATERNION_MODE
    own = EULER if is_euler else QUATERNION if mode == QUATERNION_MODE else AXIS_ANGLE
    values = _four(channels, slot, own)
    delta = _four(channels, slot, DELTA_EULER if is_euler else DELTA_QUATERNION)
    xy, xz, yz = channels[slot, SHEAR], channels[slot, SHEAR + 1], channels[slot, SHEAR + 2]
    scale, delta_scale = _four(channels, slot, SCALE), _four(channels, slot, DELTA_SCALE)

    first, second, third = _axes(_rotation(values, delta, mode))
    if xy or xz or yz:
        third = scaled(third, math.sqrt(max(0.0, 1.0 - xz * xz - yz * yz)))
        third = plus_scaled(plus_scaled(third, xz, first), yz, second)
        second = plus_scaled(scaled(second, math.sqrt(max(0.0, 1.0 - xy * xy))), xy, first)
    return (
        scaled(first, scale[0] * delta_scale[0]),
        scaled(second, scale[1] * delta_scale[1]),
        scaled(third, scale[2] * delta_scale[2]),
    )


@njit(cache=True, forceinline=True, error_model="numpy")
def bone_axes(rows: Floats, row: int, at: int, mode: int) -> tuple[Vector3, Vector3, Vector3]:
    """The unit axes of a bone whose channels start at that column."""
    is_euler = mode > QUATERNION_MODE
    own = EULER if is_euler else QUATERNION if mode == QUATERNION_MODE else AXIS_ANGLE
    no_delta = 0.0 if is_euler else 1.0, 0.0, 0.0, 0.0
    return _axes(_rotation(_four(rows, row, at + own), no_delta, mode))


@njit(cache=True, forceinline=True, error_model="numpy", fastmath={"contract"})
def _axes(rotation: Quaternion) -> tuple[Vector3, Vector3, Vector3]:
    w, x, y, z = rotation
    s = 2.0 / (w * w + x * x + y * y + z * z)
    first = 1.0 - s * (y * y + z * z), s * (x * y + w * z), s * (x * z - w * y)
    second = s * (x * y - w * z), 1.0 - s * (x * x + z * z), s * (y * z + w * x)
    third = s * (x * z + w * y), s * (y * z - w * x), 1.0 - s * (x * x + y * y)
    return first, second, third


@njit(cache=True, forceinline=True, error_model="numpy")
def _rotation(values: Quaternion, delta: Quaternion, mode: int) -> Quaternion:
    """The quaternion of a rotation channel and its delta, of any length but zero."""
    if mode == AXIS_ANGLE_MODE:
        angle, x, y, z = values
        length = math.sqrt(x * x + y * y + z * z)
        if length == 0.0:
            return 1.0, 0.0, 0.0, 0.0
        sine, cosine = sine_and_cosine(0.5 * angle)
        return cosine, x * sine / length, y * sine / length, z * sine / length
    if mode == QUATERNION_MODE:
        return quaternion_product(_not_zero(delta), _not_zero(values))
    rotation = _from_euler(values, mode)
    if delta[0] or delta[1] or delta[2]:
        return quaternion_product(_from_euler(delta, mode), rotation)
    return rotation


@njit(cache=True, forceinline=True, fastmath={"contract"})
def _from_euler(angles: Quaternion, mode: int) -> Quaternion:
    i, j, k = EULER_AXES[mode, 0], EULER_AXES[mode, 1], EULER_AXES[mode, 2]
    parity = float(EULER_AXES[mode, 3])
    sa, ca = sine_and_cosine(0.5 * _pick(angles, i))
    sb, cb = sine_and_cosine(0.5 * _pick(angles, j))
    sc, cc = sine_and_cosine(0.5 * _pick(angles, k))
    a = sa * cb * cc - parity * ca * sb * sc
    b = ca * sb * cc + parity * sa * cb * sc
    c = ca * cb * sc - parity * sa * sb * cc
    return (
        ca * cb * cc + parity * sa * sb * sc,
        a if i == 0 else b if j == 0 else c,
        a if i == 1 else b if j == 1 else c,
        a if i == 2 else b if j == 2 else c,
    )


@njit(cache=True, forceinline=True)
def _pick(angles: Quaternion, axis: int) -> float:
    return angles[0] if axis == 0 else angles[1] if axis == 1 else angles[2]


@njit(cache=True, forceinline=True)
def _four(channels: Floats, slot: Any, at: int) -> Quaternion:
    return (
        channels[slot, at],
        channels[slot, at + 1],
        channels[slot, at + 2],
        channels[slot, at + 3],
    )


@njit(cache=True, forceinline=True)
def _not_zero(rotation: Quaternion) -> Quaternion:
    """Replace a zero quaternion by 180 degrees about X, as Blender does."""
    w, x, y, z = rotation
    return rotation if w * w + x * x + y * y + z * z else (0.0, 1.0, 0.0, 0.0)
