"""The way to one scene's physics, which is started only if something needs it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from mathutils import Vector

from ..checks import checked_choice
from ..convert.bodies import FORCE_DRIVEN, gravity_of, needs_physics
from ..engine import Engine
from ..errors import InvalidValueError, PlaygraphError
from ..graph.one_rotation import Triple
from ..objects import GameObject
from ..stage.roster import Actor

if TYPE_CHECKING:
    from .body import Body
    from .entry import Entry
    from .joints import Joint
    from .nudge import Nudges
    from .physics import Physics
    from .rapier import Touch
    from .vehicle import Vehicle, Vehicles

_INSTALL = "Install rapier3d, which has no build for Intel Macs"


class PhysicsAccess:
    """The rest is imported late, so that a game with nothing to simulate never loads Rapier."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self.running: Physics | None = None
        self._nudges: Nudges | None = None
        self._vehicles: Vehicles | None = None
        self._gravity = gravity_of(engine.converted.scene)

    def admit(self, actors: list[Actor]) -> None:
        """Hidden ones count, since they may be spawned."""
        converted = self._engine.converted
        if self.running:
            self.running.enter(actors)
            return
        sources = dict.fromkeys(actor.source for actor in actors)
        if needy := [each for each in sources if needs_physics(each, converted.scene)]:
            from .rapier import MISSING

            if not MISSING:
                self.start().catch_up()
            for source in needy if MISSING else ():
                problem = f"its rigid body is not simulated: physics is off ({MISSING})"
                converted.report.add(source.object, problem, _INSTALL)

    @property
    def is_off(self) -> bool:
        from .rapier import MISSING

        return bool(MISSING)

    def start(self) -> Physics:
        self._engine.check_open()
        if self.running is None:
            from .physics import Physics
            from .rapier import MISSING

            if MISSING:
                raise PlaygraphError(f"Physics is off ({MISSING}). {_INSTALL}")
            self.running = Physics(self._engine, self._tell, self._gravity)
            self._engine.graph.callbacks.add(self.running)
        return self.running

    @property
    def gravity(self) -> tuple[float, float, float]:
        return self._gravity

    @gravity.setter
    def gravity(self, gravity: Any) -> None:
        from .body import checked_triple

        self._gravity = checked_triple(self._engine.converted.name, "gravity", gravity)
        if self.running:
            self.running.set_gravity(self._gravity)

    def body_of(self, obj: GameObject) -> Body:
        from .body import Body

        if not self._engine.roster.active[obj._slot()]:
            raise InvalidValueError(f'"{obj.name}" is hidden, so it has no body; its copies do')
        return Body(self.start(), obj)

    def on_groups(self, actor: Actor) -> None:
        if self.running:
            self.running.on_groups(actor)

    def on_follows(self, actor: Actor) -> None:
        if self.running:
            self.running.on_follows(actor)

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

    def nudge(self, entry: Entry, step: Triple) -> Triple:
        """How far a body that logic is about to move by `step`, in the world, may go."""
        if self._nudges is None:
            from .nudge import Nudges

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

    def _tell(self, entry: Entry, other: Entry, touch: Touch) -> None:
        from .body import collision_with

        for listener in tuple(entry.listeners):
            if not callable(listener):
                name = entry.actor.source.name
                raise InvalidValueError(f'"{name}": {listener!r} in on_collision is not a function')
            if self.running and entry.actor.alive and other.actor.alive:
                listener(collision_with(self.running, other, touch))
