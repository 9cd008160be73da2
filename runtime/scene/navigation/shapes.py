"""The triangles that an object collides with, whatever its collision shape."""

import math
import weakref
from typing import Any

import bmesh
import numpy as np

from ...blend.convert.collision_shapes import (
    PRIMITIVES,
    ShapePart,
    SolidFaces,
    bare_geometry,
    bullet_size,
    shape_kind,
)
from ...blend.convert.geometry import Geometry
from ...blend.convert.instanced import merged
from ...core.arrays import Floats, Ints
from ...core.errors import PlaygraphError
from ...core.follow.triangles import box_triangles
from ...core.navigation.shells import Shells, shells_of
from ..entities.table import Entity
from ..physics.context import PhysicsContext
from .delaunay import triangulate

MOST_TRIANGLES = 500_000  # In all, with fine detail left out. So many take minutes.
_MOST_DETAILED = 4 * MOST_TRIANGLES  # In one object, as it is.
_RING = np.exp(2j * math.pi * np.arange(16) / 16)


class Shapes:
    """Objects that have one geometry and about one scale share a shape."""

    def __init__(self, context: PhysicsContext) -> None:
        self._context, self._solid_faces = context, SolidFaces()
        self._cache: dict[Any, tuple[Shells, Any]] = {}

    def geometry(self, entity: Entity, body: Any = None) -> Geometry:
        if getattr(body, "has_other_mesh", False):
            return body.geometry  # type: ignore[no-any-return]
        if not entity.definition.is_drawn:
            return bare_geometry(entity.definition, self._context.converted.engine)
        return self._context.bvh.geometries_of([entity])[0]

    def faces(self, entity: Entity, matrix: Floats) -> Floats:
        """(N, 3, 3): all that it draws, in world space."""
        geometry = merged(self.geometry(entity))
        corners = (geometry.vertices @ matrix[:3, :3].T + matrix[:3, 3])[geometry.triangles]
        return corners[np.isfinite(corners).all(axis=(1, 2))]

    def of(self, entity: Entity, body: Any, matrix: Floats) -> Shells:
        """In its own space."""
        definition, geometry = entity.definition, self.geometry(entity, body)
        body_type = body.settings.type if definition.settings.physics else "STATIC"
        kind = shape_kind(body.settings, definition, body_type.replace("NO_COLLISION", "STATIC"))
        scale = np.maximum(np.linalg.norm(matrix[:3, :3], axis=0), 1e-9)
        if kind in PRIMITIVES or not (len(geometry.triangles) or geometry.instances):
            return self._primitive(ShapePart(kind, body.settings.radius, geometry), scale)
        solid = self._solid_faces.of(geometry, definition.object)
        octaves = np.log2(scale).round() * (len(geometry.triangles) > 12)
        key = id(solid.bounds), kind, octaves.tobytes()
        if key not in self._cache:
            instances = geometry.unmerged
            count = len(geometry.triangles) + (
                instances.triangle_counts().sum() if instances else 0
            )
            if count > _MOST_DETAILED:
                raise too_detailed(definition.name, count, _MOST_DETAILED)
            whole = self._solid_faces.of(merged(geometry), definition.object)
            vertices, triangles = (
                _hull(whole.vertices)
                if kind == "CONVEX_HULL"
                else (whole.vertices, whole.triangles)
            )
            detail = self._context.converted.settings.agent_radius / 2 / 2**octaves
            cache = self._cache
            watch = weakref.ref(solid.bounds, lambda _: cache.pop(key, None))
            cache[key] = shells_of(vertices, triangles, detail, triangulate), watch
        return self._cache[key][0]

    def _primitive(self, part: ShapePart, scale: Floats) -> Shells:
        bounds, engine = part.geometry.bounds, self._context.converted.engine
        half, centre = np.ptp(bounds, axis=0) / 2 * scale, bounds.mean(axis=0)
        if engine.has_bullet_shapes and part.kind in PRIMITIVES:
            half, centre = np.array(bullet_size(part, tuple(scale), engine)), np.zeros(3)
        radius, height = half[:2].max(), half[2]
        turns = np.linspace(0.0, math.pi / 2, 4)
        if part.kind in ("SPHERE", "CAPSULE"):
            radius = half.max() if part.kind == "SPHERE" else radius
            heights = max(height - radius, 0.0) + radius * np.sin(turns)
            radii, heights = np.tile(radius * np.cos(turns), 2), np.append(heights, -heights)
        else:
            radii, heights = np.array((radius, radius * (part.kind != "CONE"))), (-height, height)
        rings = np.outer(radii, _RING).ravel()
        points = np.column_stack((rings.real, rings.imag, np.repeat(heights, len(_RING))))
        if part.kind == "BOX" or part.kind not in PRIMITIVES:
            points = box_triangles(np.array((-half, half))).reshape(-1, 3)
        vertices, triangles = _hull(points)
        return shells_of(vertices / scale + centre, triangles, np.full(3, 1e-6), triangulate)


def too_detailed(name: str, count: int, limit: int) -> PlaygraphError:
    return PlaygraphError(
        f"Too much collides to work out where agents can walk: over {limit:,} triangles, with "
        f'{count:,} in "{name}". Set its navigation Role to Ignored, or mark a navigation mesh'
    )


def _hull(points: Any) -> tuple[Floats, Ints]:
    points = np.unique(points[np.isfinite(points).all(axis=1)].astype(np.float32), axis=0)
    mesh = bmesh.new()
    bmesh.ops.convex_hull(mesh, input=[mesh.verts.new(each) for each in points.tolist()])
    mesh.verts.index_update()
    triangles = np.array([[v.index for v in face.verts] for face in mesh.faces], np.int64)
    mesh.free()
    triangles = triangles.reshape(-1, 3)
    if len(triangles):
        a, b, c = (points[triangles] - points.mean(axis=0)).transpose(1, 0, 2)
        is_inward = (a * np.cross(b, c)).sum(axis=1) < 0
        triangles[is_inward] = triangles[is_inward, ::-1]
    return points, triangles
