"""The way to one scene's physics, which is started only if something needs it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from mathutils import Vector

from ...blend.convert.bodies import FORCE_DRIVEN, gravity_of, needs_physics
from ...core.checks import checked_choice
from ...core.errors import InvalidValueError, PlaygraphError
from ...core.maths.scalar_rotation import Triple
from ..entities.table import Entity
from ..objects import GameObject
from ..runtime_scene import RuntimeScene

if TYPE_CHECKING:
    from .body import Body
    from .body_record import BodyRecord
    from .joints import Joint
    from .physics import Physics
    from .rapier import Touch
    from .swept_move import Nudges
    from .vehicle import Vehicle, Vehicles

_INSTALL = "Install rapier3d, which has no build for Intel Macs"


class LazyPhysics:
    """The rest is imported late, so that a game with nothing to simulate never loads Rapier."""

    def __init__(self, runtime: RuntimeScene) -> None:
        self._runtime = runtime
        self.running: Physics | None = None
        self._nudges: Nudges | None = None
        self._vehicles: Vehicles | None = None
        self._gravity = gravity_of(runtime.converted.scene)

    def admit(self, entities: list[Entity]) -> None:
        """Hidden ones count, since they may be spawned."""
        converted = self._runtime.converted
        if self.running:
            self.running.enter(entities)
            return
        definitions = dict.fromkeys(entity.definition for entity in entities)
        if needy := [each for each in definitions if needs_physics(each, converted.scene)]:
            from .rapier import MISSING

            if not MISSING:
                self.start().catch_up()
            for definition in needy if MISSING else ():
                problem = f"its rigid body is not simulated: physics is off ({MISSING})"
                converted.report.add(definition.object, problem, _INSTALL)

    @property
    def is_off(self) -> bool:
        from .rapier import MISSING

        return bool(MISSING)

    def start(self) -> Physics:
        self._runtime.check_open()
        if self.running is None:
            from .physics import Physics
            from .rapier import MISSING

            if MISSING:
                raise PlaygraphError(f"Physics is off ({MISSING}). {_INSTALL}")
            self.running = Physics(self._runtime, self._tell, self._gravity)
            self._runtime.graph.callbacks.add(self.running)
        return self.running

    @property
    def gravity(self) -> tuple[float, float, float]:
        return self._gravity

    @gravity.setter
    def gravity(self, gravity: Any) -> None:
        from .body import checked_triple

        self._gravity = checked_triple(self._runtime.converted.name, "gravity", gravity)
        if self.running:
            self.running.set_gravity(self._gravity)

    def body_of(self, obj: GameObject) -> Body:
        from .body import Body

        if not self._runtime.table.active[obj._slot()]:
            raise InvalidValueError(f'"{obj.name}" is hidden, so it has no body; its copies do')
        return Body(self.start(), obj)

    def on_groups(self, entity: Entity) -> None:
        if self.running:
            self.running.on_groups(entity)

    def on_follows(self, entity: Entity) -> None:
        if self.running:
            self.running.on_follows(entity)

    def join(
        self,
        kind: str,
        obj: GameObject,
        to: GameObject | None,
        pivot: Any,
        axis: Any,
        collide: bool,
    ) -> Joint:
        from .body import checked_triple
        from .joints import KINDS

        locked = KINDS[checked_choice(obj.name, "kind", kind, KINDS)]
        if to is obj:
            raise InvalidValueError(f'"{obj.name}" cannot be joined to itself')
        second, first = (
            self.body_of(obj)._entry(),
            None if to is None else self.body_of(to)._entry(),
        )
        place = second.placement.world_position()
        place = place if pivot is None else checked_triple(obj.name, "pivot", pivot)
        if not any(way := checked_triple(obj.name, "axis", axis)):
            raise InvalidValueError(f'"{obj.name}": the axis of a joint must have a length')
        turn = Vector((1.0, 0.0, 0.0)).rotation_difference(way)
        frame = place, (turn.w, turn.x, turn.y, turn.z)
        return self.start().joints.add(first, second, frame, locked, bool(collide))

    def nudge(self, entry: BodyRecord, step: Triple) -> Triple:
        """How far a body that logic is about to move by `step`, in the world, may go."""
        if self._nudges is None:
            from .swept_move import Nudges

            self._nudges = Nudges(self.start())
        return self._nudges.allowed(entry, step)

    def vehicle_on(self, chassis: GameObject) -> Vehicle:
        from .vehicle import Vehicles

        body = self.body_of(chassis)
        if body.type not in FORCE_DRIVEN:
            raise InvalidValueError(
                f'"{chassis.name}" cannot be a vehicle: its body is {body.type}'
            )
        self._vehicles = self._vehicles or Vehicles(self.start())
        return self._vehicles.add(body._entry())

    def close(self) -> None:
        if self.running:
            for entry in self.running.entries.values():
                entry.listeners.clear()
                entry.watchers.clear()
        self.running = self._nudges = self._vehicles = None

    def _tell(self, entry: BodyRecord, other: BodyRecord, touch: Touch) -> None:
        from .body import collision_with

        for listener in tuple(entry.listeners):
            if not callable(listener):
                name = entry.entity.definition.name
                raise InvalidValueError(f'"{name}": {listener!r} in on_collision is not a function')
            if self.running and entry.entity.alive and other.entity.alive:
                listener(collision_with(self.running, other, touch))
