"""What a ray found."""

from typing import Any, NamedTuple

import numpy as np
from mathutils import Vector

from ...blend.convert.geometry import Geometry
from ...core.arrays import Bools, Floats, Ints
from ...core.kernels import spatial
from ...core.spatial.instancing import TRIANGLES_PER_INSTANCE
from ..objects import GameObject, entity_of
from ..runtime_scene import RuntimeScene


class _Fields(NamedTuple):
    """The fields of a hit, apart so that `Hit` can have an attribute as well."""

    object: GameObject
    position: Vector
    normal: Vector
    distance: float
    face_index: int


class Hit(_Fields):
    """A ray's hit, in world space. The normal is the face's, outward on mirrored objects too."""

    # The shape as it then was, the triangle, and the point in the object's space.
    _on: tuple[Geometry, int, Any]

    @property
    def uv(self) -> Vector | None:
        """Its place in the UV map that renders; None if there is none."""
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
        return geometry.surface.material_of(triangle, entity_of(self.object).definition.object)


class Hits(NamedTuple):
    """The hits of many rays, a row each. A miss has an infinite distance, and -1 as indices."""

    hit: Bools
    distance: Floats
    position: Floats
    normal: Floats
    face_index: Ints
    object_index: Ints  # Into `game.objects`, until the next spawn or destruction.


def hit_from(runtime: RuntimeScene, found: spatial.Hit) -> Hit:
    """The user's form of what the BVH has found."""
    slot, distance, face, position, normal, triangle, point = found
    fields = runtime.graph.client(slot), Vector(position), Vector(normal), distance, face
    hit = tuple.__new__(Hit, fields)  # A named tuple's own constructor is a Python function.
    geometry = runtime.bvh.geometry_of(slot)
    if triangle >= TRIANGLES_PER_INSTANCE and (instances := geometry.instances):
        row, triangle = divmod(triangle - TRIANGLES_PER_INSTANCE, TRIANGLES_PER_INSTANCE)
        geometry = instances.shapes[instances.which[row]]
    hit._on = geometry, triangle, point
    return hit


def triangle_of(hit: Hit) -> tuple[Geometry, int]:
    return hit._on[:2]
