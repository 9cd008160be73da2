"""The boxes of objects and triangles, and the frames that take a ray into an object."""

import math

import numpy as np
from numba import njit

from ...arrays import Floats, Floats32, Ints
from ..spatial import (
    BOX_MARGIN,
    BOX_MARGIN_FLOOR,
    COLLAPSED_RATIO,
    FLAT_RATIO,
    LARGEST_COORDINATE,
    Vector3,
)
from .vectors import cross, dot, plus_scaled

_Matrix3 = tuple[Vector3, Vector3, Vector3]


def place_objects(ids: Ints, world: Floats, bounds: Floats, frames: Floats) -> Floats32:
    boxes = np.empty((len(ids), 6), np.float32)
    _place_objects(ids, world, bounds, frames, boxes)
    return boxes


def triangle_boxes(corners: Floats32) -> Floats32:
    boxes = np.empty((len(corners), 6), np.float32)
    _triangle_boxes(corners, boxes)
    return boxes


@njit(cache=True, error_model="numpy")
def _place_objects(
    ids: Ints, world: Floats, bounds: Floats, frames: Floats, boxes: Floats32
) -> None:
    for row in range(len(ids)):
        i = np.uint64(ids[row])
        x = (world[i, 0, 0], world[i, 1, 0], world[i, 2, 0])
        y = (world[i, 0, 1], world[i, 1, 1], world[i, 2, 1])
        z = (world[i, 0, 2], world[i, 1, 2], world[i, 2, 2])
        translation = (world[i, 0, 3], world[i, 1, 3], world[i, 2, 3])
        low = (bounds[i, 0, 0], bounds[i, 0, 1], bounds[i, 0, 2])
        high = (bounds[i, 1, 0], bounds[i, 1, 1], bounds[i, 1, 2])
        x0, x1 = _extent((x[0], y[0], z[0]), translation[0], low, high)
        y0, y1 = _extent((x[1], y[1], z[1]), translation[1], low, high)
        z0, z1 = _extent((x[2], y[2], z[2]), translation[2], low, high)
        box = _padded((x0, y0, z0), (x1, y1, z1), not math.isnan(x0 + y0 + z0 + x1 + y1 + z1))
        for side in range(6):
            boxes[row, side] = box[side]
        first, second, third = _inverse_rows(x, y, z)
        for axis in range(3):
            frames[i, 0, axis] = first[axis]
            frames[i, 1, axis] = second[axis]
            frames[i, 2, axis] = third[axis]
            frames[i, 3, axis] = translation[axis]


@njit(cache=True, error_model="numpy")
def _triangle_boxes(corners: Floats32, boxes: Floats32) -> None:
    for row in range(len(corners)):
        a = _widened(corners[row, 0, 0], corners[row, 0, 1], corners[row, 0, 2])
        b = _widened(corners[row, 1, 0], corners[row, 1, 1], corners[row, 1, 2])
        c = _widened(corners[row, 2, 0], corners[row, 2, 1], corners[row, 2, 2])
        normal = cross(plus_scaled(b, -1.0, a), plus_scaled(c, -1.0, a))
        box = _padded(
            (min(a[0], b[0], c[0]), min(a[1], b[1], c[1]), min(a[2], b[2], c[2])),
            (max(a[0], b[0], c[0]), max(a[1], b[1], c[1]), max(a[2], b[2], c[2])),
            dot(normal, normal) > 0.0,
        )
        for side in range(6):
            boxes[row, side] = box[side]


@njit(cache=True, forceinline=True)
def _extent(row: Vector3, offset: float, low: Vector3, high: Vector3) -> tuple[float, float]:
    centre = 0.5 * dot(row, plus_scaled(low, 1.0, high)) + offset
    x, y, z = plus_scaled(high, -1.0, low)
    reach = 0.5 * (abs(row[0] * x) + abs(row[1] * y) + abs(row[2] * z))
    return centre - reach, centre + reach


@njit(cache=True, forceinline=True)
def _padded(low: Vector3, high: Vector3, usable: bool) -> tuple[float, ...]:
    largest = max(-low[0], -low[1], -low[2], high[0], high[1], high[2])
    if not (usable and largest < LARGEST_COORDINATE):
        return np.inf, np.inf, np.inf, -np.inf, -np.inf, -np.inf
    pad = largest * BOX_MARGIN + BOX_MARGIN_FLOOR
    return low[0] - pad, low[1] - pad, low[2] - pad, high[0] + pad, high[1] + pad, high[2] + pad


@njit(cache=True, error_model="numpy", forceinline=True)
def _inverse_rows(x: Vector3, y: Vector3, z: Vector3) -> _Matrix3:
    a, b, c = cross(y, z), cross(z, x), cross(x, y)
    # With singular values p >= q >= r these are about p, p * q and (the determinant) p * q * r.
    length = math.sqrt(dot(x, x) + dot(y, y) + dot(z, z))
    area = math.sqrt(dot(a, a) + dot(b, b) + dot(c, c))
    if abs(dot(x, a)) * length < FLAT_RATIO * area * area:
        # The cofactors of a flat matrix map the axis that it lost to the normal of its plane.
        share = 2.0 * FLAT_RATIO / length
        x, y, z = plus_scaled(x, share, a), plus_scaled(y, share, b), plus_scaled(z, share, c)
        a, b, c = cross(y, z), cross(z, x), cross(x, y)
    reciprocal = 1.0 / dot(x, a)
    zero = (0.0, 0.0, 0.0)
    if not (area > COLLAPSED_RATIO * length * length and math.isfinite(reciprocal * area)):
        return zero, zero, zero
    return (
        plus_scaled(zero, reciprocal, a),
        plus_scaled(zero, reciprocal, b),
        plus_scaled(zero, reciprocal, c),
    )


@njit(cache=True)
def _widened(x: float, y: float, z: float) -> Vector3:
    return np.float64(x), np.float64(y), np.float64(z)
