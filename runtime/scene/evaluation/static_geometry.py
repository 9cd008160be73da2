"""The geometry and the attachment points that never change, evaluated once."""

import functools
from collections.abc import Collection
from typing import Any, NamedTuple

import bpy
import numpy as np

from ...blend.convert.dependencies import has_nodes
from ...blend.convert.geometry import Geometry, is_emitter, mesh_geometry, shaping_modifiers
from ...blend.convert.instanced import evaluated_geometry
from ...blend.convert.object_def import Mount, ObjectDef, with_inputs
from ...blend.convert.scene import ConvertedScene
from ...blend.convert.temporary_ids import TemporaryIds
from ...core.arrays import Floats
from ..copies.parenting import attached_probe, reset_basis
from ..copies.temporary_scenes import set_frame, throwaway_scene

_PLAIN_MODIFIERS = {
    "ARRAY", "BEVEL", "DECIMATE", "EDGE_SPLIT", "MIRROR", "REMESH", "SCREW", "SIMPLE_DEFORM",
    "SMOOTH", "SOLIDIFY", "SUBSURF", "TRIANGULATE", "WEIGHTED_NORMAL", "WELD", "WIREFRAME",
}  # fmt: skip


class StaticData(NamedTuple):
    """What Blender has to evaluate only once."""

    geometry: dict[ObjectDef, Geometry]  # Objects with the same shape have the very same Geometry.
    anchors: dict[ObjectDef, Floats]  # By child.


def evaluate_static(converted: ConvertedScene, definitions: Collection[ObjectDef]) -> StaticData:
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
        emits = any(each.emits for each in converted.definitions.values())
        found, anchors = _evaluate(converted.scene, list(modified.values()), mounts, emits)
        shapes |= zip(modified, _merge_equal(found), strict=True)
    return StaticData({definition: shapes[key] for definition, key in keys.items()}, anchors)


def is_bare_mesh(definition: ObjectDef, mesh: Any = None) -> bool:
    obj, data = definition.object, mesh or definition.object.data
    is_modified = shaping_modifiers(obj) if definition.emits else obj.modifiers
    return definition.type == "MESH" and not (is_modified or data.shape_keys or data.is_editmode)


def shape_key(definition: ObjectDef, mesh: Any = None) -> Any:
    """A key that is equal for objects sure to have the same shape. `mesh` replaces its own."""
    obj, data = definition.object, mesh or definition.object.data
    stack = [modifier_settings(modifier) for modifier in shaping_modifiers(obj)]
    return (data, obj) if None in stack or obj.show_only_shape_key or not data else (data, *stack)


def isolated_copy(temp_ids: TemporaryIds, obj: Any) -> Any:
    """A copy at the origin, with nothing to move or hide it, and no emitted particles."""
    copy = temp_ids.copy(obj)
    copy.animation_data_clear()
    copy.constraints.clear()
    for modifier in list(filter(is_emitter, copy.modifiers)):
        copy.modifiers.remove(modifier)
    copy.parent, copy.hide_viewport = None, False
    reset_basis(copy)
    return copy


def modifier_settings(modifier: Any) -> tuple[Any, ...] | None:
    """A modifier's settings, or None if it may hold more than its plain properties show."""
    if modifier.type not in _PLAIN_MODIFIERS or getattr(modifier, "profile_type", "") == "CUSTOM":
        return None
    values = (getattr(modifier, name) for name in _setting_names(modifier.bl_rna.identifier))
    return modifier.type, *(tuple(each) if hasattr(each, "__len__") else each for each in values)


@functools.cache
def _setting_names(kind: str) -> list[str]:
    writable = (each for each in getattr(bpy.types, kind).bl_rna.properties if not each.is_readonly)
    return [each.identifier for each in writable if each.identifier != "name"]


def _evaluate(
    like: Any,
    modified: list[ObjectDef],
    mounts: dict[ObjectDef, tuple[ObjectDef, Mount]],
    has_emitters: bool,
) -> tuple[list[Geometry], dict[ObjectDef, Floats]]:
    at_origin: dict[Any, Any] = {}

    def copy_at_origin(definition: ObjectDef) -> Any:
        if (key := shape_key(definition)) not in at_origin:
            at_origin[key] = isolated_copy(temp_ids, definition.object)
            link(at_origin[key])
        return at_origin[key]

    with throwaway_scene(like) as (scene, temp_ids):
        link, objects, probes = scene.collection.objects.link, [], {}
        for definition in modified:
            # Linking an original is far cheaper than copying it, if Blender is sure to evaluate it.
            obj = definition.object
            # Nor may its children's instances pass for those of its modifiers.
            is_unfit = obj.hide_viewport or obj.rigid_body or definition.instancing
            # Nor may it bring in an emitter, whose cache Blender would then clear.
            is_unfit = is_unfit or (has_emitters and _needs_emitter(definition))
            if is_unfit or (definition.animation and has_nodes(obj)):
                obj = copy_at_origin(definition)
            else:
                link(obj)
            objects.append(obj)
        for parent, mount in mounts.values():
            if (key := (shape_key(parent), mount)) not in probes:
                probes[key] = attached_probe(temp_ids, copy_at_origin(parent), mount)
                link(probes[key])

        set_frame(scene, like.frame_start)
        depsgraph = scene.view_layers[0].depsgraph
        geometry = evaluated_geometry(objects, depsgraph)
        anchors = {
            child: np.array(probes[shape_key(parent), mount].evaluated_get(depsgraph).matrix_world)
            for child, (parent, mount) in mounts.items()
        }
        return [geometry[obj] for obj in objects], anchors


def _needs_emitter(definition: ObjectDef) -> bool:
    return any(each.emits for each in with_inputs([definition]))


def _merge_equal(shapes: list[Geometry]) -> list[Geometry]:
    """Equal geometries as one object, so that copies with modifiers share a triangle BVH."""
    distinct: dict[Any, Geometry] = {}
    return [distinct.setdefault(shape.fingerprint(), shape) for shape in shapes]
