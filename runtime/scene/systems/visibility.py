"""Keyed and driven visibility, computed on request. A hidden instancer hides its members."""

from ...blend.convert.object_def import HIDE
from ...core.graph import links
from ..entities.context import Context
from ..entities.table import Entity, EntityController
from .animated_values import AnimatedValues


class Visibility(EntityController):
    def __init__(self, context: Context, values: AnimatedValues) -> None:
        super().__init__(context.table)
        self._graph, self._clock = context.graph, context.clock
        self._values, self._players = values, context.players
        self._watched: dict[Entity, None] = {}  # Members come after their instancer.
        self._refreshed_at: tuple[int, ...] = ()

    def enter(self, entities: list[Entity]) -> None:
        for entity in entities:
            if _has_own_keys(entity) or entity.group.instancer in self._watched:
                self._watched[entity] = None

    def watch(self, entity: Entity) -> None:
        """Start watching an entity that logic has given keys that hide it."""
        self._watched[entity] = None
        below = links.subtree(self._graph.nodes, entity.slot).tolist()
        self.enter([self.table.by_slot[slot] for slot in below])

    def leave(self, entities: list[Entity]) -> None:
        for entity in entities:
            self._watched.pop(entity, None)

    def refresh(self) -> None:
        if not self._watched:
            return
        graph, hidden = self._graph, self.table.keyed_hidden
        graph.update()
        time = self._clock.animated_tick, self._players.serial
        state = graph.nodes.serial, graph.population_serial, *time
        if state == self._refreshed_at:
            return
        for entity in self._watched:
            instancer = entity.group.instancer
            hide = bool(instancer and instancer.alive and hidden[instancer.slot])
            if not hide and (entity.player or _has_own_keys(entity)):
                hide = self._values.value(entity, HIDE, False)
            if hidden[entity.slot] != hide:
                hidden[entity.slot] = hide
                self.table.serial += 1
        self._refreshed_at = state


def _has_own_keys(entity: Entity) -> bool:
    """Whether its keys hide it. On a vertex or face, Blender heeds them only in a collection."""
    group = entity.group
    return entity.definition.keys_visibility and not (group.is_on_mesh and not group.host.instancer)
