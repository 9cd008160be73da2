"""Finding the triangles near a spring arm, and exact tests against them, from both sides."""

import itertools
import math
from typing import Any

import numpy as np

from ..arrays import Bools, Floats, Floats32, Ints
from ..maths.vectors import cross, dot

_TINY = 1e-30
_CHUNK, _CELLS = 64, 128  # Triangles in a chunk, and cells along a mesh that they are sorted by.
_BOX_CORNERS = np.array(list(itertools.product((0, 1), repeat=3)))
_BOX_FACES = np.array(
    [(0, 1, 3, 2), (4, 5, 7, 6), (0, 1, 5, 4), (2, 3, 7, 6), (0, 2, 6, 4), (1, 3, 7, 5)]
)


def meet(boxes: Floats, box: Any) -> Bools:
    """Which of the boxes (..., 2, 3) touch that one."""
    return np.asarray(((boxes[..., 0, :] <= box[1]) & (boxes[..., 1, :] >= box[0])).all(axis=-1))


def box_triangles(box: Floats) -> Floats:
    corners = box[_BOX_CORNERS, (0, 1, 2)]
    return np.asarray(corners[_BOX_FACES[:, (0, 1, 2, 0, 2, 3)].reshape(-1, 3)])


class TriangleChunks:
    """A mesh in runs of neighbouring triangles, each with a box. Far quicker to make than a BVH."""

    def __init__(self, vertices: Floats32, triangles: Ints) -> None:
        points = np.nan_to_num(vertices[triangles[:, 0]])
        points -= points.min(axis=0)
        cells = (points * (_CELLS / (points.max() or 1.0))).astype(np.int32)
        order = np.lexsort((*(cells % 8).T, *(cells // 8).T))
        self._triangles = triangles[np.resize(order, (-(-len(order) // _CHUNK), _CHUNK))]
        corners = vertices.T[:, self._triangles.reshape(len(self._triangles), -1)]
        ends = np.fmin.reduce(corners, axis=2), np.fmax.reduce(corners, axis=2)
        self._boxes = np.array(ends).transpose(2, 0, 1)

    def near(self, box: Floats) -> Ints:
        """(T, 3): the triangles of the chunks that touch a box. Some may come twice."""
        return np.asarray(self._triangles[meet(self._boxes, box)].reshape(-1, 3))


def _frame(start: Floats, end: Floats) -> Floats:
    """(3, 3): three unit axes as rows, the last of which points from `start` to `end`."""
    ahead = (end - start).tolist()
    if not (length := math.hypot(*ahead)):
        return np.eye(3)
    ahead = [each / length for each in ahead]
    side = cross(ahead, (0.0, 0.0, 1.0) if abs(ahead[2]) < 0.9 else (1.0, 0.0, 0.0))
    axes = np.array((side, cross(ahead, side), ahead))
    axes[:2] /= math.hypot(*side)
    return axes


def near_segment(corners: Floats, start: Floats, end: Floats, margin: float) -> Floats:
    """Those of the triangles (T, 3, 3) that may come within `margin` of a segment."""
    a, b, c = ((corners - start) @ _frame(start, end).T).transpose(1, 0, 2)
    is_near = np.maximum(np.maximum(a, b), c) >= -margin
    is_near &= np.minimum(np.minimum(a, b), c) <= (margin, margin, margin + math.dist(start, end))
    return corners.compress(is_near.all(axis=1), axis=0)


class Triangles:
    """Arrays are (3, 3, T): by component, corner or edge, and triangle. T is at least 1."""

    def __init__(self, corners: Floats) -> None:
        self._corners = corners.transpose(2, 1, 0).copy()
        edges = self._corners[:, (1, 2, 0)] - self._corners
        self._lengths = np.sqrt(dot(edges, edges))
        self._edges = edges / (self._lengths + _TINY)
        normals = np.array(cross(self._edges[:, 0], self._edges[:, 1]))
        sines = np.sqrt(dot(normals, normals))
        self._has_face = sines > 1e-9
        self._normals = (normals / (sines + _TINY))[:, None]
        self._inward = np.array(cross(self._normals, self._edges))

    def offset_from_nearest(self, point: Floats) -> Floats:
        """The vector to `point` from the nearest point of any triangle."""
        offsets = point[:, None, None] - self._corners
        from_edges = offsets - self._edges * dot(offsets, self._edges).clip(0.0, self._lengths)
        is_over = (dot(offsets, self._inward) >= 0.0).all(axis=0) & self._has_face
        from_faces = self._normals * dot(offsets[:, :1], self._normals)
        found = np.where(is_over, from_faces, from_edges).reshape(3, -1)
        return np.asarray(found[:, dot(found, found).argmin()])

    def sweep(self, start: Floats, end: Floats, radius: float) -> float:
        """The share of the way that a sphere goes before it touches one. It must start clear."""
        if not (length := math.dist(start, end)):
            return 1.0
        ahead, corners = ((end - start) / length).tolist(), self._corners - start[:, None, None]
        along, outside = dot(corners, ahead), dot(corners, corners) - radius * radius
        with np.errstate(divide="ignore", invalid="ignore"):
            at_corners = along - np.sqrt(along * along - outside)

            # An edge is a cylinder: the same equation, without what lies along the edge.
            slants, shifts = dot(self._edges, ahead), dot(self._edges, corners)
            a, b, c = 1.0 - slants * slants, along - slants * shifts, outside - shifts * shifts
            at_edges = c / (b + np.sqrt(b * b - a * c))
            places = at_edges * slants - shifts
            at_edges[~((places >= 0.0) & (places <= self._lengths) & (b > 0.0))] = np.nan

            heights = dot(corners[:, :1], self._normals)
            at_faces = (heights - np.copysign(radius, heights)) / dot(self._normals, ahead)
            is_inside = at_faces * dot(self._inward, ahead) >= dot(self._inward, corners)
            is_ahead = (np.abs(heights) >= radius) & self._has_face
            at_faces[~(is_inside.all(axis=0) & is_ahead)] = np.nan

            distances = np.concatenate((at_corners, at_edges, at_faces))
            return float(distances[distances >= 0.0].min(initial=length)) / length

    def first_shadow(self, eye: Floats, start: Floats, end: Floats) -> float:
        """The share of the way from `start` at which an edge first hides a point from `eye`.

        Infinite if none does. Only edges count, so the way itself must be clear, and `start` seen.
        """
        first, last = (start - eye).tolist(), (end - eye).tolist()
        normal = cross(first, last)
        if (area := dot(normal, normal)) < _TINY:
            return math.inf
        corners = self._corners - eye[:, None, None]
        with np.errstate(divide="ignore", invalid="ignore"):
            places = -dot(corners, normal) / dot(self._edges, normal)
            crossings = corners + self._edges * places
            u, v = (dot(crossings, e) / area for e in (cross(last, normal), cross(normal, first)))
            hides = (places >= 0.0) & (places <= self._lengths) & (u >= 0.0) & (v >= 0.0)
            return float((v / (u + v))[hides & (u + v <= 1.0)].min(initial=math.inf))
