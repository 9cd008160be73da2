"""One collision shape of an old engine's game, where it is now, and the exact tests against it."""

from __future__ import annotations

import math
from functools import cached_property
from typing import Any

import bmesh
import numpy as np
from mathutils.bvhtree import BVHTree

from ...blend.convert.collision_shapes import PRIMITIVES, ShapePart, bullet_size
from ...blend.convert.geometry import Geometry
from ...blend.settings import Engine
from ...core.arrays import Floats
from ...core.maths import convex

FLAT = 1e-6  # Half the thickness that a flat shape is given.
_THIN = 1e-4  # As a share of its width.
_MOST_TREES = 64  # Of one mesh. An animated scale asks for another in every tick.


class ShapeMesh:
    """What rays need of some geometry, made when the first reaches it."""

    def __init__(self, geometry: Geometry) -> None:
        self.geometry = geometry
        self._trees: dict[tuple[float, ...], Any] = {}

    def tree(self, stretch: tuple[float, ...] = (1.0, 1.0, 1.0)) -> Any:
        """The tree of its triangles, scaled so. Which is the nearest depends on that."""
        if stretch not in self._trees:
            if len(self._trees) >= _MOST_TREES:
                self._trees.popitem()
            vertices, triangles = self.geometry.vertices * stretch, self.geometry.triangles
            self._trees[stretch] = BVHTree.FromPolygons(vertices.tolist(), triangles.tolist())
        return self._trees[stretch]

    @cached_property
    def planes(self) -> Floats:
        """Those of its convex hull. Each touches it, even if it came from a sliver of a face."""
        points = self.geometry.vertices.astype(np.float64)
        centred = points - points.mean(axis=0)
        axes = np.linalg.eigh(centred.T @ centred)[1].T
        spans = np.ptp(centred @ axes.T, axis=0)
        if spans[0] < _THIN * spans[2]:  # A flat hull would have no sides.
            centred = np.concatenate((centred, centred + axes[0] * spans[2]))
        mesh = bmesh.new()
        bmesh.ops.convex_hull(mesh, input=[mesh.verts.new(each) for each in centred.tolist()])
        mesh.normal_update()
        normals = np.array([*(face.normal[:] for face in mesh.faces), *axes, *-axes])
        mesh.free()
        return np.column_stack((normals, [(points @ each).max() + FLAT for each in normals]))


class PlacedShape:
    """A shape with a matrix. A primitive's own space has no scale, since its size has that."""

    def __init__(self, part: ShapePart, mesh: ShapeMesh, world: Floats, engine: Engine) -> None:
        """Raises `LinAlgError` if it has been scaled to a line or a point."""
        self.kind, self.mesh, self.bounds = part.kind, mesh, part.geometry.bounds
        self.matrix = world.copy() if part.matrix is None else world @ part.matrix
        self.origin, linear = self.matrix[:3, 3], self.matrix[:3, :3]
        for axis in np.flatnonzero(~linear.any(axis=0)).tolist():
            normal = np.cross(linear[:, axis - 1], linear[:, axis - 2])
            linear[:, axis] = normal * (FLAT / (math.hypot(*normal) or 1.0))
        self._to_local = np.linalg.inv(linear)
        if part.kind in PRIMITIVES:
            u, v, w = scale = np.linalg.norm(linear, axis=0).tolist()
            x, y, z = (max(each, FLAT) for each in bullet_size(part, (u, v, w), engine))
            self._size, self.bounds = (x, y, z), np.array([(-x, -y, -z), (x, y, z)])
            self._to_local *= np.array(scale)[:, None]
            linear /= scale

    def local(self, point: Any) -> Any:
        return self._to_local @ (point - self.origin)

    def ray_cast(self, origin: Floats, direction: Floats) -> tuple[float, Floats, int] | None:
        """The distance, the face's normal at any length, and the triangle or -1."""
        start, ahead = self.local(origin).tolist(), (self._to_local @ direction).tolist()
        if self.kind == "MESH":
            _, normal, triangle, distance = self.mesh.tree().ray_cast(start, ahead)
            if normal is None:
                return None
            return distance / math.hypot(*ahead), normal[:] @ self._to_local, triangle
        if self.kind == "CONVEX_HULL":
            found = convex.enter_planes(self.mesh.planes, start, ahead)
        else:
            found = convex.enter_primitive(self.kind, self._size, start, ahead)
        return found and (found[0], found[1] @ self._to_local, -1)

    def distance(self, point: Floats) -> float:
        """From a point to it, if it is farther than its box: at least 0."""
        x, y, z = local = self.local(point).tolist()
        if self.kind == "MESH":
            scale = np.linalg.norm(self.matrix[:3, :3], axis=0)
            stretch = (scale / scale.max()).round(4)
            gap = self.mesh.tree(tuple(stretch.tolist())).find_nearest(stretch * local)[3]
            return math.inf if gap is None else float(gap * scale.max())
        if self.kind == "CONVEX_HULL":
            planes = self.mesh.planes[self.mesh.planes[:, :3].any(axis=1)]
            scales = np.linalg.norm(planes[:, :3] @ self._to_local, axis=1)
            return max(float(((planes[:, :3] @ local - planes[:, 3]) / scales).max()), 0.0)
        radius, _, height = self._size
        if self.kind in ("SPHERE", "CAPSULE"):
            return max(math.hypot(x, y, max(abs(z) - height + radius, 0.0)) - radius, 0.0)
        return 0.0 if self.kind == "BOX" else max(math.hypot(x, y) - radius, 0.0)
