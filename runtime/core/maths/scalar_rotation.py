"""One rotation in plain floats, for which NumPy's calls would cost thirty times the arithmetic."""

from collections.abc import Sequence
from math import atan2, cos, hypot, pi, remainder, sin, tau
from typing import Any, TypeAlias

from .channels import (
    AXIS_ANGLE,
    AXIS_ANGLE_MODE,
    DELTA_EULER,
    DELTA_QUATERNION,
    EULER,
    EULER_AXES,
    QUATERNION,
    QUATERNION_MODE,
    ROTATION_MODES,
)
from .rotations import quaternion_product

Triple: TypeAlias = tuple[float, float, float]
Quat: TypeAlias = tuple[float, float, float, float]  # A unit quaternion, W first.
Rows: TypeAlias = tuple[Triple, Triple, Triple]

NO_ROTATION: Quat = (1.0, 0.0, 0.0, 0.0)
_XYZ = ROTATION_MODES["XYZ"]
_EULER_AXES = EULER_AXES.tolist()


def unit_quaternion(w: float, x: float, y: float, z: float) -> Quat:
    """Normalise a quaternion. As in Blender, a zero one becomes 180 degrees about X."""
    length = hypot(w, x, y, z)
    return (w / length, x / length, y / length, z / length) if length else (0.0, 1.0, 0.0, 0.0)


def conjugate(rotation: Quat) -> Quat:
    w, x, y, z = rotation
    return w, -x, -y, -z


def rotated(rotation: Quat, vector: Sequence[float]) -> Triple:
    (w, x, y, z), (a, b, c) = rotation, vector
    u, v, t = 2.0 * (y * c - z * b), 2.0 * (z * a - x * c), 2.0 * (x * b - y * a)
    return a + w * u + y * t - z * v, b + w * v + z * u - x * t, c + w * t + x * v - y * u


def rotation_rows(rotation: Quat) -> Rows:
    """Its 3 by 3 matrix. Arrays of components work too."""
    w, x, y, z = rotation
    return (
        (1.0 - 2.0 * (y * y + z * z), 2.0 * (x * y - w * z), 2.0 * (x * z + w * y)),
        (2.0 * (x * y + w * z), 1.0 - 2.0 * (x * x + z * z), 2.0 * (y * z - w * x)),
        (2.0 * (x * z - w * y), 2.0 * (y * z + w * x), 1.0 - 2.0 * (x * x + y * y)),
    )


def from_axes(first: Sequence[float], second: Sequence[float], third: Sequence[float]) -> Quat:
    """The quaternion of a rotation matrix's columns, by the formula that loses least precision."""
    (xx, yx, zx), (xy, yy, zy), (xz, yz, zz) = first, second, third
    if xx + yy + zz > 0.0:
        return unit_quaternion(1.0 + xx + yy + zz, zy - yz, xz - zx, yx - xy)
    if xx >= yy and xx >= zz:
        return unit_quaternion(zy - yz, 1.0 + xx - yy - zz, xy + yx, xz + zx)
    if yy >= zz:
        return unit_quaternion(xz - zx, xy + yx, 1.0 - xx + yy - zz, yz + zy)
    return unit_quaternion(yx - xy, xz + zx, yz + zy, 1.0 - xx - yy + zz)


def from_euler(angles: Sequence[float], mode: int = _XYZ, at: int = 0) -> Quat:
    i, j, k, parity = _EULER_AXES[mode]
    a, b, c = 0.5 * angles[at + i], 0.5 * parity * angles[at + j], 0.5 * angles[at + k]
    sa, ca, sb, cb, sc, cc = sin(a), cos(a), sin(b), cos(b), sin(c), cos(c)
    both, neither, early, late = sa * sc, ca * cc, sa * cc, ca * sc
    parts = [0.0, 0.0, 0.0]
    parts[i], parts[k] = cb * early - sb * late, cb * late - sb * early
    parts[j] = parity * (cb * both + sb * neither)
    x, y, z = parts
    return cb * neither + sb * both, x, y, z


def read_rotation(channels: Any, at: int, mode: int) -> Quat:
    """The rotation, with its delta, of the row that starts at `at` in flat `channels`."""
    if mode == AXIS_ANGLE_MODE:
        angle, x, y, z = channels[at + AXIS_ANGLE : at + AXIS_ANGLE + 4]
        if not (length := hypot(x, y, z)):
            return NO_ROTATION
        share = sin(0.5 * angle) / length
        return cos(0.5 * angle), x * share, y * share, z * share
    if mode == QUATERNION_MODE:
        rotation = unit_quaternion(*channels[at + QUATERNION : at + QUATERNION + 4].tolist())
    else:
        rotation = from_euler(channels, mode, at + EULER)
    delta = _delta(channels, at, mode)
    return quaternion_product(delta, rotation) if delta else rotation


def write_rotation(channels: Any, at: int, mode: int, rotation: Quat) -> None:
    """Store a rotation in a row, as the values nearest to those that are there. The delta stays."""
    if mode != AXIS_ANGLE_MODE and (delta := _delta(channels, at, mode)):
        rotation = quaternion_product(conjugate(delta), rotation)
    if mode > QUATERNION_MODE:
        _write_euler(channels, at + EULER, mode, rotation)
        return
    w, x, y, z = rotation
    if mode == QUATERNION_MODE:
        at += QUATERNION
        a, b, c, d = channels[at : at + 4].tolist()
        if a * w + b * x + c * y + d * z < 0.0:
            w, x, y, z = -w, -x, -y, -z
        channels[at], channels[at + 1], channels[at + 2], channels[at + 3] = w, x, y, z
        return
    if w < 0.0:  # The shorter way round, as in Blender.
        w, x, y, z = -w, -x, -y, -z
    at, sine = at + AXIS_ANGLE, hypot(x, y, z)
    channels[at] = 2.0 * atan2(sine, w)
    if sine:
        channels[at + 1], channels[at + 2], channels[at + 3] = x / sine, y / sine, z / sine


def add_to_euler(
    channels: Any, at: int, mode: int, angles: Sequence[float], about_own_axes: bool
) -> bool:
    """Rotate by adding to one Euler angle, as most rotations allow. Returns whether this did."""
    if mode != _XYZ or _delta(channels, at, mode):
        return False
    (x, y, z), at = angles, at + EULER
    if about_own_axes and not (y or z):
        channels[at] += x
    elif not (x or y or (about_own_axes and (channels[at] or channels[at + 1]))):
        channels[at + 2] += z
    else:
        return False
    return True


def _delta(channels: Any, at: int, mode: int) -> Quat | None:
    if mode == QUATERNION_MODE:
        w, x, y, z = channels[at + DELTA_QUATERNION : at + DELTA_QUATERNION + 4].tolist()
        return unit_quaternion(w, x, y, z) if x or y or z or not w else None
    at += DELTA_EULER
    is_rotated = channels[at] or channels[at + 1] or channels[at + 2]
    return from_euler(channels, mode, at) if is_rotated else None


def _write_euler(channels: Any, at: int, mode: int, rotation: Quat) -> None:
    """Store Euler angles, from half sums and differences (Bernardes and Viollet, 2022)."""
    i, j, k, parity = _EULER_AXES[mode]
    w, x, y, z = rotation[0], rotation[i + 1], parity * rotation[j + 1], rotation[k + 1]
    was_first, was_middle, was_last = channels[at + i], channels[at + j], channels[at + k]
    below, above = hypot(w - y, x + z), hypot(w + y, z - x)
    # In gimbal lock one of the two means nothing, and stays as it was.
    half_sum = atan2(x + z, w - y) if below > 1e-12 else 0.5 * (was_last + was_first)
    half_gap = atan2(z - x, w + y) if above > 1e-12 else 0.5 * (was_last - was_first)
    middle = parity * (2.0 * atan2(above, below) - 0.5 * pi)
    a = remainder(half_sum - half_gap - was_first, tau)
    b = remainder(middle - was_middle, tau)
    c = remainder(half_sum + half_gap - was_last, tau)
    if (change := abs(a) + abs(b) + abs(c)) > pi:  # Else the other solution cannot be nearer.
        flipped = [remainder(each, tau) for each in (a + pi, pi - middle - was_middle, c + pi)]
        if sum(map(abs, flipped)) < change:
            a, b, c = flipped
    channels[at + i], channels[at + j] = was_first + a, was_middle + b
    channels[at + k] = was_last + c
