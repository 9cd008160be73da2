"""What the hierarchy means for a body: its compound, its root body, and if its parent holds it."""

import numpy as np

from ...blend.convert.bodies import (
    FORCE_DRIVEN,
    SIMULATED,
    can_be_grouped,
    has_changing_keys,
    rigid_body_of,
)
from ...blend.convert.object_def import ObjectDef
from ...core.animation.playback import clip_of
from ...core.arrays import Ints, grown
from ...core.kernels.transforms import NONE
from ..entities.table import Entity
from .body_record import BodyRecord, Records
from .context import PhysicsContext
from .rapier import ImpulseJoint


class Parenting:
    def __init__(self, context: PhysicsContext, records: Records) -> None:
        self._context, self._graph, self._records = context, context.graph, records
        self._keys_change: dict[ObjectDef, bool] = {}
        self._links: Ints = np.empty((0, 2), np.int64)  # By slot: its generation and its parent.
        self._led: dict[Entity, None] = {}  # Those that take their position from a target.

    def relinked(self) -> list[int]:
        """The slots at and below which the links made since the last call can matter."""
        nodes = self._graph.nodes
        before = grown(self._links, len(nodes.alive), -2)
        self._links = np.column_stack((nodes.generation, nodes.parent))
        self._links[~nodes.relinked] = -2
        is_new = (self._links != before).any(axis=1) & nodes.relinked & nodes.alive
        return [*np.flatnonzero(is_new).tolist(), *(each.slot for each in self._led)]

    def leave(self, entities: list[Entity]) -> None:
        for entity in entities if self._led else ():
            self._led.pop(entity, None)

    def relate(self, record: BodyRecord, roots: dict[int, BodyRecord | None]) -> bool:
        """Find its compound and its root body. Returns whether it must be built again.

        `roots` is shared by the calls of one batch, so that a long chain is climbed once.
        """
        root = self._root_body(self._leader(record.entity), roots)
        root = None if root is record else root  # Constraints can make a cycle.
        parent = self._records.get(self._graph.nodes.parent.item(record.entity.slot))
        is_part = parent and parent.settings.shape == "COMPOUND" and _can_be_part(record, parent)
        record.compound = parent if is_part else self._joined_to(record)
        is_ghost = record.is_ghost_while_suspended
        is_ghost |= record.is_ghost_as_child and self._is_parented(record.entity)
        is_ghost |= record.settings.is_ghost and record.settings.type in (*FORCE_DRIVEN, "STATIC")
        # A plain mesh under a body only shows that body. With no mass, it would shove all it met.
        is_left_out = record.is_absent or record.compound or (root and record.is_implied)
        is_collidable = record.settings.type != "NO_COLLISION" and not is_left_out
        if root is not record.root_body or is_collidable != record.is_collidable:
            if record.filter_joint:
                record.filter_joint.remove()
            if record.root_body:
                del record.root_body.attached[record]
            if root:
                root.attached[record] = None
            record.root_body, record.filter_joint = root, None
            if root and is_collidable:
                record.filter_joint = ImpulseJoint(root.body, record.body, collides=False)
        has_changed = record.is_collidable != is_collidable or record.is_ghost != is_ghost
        record.is_collidable, record.is_ghost = is_collidable, is_ghost
        return has_changed

    def is_held_by_parent(self, record: BodyRecord) -> bool:
        """Whether a parent holds it. A Blender rigid body falls from a still one of the file's."""
        entity, nodes = record.entity, self._graph.nodes
        if not self._is_parented(entity):
            return False
        is_carried = self._context.clock.tick <= record.held_until
        if is_carried or record.root_body or not can_be_grouped(entity.definition):
            return True
        while self._is_parented(entity):
            if nodes.relinked[entity.slot] or entity.definition.mount:
                return True
            entity = self._context.table.by_slot[nodes.parent[entity.slot]]
            if is_animated(entity) and self._can_move(entity):
                return True
        return False

    def on_moved(self, record: BodyRecord) -> None:
        """Let a parent hold it that logic moves in two ticks running. One move only places it."""
        if self._is_parented(record.entity) and can_be_grouped(record.entity.definition):
            nodes, tick = self._graph.nodes, self._context.clock.tick
            world = nodes.world[nodes.parent[record.entity.slot]].tobytes()
            seen_at, before = record.parent_seen
            if seen_at == tick - 1 and world != before:
                record.held_until = tick + 1  # One still tick, so that it is not thrown.
            record.parent_seen = tick, world

    def _joined_to(self, record: BodyRecord) -> BodyRecord | None:
        """The topmost ancestor that has Join Shapes on, if it has that too."""
        own, parents, top = record.settings, self._graph.nodes.parent, None
        is_part = own.is_compound if record.is_part_as_child is None else record.is_part_as_child
        slot = parents.item(record.entity.slot) if is_part and own.type != "NO_COLLISION" else NONE
        while slot != NONE:
            above = self._records.get(slot)
            if above and above.settings.is_compound and above.settings.type != "NO_COLLISION":
                top = above
            slot = parents.item(slot)
        return top

    def _is_parented(self, entity: Entity) -> bool:
        """Whether it has a parent, other than the collection instance that it is a member of."""
        nodes = self._graph.nodes
        return nodes.parent.item(entity.slot) not in (NONE, nodes.space.item(entity.slot))

    def _root_body(self, slot: int, known: dict[int, BodyRecord | None]) -> BodyRecord | None:
        """The topmost simulated body from that slot up."""
        chain: dict[int, None] = {}
        while slot != NONE and slot not in known and slot not in chain:
            chain[slot] = None
            slot = self._leader(self._context.table.by_slot[slot])
        root = known.get(slot)
        for each in reversed(chain):
            record = self._records.get(each)
            if root is None and record and record.settings.type in SIMULATED:
                root = record
            known[each] = root
        return root

    def _leader(self, entity: Entity) -> int:
        """The slot of what it takes its position from: a target, or else its parent."""
        if (target := self._context.following.position_target(entity)) is None:
            return int(self._graph.nodes.parent.item(entity.slot))
        self._led[entity] = None
        return target

    def _can_move(self, entity: Entity) -> bool:
        """Whether an animated entity moves. Its keys may be flat, or its targets still."""
        if entity.player or entity.masked_columns:
            return True
        if is_driven(entity):
            return self._context.converted.dependencies.is_timed(entity.definition.object)
        if entity.definition not in self._keys_change:
            self._keys_change[entity.definition] = has_changing_keys(entity.definition.object)
        return self._keys_change[entity.definition]


def is_animated(entity: Entity) -> bool:
    """Whether keys, drivers, constraints or following set its transform."""
    if is_driven(entity):
        return True
    if entity.player:
        return any(clip_of(each).columns for each in entity.player.layers.values())
    return bool(entity.definition.animation and entity.definition.animation.columns)


def is_driven(entity: Entity) -> bool:
    """Whether drivers, constraints or following set its transform."""
    animation = entity.definition.animation
    has_drivers = animation and animation.blender_columns
    return bool(entity.masked_columns or entity.definition.is_constrained or has_drivers)


def _can_be_part(record: BodyRecord, compound: BodyRecord) -> bool:
    """Whether it joins that compound. A Blender rigid body's takes no plain mesh, as in Blender."""
    is_left_out = record.is_implied and rigid_body_of(compound.entity.definition)
    return record.settings.type not in ("NO_COLLISION", "SENSOR") and not is_left_out
