"""What scripts have asked of a scene's bodies, beyond what physics itself keeps."""

import itertools
from collections.abc import Callable
from functools import cached_property, partial
from typing import Any
from weakref import WeakValueDictionary

from ...blend.convert.bodies import NOT_SOLID, read_body
from ...blend.convert.collision_shapes import SolidFaces
from ...blend.settings import PhysicsSettings
from ...core.errors import NotFoundError
from ...scene.entities.table import Entity
from ...scene.objects import GameObject, entity_of, slot_of
from ...scene.objects.body import Collision, physics_of, record_of
from ...scene.queries.collision_index import CollisionIndex
from ...session.level import Level
from ...session.scripts.runner import SCRIPT_EXCEPTIONS
from .arguments import parameters_of
from .contacts import KX_CollisionContactPoint
from .live_math import SceneLinks


class BodyOverride:
    """What scripts have set on one body."""

    def __init__(self, level: Level, obj: GameObject) -> None:
        self.level, self.obj = level, obj
        self.id = 0
        self.callbacks: list[Any] | None = None
        self.is_suspended = self.is_ghost = self.is_ghost_as_child = False
        self.is_absent = False  # After `suspendPhysics`.
        self.is_part_as_child: bool | None = None  # As `setParent` was last told.


class PhysicsIds:
    """The numbers by which scripts name bodies and constraints, which all scenes share."""

    def __init__(self) -> None:
        self.numbers = itertools.count(1)
        self._bodies = WeakValueDictionary[int, BodyOverride]()

    def id_of(self, override: BodyOverride) -> int:
        if not override.id:
            override.id = next(self.numbers)
            self._bodies[override.id] = override
        return override.id

    def body(self, number: Any) -> BodyOverride:
        override = self._bodies.get(number) if isinstance(number, int) else None
        if override is None or not override.obj.alive:
            hint = ". That of a No Collision object is 0" * (number == 0)
            problem = f"{number!r} is not the getPhysicsId() of an object that collides"
            raise NotFoundError(problem + hint)
        return override


class BodyOverrides:
    """A scene's overrides. They wait for physics to start, since until then nothing collides."""

    def __init__(self, level: Level, links: SceneLinks, wrap: Callable[[Entity], Any]) -> None:
        self._level, self.runtime, self._links, self._wrap = level, level.runtime, links, wrap
        self.of: dict[Entity, BodyOverride] = {}
        self.solid_faces = SolidFaces()
        self._is_applied, self._refreshed_at = False, -1

    def ensure(self, obj: GameObject) -> BodyOverride:
        """The object's override, which is made if it has none."""
        slot_of(obj)
        if (entity := entity_of(obj)) not in self.of:
            self.of[entity] = BodyOverride(self._level, obj)
        return self.of[entity]

    def catch_up(self) -> None:
        """Apply what has waited for physics, if that has started."""
        if not self._is_applied and self.runtime.physics.running:
            self._is_applied = True
            for override in list(self.of.values()):
                self.listen(override)
                if override.is_suspended or override.is_absent or override.is_ghost_as_child:
                    self.apply_suspension(override)

    def listen(self, override: BodyOverride) -> None:
        if override.callbacks is not None and self.is_simulated(override.obj):
            listeners: list[Any] = override.obj.body.on_collision
            if not any(isinstance(each, _Listener) for each in listeners):
                # Past the list's own `append`, which would enter the scripts' context twice.
                list.append(listeners, _Listener(self._run_callbacks, override))

    def apply_suspension(self, override: BodyOverride) -> None:
        """Suspend the body or restore it, as the override now says."""
        if self.is_simulated(override.obj):
            body, is_out = override.obj.body, override.is_suspended or override.is_absent
            record = record_of(body)
            as_child = override.is_ghost_as_child, override.is_part_as_child
            if (record.is_ghost_as_child, record.is_part_as_child) != as_child:
                record.is_ghost_as_child, record.is_part_as_child = as_child
                physics_of(body).changed(record)
            is_ghost = override.is_suspended and override.is_ghost
            physics_of(body).suspend(record, is_out, is_ghost, override.is_absent)

    def is_simulated(self, obj: GameObject) -> bool:
        return bool(self.runtime.physics.running and self.runtime.table.active[slot_of(obj)])

    @cached_property
    def shapes(self) -> CollisionIndex:
        return CollisionIndex(self.runtime, self.solid_faces)

    def settings_of(self, entity: Entity) -> PhysicsSettings:
        record = (physics := self.runtime.physics.running) and physics.find(entity)
        return (record or read_body(entity.definition, self.runtime.converted.scene)).settings

    def has_body(self, entity: Entity) -> bool:
        """Whether it has a body of its own. A compound's part has none, nor a body's plain mesh."""
        record = (physics := self.runtime.physics.running) and physics.find(entity)
        if record and (record.compound or (record.is_implied and record.root_body)):
            return False
        return self.settings_of(entity).type != "NO_COLLISION"

    def lets_rays_through(self, entity: Entity) -> bool:
        """Whether it is drawn but does not collide."""
        if (override := self.of.get(entity)) and override.is_absent:
            return True
        if self.runtime.converted.engine.rays_hit_shapes:
            return False  # Only what collides has one.
        if (physics := self.runtime.physics.running) is None:
            plan = read_body(entity.definition, self.runtime.converted.scene)
            return plan.settings.type in NOT_SOLID
        if (record := physics.find(entity)) is None or record.settings.type in NOT_SOLID:
            return True
        # Rays hit triangles, so a body that has none is hit through its children's meshes.
        root = record.root_body if record.is_implied and not record.compound else None
        return root is not None and root.entity.definition.is_drawn

    def _run_callbacks(self, override: BodyOverride, collision: Collision) -> None:
        if not override.callbacks:
            return
        if self._refreshed_at != (tick := self.runtime.clock.tick):
            self._refreshed_at = tick
            self._links.refresh()
        other, runner = self._wrap(entity_of(collision.object)), self._level.session.runner()
        point = KX_CollisionContactPoint(override.obj, collision)
        with runner.running(self._level):
            for callback in list(override.callbacks):
                given = other, point.worldPoint, point.normal, [point]
                try:
                    callback(*given[: _count_of_arguments(callback)])
                except SCRIPT_EXCEPTIONS as error:
                    runner.report(override.obj.name, "collisionCallbacks", error)


class _Listener(partial[None]):
    """The entry in a body's `on_collision` that runs its `collisionCallbacks`."""


def _count_of_arguments(callback: Any) -> int:
    """How many arguments it is given: as many as it names, and at least the object."""
    return max(sum(each.kind < each.VAR_POSITIONAL for each in parameters_of(callback)), 1)
