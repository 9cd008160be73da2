"""An object's triangles and bounds, as arrays."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from ...core.arrays import Floats, Floats32, Ints
from ...core.errors import LoadError
from ...core.maths.matrices import transformed_boxes
from .surface import Surface, surface_of

MESH_TYPES = {"MESH", "CURVE", "SURFACE", "FONT", "META"}
# Drawn and culled, but with no surface for a ray to hit, in Blender too.
BOXED_TYPES = {"CURVES", "POINTCLOUD", "VOLUME", "GPENCIL", "GREASEPENCIL"}


class Geometry(NamedTuple):
    """A shape: its triangles, bounds and surface, in the object's space."""

    vertices: Floats32
    triangles: Ints
    faces: Ints  # The polygon that each triangle is part of.
    bounds: Floats
    surface: Surface
    instances: Instances | None = None  # They count towards `bounds`.

    def fingerprint(self) -> tuple[Any, ...]:
        if instances := self.instances:
            shapes = (each.fingerprint() for each in (instances.own, *instances.shapes))
            return *shapes, instances.which.tobytes(), instances.matrices.tobytes()
        return *(array.tobytes() for array in self[:4]), *self.surface.fingerprint()

    @property
    def unmerged(self) -> Instances | None:
        """Its instances, unless they have been merged into its triangles."""
        instances = self.instances
        return instances if instances and self.triangles is instances.own.triangles else None


class Instances(NamedTuple):
    """What an object's Geometry Nodes or particles instance."""

    own: Geometry  # The object without them.
    shapes: tuple[Geometry, ...]
    which: Ints  # (N,), into `shapes`.
    matrices: Floats  # (N, 4, 4), in the object's space.

    def triangle_counts(self) -> Ints:
        return np.array([len(each.triangles) for each in self.shapes])[self.which]

    def boxes(self) -> Floats:
        """The instances' bounding boxes (N, 2, 3), in the object's space."""
        bounds = np.array([each.bounds for each in self.shapes])
        return transformed_boxes(self.matrices, bounds[self.which])


def mesh_geometry(mesh: Any) -> Geometry:
    vertices = np.empty((len(mesh.vertices), 3), np.float32)
    if len(vertices):
        if (positions := mesh.attributes.get("position")) is None:
            raise LoadError(f'The mesh "{mesh.name}" is damaged: its vertices have no positions')
        positions.data.foreach_get("vector", vertices.ravel())
    triangles = np.empty((len(mesh.loop_triangles), 3), np.int32)
    if len(triangles) and next(iter(mesh.loop_triangles), None) is None:
        raise LoadError(f'The mesh "{mesh.name}" is damaged: its faces have no vertices')
    mesh.loop_triangles.foreach_get("vertices", triangles.ravel())
    if len(triangles) and not 0 <= triangles.min() <= triangles.max() < len(vertices):
        raise LoadError(f'The mesh "{mesh.name}" is damaged: a face uses a vertex that it lacks')
    faces = np.empty(len(triangles), np.int32)
    mesh.loop_triangle_polygons.foreach_get("value", faces)
    return Geometry(vertices, triangles, faces, bounds_of(vertices), surface_of(mesh, faces))


def is_emitter(modifier: Any) -> bool:
    """Whether it is a particle system other than hair. Blender is never asked to play one."""
    is_system = modifier.type == "PARTICLE_SYSTEM"
    return bool(is_system and modifier.particle_system.settings.type != "HAIR")


def shaping_modifiers(obj: Any) -> list[Any]:
    return [each for each in obj.modifiers if not is_emitter(each)]


def makes_instances(obj: Any) -> bool:
    return any(each.type in ("NODES", "PARTICLE_SYSTEM") for each in shaping_modifiers(obj))


def own_geometry(evaluated: Any) -> Geometry:
    """An object's shape with its modifiers applied, but without what those instance."""
    if evaluated.type not in MESH_TYPES:
        return box_geometry(np.array(evaluated.bound_box, np.float32))
    mesh = evaluated.to_mesh()
    try:
        return mesh_geometry(mesh) if mesh else box_geometry(np.zeros((0, 3), np.float32))
    finally:
        evaluated.to_mesh_clear()


def box_geometry(corners: Floats32) -> Geometry:
    none = np.zeros((0, 3), np.int32)
    return Geometry(corners[:0], none, none[:, 0], bounds_of(corners), Surface())


def bounds_of(points: Any) -> Floats:
    if not np.isfinite(points).all():
        points = points[np.isfinite(points).all(axis=1)]
    if not len(points):
        return np.zeros((2, 3))
    columns = np.ascontiguousarray(points.T)  # Ten times faster to reduce than rows of three.
    return np.array([columns.min(axis=1), columns.max(axis=1)], np.float64)
