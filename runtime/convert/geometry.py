"""An object's triangles and bounds, as arrays."""

from collections import defaultdict
from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Floats, Floats32, Ints
from ..errors import LoadError
from .surface import Surface, joined, surface_of

MESH_TYPES = {"MESH", "CURVE", "SURFACE", "FONT", "META"}
# Drawn and culled, but with no surface for a ray to hit, in Blender too.
BOXED_TYPES = {"CURVES", "POINTCLOUD", "VOLUME", "GPENCIL", "GREASEPENCIL"}
# What Geometry Nodes or particles instance is merged into the object up to this many triangles,
# about 200 MB with its tree. Beyond that the instances count towards the bounds alone.
_MOST_INSTANCED_TRIANGLES = 2_000_000


class Geometry(NamedTuple):
    vertices: Floats32
    triangles: Ints
    faces: Ints  # The polygon that each triangle is part of.
    bounds: Floats
    surface: Surface
    is_whole: bool = True  # False if instances were left out of the triangles.

    def fingerprint(self) -> tuple[Any, ...]:
        return *(array.tobytes() for array in self[:4]), *self.surface.fingerprint()


def mesh_geometry(mesh: Any) -> Geometry:
    vertices = np.empty((len(mesh.vertices), 3), np.float32)
    if len(vertices):
        if (positions := mesh.attributes.get("position")) is None:
            raise LoadError(f'The mesh "{mesh.name}" is damaged: its vertices have no positions')
        positions.data.foreach_get("vector", vertices.ravel())
    triangles = np.empty((len(mesh.loop_triangles), 3), np.int32)
    mesh.loop_triangles.foreach_get("vertices", triangles.ravel())
    if len(triangles) and not 0 <= triangles.min() <= triangles.max() < len(vertices):
        raise LoadError(f'The mesh "{mesh.name}" is damaged: a face uses a vertex that it lacks')
    faces = np.empty(len(triangles), np.int32)
    mesh.loop_triangle_polygons.foreach_get("value", faces)
    return Geometry(vertices, triangles, faces, _bounds(vertices), surface_of(mesh, faces))


def evaluated_geometry(objects: Collection[Any], depsgraph: Any) -> dict[Any, Geometry]:
    """With modifiers applied, and with whatever those instance."""
    found = {obj: _own_geometry(obj.evaluated_get(depsgraph)) for obj in objects}
    instancers = {obj for obj in objects if makes_instances(obj)}
    for obj, pieces in _instances(instancers, depsgraph).items():
        world = np.array(obj.evaluated_get(depsgraph).matrix_world, np.float64)
        found[obj] = _merged(found[obj], pieces, np.linalg.pinv(world).astype(np.float64))
    return found


def makes_instances(obj: Any) -> bool:
    return any(each.type in ("NODES", "PARTICLE_SYSTEM") for each in obj.modifiers)


def _own_geometry(evaluated: Any) -> Geometry:
    if evaluated.type not in MESH_TYPES:
        return box_geometry(np.array(evaluated.bound_box, np.float32))
    mesh = evaluated.to_mesh()
    try:
        return mesh_geometry(mesh) if mesh else box_geometry(np.zeros((0, 3), np.float32))
    finally:
        evaluated.to_mesh_clear()


def _instances(instancers: set[Any], depsgraph: Any) -> dict[Any, list[tuple[Geometry, Any]]]:
    pieces = defaultdict(list)
    shapes: dict[int, Geometry] = {}
    for instance in depsgraph.object_instances if instancers else ():
        obj = instance.object
        if instance.is_instance and instance.parent.original in instancers and obj.data:
            key = obj.data.as_pointer()
            if key not in shapes and obj.type == "MESH":
                shapes[key] = mesh_geometry(obj.data)
            elif key not in shapes and obj.type in BOXED_TYPES:
                shapes[key] = box_geometry(np.array(obj.bound_box, np.float32))
            if key in shapes:
                pieces[instance.parent.original].append((shapes[key], instance.matrix_world.copy()))
    return pieces


def _merged(own: Geometry, pieces: list[tuple[Geometry, Any]], to_local: Floats) -> Geometry:
    shapes = [shape for shape, _ in pieces]
    matrices = to_local @ np.array([matrix for _, matrix in pieces], np.float64)
    boxes = np.array([shape.bounds for shape in shapes])
    centres = np.einsum("nij,nj->ni", matrices[:, :3, :3], boxes.mean(axis=1)) + matrices[:, :3, 3]
    reach = np.einsum("nij,nj->ni", np.abs(matrices[:, :3, :3]), (boxes[:, 1] - boxes[:, 0]) / 2)
    bounds = _bounds(np.concatenate((own.bounds, centres - reach, centres + reach)))
    if sum(len(shape.triangles) for shape in shapes) > _MOST_INSTANCED_TRIANGLES:
        return own._replace(bounds=bounds, is_whole=False)
    vertices, triangles, faces = [own.vertices], [own.triangles], [own.faces]
    first, surfaces = len(own.vertices), [own.surface]
    mirrors: dict[int, Surface] = {}
    for shape, matrix in zip(shapes, matrices, strict=True):
        vertices.append((shape.vertices @ matrix[:3, :3].T + matrix[:3, 3]).astype(np.float32))
        mirrored = np.linalg.det(matrix) < 0.0
        triangles.append((shape.triangles[:, ::-1] if mirrored else shape.triangles) + first)
        faces.append(shape.faces)
        surface = shape.surface
        if mirrored and surface.uvs is not None:
            surface = mirrors.setdefault(id(surface), surface._replace(uvs=surface.uvs[:, ::-1]))
        surfaces.append(surface)
        first += len(shape.vertices)
    surface = joined(surfaces, [len(each) for each in faces])
    return Geometry(
        np.concatenate(vertices), np.concatenate(triangles), np.concatenate(faces), bounds, surface
    )


def box_geometry(corners: Floats32) -> Geometry:
    none = np.zeros((0, 3), np.int32)
    return Geometry(corners[:0], none, none[:, 0], _bounds(corners), Surface())


def _bounds(points: Any) -> Floats:
    if not np.isfinite(points).all():
        points = points[np.isfinite(points).all(axis=1)]
    if not len(points):
        return np.zeros((2, 3))
    columns = np.ascontiguousarray(points.T)  # Ten times faster to reduce than rows of three.
    return np.array([columns.min(axis=1), columns.max(axis=1)], np.float64)
