"""The way to one scene's physics, which is started only if something needs it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ...blend.convert.bodies import FORCE_DRIVEN, gravity_of, needs_physics
from ...core.checks import checked_triple
from ...core.errors import InvalidValueError, PlaygraphError
from ...core.graph import Rank
from ...core.maths.scalar_rotation import Triple
from ..entities.table import Entity
from .context import PhysicsContext

if TYPE_CHECKING:
    from .body_record import BodyRecord
    from .physics import Physics
    from .swept_move import Nudges
    from .vehicle import Vehicle, Vehicles

_INSTALL = "Install rapier3d, which has no build for Intel Macs"


class LazyPhysics:
    """The rest is imported late, so that a game with nothing to simulate never loads Rapier."""

    def __init__(self, context: PhysicsContext) -> None:
        self._context = context
        self.running: Physics | None = None
        self._nudges: Nudges | None = None
        self._vehicles: Vehicles | None = None
        self._gravity = gravity_of(context.converted.scene)

    def admit(self, entities: list[Entity]) -> None:
        """Hidden ones count, since they may be spawned."""
        converted = self._context.converted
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
        if self.running is None:
            from .physics import Physics
            from .rapier import MISSING

            if MISSING:
                raise PlaygraphError(f"Physics is off ({MISSING}). {_INSTALL}")
            self.running = Physics(self._context, self._gravity)
            self._context.graph.callbacks.add(self.running, Rank.PHYSICS)
        return self.running

    @property
    def gravity(self) -> tuple[float, float, float]:
        return self._gravity

    @gravity.setter
    def gravity(self, gravity: Any) -> None:
        self._gravity = checked_triple(self._context.converted.name, "gravity", gravity)
        if self.running:
            self.running.set_gravity(self._gravity)

    def update(self, dt: float) -> None:
        if self.running:
            self.running.update(dt)
        if self._vehicles:
            self._vehicles.place_wheels()

    def on_groups(self, entity: Entity) -> None:
        if self.running:
            self.running.on_groups(entity)

    def on_follows(self, entity: Entity) -> None:
        if self.running:
            self.running.on_follows(entity)

    def sweep_move(self, record: BodyRecord, step: Triple) -> Triple:
        """How far a body that logic is about to move by `step`, in the world, may go."""
        if self._nudges is None:
            from .swept_move import Nudges

            self._nudges = Nudges(self.start())
        return self._nudges.allowed(record, step)

    def vehicle_on(self, chassis: BodyRecord) -> Vehicle:
        from .vehicle import Vehicles

        if (kind := chassis.settings.type) not in FORCE_DRIVEN:
            name = chassis.entity.definition.name
            raise InvalidValueError(f'"{name}" cannot be a vehicle: its body is {kind}')
        self._vehicles = self._vehicles or Vehicles(self.start())
        return self._vehicles.add(chassis)

    def close(self) -> None:
        if self.running:
            for record in self.running.records.values():
                record.listeners.clear()
                record.watchers.clear()
        self.running = self._nudges = self._vehicles = None
