"""The way to one scene's physics, which is started only if something needs it.

The rest is imported late, so that a game with nothing to simulate never loads Rapier.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ...blend.convert.bodies import gravity_of, needs_physics
from ...core.checks import checked_triple
from ...core.errors import PlaygraphError
from ...core.graph import Rank
from ...core.maths.scalar_rotation import Triple
from ..entities.table import Entity
from .context import PhysicsContext

if TYPE_CHECKING:
    from .physics import Physics

_INSTALL = "Install rapier3d, which has no build for Intel Macs"


class LazyPhysics:
    def __init__(self, context: PhysicsContext) -> None:
        self._context = context
        self.running: Physics | None = None
        self._gravity = gravity_of(context.converted.scene)

    def admit(self, entities: list[Entity]) -> None:
        """Take on new entities, and start if any needs it. Hidden ones count, as templates."""
        if self.running:
            self.running.enter(entities)
            return
        context, definitions = self._context, dict.fromkeys(each.definition for each in entities)
        needy = [each for each in definitions if needs_physics(each, context.converted.scene)]
        if needy and not self.is_off:
            self.start().catch_up()
            return
        for definition in needy:
            problem = f"its rigid body is not simulated: physics is off ({_why_off()})"
            context.report(definition, problem, _INSTALL)

    def on_reshaped(self, entity: Entity) -> None:
        if self.running:
            self.running.on_reshaped(entity)

    @property
    def is_off(self) -> bool:
        return bool(_why_off())

    def start(self) -> Physics:
        if self.running is None:
            from .physics import Physics

            if self.is_off:
                raise PlaygraphError(f"Physics is off ({_why_off()}). {_INSTALL}")
            self.running = Physics(self._context, self._gravity)
            self._context.graph.callbacks.add(self.running, Rank.PHYSICS)
        return self.running

    @property
    def gravity(self) -> Triple:
        return self._gravity

    @gravity.setter
    def gravity(self, gravity: Any) -> None:
        self._gravity = checked_triple(self._context.converted.name, "gravity", gravity)
        if self.running:
            self.running.simulation.set_gravity(self._gravity)

    def update(self, dt: float) -> None:
        if physics := self.running:
            physics.update(dt)
            for vehicle in physics.vehicles.all and physics.vehicles.living():
                vehicle.place_wheels()

    def close(self) -> None:
        for record in self.running.records.values() if self.running else ():
            record.listeners.clear()
            record.watchers.clear()
        self.running = None


def _why_off() -> str:
    from .rapier import MISSING

    return MISSING
