"""The controller through which Blender's results enter the graph."""

from collections.abc import Collection
from typing import Any

import numpy as np

from ...blend.convert.object_def import Mount, ObjectDef
from ...core.arrays import Floats, Ints
from ...core.graph import Nodes, Solver, links
from ...core.maths.matrices import safe_inverse
from ..entities.context import Context
from ..entities.table import Entity, EntityController, Group
from .batch import EvaluationBatch, Wants
from .pool import EvaluatorPool
from .proxy_sync import Supply


class DepsgraphSolver(EntityController, Solver):
    """Gives each group a cast when it first needs one. A scene of plain keys never has any."""

    def __init__(self, context: Context, supply: Supply) -> None:
        """`supply` gives the values of an entity whose animation logic has taken over."""
        super().__init__(context.table)
        self._context, self._graph = context, context.graph
        self._pool = EvaluatorPool(context, supply)
        self._batches: dict[EvaluationBatch, None] = {}
        self._batch_of: dict[Group, EvaluationBatch] = {}
        self._shared: dict[tuple[Any, int], EvaluationBatch] = {}
        self._mounts: dict[Entity, tuple[Entity, Mount]] = {}
        self.serial = 0  # Raised whenever a group changes casts.

    def enter(self, entities: list[Entity]) -> None:
        for entity in entities:
            definition = entity.definition
            is_driven = definition.animation and definition.animation.blender_columns
            if (definition.is_constrained or is_driven) and not entity.group.is_on_mesh:
                self._edit(entity.group).placed[entity] = None

    def on_replicated(self, originals: Nodes, copies: Nodes) -> None:
        super().on_replicated(originals, copies)
        pairs = zip(self.table.of(originals), self.table.of(copies), strict=True)
        for original, copy in list(pairs)[1:]:
            if original in self._mounts:
                self.attach(copy, self._mounts[original][1])

    def leave(self, entities: list[Entity]) -> None:
        for entity in entities:
            self.rest(entity)
            self._mounts.pop(entity, None)
        for group in dict.fromkeys(entity.group for entity in entities):
            if not group.living and group in self._batch_of:
                self._detach(group)

    def rest(self, entity: Entity) -> None:
        """Stop evaluating an entity. Its copies are still mounted as it is."""
        self._dismount(entity)
        batch = self._batch_of.get(entity.group)
        if batch and entity in batch.wants[entity.group].placed:
            del self._edit(entity.group).placed[entity]

    def remount_children(self, parent: Entity) -> None:
        """For a parent whose shape was taken to be still, until logic animated it."""
        nodes = self._graph.nodes
        for slot in links.children(nodes, parent.slot):
            child = self.table.by_slot[slot]
            is_as_authored = not (nodes.relinked[slot] or child.group.is_on_mesh)
            if child.definition.mount and is_as_authored and child not in self._mounts:
                self.attach(child, child.definition.mount)

    def attach(self, entity: Entity, mount: Mount | None) -> None:
        """Have an entity's anchor follow that place on its present parent."""
        self._dismount(entity)
        self._mounts.pop(entity, None)
        if mount:
            parent = self.table.by_slot[self._graph.nodes.parent[entity.slot]]
            self._mounts[entity] = parent, mount
            self._edit(parent.group).riders[entity] = parent.definition, mount

    def attachment_of(self, entity: Entity) -> Mount | None:
        """The bone or vertices that it is attached to: those given in play, or else as authored."""
        return self._mounts[entity][1] if entity in self._mounts else entity.definition.mount

    def anchor(self, parent: Entity, mount: Mount) -> Floats:
        """Where that place is now, in the parent's space."""
        evaluator = self.evaluate(parent.group, [parent.definition.object], mount).evaluator
        pair = (
            evaluator.proxies[parent.definition.object],
            evaluator.probe(parent.definition.object, mount),
        )
        world, place = np.array(
            [each.evaluated_get(evaluator.depsgraph).matrix_world for each in pair]
        )
        return np.asarray(safe_inverse(world[None].astype(float))[0] @ place)

    def evaluate(
        self, group: Group, blocks: Collection[Any], mount: Mount | None = None
    ) -> EvaluationBatch:
        """The group's cast, with those data-blocks evaluated for the present state of the game."""
        with self._graph.profiler.section("animation"):
            batch = self.push(group, blocks, mount)
            batch.evaluator.evaluate(batch.frame)
        return batch

    def push(
        self, group: Group, blocks: Collection[Any], mount: Mount | None = None
    ) -> EvaluationBatch:
        """The same, written to but not yet evaluated."""
        self._graph.update()
        while True:
            batch = self.batch_of(group)
            for block in blocks:
                batch.require(block, mount)
            self._part_diverged(batch)
            if self._batch_of[group.host] is batch:
                batch.push()
                return batch

    def bone_matrix(self, armature: Entity, bone: str) -> Floats:
        """In the armature's space."""
        obj = armature.definition.object
        evaluator = self.evaluate(armature.group, [obj]).evaluator
        evaluated = evaluator.require(obj).evaluated_get(evaluator.depsgraph)
        return np.array(evaluated.pose.bones[bone].matrix, np.float64)

    def update(self, dt: float) -> None:
        if self._batches:  # The frame has advanced.
            self._graph.request_solve()

    def _solve(self) -> Ints | None:
        if not self._batches:
            return None
        with self._graph.profiler.section("animation"):
            for batch in list(self._batches):
                self._part_diverged(batch)
            changed = [slots for batch in list(self._batches) for slots in batch.solve()]
        return np.concatenate(changed) if changed else None

    def _depends_on(self, slot: int) -> list[int]:
        entity = self.table.by_slot[slot]
        inputs = _living(entity.group, entity.definition.placed_by)
        if entity in self._mounts:
            inputs += self.attachment_inputs(self._mounts[entity][0])
        return inputs

    def attachment_inputs(self, parent: Entity) -> list[int]:
        """The slots that can move a bone or vertex of `parent`."""
        return _living(parent.group, parent.definition.needs)

    def batch_of(self, group: Group) -> EvaluationBatch:
        """Instances on vertices and faces have the poses and shapes of their originals."""
        group = group.host
        if group not in self._batch_of:
            key = group.collection, group.start_tick
            batch = self._shared.get(key)
            if batch is None or not batch.is_as_authored():
                batch = self._new_batch(group)
                if group.collection and not any(each.simulates for each in group.entities):
                    self._shared[key] = batch
            self._attach(group, batch, Wants())
        return self._batch_of[group]

    def free_proxies(self) -> None:
        for batch in self._batches:
            batch.free_proxies()
        self._pool.free_proxies()

    def _new_batch(self, group: Group) -> EvaluationBatch:
        batch = EvaluationBatch(self._context, self._pool, group.start_tick)
        self._batches[batch] = None
        return batch

    def _attach(self, group: Group, batch: EvaluationBatch, wants: Wants) -> None:
        self._batch_of[group], batch.wants[group] = batch, wants
        batch.changed()
        self.serial += 1

    def _detach(self, group: Group) -> Wants:
        batch = self._batch_of.pop(group)
        wants = batch.wants.pop(group)
        batch.changed()
        self.serial += 1
        if not batch.wants:
            batch.release()
            del self._batches[batch]
            if self._shared.get((group.collection, group.start_tick)) is batch:
                del self._shared[group.collection, group.start_tick]
        return wants

    def _part_diverged(self, batch: EvaluationBatch) -> None:
        for group in batch.diverged():
            if len(batch.wants) > 1:
                wants = self._detach(group)
                self._attach(group, self._new_batch(group), wants)

    def _edit(self, group: Group) -> Wants:
        batch = self.batch_of(group)
        batch.changed()
        self._graph.request_solve()
        return batch.wants[group.host]

    def _dismount(self, entity: Entity) -> None:
        if (
            entity in self._mounts
            and (group := self._mounts[entity][0].group.host) in self._batch_of
        ):
            self._edit(group).riders.pop(entity, None)


def _living(group: Group, definitions: list[ObjectDef]) -> list[int]:
    entities = (group.entities.get(definition) for definition in definitions)
    return [entity.slot for entity in entities if entity and entity.alive]
