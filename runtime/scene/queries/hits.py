"""What a ray found."""

from typing import Any, NamedTuple

import numpy as np
from mathutils import Vector

from ...blend.convert.geometry import Geometry
from ...core.arrays import Bools, Floats, Ints
from ..objects import GameObject


class _Fields(NamedTuple):
    object: GameObject
    position: Vector
    normal: Vector
    distance: float
    face_index: int


class Hit(_Fields):
    """In world space. The normal is the face's own, and points outward on mirrored objects too."""

    # The shape as it then was, the triangle, and the point in the object's space.
    _on: tuple[Geometry, int, Any]

    @property
    def uv(self) -> Vector | None:
        """In the UV map that renders; None if there is none."""
        geometry, triangle, point = self._on
        uvs = geometry.surface.uvs
        if uvs is None or np.isnan(uvs[triangle]).any():
            return None
        corners = geometry.vertices[geometry.triangles[triangle]].astype(np.float64) - point
        areas = np.cross(corners[[1, 2, 0]], corners[[2, 0, 1]])
        weights = areas @ areas.sum(axis=0)
        return Vector(weights @ uvs[triangle] / weights.sum())

    @property
    def material(self) -> str | None:
        """The name of the face's material; None if it has none."""
        geometry, triangle, _ = self._on
        return geometry.surface.material_of(triangle, self.object._entity.definition.object)


class Hits(NamedTuple):
    """One row per ray. A miss has an infinite distance, and -1 for both indices."""

    hit: Bools
    distance: Floats
    position: Floats
    normal: Floats
    face_index: Ints
    object_index: Ints  # Into `game.objects`, until the next spawn or destruction.
