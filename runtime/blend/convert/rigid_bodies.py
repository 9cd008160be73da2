"""Copying a rigid body without touching its simulation."""

from collections.abc import Callable
from typing import Any

import bpy

from .drivers import python_drivers, without_skipped_drivers


def is_in_simulation(block: Any) -> bool:
    return isinstance(block, bpy.types.Object) and bool(
        block.rigid_body or block.rigid_body_constraint
    )


class BodyCopier:
    """Copies an object that is in a rigid body simulation, by way of a depsgraph's own copy.

    Blender would add a plain copy to the simulation, and mark its cache as outdated. In a hidden
    collection, the depsgraph's copy has the original's data and values. Only if its visibility is
    animated are its keys evaluated, and play writes over those values anyway.
    """

    def __init__(self, own: Callable[[Any], Any]) -> None:
        self._hidden = own(bpy.data.collections.new("Playgraph Bodies"))
        self._hidden.hide_viewport = True
        instancer = own(bpy.data.objects.new("Playgraph Bodies", None))
        instancer.instance_type, instancer.instance_collection = "COLLECTION", self._hidden
        self._scene = own(bpy.data.scenes.new("~Playgraph Bodies"))
        self._scene.collection.objects.link(instancer)

    def copy(self, obj: Any) -> Any:
        self._hidden.objects.link(obj)
        try:
            with without_skipped_drivers():
                self._scene.frame_set(1)  # Unlike `view_layer.update`, this writes nothing back.
            copy = obj.evaluated_get(self._scene.view_layers[0].depsgraph).copy()
        finally:
            self._hidden.objects.unlink(obj)
        # The game that skips them may be another.
        for theirs, ours in zip(python_drivers(obj), python_drivers(copy), strict=False):
            ours.driver.is_valid = theirs.driver.is_valid
        return copy
