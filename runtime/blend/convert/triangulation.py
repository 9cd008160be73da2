"""The triangles of a mesh whose vertices have moved. How a face is split depends on its shape."""

from typing import Any

import bpy
import numpy as np

from ...core.arrays import Floats32
from .geometry import Geometry, bounds_of
from .temporary_ids import TemporaryIds, is_valid


class Faces:
    """A mesh's faces as arrays, with the geometry that it has at rest."""

    def __init__(self, mesh: Any, rest: Geometry) -> None:
        self.rest = rest
        self.starts = np.empty(len(mesh.polygons), np.int32)
        self.corners = np.empty(len(mesh.loops), np.int32)  # The vertex of each.
        mesh.polygons.foreach_get("loop_start", self.starts)
        mesh.loops.foreach_get("vertex_index", self.corners)
        self.uvs = np.zeros((len(self.corners), 2), np.float32)
        if rest.surface.uvs is not None:
            self.uvs[_triangle_corners(mesh, len(rest.faces))] = rest.surface.uvs


class Triangulator:
    """Has Blender split the faces, in a mesh that no object has, so that nothing is evaluated."""

    def __init__(self) -> None:
        self._temp_ids = TemporaryIds()
        self._meshes: dict[Faces, Any] = {}

    def geometry(self, faces: Faces, vertices: Floats32) -> Geometry:
        posed = faces.rest._replace(vertices=vertices, bounds=bounds_of(vertices))
        if len(faces.starts) == len(posed.triangles):
            return posed
        mesh = self._mesh_of(faces)
        mesh.attributes["position"].data.foreach_set("vector", vertices.ravel())
        mesh.vertices[0].co = vertices[0]  # Unlike the line above, this outdates its triangles.
        corners, surface = _triangle_corners(mesh, len(posed.triangles)), posed.surface
        if surface.uvs is not None:
            surface = surface._replace(uvs=faces.uvs.take(corners, 0))
        return posed._replace(triangles=faces.corners.take(corners), surface=surface)

    def free_proxies(self) -> None:
        self._meshes = {}
        self._temp_ids.clear()

    def _mesh_of(self, faces: Faces) -> Any:
        if faces not in self._meshes or not is_valid(self._meshes[faces]):
            mesh = self._meshes[faces] = self._temp_ids.own(bpy.data.meshes.new("~Playgraph Faces"))
            mesh.vertices.add(len(faces.rest.vertices))
            mesh.loops.add(len(faces.corners))
            mesh.polygons.add(len(faces.starts))
            mesh.loops.foreach_set("vertex_index", faces.corners)
            mesh.polygons.foreach_set("loop_start", faces.starts)
            mesh.update(calc_edges=True)
        return self._meshes[faces]


def _triangle_corners(mesh: Any, count: int) -> Any:
    corners = np.empty((count, 3), np.uint32)  # Any other type is read number by number.
    mesh.loop_triangles.foreach_get("loops", corners.ravel())
    return corners
