"""Steps the simulation zones of Geometry Nodes in every tick, as each step builds on the last."""

from ..entities.context import Context
from ..entities.table import Entity, EntityController, Group
from ..evaluation.solver import DepsgraphSolver


class SimulationZones(EntityController):
    def __init__(self, context: Context, solver: DepsgraphSolver) -> None:
        super().__init__(context.table)
        self._solver = solver
        self._entities: dict[Entity, None] = {}

    def enter(self, entities: list[Entity]) -> None:
        self._entities |= dict.fromkeys(each for each in entities if each.definition.simulates)

    def leave(self, entities: list[Entity]) -> None:
        for entity in entities:
            self._entities.pop(entity, None)

    def update(self, dt: float) -> None:
        by_group: dict[Group, list[Entity]] = {}
        for entity in self._entities:
            if self.table.active[entity.slot] or entity.definition.is_read:
                by_group.setdefault(entity.group.host, []).append(entity)
        for group, entities in by_group.items():
            self._solver.evaluate(group, [each.definition.object for each in entities])
