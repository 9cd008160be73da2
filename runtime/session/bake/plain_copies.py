"""Copies of the user's data-blocks, stripped of all that moves them and then given baked keys."""

from typing import Any

import bpy
import numpy as np

from ...blend.convert.dependencies import FOR_DISPLAY, Dependencies
from ...blend.convert.parts import animated_parts
from ...blend.convert.rigid_bodies import is_in_simulation
from ...scene.copies.id_copies import IdCopies, ObjectFor
from ...scene.copies.parenting import parent_deform_to_modifier, reset_basis
from .context import BakeContext
from .curves import Columns

SUFFIX = ".baked"


class PlainCopies:
    """Makes the copies for one segment. What never changes is shared with the user."""

    def __init__(self, bake: BakeContext, scene: Any, view_layer: Any) -> None:
        self._bake, self._temp_ids, self.dependencies = bake, bake.temp_ids, Dependencies(scene)
        self.scene, self.view_layer = scene, view_layer  # It is the `Origin` of `ids`.
        self.ids = IdCopies(self, bake.temp_ids, lambda: bake.scene, FOR_DISPLAY, self._prepare)
        self._prototypes: dict[Any, Any] = {}
        self._body_scene: Any = None
        self._private: dict[Any, Any] = {}
        self._own_values: tuple[int, Columns] | None = None

    def of_object(self, obj: Any) -> Any:
        """Copy an object to the origin, in no scene. Its references are still the original's."""
        if not is_in_simulation(obj):
            return self._stripped(obj)
        if obj not in self._prototypes:  # Such a copy is slow to make.
            self._prototypes[obj] = self._stripped(obj)
            self._leave_simulation(self._prototypes[obj])
        return self._temp_ids.copy(self._prototypes[obj])

    def private(
        self, block: Any, first_tick: int, columns: Columns, object_for: ObjectFor, group: Any
    ) -> Any:
        """A copy with those values. Objects whose values are the same get the same copy."""
        count = len(next(iter(columns.values())))
        merged = self.shared_values(block, first_tick, first_tick + count - 1)
        for channel, own in columns.items():
            merged[channel] = np.where(np.isnan(own), merged.get(channel, own), own)
        reached = self.dependencies.reach([block], FOR_DISPLAY)
        has_pointers = any(isinstance(each, bpy.types.Object) for each in reached)
        if all((each == each[0]).all() for each in merged.values()):
            first_tick, merged = 0, {channel: each[:1] for channel, each in merged.items()}
        values = tuple((channel, each.tobytes()) for channel, each in merged.items())
        if (key := (block, first_tick, values, has_pointers and id(group))) not in self._private:
            self._private[key] = self.fresh(block, first_tick, merged, object_for)
        return self._private[key]

    def fresh(self, block: Any, first_tick: int, columns: Columns, object_for: ObjectFor) -> Any:
        """A new copy, with those values in place of the timeline's."""
        self._own_values = first_tick, columns
        return self.ids.private(block, object_for)

    def shared_values(self, block: Any, first_tick: int, last_tick: int) -> Columns:
        track = self._bake.samples.shared.get(self._bake.originals.refs.get(block))  # type: ignore[arg-type]
        return track.columns(first_tick, last_tick) if track else {}

    def _prepare(self, original: Any, copy: Any) -> None:
        values, self._own_values = self._own_values, None
        _end_override(copy)
        copy.name = original.name + SUFFIX
        for part in animated_parts(copy).values():
            part.animation_data_clear()
        values = values or (0, self.shared_values(original, 0, self._bake.samples.last_tick))
        self._bake.curves.write_values(copy, *values)

    def _stripped(self, obj: Any) -> Any:
        copy = self.ids.of_object(obj)
        _end_override(copy)
        copy.animation_data_clear()
        copy.constraints.clear()
        parent_deform_to_modifier(copy, "ARMATURE")
        copy.parent_type, copy.parent = "OBJECT", None
        reset_basis(copy)
        copy.rotation_mode = "QUATERNION"
        copy.delta_rotation_quaternion = 1.0, 0.0, 0.0, 0.0
        if "playgraph" in copy.bl_rna.properties:
            copy.property_unset("playgraph")
        copy.pop("playgraph", None)  # Blender 5 keeps an older file's settings here too.
        return copy

    def _leave_simulation(self, copy: Any) -> None:
        """Remove its rigid body and joint, which only operators can do, to a scene's active object.

        They update that scene. So the object is in a disabled collection, or the update would write
        animation back to the user's data.
        """
        if self._body_scene is None:
            self._body_scene = self._temp_ids.own(bpy.data.scenes.new("~Playgraph Bodies"))
            disabled = self._temp_ids.own(bpy.data.collections.new("Playgraph Bodies"))
            disabled.hide_viewport = True
            self._body_scene.collection.children.link(disabled)
        scene = self._body_scene
        layer, members = scene.view_layers[0], scene.collection.children[0].objects
        members.link(copy)
        _ = layer.active_layer_collection  # Reading this brings the layer up to date.
        layer.objects.active = copy
        with bpy.context.temp_override(
            scene=scene, view_layer=layer, object=copy, active_object=copy
        ):
            if copy.rigid_body:
                bpy.ops.rigidbody.object_remove()
            if copy.rigid_body_constraint:
                bpy.ops.rigidbody.constraint_remove()
        members.unlink(copy)


def _end_override(copy: Any) -> None:
    """Make the copy of a library override local, or loading would restore its constraints."""
    if copy.override_library:
        copy.make_local(clear_liboverride=True)
