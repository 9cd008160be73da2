"""Whether a body's parent holds it, or only groups it with others."""

from __future__ import annotations

from ...blend.convert.bodies import can_be_grouped, has_changing_keys
from ...blend.convert.object_def import ObjectDef
from ...core.animation.playback import clip_of
from ...core.kernels.transforms import NONE
from ..entities.table import Entity
from .body_record import BodyRecord
from .context import PhysicsContext


class Grouping:
    """A Blender rigid body falls from the parent that it has in the file, while that is still."""

    def __init__(self, context: PhysicsContext) -> None:
        self._context, self._graph = context, context.graph
        self._keys_change: dict[ObjectDef, bool] = {}

    def is_parented(self, entity: Entity) -> bool:
        """The members of a collection instance hang from it only in the graph."""
        nodes = self._graph.nodes
        return nodes.parent.item(entity.slot) not in (NONE, nodes.space.item(entity.slot))

    def is_held_by_parent(self, record: BodyRecord) -> bool:
        entity, nodes = record.entity, self._graph.nodes
        if not self.is_parented(entity):
            return False
        is_carried = self._context.clock.tick <= record.carried_until
        if is_carried or record.root_body or not can_be_grouped(entity.definition):
            return True
        while self.is_parented(entity):
            if nodes.relinked[entity.slot] or entity.definition.mount:
                return True
            entity = self._context.table.by_slot[nodes.parent[entity.slot]]
            if is_animated(entity) and self._can_move(entity):
                return True
        return False

    def note_moved(self, record: BodyRecord) -> None:
        """A parent that logic moves in two ticks running carries it. One move only places it."""
        if self.is_parented(record.entity) and can_be_grouped(record.entity.definition):
            nodes, tick = self._graph.nodes, self._context.clock.tick
            world = nodes.world[nodes.parent[record.entity.slot]].tobytes()
            seen_at, before = record.parent_seen
            if seen_at == tick - 1 and world != before:
                record.carried_until = tick + 1  # One still tick, so that it is not thrown.
            record.parent_seen = tick, world

    def _can_move(self, entity: Entity) -> bool:
        """Of one that is animated, perhaps only by flat keys or a constraint to still things."""
        if entity.player or entity.masked_columns:
            return True
        if _is_steered(entity):
            return self._context.converted.dependencies.is_timed(entity.definition.object)
        if entity.definition not in self._keys_change:
            self._keys_change[entity.definition] = has_changing_keys(entity.definition.object)
        return self._keys_change[entity.definition]


def is_animated(entity: Entity) -> bool:
    """Whether keys, drivers, constraints or following set its transform."""
    if _is_steered(entity):
        return True
    if entity.player:
        return any(clip_of(each).columns for each in entity.player.layers.values())
    return bool(entity.definition.animation and entity.definition.animation.columns)


def _is_steered(entity: Entity) -> bool:
    definition, animation = entity.definition, entity.definition.animation
    return bool(
        entity.masked_columns
        or definition.is_constrained
        or (animation and animation.blender_columns)
    )
