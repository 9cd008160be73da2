"""The depsgraph solver: has Blender evaluate what our kernels cannot, for groups that need it."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from ...blend.convert.object_def import Mount, ObjectDef
from ...core.arrays import Floats, Ints
from ...core.graph import Solver
from ...core.maths.matrices import safe_inverse
from ..entities.context import Context
from ..entities.table import Entity, EntityController, Group
from .batch import EvaluationBatch, Requests
from .pool import ProxyPool
from .proxy_sync import ProxySync, Selection, ValueSource
from .results import Results


class _Plan(NamedTuple):
    """The batches with results to read in every tick, kept so that a tick need not visit each."""

    layout: tuple[int, int]
    batches: list[EvaluationBatch]
    shared: list[EvaluationBatch]  # By several groups.
    selection: Selection
    is_read: bool = False  # Whether they have been linked, and their results planned.


class DepsgraphSolver(EntityController, Solver):
    """Gives each group a batch, and has Blender evaluate all that are due together."""

    def __init__(self, context: Context, values: ValueSource) -> None:
        """`values` gives those of an entity whose animation logic has taken over."""
        super().__init__(context.table)
        self._context, self._graph = context, context.graph
        self._sync = ProxySync(context, values)
        self._pool, self._results = ProxyPool(context, self._sync), Results(context, self._sync)
        self._plan: _Plan | None = None
        self._solves = 0
        self._batches: dict[EvaluationBatch, None] = {}
        self._batch_of: dict[Group, EvaluationBatch] = {}
        self._shared: dict[tuple[Any, int], EvaluationBatch] = {}
        self.serial = 0  # Incremented whenever a group changes batches.

    def enter(self, entities: list[Entity]) -> None:
        for entity in entities:
            if entity.definition.is_placed_by_blender and not entity.group.is_on_mesh:
                self.place(entity)

    def place(self, entity: Entity) -> None:
        """Have Blender say where an entity is, from now on."""
        self._edit(entity.group).placed[entity] = None

    def leave(self, entities: list[Entity]) -> None:
        for entity in entities:
            self.deactivate(entity)
        for group in dict.fromkeys(entity.group for entity in entities):
            if not group.living and group in self._batch_of:
                self._leave_batch(group)

    def deactivate(self, entity: Entity) -> None:
        """Stop placing an entity."""
        batch = self._batch_of.get(entity.group)
        if batch and entity in batch.requests[entity.group].placed:
            del self._edit(entity.group).placed[entity]

    def attach(self, entity: Entity, parent: Entity, mount: Mount) -> None:
        """Have an entity's anchor follow that bone, vertex or path of its parent."""
        self._edit(parent.group).attached[entity] = parent.definition, mount

    def detach(self, entity: Entity, parent: Entity) -> None:
        if (group := parent.group.host) in self._batch_of:
            self._edit(group).attached.pop(entity, None)

    def anchor(self, parent: Entity, mount: Mount) -> Floats:
        """Where that attachment point is now, in the parent's space."""
        obj = parent.definition.object
        evaluator = self.evaluate(parent.group, [obj], mount).evaluator
        pair = evaluator.proxies[obj], evaluator.probe(obj, mount)
        world, probe = np.array([o.evaluated_get(evaluator.depsgraph).matrix_world for o in pair])
        return np.asarray(safe_inverse(world[None].astype(float))[0] @ probe)

    def evaluate(
        self, group: Group, blocks: Collection[Any], mount: Mount | None = None
    ) -> EvaluationBatch:
        """The group's batch, with those data-blocks evaluated for the current state of the game."""
        with self._graph.profiler.section("animation"):
            (batch,) = self.push([(group, blocks)], mount)
            batch.evaluator.evaluate(batch.frame)
        return batch

    def push(
        self,
        wanted: Sequence[tuple[Group, Collection[Any]]],
        mount: Mount | None = None,
        for_geometry: bool = False,
    ) -> list[EvaluationBatch]:
        """The batch of each group, with those data-blocks: written to, but not yet evaluated."""
        self._graph.update()
        while True:
            batches = [self.batch_of(group) for group, _ in wanted]
            for batch, (_, blocks) in zip(batches, wanted, strict=True):
                for block in blocks:
                    batch.require(block, mount, for_geometry)
            state = self._state()
            due = [batch for batch in dict.fromkeys(batches) if batch.pushed_at != state]
            if not self._split_diverged(due):
                self._push(due, self._select(due))
                return batches

    def pose_matrices(self, armatures: Sequence[Entity]) -> Floats:
        """(N, B, 4, 4): the poses of armatures with one skeleton, each in its own space."""
        with self._graph.profiler.section("animation"):
            objects = [each.definition.object for each in armatures]
            batches = self.push([(each.group, [each.definition.object]) for each in armatures])
            pairs = list(zip(batches, objects, strict=True))
            rows = {pair: row for row, pair in enumerate(dict.fromkeys(pairs))}
            columns = np.empty((len(rows), len(objects[0].pose.bones), 4, 4), np.float32)
            for (batch, obj), row in rows.items():
                depsgraph = batch.evaluator.evaluate(batch.frame)
                bones = batch.evaluator.require(obj).evaluated_get(depsgraph).pose.bones
                bones.foreach_get("matrix", columns[row].ravel())
            return columns.transpose(0, 1, 3, 2)[[rows[pair] for pair in pairs]].astype(np.float64)

    def update(self, dt: float) -> None:
        if self._batches:  # The frame has advanced.
            self._graph.request_solve()

    def _solve(self) -> Ints | None:
        self._solves += 1
        if not self._batches:
            return None
        with self._graph.profiler.section("animation"):
            plan = self._planned()
            if self._split_diverged(plan.shared):
                plan = self._planned()
            self._push(plan.batches, plan.selection, plan.is_read)
            if not plan.is_read or plan.layout != self._layout():
                self._results.plan([each for batch in plan.batches if (each := batch.outputs())])
                self._plan = plan._replace(is_read=True)
            changed = self._results.read()
        return np.concatenate(changed) if changed else None

    def _layout(self) -> tuple[int, int]:
        return self.serial, self._sync.table.layout

    def _planned(self) -> _Plan:
        if self._plan is None or self._plan.layout != self._layout():
            batches = [batch for batch in self._batches if batch.outputs()]
            shared = [batch for batch in batches if len(batch.requests) > 1]
            selection = self._select(batches)
            self._plan = _Plan(self._layout(), batches, shared, selection)
        return self._plan

    def _state(self) -> tuple[int, ...]:
        """Differs after any change to the game: each has the solvers run, or comes from one."""
        clock, players = self._context.clock, self._context.players
        serials = self._graph.nodes.serial, self.table.serial, players.serial
        return self._solves, clock.animated_tick, *serials

    def _select(self, batches: list[EvaluationBatch]) -> Selection:
        return self._sync.select([batch.proxies() for batch in batches])

    def _push(
        self, batches: list[EvaluationBatch], selection: Selection, are_linked: bool = False
    ) -> None:
        """Write the game's state to the proxies. Groups that have diverged must have left."""
        layout = self._layout()
        if misfits := self._sync.push(selection):
            changing = [batch for batch in batches if batch.proxies() in misfits]
            for batch in changing:
                batch.change_set()
            self._sync.push(self._select(changing), rewires=True)
        state = self._state()
        for batch in batches:
            batch.pushed_at = state
        if not are_linked or layout != self._layout():
            for batch in batches:  # All before any is evaluated, so that one rebuild will do.
                batch.link()

    def _depends_on(self, slot: int) -> list[int]:
        entity = self.table.by_slot[slot]
        return living_slots(entity.group, entity.definition.placed_by)

    def batch_of(self, group: Group) -> EvaluationBatch:
        """The group's batch. Instances on vertices and faces share that of their originals."""
        group = group.host
        if group not in self._batch_of:
            key = group.collection, group.start_tick
            batch = self._shared.get(key)
            if batch is None or not batch.is_unmodified():
                batch = self._new_batch(group)
                if group.collection and not any(each.simulates for each in group.entities):
                    self._shared[key] = batch
            self._join_batch(group, batch, Requests())
        return self._batch_of[group]

    def on_mesh_edited(self, mesh: Any) -> None:
        """Have the proxies that were given that play copy evaluated again."""
        table = self._sync.table
        for row in np.flatnonzero(table.is_swapped).tolist():
            if (proxy := table.proxies[row]).evaluator.swapped.get(proxy.definition.object) == mesh:
                proxy.evaluator.mark_dirty()
                table.writes[row] += 1

    def free_proxies(self) -> None:
        for batch in self._batches:
            batch.free_proxies()
        self._pool.free_proxies()
        self._plan = None

    def _new_batch(self, group: Group) -> EvaluationBatch:
        batch = EvaluationBatch(self._context, self._pool, self._results, group.start_tick)
        self._batches[batch] = None
        return batch

    def _join_batch(self, group: Group, batch: EvaluationBatch, requests: Requests) -> None:
        self._batch_of[group], batch.requests[group] = batch, requests
        batch.invalidate()
        self.serial += 1

    def _leave_batch(self, group: Group) -> Requests:
        batch = self._batch_of.pop(group)
        requests = batch.requests.pop(group)
        batch.invalidate()
        self.serial += 1
        if not batch.requests:
            batch.release()
            del self._batches[batch]
            if self._shared.get((group.collection, group.start_tick)) is batch:
                del self._shared[group.collection, group.start_tick]
        return requests

    def _split_diverged(self, batches: Iterable[EvaluationBatch]) -> bool:
        """Give each group that has diverged a batch of its own. Returns whether there was one."""
        serial = self.serial
        for batch in [each for each in batches if len(each.requests) > 1]:
            for group in self._sync.diverged(batch.proxies()):
                if len(batch.requests) > 1:
                    requests = self._leave_batch(group)
                    self._join_batch(group, self._new_batch(group), requests)
        return serial != self.serial

    def _edit(self, group: Group) -> Requests:
        batch = self.batch_of(group)
        batch.invalidate()
        self._plan = None
        self._graph.request_solve()
        return batch.requests[group.host]


def living_slots(group: Group, definitions: list[ObjectDef]) -> list[int]:
    entities = (group.entities.get(definition) for definition in definitions)
    return [entity.slot for entity in entities if entity and entity.alive]
