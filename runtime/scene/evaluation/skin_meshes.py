"""Gives each skin its mesh, once. Blender applies the modifiers that come before the armature."""

import weakref
from collections.abc import Iterable
from typing import Any

from ...blend.convert.object_def import ObjectDef
from ...blend.convert.skin_mesh import SkinMesh
from ...blend.convert.skin_reach import SkinReach, read_reach
from ...blend.convert.skins import SkinDef, growth_of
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
            if skin.earlier and not obj.data.shape_keys:
                modified.append(users)
            else:
                self._give(users, obj.data)
        if modified:
            self._read_modified(modified)

    def _read_modified(self, modified: list[list[tuple[Any, SkinDef]]]) -> None:
        with throwaway_scene(self._scene) as (scene, temp_ids):
            copies = [isolated_copy(temp_ids, users[0][0]) for users in modified]
            for copy, users in zip(copies, modified, strict=True):
                for modifier in list(copy.modifiers):
                    if modifier.name not in users[0][1].earlier:
                        copy.modifiers.remove(modifier)
                scene.collection.objects.link(copy)
            set_frame(scene, self._scene.frame_start)
            for copy, users in zip(copies, modified, strict=True):
                self._give(users, copy.evaluated_get(scene.view_layers[0].depsgraph).data)

    def _give(self, users: list[tuple[Any, SkinDef]], data: Any) -> None:
        if wanted := [skin for _, skin in users if not skin.obstacles]:
            bones = wanted[0].armature.object.data.bones
            ordered = [bones[name] for name in _bone_names(wanted[0])]
            mesh = SkinMesh(users[0][0], data, ordered, wanted[0].binding)
            for skin in wanted:
                skin.obstacles += mesh.obstacles
                if not mesh.obstacles:
                    skin.mesh = mesh = self._distinct.setdefault(mesh.fingerprint, mesh)
        reaches: dict[Any, SkinReach | None] = {}
        for obj, skin in users:
            if skin.obstacles and skin.growth:
                if (key := tuple(each.key() for each in skin.deformers)) not in reaches:
                    left = [obj.modifiers[name] for name in skin.earlier if data == obj.data]
                    earlier = growth_of(left) if left else None
                    reaches[key] = read_reach(obj, data, earlier, skin.deformers)
                skin.reach = reaches[key]
            if not (skin.mesh or skin.reach):
                skin.deformers = []  # So that it is not read again.


def _bone_names(skin: SkinDef) -> tuple[str, ...]:
    return skin.armature.rig.skeleton.names if skin.armature.rig else ()
