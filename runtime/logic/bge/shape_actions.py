"""Actions on the shape keys of a mesh that `replaceMesh` gave, as in a bitmap font's letters."""

from typing import Any

import bpy
import numpy as np

from ...blend.convert.channel import Channel
from ...blend.convert.temporary_ids import is_valid
from ...blend.versions import action_slots, slot_curves
from ...core.animation.playback import Playback
from ...scene.copies.play_copies import original_of, plain
from ...scene.edits.posed_mesh import PosedMesh
from ...scene.entities.table import Entity
from ...scene.entities.value_writer import Sample
from ...scene.runtime_scene import RuntimeScene


class ShapeActions:
    """Shows each whole frame as a mesh of its own, which all objects at that frame share."""

    def __init__(self, runtime: RuntimeScene) -> None:
        self._runtime = runtime
        self._playing: dict[Entity, tuple[Any, Any, Playback]] = {}  # With its mesh and action.
        self._posed: dict[tuple[Any, Any, int], Any] = {}

    def play(self, entity: Entity, action: Any, playback: Playback) -> bool:
        """Returns whether the action is one for the shape keys of a replaced mesh."""
        mesh = original_of(entity.swapped_data)
        is_shaped = getattr(mesh, "shape_keys", None) is not None
        if not (is_shaped and any(slot.id_type == "KEY" for slot in action_slots(action))):
            return False
        self._playing[entity] = mesh, action, playback
        self._show(entity)
        return True

    def update(self) -> None:
        for entity in list(self._playing):
            self._show(entity)

    def _show(self, entity: Entity) -> None:
        mesh, action, playback = self._playing[entity]
        is_on = entity.alive and original_of(entity.swapped_data) == mesh
        if is_on:
            key = mesh, action, round(playback.frame)
            if not (key in self._posed and is_valid(self._posed[key])):
                self._posed[key] = self._pose(*key)
            self._runtime.mesh_swap.set_mesh(entity, self._posed[key])
        if not (is_on and playback.playing):
            del self._playing[entity]

    def _pose(self, mesh: Any, action: Any, frame: int) -> Any:
        ids = self._runtime.edits.ids
        keys = plain(copy := ids.copy(mesh)).shape_keys
        keys.animation_data_clear()
        by_path = {block.path_from_id("value"): block for block in keys.key_blocks}
        for slot in action_slots(action):
            for curve in slot_curves(action, slot.handle):
                if curve.data_path in by_path:
                    by_path[curve.data_path].value = curve.evaluate(frame)
        channels = [
            Channel(("shape_keys",), each.path_from_id(), "value") for each in by_path.values()
        ]
        values = np.array([each.value for each in by_path.values()])
        # With the mix in its vertices and no keys left, it is a rigid mesh that can be instanced.
        holder = ids.own(bpy.data.objects.new("Playgraph Shape", copy))
        mix = holder.shape_key_add(from_mix=True).data
        mix.foreach_get("co", positions := np.empty(3 * len(mix), np.float32))
        holder.shape_key_clear()
        ids.remove([holder])
        copy.vertices.foreach_set("co", positions)
        copy.update()
        return PosedMesh(ids, mesh, copy, Sample(channels, values)).block
