"""Spawns and destroys subtrees of entities. The graph's callbacks tell each system."""

import math
from collections.abc import Sequence

import numpy as np

from ..core.graph import editing, links
from ..core.kernels.transforms import NONE
from ..core.maths.channels import LOCATION
from ..core.maths.scalar_rotation import Quat, rotation_rows
from .entities.context import Context
from .entities.table import Entity, FinalState
from .entities.transform import Transform
from .physics.lazy_physics import LazyPhysics
from .systems.animated_values import AnimatedValues
from .systems.poses import PoseSystem


class Spawner:
    def __init__(
        self, context: Context, values: AnimatedValues, poses: PoseSystem, physics: LazyPhysics
    ) -> None:
        self._poses = poses
        self._graph, self._table, self._clock = context.graph, context.table, context.clock
        self._owner, self._values, self._physics = context.owner, values, physics
        self._members_are_children = context.converted.engine.members_are_children
        self._last_ticks: dict[Entity, int] = {}
        self._due: dict[int, dict[Entity, None]] = {}  # The same, by tick.

    def spawn(self, template: Entity) -> Entity:
        """Copy an entity and its descendants, and return the copy's root."""
        slot = editing.replicate(self._graph, template.slot, _keys_location(template))
        return self._table.by_slot[slot]

    def place(self, copy: Entity, position: Sequence[float], rotation: Quat | None) -> None:
        """Move a new copy. If keys move it, they would undo that, so their whole space is moved."""
        transform = Transform(self._table, copy)
        if not _keys_location(copy):
            transform.set_world_position(position)
            if rotation:
                transform.set_world_rotation(rotation)
            return
        move = np.eye(4)
        if rotation:
            now = np.array(rotation_rows(transform.world_rotation()))
            move[:3, :3] = np.array(rotation_rows(rotation)) @ now.T
        move[:3, 3] = np.array(position) - move[:3, :3] @ transform.world_position()
        editing.move_frame(self._graph, copy.slot, move)

    def release_members(self, entities: list[Entity]) -> None:
        """In an old game, let go of the members of these new instances, which have been placed."""
        if self._members_are_children:
            return
        nodes, active = self._graph.nodes, self._table.active
        members = [
            member.slot
            for each in entities
            if each.instance and active[each.slot] and not _is_on_mesh(each)
            for member in each.members
            if nodes.space[member.slot] == each.slot
        ]
        if members:
            slots = np.array(members, np.intp)
            roots = slots[nodes.parent[slots] == nodes.space[slots]]
            editing.detach_members(self._graph, roots, slots)

    def release_members_below(self, root: Entity) -> None:
        if not self._members_are_children:
            below = links.subtree(self._graph.nodes, root.slot).tolist()
            self.release_members([self._table.by_slot[slot] for slot in below])

    def destroy(self, root: Entity) -> None:
        """Destroy it and its descendants. Constraints and drivers still see their last state."""
        self._owner.before_destroy(root)
        if not root.alive or self._graph.closed:
            return
        nodes = self._graph.nodes
        for slot in links.subtree(nodes, root.slot).tolist():
            if (entity := self._table.by_slot[slot]).definition.is_read:
                self._graph.update()
                instancer = nodes.space[slot]
                space = None if instancer == NONE else nodes.world[instancer] @ entity.group.offset
                world, channels = nodes.world[slot].copy(), nodes.channels[slot].copy()
                values = self._values.last(entity)
                basis, rig = self._graph.basis_of(slot), entity.definition.rig
                pose = self._poses.matrices(np.array([slot]))[0] if rig and rig.is_target else None
                entity.final_state = FinalState(world, space, channels, values, basis, pose)
        members = [] if self._members_are_children else root.members
        editing.destroy(self._graph, root.slot)
        for member in members:
            if self._table.is_alive(member):
                self.destroy(member)

    def discard(self, root: Entity) -> None:
        """Destroy one that failed to load: no script knows it, and its transform may be bad."""
        editing.destroy(self._graph, root.slot)

    def destroy_later(self, entity: Entity, seconds: float = 0.0) -> None:
        """Destroy it at the end of a tick: with no `seconds`, of this one."""
        tick = self._clock.tick + math.ceil(seconds * self._clock.rate - 1e-6)
        if not seconds and self._physics.running:
            self._physics.running.on_ending(entity)
        if tick < self._last_ticks.get(entity, math.inf):
            self.keep(entity)
            self._last_ticks[entity] = tick
            self._due.setdefault(tick, {})[entity] = None

    def keep(self, entity: Entity) -> None:
        """Undo `destroy_later`."""
        if (tick := self._last_ticks.pop(entity, None)) is not None:
            self._due.get(tick, {}).pop(entity, None)

    def seconds_left(self, entity: Entity) -> float | None:
        last = self._last_ticks.get(entity)
        return None if last is None else (last - self._clock.tick) / self._clock.rate

    def destroy_due(self) -> None:
        tick = self._clock.tick
        while tick in self._due and not self._graph.closed:  # A `dispose` may end more.
            for entity in self._due.pop(tick):
                if self._last_ticks.get(entity) != tick:  # Or give one a longer life.
                    continue
                del self._last_ticks[entity]
                if entity.alive and not self._graph.closed:
                    with self._graph.profiler.section("removals"):
                        self.destroy(entity)


def _keys_location(entity: Entity) -> bool:
    animation = entity.definition.animation
    columns = {*animation.columns, *animation.blender_columns} if animation else set()
    return not columns.isdisjoint(range(LOCATION, LOCATION + 3))


def _is_on_mesh(entity: Entity) -> bool:
    """Whether it is in what a vertex or a face carries, at any depth."""
    group = entity.group
    return group.is_on_mesh or bool(group.instancer and _is_on_mesh(group.instancer))
