"""Copies of the user's data-blocks with nothing left in them that moves, and then with keys."""

from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np

from ...blend.convert.dependencies import FOR_DISPLAY, Dependencies
from ...blend.convert.parts import animated_parts
from ...blend.convert.rigid_bodies import is_in_simulation
from ...blend.convert.temporary_ids import TemporaryIds
from ...scene.copies.id_copies import IdCopies, ObjectFor
from ...scene.copies.parenting import parent_deform_to_modifier, reset_basis
from .curves import Columns, Curves
from .originals import Originals
from .take import Take

SUFFIX = ".baked"


@dataclass
class _Origin:
    scene: Any
    view_layer: Any
    dependencies: Dependencies


class PlainCopies:
    """For the objects of one act. What never changes is shared with the user."""

    def __init__(
        self,
        take: Take,
        originals: Originals,
        temp_ids: TemporaryIds,
        curves: Curves,
        played: tuple[Any, Any],
        baked: Any,
    ) -> None:
        """`played` is the act's scene and its view layer."""
        self._take, self._originals, self._temp_ids = take, originals, temp_ids
        self._curves = curves
        self.dependencies = Dependencies(played[0])
        origin = _Origin(*played, self.dependencies)
        self._copies = IdCopies(origin, temp_ids, baked, FOR_DISPLAY, self._prepare)
        self._patterns: dict[Any, Any] = {}
        self._aside: Any = None
        self._private: dict[Any, Any] = {}
        self._own_values: tuple[int, Columns] | None = None

    def of_object(self, obj: Any) -> Any:
        """At the origin, in no scene. Its references are still the original's."""
        if not is_in_simulation(obj):
            return self._stripped(obj)
        if obj not in self._patterns:  # Such a copy is slow to make.
            self._patterns[obj] = self._stripped(obj)
            self._leave_simulation(self._patterns[obj])
        return self._temp_ids.copy(self._patterns[obj])

    def redirect(self, copy: Any, object_for: ObjectFor) -> None:
        self._copies.redirect(copy, object_for)

    def shared(self, block: Any, object_for: ObjectFor) -> Any:
        return self._copies.shared(block, object_for)

    def private(
        self, block: Any, first_tick: int, columns: Columns, object_for: ObjectFor, batch: Any
    ) -> Any:
        """With those values. Objects whose values are the same get the same copy."""
        count = len(next(iter(columns.values())))
        merged = self.shared_values(block, first_tick, first_tick + count - 1)
        for channel, own in columns.items():
            merged[channel] = np.where(np.isnan(own), merged.get(channel, own), own)
        reached = self.dependencies.reach([block], FOR_DISPLAY)
        points = any(isinstance(each, bpy.types.Object) for each in reached)
        if all((each == each[0]).all() for each in merged.values()):
            first_tick, merged = 0, {channel: each[:1] for channel, each in merged.items()}
        values = tuple((channel, each.tobytes()) for channel, each in merged.items())
        if (key := (block, first_tick, values, points and id(batch))) not in self._private:
            self._private[key] = self.fresh(block, first_tick, merged, object_for)
        return self._private[key]

    def fresh(self, block: Any, first_tick: int, columns: Columns, object_for: ObjectFor) -> Any:
        """A new copy, with those values in place of the timeline's."""
        self._own_values = first_tick, columns
        return self._copies.private(block, object_for)

    def shared_values(self, block: Any, first_tick: int, last_tick: int) -> Columns:
        numbers = self._take.shared.get(self._originals.refs.get(block))  # type: ignore[arg-type]
        return numbers.columns(first_tick, last_tick) if numbers else {}

    def _prepare(self, original: Any, copy: Any) -> None:
        values, self._own_values = self._own_values, None
        _end_override(copy)
        copy.name = original.name + SUFFIX
        for part in animated_parts(copy).values():
            part.animation_data_clear()
        values = values or (0, self.shared_values(original, 0, self._take.last_tick))
        self._curves.write_values(copy, *values)

    def _stripped(self, obj: Any) -> Any:
        copy = self._copies.of_object(obj)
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
        """Only operators do this, to the active object of a scene, which they update.

        It is in a disabled collection, or that would write animation back to the user's data.
        """
        if self._aside is None:
            self._aside = self._temp_ids.own(bpy.data.scenes.new("~Playgraph Bodies"))
            disabled = self._temp_ids.own(bpy.data.collections.new("Playgraph Bodies"))
            disabled.hide_viewport = True
            self._aside.collection.children.link(disabled)
        layer, members = self._aside.view_layers[0], self._aside.collection.children[0].objects
        members.link(copy)
        _ = layer.active_layer_collection  # Reading this brings the layer up to date.
        layer.objects.active = copy
        with bpy.context.temp_override(
            scene=self._aside, view_layer=layer, object=copy, active_object=copy
        ):
            if copy.rigid_body:
                bpy.ops.rigidbody.object_remove()
            if copy.rigid_body_constraint:
                bpy.ops.rigidbody.constraint_remove()
        members.unlink(copy)


def _end_override(copy: Any) -> None:
    """The copy of a library override is one too, and would get its constraints back on loading."""
    if copy.override_library:
        copy.make_local(clear_liboverride=True)
