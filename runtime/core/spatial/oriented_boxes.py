"""Objects' bounding boxes in the world, and exact tests against them.

Under shear such a box is a parallelepiped, and it may be flat. Nothing here assumes otherwise.
"""

from __future__ import annotations

import itertools
import math
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Bools, Floats

# Shapes that touch overlap. A gap of this share of their size is taken for rounding.
_TOUCHING = 1e-9
_NEXT, _AFTER_NEXT = [1, 2, 0], [2, 0, 1]
# Each of the 12 edges, as the axis that it runs along and its middle.
_EDGE_AXES = np.repeat(np.arange(3), 4)
_EDGE_MIDDLES = np.array(
    [
        np.roll((0, *signs), axis)
        for axis in range(3)
        for signs in itertools.product((-1, 1), repeat=2)
    ]
)


class Boxes(NamedTuple):
    centres: Floats  # (N, 3)
    halves: Floats  # (N, 3, 3): from the centre to the middle of a face, for each axis.
    axes: Floats  # (N, 3, 3): their directions, which a box of no thickness has too.

    @classmethod
    def placed(cls, world: Floats, bounds: Floats, origin: Any = 0.0) -> Boxes:
        """Objects' boxes, relative to `origin`: that keeps their digits far from the world's."""
        axes = world[:, :3, :3].transpose(0, 2, 1).copy()
        centres = world[:, :3, 3] - origin + (bounds.mean(axis=1)[:, None] @ axes)[:, 0]
        halves = axes * (0.5 * (bounds[:, 1] - bounds[:, 0]))[:, :, None]
        if (is_lost := ~axes.any(axis=2)).any():  # Scaled to nothing.
            axes[is_lost] = _normals(axes)[is_lost]
        return cls(centres, halves, axes)

    def some(self, rows: Any) -> Boxes:
        return Boxes(*(column[rows] for column in self))


def nearest_points(boxes: Boxes) -> Floats:
    """(N, 3): the point of each box that is nearest to the origin."""
    gram = boxes.halves @ boxes.halves.transpose(0, 2, 1)
    pull, squares = -_dots(boxes.halves, boxes.centres[:, None]), np.einsum("nii->ni", gram)
    shares = _share(pull, squares)
    skew = np.square(gram[:, [0, 1, 2], _NEXT]) > _TOUCHING**2 * squares * squares[:, _NEXT]
    if len(rows := np.flatnonzero(skew.any(axis=1))):
        tried = _stationary_shares(gram[rows], pull[rows])
        points = boxes.centres[rows, None] + tried @ boxes.halves[rows]
        shares[rows] = tried[np.arange(len(rows)), _dots(points, points).argmin(axis=1)]
    return np.asarray(boxes.centres + (shares[:, None] @ boxes.halves)[:, 0])


def distances(boxes: Boxes) -> Floats:
    """Each box's distance from the origin; zero for one that holds it."""
    lengths = np.linalg.norm(nearest_points(boxes), axis=1)
    return np.where(lengths > _TOUCHING * np.abs(boxes.halves).sum(axis=(1, 2)), lengths, 0.0)


def boxes_overlap(ones: Boxes, others: Boxes) -> Bools:
    """Whether the boxes overlap, row by row; `others` may be a single box."""
    axes = _separating_axes(ones, _normals(others.axes), others.axes)
    gaps = np.abs(_dots(axes, (ones.centres - others.centres)[:, None]))
    return np.asarray(
        (gaps <= (_reach(ones, axes) + _reach(others, axes)) * (1 + _TOUCHING)).all(1)
    )


def overlap_frustum(boxes: Boxes, corners: Floats, normals: Floats) -> Bools:
    """Whether each box overlaps a frustum, given by `View.corners` and its planes' normals."""
    edges = np.concatenate((corners[4:] - corners[:4], corners[[5, 7]] - corners[4]))
    axes = _separating_axes(boxes, normals[None], edges[None])
    heights = (
        np.einsum("nak,ck->nac", axes, corners) - _dots(axes, boxes.centres[:, None])[..., None]
    )
    reach = _reach(boxes, axes) * (1 + _TOUCHING)
    return np.asarray(((heights.min(axis=2) <= reach) & (heights.max(axis=2) >= -reach)).all(1))


def overlap_cone(boxes: Boxes, axis: Floats, half_angle: float, length: float) -> Bools:
    """Whether each box comes within `half_angle` of the unit `axis` and `length` of the origin.

    Of what a box has inside that angle, the point nearest the apex is the box's nearest point, or
    else is on the cone's surface: where an edge crosses it, or where a face is met soonest.
    """
    cosine, sine = math.cos(half_angle), math.sin(half_angle)
    gaps = distances(boxes)
    is_ahead = _dots(nearest_points(boxes), axis) >= cosine * gaps
    found = (gaps == 0.0) | (is_ahead & (gaps <= length))
    if len(rows := np.flatnonzero(~found & (gaps <= length))):
        doubtful = boxes.some(rows)
        normals = _normals(doubtful.axes)
        sideways = normals - _dots(normals, axis)[..., None] * axis
        sideways /= np.linalg.norm(sideways, axis=2, keepdims=True) + 1e-300
        lines = cosine * axis + sine * np.concatenate((sideways, -sideways), axis=1)
        lines /= np.linalg.norm(lines, axis=2, keepdims=True)
        found[rows] = _lines_meet(doubtful, length * lines) | _edges_cross(
            doubtful, axis, cosine, length
        )
    return np.asarray(found)


def _lines_meet(boxes: Boxes, ends: Floats) -> Bools:
    """Whether any of the lines from the origin to `ends` (N, K, 3) meets its box."""
    normals = _normals(boxes.axes)
    middles, reach = _dots(normals, boxes.centres[:, None]), np.abs(_dots(normals, boxes.halves))
    reach += _TOUCHING * (reach + np.abs(middles))
    rates = ends @ normals.transpose(0, 2, 1)
    rates[rates == 0.0] = 1e-150
    low, high = (middles - reach)[:, None] / rates, (middles + reach)[:, None] / rates
    entry = np.minimum(low, high).max(axis=2, initial=0.0)
    return np.asarray((entry <= np.maximum(low, high).min(axis=2, initial=1.0)).any(axis=1))


def _edges_cross(boxes: Boxes, axis: Floats, cosine: float, length: float) -> Bools:
    middles = boxes.centres[:, None] + _EDGE_MIDDLES @ boxes.halves
    halves = boxes.halves[:, _EDGE_AXES]

    def form(p: Floats, q: Floats) -> Floats:
        return _dots(p, axis) * _dots(q, axis) - cosine**2 * _dots(p, q)

    a, b, c = form(halves, halves), form(halves, middles), form(middles, middles)
    with np.errstate(invalid="ignore", divide="ignore"):
        q = -b - np.copysign(np.sqrt(b * b * (1 + 1e-14) - a * c), b)
        shares = np.array([q / a, c / q])
        points = middles + shares[..., None] * halves
        within = (np.abs(shares) <= 1.0) & (_dots(points, points) <= length**2)
        return np.asarray((within & (_dots(points, axis) >= 0.0)).any(axis=(0, 2)))


def _stationary_shares(gram: Floats, pull: Floats) -> Floats:
    """(N, 19, 3): the nearest point on each edge, on each face and in all, kept within the box."""
    tried = np.tile(_EDGE_MIDDLES.astype(float), (len(gram), 1, 1))
    along = pull[:, _EDGE_AXES] - _dots(gram[:, _EDGE_AXES], _EDGE_MIDDLES)
    tried[:, np.arange(12), _EDGE_AXES] = _share(along, gram[:, _EDGE_AXES, _EDGE_AXES])
    faces = np.empty((len(gram), 6, 3))
    for face, (i, side) in enumerate(itertools.product(range(3), (-1.0, 1.0))):
        j, k = _NEXT[i], _AFTER_NEXT[i]
        p, q = pull[:, j] - side * gram[:, j, i], pull[:, k] - side * gram[:, k, i]
        jj, jk, kk = gram[:, j, j], gram[:, j, k], gram[:, k, k]
        faces[:, face, i] = side
        faces[:, face, j] = _share(p * kk - q * jk, jj * kk - jk * jk)
        faces[:, face, k] = _share(q * jj - p * jk, jj * kk - jk * jk)
    cofactors = _normals(gram)
    inner = _share(_dots(cofactors, pull[:, None]), _dots(cofactors, gram))
    return np.concatenate((tried, faces, inner[:, None]), axis=1)


def _share(above: Floats, below: Floats) -> Floats:
    return np.asarray((above / np.where(below > 0.0, below, np.inf)).clip(-1.0, 1.0))


def _separating_axes(boxes: Boxes, normals: Floats, edges: Floats) -> Floats:
    """Axes of which one separates two convex shapes, if they are apart (Gottschalk's theorem)."""
    count = len(boxes.axes)
    crosses = np.cross(boxes.axes[:, :, None], edges[:, None]).reshape(count, 3 * edges.shape[1], 3)
    theirs = np.broadcast_to(normals, (count, *normals.shape[1:]))
    return np.concatenate((_normals(boxes.axes), theirs, crosses), axis=1)


def _reach(boxes: Boxes, axes: Floats) -> Floats:
    return np.asarray(np.abs(axes @ boxes.halves.transpose(0, 2, 1)).sum(axis=2))


def _normals(axes: Floats) -> Floats:
    return np.cross(axes[:, _NEXT], axes[:, _AFTER_NEXT])


def _dots(a: Floats, b: Floats) -> Floats:
    return np.asarray(a[..., 0] * b[..., 0] + a[..., 1] * b[..., 1] + a[..., 2] * b[..., 2])
