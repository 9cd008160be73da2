"""What scripts have asked of a scene's bodies, beyond what physics itself keeps."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ...blend.convert.bodies import read_body
from ...scene.entities.table import Entity
from ...scene.objects import GameObject, entity_of, runtime_of, slot_of
from ...scene.objects.body import physics_of, record_of, set_velocity
from ...session.scripts.runner import SCRIPT_EXCEPTIONS
from .arguments import parameters_of
from .contacts import KX_CollisionContactPoint

if TYPE_CHECKING:
    from ...scene.objects.body import Collision
    from ...scene.physics.physics import Physics
    from .scene import KX_Scene

NOT_SOLID = ("NO_COLLISION", "SENSOR")


class BodyNote:
    def __init__(self, scene: KX_Scene, obj: GameObject) -> None:
        self.scene, self.obj = scene, obj
        self.id = 0
        self.callbacks: list[Any] | None = None
        self.is_suspended = self.is_ghost = self.is_ghost_as_child = False
        self.is_absent = False  # After `suspendPhysics`.
        self.speeds = [0.0] * 4  # The least and the most, linear then angular; 0 for no limit.


class BodyNotes:
    """They wait until something else starts physics, since until then nothing can collide."""

    def __init__(self, scene: KX_Scene) -> None:
        self._scene, self._level = scene, scene._level
        self.of: dict[Entity, BodyNote] = {}
        self.limited: dict[Entity, BodyNote] = {}
        self._physics: Physics | None = None
        self._refreshed_at = -1

    def note(self, obj: GameObject) -> BodyNote:
        slot_of(obj)
        if entity_of(obj) not in self.of:
            self.of[entity_of(obj)] = BodyNote(self._scene, obj)
        return self.of[entity_of(obj)]

    def catch_up(self) -> None:
        if self._physics is None and (physics := self._level.runtime.physics.running):
            self._physics = physics
            physics.before_step.append(self._limit_speeds)
            for note in list(self.of.values()):
                self.listen(note)
                if note.is_suspended or note.is_absent or note.is_ghost_as_child:
                    self.suspend(note)
        self._limit_speeds()

    def listen(self, note: BodyNote) -> None:
        if note.callbacks is not None and self.is_simulated(note.obj):
            listeners = note.obj.body.on_collision
            if not any(isinstance(each, _Listener) for each in listeners):
                listeners.append(_Listener(self, note))

    def suspend(self, note: BodyNote) -> None:
        """Or restore: whichever the note now says."""
        if self.is_simulated(note.obj):
            body, is_out = note.obj.body, note.is_suspended or note.is_absent
            entry = record_of(body)
            if entry.is_ghost_as_child != note.is_ghost_as_child:
                entry.is_ghost_as_child = note.is_ghost_as_child
                physics_of(body).changed(entry)
            physics_of(body).suspend(
                entry, is_out, note.is_suspended and note.is_ghost, note.is_absent
            )

    def is_simulated(self, obj: GameObject) -> bool:
        return bool(
            self._level.runtime.physics.running and runtime_of(obj).table.active[slot_of(obj)]
        )

    def lets_rays_through(self, entity: Entity) -> bool:
        """Whether it is drawn but does not collide."""
        if (note := self.of.get(entity)) and note.is_absent:
            return True
        if (physics := self._level.runtime.physics.running) is None:
            plan = read_body(entity.definition, self._level.runtime.converted.scene)
            return plan.settings.type in NOT_SOLID
        if (entry := physics.find(entity)) is None or entry.settings.type in NOT_SOLID:
            return True
        # Rays meet triangles, so a body that has none is met through the meshes that it carries.
        carrier = entry.root_body if entry.is_implied and not entry.compound else None
        return carrier is not None and carrier.entity.definition.is_drawn

    def tell(self, note: BodyNote, collision: Collision) -> None:
        scene, runner = self._scene, self._level.session.runner()
        if self._refreshed_at != (tick := self._level.runtime.clock.tick):
            self._refreshed_at = tick
            scene._watched.refresh()
        other, point = scene._wrap(collision.object), KX_CollisionContactPoint(note.obj, collision)
        with runner.running(self._level):
            for callback in list(note.callbacks or ()):
                given = other, point.worldPoint, point.normal, [point]
                try:
                    callback(*given[: _count_of_arguments(callback)])
                except SCRIPT_EXCEPTIONS as error:
                    runner.report(note.obj.name, "collisionCallbacks", error)

    def _limit_speeds(self, _dt: float = 0.0) -> None:
        for note in self.limited.values():
            if self.is_simulated(note.obj) and (body := note.obj.body).dynamic:
                for is_angular, (least, most) in enumerate((note.speeds[:2], note.speeds[2:])):
                    velocity = body.angular_velocity if is_angular else body.linear_velocity
                    speed = velocity.length
                    wanted = most if 0.0 < most < speed else max(speed, least)
                    if speed > 1e-6 and wanted != speed:
                        set_velocity(body, velocity * (wanted / speed), bool(is_angular), False)


class _Listener:
    def __init__(self, notes: BodyNotes, note: BodyNote) -> None:
        self._notes, self._note = notes, note

    def __call__(self, collision: Collision) -> None:
        if self._note.callbacks:
            self._notes.tell(self._note, collision)


def _count_of_arguments(callback: Any) -> int:
    """As many as it names, and at least the object."""
    return max(sum(each.kind < each.VAR_POSITIONAL for each in parameters_of(callback)), 1)
