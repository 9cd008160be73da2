"""The Collection actuator, which acts on the objects that are directly in a collection."""

from typing import Any

from ...session import overlay_collections
from ..bge.proxy import entity_behind
from .actuator import SCA_IActuator
from .object_actuators import launch


class SCA_CollectionActuator(SCA_IActuator, kind="COLLECTION"):
    """Suspends or resumes them, with their spawned copies; spawns them; or overlays them."""

    def _act(self) -> None:
        own, level, scene = self._settings, self._bricks.level, self._bricks.scene
        if own.collection is None:
            self._report("has no collection")
        elif own.mode == "REMOVE_OVERLAY":
            overlay_collections.remove_overlay_collection(level, own.collection)
        elif own.mode == "ADD_OVERLAY":
            if (camera := self._needed_target()) is not None:
                overlay_collections.add_overlay_collection(
                    level, entity_behind(camera), own.collection
                )
        elif own.mode == "SPAWN":
            templates = self._members(scene.objectsInactive)
            for template in [each for each in templates if each.parent not in templates]:
                self._spawn(template)
        else:
            for member in self._members(scene.objects):
                self._suspend(member, own.mode == "SUSPEND")

    def _members(self, proxies: Any) -> list[Any]:
        objects = set(self._settings.collection.objects)
        return [each for each in proxies if entity_behind(each).definition.object in objects]

    def _spawn(self, template: Any) -> None:
        """Spawn it where an instance of the collection at the actuator's object would have it."""
        copy = self._bricks.scene.addObject(template)
        copy.worldTransform = self.owner.worldTransform @ template.worldTransform
        if copy.mass:
            launch(copy, self._settings)

    def _suspend(self, member: Any, suspends: bool) -> None:
        own = self._settings
        if own.logic:
            self._suspend_logic(member, suspends)
        if own.physics:
            (member.suspendPhysics if suspends else member.restorePhysics)()
        if own.visibility:
            member.visible = not suspends

    def _suspend_logic(self, member: Any, suspends: bool) -> None:
        entity, paused = entity_behind(member), self._bricks.level.components.paused
        (paused.add if suspends else paused.discard)(entity)
        if entity.definition.settings.logic:
            self._bricks.bricks_of(entity).suspend(suspends)
        member._obj.playback()  # This gives its own animation a player.
        for playback in list(entity.player.layers.values()) if entity.player else ():
            (playback.pause if suspends else playback.resume)()
