"""The boxes of objects and triangles, and the frames that take a ray into an object.

Components come first in the arrays here, so that NumPy's inner loop runs over the items. Sums are
spelt out in the order of the compiled kernels, so that both round alike.
"""

import numpy as np

from ...arrays import Floats, Floats32, Ints
from ...maths.vectors import cross, dot
from ..spatial import (
    BOX_MARGIN,
    BOX_MARGIN_FLOOR,
    COLLAPSED_RATIO,
    EMPTY_BOX,
    FLAT_RATIO,
    LARGEST_COORDINATE,
)

# Items per pass: enough to hide the cost of a NumPy call, few enough to stay in cache.
_CHUNK = 4096


def place_objects(ids: Ints, world: Floats, bounds: Floats, frames: Floats) -> Floats32:
    boxes = np.empty((len(ids), 6), np.float32)
    with np.errstate(all="ignore"):
        for start in range(0, len(ids), _CHUNK):
            chunk = ids[start : start + _CHUNK]
            matrix = world.take(chunk, 0)[:, :3].transpose(2, 1, 0).copy()
            low, high = bounds.take(chunk, 0).transpose(1, 2, 0).copy()
            columns, translation = matrix[:3], matrix[3]
            centre = dot(columns, 0.5 * (low + high)) + translation
            reach = dot(np.abs(columns), 0.5 * np.abs(high - low))
            boxes[start : start + _CHUNK] = _padded(centre - reach, centre + reach)
            matrix[:3] = _inverse_rows(columns)
            frames[chunk] = matrix.transpose(2, 0, 1)
    return boxes


def triangle_boxes(corners: Floats32) -> Floats32:
    boxes = np.empty((len(corners), 6), np.float32)
    with np.errstate(all="ignore"):
        for start in range(0, len(corners), _CHUNK):
            points = corners[start : start + _CHUNK].transpose(1, 2, 0).astype(float, order="C")
            chunk = _padded(points.min(0), points.max(0))
            chunk[~np.any(cross(points[1] - points[0], points[2] - points[0]), 0)] = EMPTY_BOX
            boxes[start : start + _CHUNK] = chunk
    return boxes


def _padded(low: Floats, high: Floats) -> Floats32:
    largest = np.maximum(-low, high).max(0)
    margin = largest * BOX_MARGIN + BOX_MARGIN_FLOOR
    boxes: Floats32 = np.concatenate([low - margin, high + margin]).astype(np.float32).T
    boxes[~(largest < LARGEST_COORDINATE)] = EMPTY_BOX
    return boxes


def _inverse_rows(columns: Floats) -> Floats:
    cofactors = _cofactors(columns)
    determinant = dot(columns[0], cofactors[0])
    # With singular values a >= b >= c these are about a, a * b and (the determinant) a * b * c.
    length, area = _norm(columns), _norm(cofactors)
    flat = np.abs(determinant) * length < FLAT_RATIO * area * area
    if flat.any():
        # The cofactors of a flat matrix map the axis that it lost to the normal of its plane.
        columns = np.where(flat, columns + (2.0 * FLAT_RATIO / length) * cofactors, columns)
        cofactors = _cofactors(columns)
        determinant = dot(columns[0], cofactors[0])
    reciprocal = 1.0 / determinant
    solid = (area > COLLAPSED_RATIO * length * length) & np.isfinite(reciprocal * area)
    rows: Floats = cofactors * reciprocal
    rows[..., ~solid] = 0.0
    return rows


def _cofactors(columns: Floats) -> Floats:
    x, y, z = columns
    return np.array([cross(y, z), cross(z, x), cross(x, y)])


def _norm(columns: Floats) -> Floats:
    x, y, z = columns
    return np.asarray(np.sqrt(dot(x, x) + dot(y, y) + dot(z, z)))
