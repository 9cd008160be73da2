"""Gives each skin its mesh, once. Blender applies the modifiers that come before the armature."""

import weakref
from collections.abc import Iterable
from typing import Any

from ...blend.convert.object_def import ObjectDef
from ...blend.convert.skin_mesh import SkinMesh
from ...blend.convert.skins import SkinDef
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
            if (skin := definition.skin) and not (skin.mesh or skin.obstacles):
                obj = definition.object
                stack = (modifier_settings(obj.modifiers[name]) or obj for name in skin.earlier)
                key = obj.data, skin.armature.object.data, _bone_names(skin), skin.binding, *stack
                alike.setdefault(key, []).append((obj, skin))
        modified = []
        for users in alike.values():
            obj, skin = users[0]
            if skin.earlier:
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
        obj, first = users[0]
        bones = first.armature.object.data.bones
        mesh = SkinMesh(obj, data, [bones[name] for name in _bone_names(first)], first.binding)
        for _, skin in users:
            skin.obstacles += mesh.obstacles
            if not mesh.obstacles:
                skin.mesh = mesh = self._distinct.setdefault(mesh.fingerprint, mesh)


def _bone_names(skin: SkinDef) -> tuple[str, ...]:
    return skin.armature.rig.skeleton.names if skin.armature.rig else ()
