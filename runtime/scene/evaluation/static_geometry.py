"""The shapes and mounts that never change, evaluated once."""

import functools
from collections.abc import Collection
from typing import Any, NamedTuple

import bpy
import numpy as np

from ...blend.convert.dependencies import has_nodes
from ...blend.convert.geometry import Geometry, mesh_geometry
from ...blend.convert.instanced import evaluated_geometry
from ...blend.convert.object_def import Mount, ObjectDef
from ...blend.convert.scene import ConvertedScene
from ...blend.convert.temporary_ids import TemporaryIds
from ...core.arrays import Floats
from ..copies.parenting import mounted_probe, reset_basis
from ..copies.temporary_scenes import evaluation_scene, set_frame

_PLAIN_MODIFIERS = {
    "ARRAY", "BEVEL", "DECIMATE", "EDGE_SPLIT", "MIRROR", "REMESH", "SCREW", "SIMPLE_DEFORM",
    "SMOOTH", "SOLIDIFY", "SUBSURF", "TRIANGULATE", "WEIGHTED_NORMAL", "WELD", "WIREFRAME",
}  # fmt: skip


class StaticGeometry(NamedTuple):
    geometry: dict[ObjectDef, Geometry]  # Objects with the same shape have the very same Geometry.
    anchors: dict[ObjectDef, Floats]  # By child.


def evaluate_static(
    converted: ConvertedScene, definitions: Collection[ObjectDef]
) -> StaticGeometry:
    keys = {each: shape_key(each) for each in definitions if each.is_drawn and not each.deforms}
    shapes: dict[Any, Geometry] = {}
    modified: dict[Any, ObjectDef] = {}
    for definition, key in keys.items():
        if key not in shapes and key not in modified:
            if is_bare_mesh(definition):
                shapes[key] = mesh_geometry(definition.object.data)
            else:
                modified[key] = definition
    mounts = {
        each: (each.parent, each.mount)
        for each in definitions
        if each.parent and each.mount and not each.parent.moves_mount(each.mount)
    }
    anchors: dict[ObjectDef, Floats] = {}
    if modified or mounts:
        temp_ids = TemporaryIds()
        try:
            found, anchors = _evaluate(converted, temp_ids, list(modified.values()), mounts)
        finally:
            temp_ids.clear()
        shapes |= zip(modified, _merge_equal(found), strict=True)
    return StaticGeometry({definition: shapes[key] for definition, key in keys.items()}, anchors)


def is_bare_mesh(definition: ObjectDef, mesh: Any = None) -> bool:
    obj, data = definition.object, mesh or definition.object.data
    return definition.type == "MESH" and not (obj.modifiers or data.shape_keys or data.is_editmode)


def shape_key(definition: ObjectDef, mesh: Any = None) -> Any:
    """Equal for objects that are sure to have the same shape. `mesh` is in place of its own."""
    obj, data = definition.object, mesh or definition.object.data
    stack = [_settings_of(modifier) for modifier in obj.modifiers]
    return (data, obj) if None in stack or obj.show_only_shape_key or not data else (data, *stack)


def loose_copy(temp_ids: TemporaryIds, obj: Any) -> Any:
    """At the origin, with nothing to move or hide it."""
    copy = temp_ids.copy(obj)
    copy.animation_data_clear()
    copy.constraints.clear()
    copy.parent, copy.hide_viewport = None, False
    reset_basis(copy)
    return copy


def _settings_of(modifier: Any) -> tuple[Any, ...] | None:
    """None if the modifier may hold more than its plain properties show."""
    if modifier.type not in _PLAIN_MODIFIERS or getattr(modifier, "profile_type", "") == "CUSTOM":
        return None
    values = (getattr(modifier, name) for name in _setting_names(modifier.bl_rna.identifier))
    return modifier.type, *(tuple(each) if hasattr(each, "__len__") else each for each in values)


@functools.cache
def _setting_names(kind: str) -> list[str]:
    settings = getattr(bpy.types, kind).bl_rna.properties
    return [
        each.identifier for each in settings if not each.is_readonly and each.identifier != "name"
    ]


def _evaluate(
    converted: ConvertedScene,
    temp_ids: TemporaryIds,
    modified: list[ObjectDef],
    mounts: dict[ObjectDef, tuple[ObjectDef, Mount]],
) -> tuple[list[Geometry], dict[ObjectDef, Floats]]:
    scene = evaluation_scene(temp_ids, converted.scene)
    link = scene.collection.objects.link
    at_origin: dict[Any, Any] = {}

    def copy_at_origin(definition: ObjectDef) -> Any:
        key = shape_key(definition)
        if key not in at_origin:
            at_origin[key] = loose_copy(temp_ids, definition.object)
            link(at_origin[key])
        return at_origin[key]

    objects = []
    for definition in modified:
        # Linking an original is far cheaper than copying it, if Blender is sure to evaluate it.
        obj = definition.object
        # Nor may its children's instances pass for those of its modifiers.
        is_unfit = obj.hide_viewport or obj.rigid_body or definition.instancing
        if is_unfit or (definition.animation and has_nodes(obj)):
            obj = copy_at_origin(definition)
        else:
            link(obj)
        objects.append(obj)
    probes = {}
    for parent, mount in mounts.values():
        if (shape_key(parent), mount) not in probes:
            probe = mounted_probe(temp_ids, copy_at_origin(parent), mount.settings)
            probes[shape_key(parent), mount] = probe
            link(probe)

    set_frame(scene, converted.scene.frame_start)
    depsgraph = scene.view_layers[0].depsgraph
    geometry = evaluated_geometry(objects, depsgraph)
    anchors = {
        child: np.array(probes[shape_key(parent), mount].evaluated_get(depsgraph).matrix_world)
        for child, (parent, mount) in mounts.items()
    }
    return [geometry[obj] for obj in objects], anchors


def _merge_equal(shapes: list[Geometry]) -> list[Geometry]:
    """Copies of an object with modifiers evaluate alike, and can share one tree of triangles."""
    distinct: dict[Any, Geometry] = {}
    return [distinct.setdefault(shape.fingerprint(), shape) for shape in shapes]
