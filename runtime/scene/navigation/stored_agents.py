"""Starting the agents of the Navigation panel, once they and their targets are in play."""

from collections.abc import Callable
from typing import Any

from ...core.errors import PlaygraphError
from ...core.graph import links
from ..entities.table import Entity, EntityController
from ..physics.context import PhysicsContext
from .orders import Order

Start = Callable[[Entity, Entity, Order], object]


class StoredAgents(EntityController):
    def __init__(self, context: PhysicsContext, start: Start) -> None:
        super().__init__(context.table)
        self._context, self._start = context, start
        self.waiting: dict[Entity, None] = {}
        self._population = -1
        self._in_charge: set[Entity] = set()  # Until a script takes over.
        self.blends: dict[Entity, Any] = {}  # Of their Idle and Move, which go on all the same.

    def enter(self, entities: list[Entity]) -> None:
        for entity in entities:
            own = entity.definition.settings.navigation
            if own and own.target and self.table.active[entity.slot]:
                self.waiting[entity], self._population = None, -1

    def leave(self, entities: list[Entity]) -> None:
        for entity in entities if self.waiting or self.blends else ():
            self.release(entity)
            self.blends.pop(entity, None)

    def release(self, entity: Entity) -> None:
        """Leave it to a script from now on."""
        self.waiting.pop(entity, None)
        self._in_charge.discard(entity)

    def on_target_lost(self, entity: Entity) -> None:
        if entity in self._in_charge:
            self.waiting[entity], self._population = None, -1

    def start_due(self) -> list[tuple[Entity, Entity]]:
        """Those that can start now, with their targets."""
        if self._population == (population := self._context.graph.population_serial):
            return []
        self._population = population
        pairs = [(entity, self._target(entity)) for entity in self.waiting]
        return [(entity, target) for entity, target in pairs if target]

    def start(self, entity: Entity, target: Entity) -> None:
        del self.waiting[entity]
        own = entity.definition.settings.navigation
        assert own
        if entity not in self.blends:
            self.blends[entity] = self._blend(entity, own)
        self._in_charge.add(entity)
        try:
            self._start(entity, target, Order(own, blend=self.blends[entity]))
        except PlaygraphError as error:
            self._context.report(entity.definition, "it cannot find its way", str(error))

    def _target(self, entity: Entity) -> Entity | None:
        """The one that its panel means, or else the oldest copy of that."""
        own, active = entity.definition.settings.navigation, self.table.active
        assert own
        if (target := self._context.find(entity, own.target)) and active[target.slot]:
            return target if target is not entity else None
        definition = self._context.converted.definitions.get(own.target)
        copies = self.table.named(definition.name) if definition else ()
        alike = (each for each in copies if each.definition is definition and each is not entity)
        return next((each for each in alike if active[each.slot]), None)

    def _blend(self, entity: Entity, own: Any) -> Any:
        """Start its actions, on the first armature among it and what it carries, or else on it."""
        if not (own.idle_action or own.move_action):
            return None
        graph, by_slot = self._context.graph, self.table.by_slot
        below = links.subtree(graph.nodes, entity.slot).tolist()
        slot = next((each for each in below if by_slot[each].definition.rig), entity.slot)
        actions = {own.idle_action: 0.0, own.move_action: max(own.speed, 1e-3)}
        try:
            return graph.client(slot).play_blend({a: at for a, at in actions.items() if a})
        except PlaygraphError as error:
            self._context.report(entity.definition, "its Idle and Move do not play", str(error))
            return None
