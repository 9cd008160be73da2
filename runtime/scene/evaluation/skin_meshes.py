"""Gives each skin its mesh, once. Blender applies the modifiers that come before the armature."""

import weakref
from collections.abc import Iterable
from typing import Any

import numpy as np

from ...blend.convert.object_def import ObjectDef
from ...blend.convert.skin_mesh import (
    SkinMesh,
    VertexGroups,
    changes_seam,
    read_points,
    read_shape_keys,
)
from ...blend.convert.skin_reach import SkinReach, read_reach
from ...blend.convert.skins import SkinDef, first_nonlinear, growth_of
from ...blend.convert.temporary_ids import TemporaryIds
from ...core.arrays import Floats32
from ...core.pose.skin import ShapeKeys
from ..copies.id_copies import clear_shape_keys
from ..copies.temporary_scenes import set_frame, throwaway_scene
from .static_geometry import isolated_copy, modifier_settings


class SkinMeshes:
    """Reads skins' meshes, and shares the equal ones for as long as a definition has them."""

    def __init__(self, scene: Any) -> None:
        self._scene = scene
        self._distinct = weakref.WeakValueDictionary[Any, SkinMesh]()

    def read(self, definitions: Iterable[ObjectDef]) -> None:
        alike: dict[Any, list[tuple[Any, SkinDef]]] = {}
        for definition in definitions:
            if (skin := definition.skin) and skin.deformers and not (skin.mesh or skin.reach):
                obj = definition.object
                stack = (modifier_settings(obj.modifiers[name]) or obj for name in skin.earlier)
                rig = skin.armature.object.data, _bone_names(skin), skin.binding
                alike.setdefault((obj.data, rig, *stack), []).append((obj, skin))
        modified = []
        for users in alike.values():
            obj, skin = users[0]
            if not skin.earlier:
                self._give(users, obj.data)
            elif obj.data.shape_keys:
                self._read_keyed(users)
            else:
                modified.append(users)
        if modified:
            self._read_modified(modified)

    def _read_modified(self, modified: list[list[tuple[Any, SkinDef]]]) -> None:
        with throwaway_scene(self._scene) as (scene, temp_ids):
            copies = [before_armature(scene, temp_ids, *users[0]) for users in modified]
            set_frame(scene, self._scene.frame_start)
            for copy, users in zip(copies, modified, strict=True):
                self._give(users, copy.evaluated_get(scene.view_layers[0].depsgraph).data)

    def _read_keyed(self, users: list[tuple[Any, SkinDef]]) -> None:
        """If the earlier modifiers are linear, each shape key can go through them alone."""
        obj, first = users[0]
        vertices, keys = read_shape_keys(obj, obj.data, VertexGroups(obj, obj.data))
        earlier = [obj.modifiers[name] for name in first.earlier]
        is_linear = not first_nonlinear(earlier)
        if is_linear and changes_seam(modifier := earlier[0], vertices, keys):
            is_linear = False
            for _, skin in users:
                skin.obstacles += [f'its shape keys can change what "{modifier.name}" merges']
        if not is_linear:
            self._give(users, obj.data)
            return
        with throwaway_scene(self._scene) as (scene, temp_ids):
            copy = before_armature(scene, temp_ids, obj, first)
            copy.data = temp_ids.copy(obj.data)
            clear_shape_keys(copy)

            def modified(points: Floats32) -> Any:
                copy.data.vertices.foreach_set("co", points.ravel())
                copy.data.update()
                set_frame(scene, self._scene.frame_start)
                return copy.evaluated_get(scene.view_layers[0].depsgraph).data

            rest = read_points(modified(vertices).vertices)
            offsets = np.zeros((len(keys.offsets), *rest.shape), np.float32)
            for row, limits in enumerate(keys.ranges.tolist()):
                points, weight = vertices.copy(), max(limits, key=abs)
                points[keys.rows] += weight * keys.offsets[row]
                offsets[row] = (read_points(modified(points).vertices) - rest) / weight
            self._give(users, modified(vertices), ShapeKeys.of(offsets, keys.ranges))

    def _give(
        self, users: list[tuple[Any, SkinDef]], data: Any, keys: ShapeKeys | None = None
    ) -> None:
        if wanted := [skin for _, skin in users if not skin.obstacles]:
            bones = wanted[0].armature.object.data.bones
            ordered = [bones[name] for name in _bone_names(wanted[0])]
            mesh = SkinMesh(users[0][0], data, ordered, wanted[0].binding, keys)
            for skin in wanted:
                skin.obstacles += mesh.obstacles
                if not mesh.obstacles:
                    skin.mesh = mesh = self._distinct.setdefault(mesh.fingerprint, mesh)
        reaches: dict[Any, SkinReach | None] = {}
        for obj, skin in users:
            if skin.obstacles and skin.growth:
                if (key := tuple(each.key() for each in skin.deformers)) not in reaches:
                    reaches[key] = _reach(obj, skin, data, keys)
                skin.reach = reaches[key]
            if not (skin.mesh or skin.reach):
                skin.deformers = []  # So that it is not read again.


def before_armature(scene: Any, temp_ids: TemporaryIds, obj: Any, skin: SkinDef) -> Any:
    """A copy in that scene, with only the earlier modifiers."""
    copy = isolated_copy(temp_ids, obj)
    keep_modifiers(copy, skin.earlier)
    scene.collection.objects.link(copy)
    return copy


def keep_modifiers(copy: Any, names: list[str]) -> None:
    for modifier in [each for each in copy.modifiers if each.name not in names]:
        copy.modifiers.remove(modifier)


def _reach(obj: Any, skin: SkinDef, data: Any, keys: ShapeKeys | None) -> SkinReach | None:
    left = [obj.modifiers[name] for name in skin.earlier if data == obj.data]
    return read_reach(obj, data, keys, growth_of(left) if left else None, skin.deformers)


def _bone_names(skin: SkinDef) -> tuple[str, ...]:
    return skin.armature.rig.skeleton.names if skin.armature.rig else ()
