"""Which skins a crowd can show as Blender does, and the object that its meshes are copied from."""

from typing import Any

import bpy

from ...blend.convert.dependencies import FOR_EVALUATION
from ...blend.convert.object_def import ObjectDef
from ...blend.convert.references import Role
from ...blend.convert.skins import SkinDef
from ..copies.id_copies import assign_mesh, clear_shape_keys
from ..copies.temporary_scenes import set_frame, throwaway_scene
from ..entities.context import Context
from ..evaluation.skin_meshes import before_armature, keep_modifiers
from ..evaluation.static_geometry import modifier_settings
from .context import DisplayContext
from .display_copies import DisplayCopies
from .draw_settings import has_extras
from .materials import materials_of

# These read the mesh at rest, which a crowd does not have.
_NEED_REST = {"CORRECTIVE_SMOOTH", "EXPLODE", "MULTIRES", "PARTICLE_SYSTEM"}
# These give the same result wherever a skin is in its mesh, and whatever else is there.
_MERGEABLE = {"EDGE_SPLIT", "SUBSURF", "WEIGHTED_NORMAL"}


class CrowdModels:
    """Judges each skin's object once, and makes a model for those that look alike."""

    def __init__(self, context: Context, display: DisplayContext, copies: DisplayCopies) -> None:
        self._converted, self._main, self._copies = context.converted, context.main, copies
        self._temp_ids, self._settings = display.temp_ids, display.settings
        self._keys: dict[ObjectDef, Any] = {}

    def key(self, definition: ObjectDef) -> Any:
        """A key that is equal for skins that one crowd can draw. None if no crowd can."""
        if definition not in self._keys:
            obj, skin = definition.object, _skin(definition)
            assert skin.armature.rig
            names = (*skin.earlier, *skin.later)
            stack = tuple(modifier_settings(obj.modifiers[name]) or obj for name in names)
            look = obj.data, stack, self._settings.style(obj), materials_of(obj)
            key = skin.mesh, skin.armature.rig.skeleton, len(skin.later), look
            self._keys[definition] = key if self._can_draw(definition) else None
        return self._keys[definition]

    def make(self, definition: ObjectDef) -> tuple[Any, bool]:
        """An object with the mesh at rest and the later modifiers, and whether skins can merge."""
        obj, skin = definition.object, _skin(definition)
        mesh = self._temp_ids.own(self._before_armature(obj, skin)) if skin.earlier else obj.data
        model = self._copies.of_object(obj)
        keep_modifiers(model, skin.later)
        assign_mesh(model, self._copies.private(mesh, self._main))
        clear_shape_keys(model)
        if not skin.later:
            model.vertex_groups.clear()
        self._copies.finish()
        return model, self._can_merge(obj, skin)

    def _can_merge(self, obj: Any, skin: SkinDef) -> bool:
        # From Blender 4.5, custom normals can be plain vectors in the object's space.
        normals = obj.data.attributes.get("custom_normal")
        return not (
            (normals and normals.data_type == "FLOAT_VECTOR")
            or self._settings.materials.reads(materials_of(obj)).object_space
        ) and (skin.keeps_surface or all(obj.modifiers[n].type in _MERGEABLE for n in skin.later))

    def _can_draw(self, definition: ObjectDef) -> bool:
        obj, skin, dependencies = definition.object, _skin(definition), self._converted.dependencies
        reads = self._settings.materials.reads(materials_of(obj))
        inputs = dependencies.targets(obj, frozenset((Role.SHAPE,)))
        changing = sum(dependencies.varies(each, FOR_EVALUATION) for each in inputs)
        return bool(obj.data.vertices) and not (
            changing > (obj.parent_type != "ARMATURE")  # More than the armature's modifier reads.
            or reads.texture_space
            or reads.random
            or has_extras(obj)
            or definition.simulates
            or obj.add_rest_position_attribute
            or any(obj.modifiers[name].type in _NEED_REST for name in skin.later)
            or any(each.show_render != each.show_viewport for each in obj.modifiers)
            or any(_renders_finer(obj.modifiers[name]) for name in skin.earlier)
        )

    def _before_armature(self, obj: Any, skin: SkinDef) -> Any:
        with throwaway_scene(self._converted.scene) as (scene, temp_ids):
            copy = before_armature(scene, temp_ids, obj, skin)
            set_frame(scene, scene.frame_start)
            return bpy.data.meshes.new_from_object(
                copy.evaluated_get(scene.view_layers[0].depsgraph)
            )


def _skin(definition: ObjectDef) -> SkinDef:
    assert definition.skin
    return definition.skin


def _renders_finer(modifier: Any) -> bool:
    return bool(getattr(modifier, "levels", 0) != getattr(modifier, "render_levels", 0))
