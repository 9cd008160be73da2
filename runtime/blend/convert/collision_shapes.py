"""What a collision shape is made of, for physics and for the rays that hit such shapes."""

import weakref
from typing import Any, NamedTuple

import bpy
import numpy as np

from ...core.arrays import Floats
from ...core.maths.scalar_rotation import Triple
from ..settings import Engine, PhysicsSettings
from .geometry import Geometry, bounds_of, box_geometry
from .object_def import ObjectDef

PRIMITIVES = ("BOX", "SPHERE", "CAPSULE", "CYLINDER", "CONE")


class ShapePart(NamedTuple):
    """One shape of a body."""

    kind: str
    radius: float  # Of a sphere, or 0 to fit it.
    geometry: Geometry
    matrix: Floats | None = None  # (4, 4), in the body's space, if it is not at its origin.


def shape_kind(own: PhysicsSettings, definition: ObjectDef, body_type: str) -> str:
    """The kind of an object's own shape, in a body of that type."""
    return _default_shape(definition, body_type) if own.shape in ("AUTO", "COMPOUND") else own.shape


def _default_shape(definition: ObjectDef, body_type: str) -> str:
    if body_type == "CHARACTER":
        return "CAPSULE"
    if not definition.is_drawn:
        is_round = definition.type != "EMPTY" or definition.object.empty_display_type != "CUBE"
        return "SPHERE" if is_round else "BOX"
    return "MESH" if body_type == "STATIC" else "CONVEX_HULL"


def bullet_size(part: ShapePart, scale: Triple, engine: Engine) -> Triple:
    """A primitive's half extents as Bullet scaled them, for a scale with no sign."""
    (x, y, z), (u, v, w) = (np.ptp(part.geometry.bounds, axis=0) / 2).tolist(), scale
    radius = max(x, y)
    if part.kind == "BOX":
        return x * u, y * v, z * w
    if part.kind == "SPHERE":
        radius = (part.radius or max(radius, z)) * u
        return radius, radius, radius
    if part.kind == "CAPSULE":
        height = z * w if engine.scales_whole_capsule else (z - radius) * w + radius * v
        return radius * v, radius * v, max(height, radius * v)
    radius *= u if part.kind == "CYLINDER" else (u + v) / 2
    return radius, radius, z * w


def bare_geometry(definition: ObjectDef, engine: Engine) -> Geometry:
    """The box that a shape is fitted to, for an object that draws nothing."""
    obj, half = definition.object, 0.5
    if engine.has_bullet_shapes:
        bones = obj.pose.bones if obj.pose else ()
        ends = [end[:] for bone in bones for end in (bone.head, bone.tail)]
        return box_geometry(np.array(ends or [(-1.0,) * 3, (1.0,) * 3], np.float32))
    if definition.type == "EMPTY":
        half = obj.empty_display_size
    return box_geometry(np.array([[-half] * 3, [half] * 3], np.float32))


class SolidFaces:
    """Leaves the faces whose material has Physics off out of geometry."""

    def __init__(self) -> None:
        self._names: set[str] = set()
        self._count = -1  # Of materials. A library brings more.
        self._parts: dict[Any, tuple[Geometry, Any]] = {}

    def passable(self) -> set[str]:
        """The names of the materials that have Physics off."""
        if self._count != len(materials := bpy.data.materials):
            self._count = len(materials)
            self._names = {each.name for each in materials if not _is_solid(each)}
        return self._names

    def are_all(self, obj: Any) -> bool:
        """Whether all of an object's materials are solid."""
        names = self.passable()
        return not (names and any(each.name in names for each in obj.material_slots))

    def of(self, geometry: Geometry, obj: Any) -> Geometry:
        """The solid part. It is the same object for as long as the geometry lives."""
        if not ((names := self.passable()) and len(geometry.triangles)):
            return geometry
        surface = geometry.surface
        slots = range(len(surface.materials))
        is_solid = tuple(surface.material_in(each, obj) not in names for each in slots)
        if all(is_solid):
            return geometry
        parts, key = self._parts, (id(geometry.bounds), is_solid)
        if key not in parts:
            watch = weakref.ref(geometry.bounds, lambda _: parts.pop(key, None))
            parts[key] = _with_slots(geometry, np.array(is_solid)), watch
        return parts[key][0]


def _is_solid(material: Any) -> bool:
    is_set = "playgraph" in material.bl_rna.properties and material.is_property_set("playgraph")
    return not is_set or bool(material.playgraph.is_solid)


def _with_slots(geometry: Geometry, is_kept: Any) -> Geometry:
    uvs, slots = geometry.surface[:2]
    slots = np.zeros(len(geometry.triangles), np.int32) if slots is None else slots
    rows = np.flatnonzero(is_kept[slots])
    used, corners = np.unique(geometry.triangles[rows], return_inverse=True)
    surface = geometry.surface._replace(uvs=None if uvs is None else uvs[rows], slots=slots[rows])
    vertices, triangles = geometry.vertices[used], corners.reshape(-1, 3).astype(np.int32)
    return Geometry(vertices, triangles, geometry.faces[rows], bounds_of(vertices), surface)
