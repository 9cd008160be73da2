"""Selecting an object for the user, or saying why that cannot be done."""

from typing import Any, NamedTuple

import bpy

from ...runtime.blend.convert.layers import background_scenes
from ...runtime.blend.convert.scene import DEEPEST_INSTANCE


class Outcome(NamedTuple):
    """Whether an operator changed anything, and what it tells the user."""

    changed: bool
    message: str = ""

    def reported_by(self, operator: Any) -> set[Any]:
        """Report the message, and return the operator's result. Cancelling pushes no undo step."""
        if self.message:
            operator.report({"INFO" if self.changed else "WARNING"}, self.message)
        return {"FINISHED" if self.changed else "CANCELLED"}


def instanced_collection(obj: Any) -> Any:
    is_instancer = obj.type == "EMPTY" and obj.instance_type == "COLLECTION"
    return obj.instance_collection if is_instancer else None


def select(context: Any, obj: Any, instancer: Any = None) -> Outcome:
    """Make it the active and only selected object. A member's `instancer` is selected for it."""
    layer = context.view_layer
    in_layer = set(layer.objects)
    if instancer is None and obj not in in_layer:
        instancer = _instancer_of(obj, layer)
    target = instancer or obj
    if target not in in_layer:
        place = _place_of(target, context.scene)
        return Outcome(False, f'"{target.name}" cannot be selected: it is {place}')

    notes = [f'"{obj.name}" is in a collection that "{target.name}" instances'] if instancer else []
    if layer.objects.active not in (None, target) and layer.objects.active.mode != "OBJECT":
        if not bpy.ops.object.mode_set.poll():  # type: ignore[call-arg]
            return Outcome(False, f'Switch to object mode to select "{target.name}"')
        bpy.ops.object.mode_set(mode="OBJECT")
        notes.append("Switched to object mode")
    for selected in list(layer.objects.selected):
        selected.select_set(False)
    layer.objects.active = target
    if target.visible_get():
        target.select_set(True)
    if not target.select_get():
        reason = "unselectable" if target.visible_get() else "hidden"
        notes.append(f'"{target.name}" is {reason}, so it is active but not selected')
    return Outcome(True, ". ".join(notes))


def _place_of(obj: Any, scene: Any) -> str:
    """Where an object is that is not in the view layer."""
    if obj in set(scene.objects):
        return "in a collection that the view layer excludes"
    homes = (each for each in background_scenes(scene) if obj in set(each.objects))
    return next((f'in the background scene "{each.name}"' for each in homes), "not in this scene")


def _instancer_of(member: Any, view_layer: Any) -> Any:
    """An object of the view layer that shows `member`, however deeply nested; visible if any is."""
    instancers = [obj for obj in view_layer.objects if instanced_collection(obj)]
    searched: set[Any] = set()
    for instancer in sorted(instancers, key=lambda obj: not obj.visible_get()):
        level = {instancer.instance_collection}
        for _ in range(DEEPEST_INSTANCE + 1):
            objects = {obj for each in level - searched for obj in each.all_objects}
            if member in objects:
                return instancer
            searched |= level
            level = {each for each in map(instanced_collection, objects) if each}
    return None
