"""The flat faces of a shape in its own space, for the contacts of what rolls on it."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence

import numpy as np

from ....core.arrays import Floats, Ints
from ....core.maths.scalar_rotation import Triple

_AXES = np.concatenate((np.eye(3), -np.eye(3)))
_BOX = np.array(list(itertools.product((-1.0, 1.0), repeat=3)))
_MOST_PLANES = 256
_IN_PLANE = 2e-3  # Metres.


class Faces:
    """The faces of a convex shape.

    That is the hull of `corners`, each widened to a disc of `radius` about Y, plus `margin`.
    """

    def __init__(
        self, normals: Floats, corners: Floats, radius: float = 0.0, margin: float = 0.0
    ) -> None:
        self._normals, self._corners, self._radius, self._margin = normals, corners, radius, margin
        self._planes: dict[int, tuple[Triple, float]] = {}

    @classmethod
    def of_box(cls, half: Triple) -> Faces:
        return cls(_AXES, _BOX * half)

    @classmethod
    def of_cylinder(cls, half_height: float, radius: float, margin: float = 0.0) -> Faces:
        return cls(_AXES[1::3], _AXES[1::3] * half_height, radius, margin)

    @classmethod
    def of_hull(cls, vertices: Floats, triangles: Ints) -> Faces:
        return cls(normals_and_areas(vertices, triangles)[0], vertices)

    def nearest(self, direction: Sequence[float]) -> tuple[Triple, float]:
        """The normal that is most like that direction, and its face's distance from the origin."""
        if (face := int(self._normals.dot(direction).argmax())) not in self._planes:
            x, y, z = self._normals[face].tolist()
            self._planes[face] = (x, y, z), self.reach((x, y, z))
        return self._planes[face]

    def reach(self, direction: Sequence[float]) -> float:
        """How far the shape extends in that direction."""
        rim = self._radius * math.hypot(direction[0], direction[2])
        return float(self._corners.dot(direction).max()) + rim + self._margin


class Planes:
    """The planes of the largest triangles of a mesh."""

    def __init__(self, vertices: Floats, triangles: Ints) -> None:
        normals, areas = normals_and_areas(vertices, triangles)
        largest = np.argsort(-areas, kind="stable")[: min(_MOST_PLANES, np.count_nonzero(areas))]
        self._normals = normals[largest]
        self._heights = (self._normals * vertices[triangles[largest, 0]]).sum(axis=1)

    def through(
        self, points: list[Sequence[float]], direction: Sequence[float]
    ) -> tuple[Triple, float] | None:
        """As `Faces.nearest`, among the planes that hold all these points. Either side counts."""
        holds = np.abs(np.dot(points, self._normals.T) - self._heights).max(axis=0) < _IN_PLANE
        if not holds.any():
            return None
        cosines = self._normals.dot(direction) * holds
        side = np.sign(cosines[best := np.abs(cosines).argmax()])
        x, y, z = (self._normals[best] * side).tolist()
        return ((x, y, z), float(self._heights[best] * side)) if side else None


def normals_and_areas(vertices: Floats, triangles: Ints) -> tuple[Floats, Floats]:
    """The normal and the area of each triangle. With no area, its normal has no length."""
    first, second, third = vertices[triangles].transpose(1, 0, 2)
    normals = np.cross(second - first, third - first)
    lengths = np.linalg.norm(normals, axis=1)
    return normals / np.maximum(lengths, 1e-30)[:, None], lengths / 2
