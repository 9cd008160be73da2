"""Collections that are drawn over their scene, through a camera of their own."""

from typing import Any

from ..core.errors import InvalidValueError
from ..scene.entities.table import Entity
from .level import Level


def add_overlay_collection(level: Level, camera: Entity, collection: Any) -> None:
    """Draw a collection over the scene, through that camera. Its inactive objects are spawned."""
    runtime, cameras = level.runtime, level.runtime.cameras
    if camera.definition.type != "CAMERA":
        raise InvalidValueError(f'"{camera.definition.name}" is not a camera')
    if collection in cameras.overlays:
        return
    if camera is cameras.current() or camera in level.viewports:
        why = f'"{camera.definition.name}" already draws the scene, so it cannot draw an overlay'
        level.session.warn("KX_Scene.addOverlayCollection", why)
        return
    runtime.templates.load_all()
    table, objects = runtime.table, set(collection.all_objects)
    members: dict[Entity, None] = {}
    for each in sorted(table.living(), key=lambda each: each.id):  # An instancer is the older.
        if each.definition.object in objects or each.group.instancer in members:
            members[each] = None
    hidden = {each.slot: each for each in members if not table.active[each.slot]}
    parents = runtime.graph.nodes.parent
    roots = [each for slot, each in hidden.items() if parents[slot] not in hidden]
    copies = [runtime.spawner.spawn(each) for each in roots]
    for copy in copies:
        runtime.spawner.release_members_below(copy)
    cameras.overlays[collection] = {each.definition for each in members}, copies
    if not table.active[camera.slot]:  # Then its copy is the one that logic moves.
        active = (each for each in table.named(camera.definition.name) if table.active[each.slot])
        camera = next(active, camera)
    cameras.on_overlays_changed(camera)


def remove_overlay_collection(level: Level, collection: Any) -> None:
    """End the copies of its objects, and draw the others in the scene again."""
    runtime = level.runtime
    if collection in runtime.cameras.overlays:
        members, copies = runtime.cameras.overlays.pop(collection)
        spawned = (
            e for e in runtime.table.living() if e.definition in members and e.group.start_tick
        )
        for entity in (*copies, *spawned):
            if entity.alive:
                runtime.spawner.destroy_later(entity)
        runtime.cameras.on_overlays_changed()
