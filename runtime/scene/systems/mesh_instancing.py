"""Instancing on vertices and faces: an entity each, which costs a tick nothing while static."""

import dataclasses
from collections.abc import Callable
from typing import Any

import numpy as np

from ...blend.convert.blueprint import Blueprint, instanced_children
from ...blend.convert.channel import Channel
from ...blend.convert.elements import Options
from ...blend.convert.object_def import ObjectDef, shapes_geometry
from ...blend.convert.scene import DEEPEST_INSTANCE
from ...core.arrays import Ints
from ...core.graph import Nodes, Solver, slots_of
from ...core.kernels.transforms import NONE
from ..entities.context import Context
from ..entities.instantiate import instantiate
from ..entities.table import Entity, EntityController, Group
from ..evaluation.element_reader import ElementReader
from .animated_values import AnimatedValues
from .instance_table import InstanceTable, follows_original

_OPTIONS = [Channel((), "", name) for name in Options._fields]
_IDENTITY = np.eye(4)


class MeshInstancing(EntityController, Solver):
    def __init__(
        self,
        context: Context,
        values: AnimatedValues,
        start: Callable[[list[Entity]], None],
        begin_play: Callable[[list[Entity]], None],
        destroy: Callable[[Entity], None],
    ) -> None:
        """`start` is told of all new entities, `begin_play` of those that a changed mesh adds."""
        super().__init__(context.table)
        self._context, self._graph, self._values = context, context.graph, values
        self._start, self._begin_play, self._destroy = start, begin_play, destroy
        self._reader = ElementReader(context.converted, values.depsgraph_solver)
        self._tables: dict[Entity, InstanceTable] = {}
        self._changing: dict[InstanceTable, None] = {}
        self._counts: dict[ObjectDef, int] = {}  # Of vertices or faces, as they were last seen.

    def expand(self, entities: list[Entity]) -> list[Entity]:
        """Make the instances of these entities, and theirs in turn. Returns them all."""
        made: list[Entity] = []
        while instancers := list(filter(_instances_children, entities)):
            self._graph.update()
            self._reader.read_rigid([each for each in instancers if not each.definition.deforms])
            entities = self._fill([self._new_table(each) for each in instancers])
            made += entities
        return made

    def on_new_keys(self, entity: Entity, channels: list[Channel]) -> None:
        if table := self._tables.get(entity):
            table.deforms |= any(map(shapes_geometry, channels))
            self._watch(table)

    def on_swapped(self, entity: Entity) -> None:
        if table := self._tables.get(entity):
            self._watch(table)
            self._resize(table)

    def forget(self, blocks: set[Any]) -> None:
        self._reader.forget(blocks)
        self._counts = {key: n for key, n in self._counts.items() if key.object not in blocks}

    def on_replicated(self, originals: Nodes, copies: Nodes) -> None:
        if not self._tables:
            return
        pairs = zip(self.table.of(originals), self.table.of(copies), strict=True)
        tables = [(self._tables[of], copy) for of, copy in pairs if of in self._tables]
        if not tables:
            return
        before, generations = slots_of(originals), self._graph.nodes.generation
        copy_slots = np.full(len(generations), NONE)
        copy_slots[before] = slots_of(copies)
        for table, copy in tables:
            slots = copy_slots[table.slots]
            is_copied = (slots != NONE) & (generations[table.slots] == table.generations)
            self._tables[copy] = copied = dataclasses.replace(
                table,
                instancer=copy,
                is_active=table.is_active or not self.table.active[before[0]],
                slots=slots,
                generations=np.where(is_copied, generations[slots], NONE),
                matrices=dict(table.matrices),
            )
            copied.invalidate()
            self._watch(copied)

    def leave(self, entities: list[Entity]) -> None:
        for entity in entities if self._tables else ():
            if table := self._tables.pop(entity, None):
                self._changing.pop(table, None)

    def update(self, dt: float) -> None:
        if self._changing:  # The frame has advanced.
            self._graph.request_solve()
        for table in list(self._changing):
            if table in self._changing:  # An earlier one may have destroyed its instancer.
                self._resize(table)

    def _solve(self) -> Ints | None:
        changed = []
        for table in self._changing:
            self._read(table)
            changed += table.place(self._context)
        return np.concatenate(changed) if changed else None

    def _depends_on(self, slot: int) -> list[int]:
        entity = self.table.by_slot[slot]
        is_tied = entity.group.is_on_mesh and not self._graph.nodes.relinked[slot]
        original = entity.original if is_tied and follows_original(entity.definition) else None
        return [original.slot] if original and original.alive else []

    def _new_table(self, instancer: Entity) -> InstanceTable:
        definition, is_active = instancer.definition, self._is_active(instancer)
        blueprint = instanced_children(_blueprint_around(instancer), definition, not is_active)
        deforms, slots = definition.deforms, np.empty((0, len(blueprint.definitions)), np.intp)
        shape = self._reader.of(instancer, deforms), self._options(instancer)
        table = InstanceTable(instancer, blueprint, is_active, deforms, *shape, slots, slots)
        self._tables[instancer] = table
        self._watch(table)
        return table

    def _is_active(self, instancer: Entity) -> bool:
        while not self.table.active[instancer.slot]:
            if not (_is_only_instanced(instancer) and instancer.group.instancer):
                return False
            instancer = instancer.group.instancer
        return True

    def _watch(self, table: InstanceTable) -> None:
        entity = table.instancer
        keys = entity.definition.animation.channels if entity.definition.animation else ()
        is_keyed = entity.player or any(each in keys for each in _OPTIONS)
        has_moving_mesh = self._context.converted.dependencies.is_moving_mesh(entity.swapped_data)
        is_changing = table.deforms or is_keyed or has_moving_mesh or table.moves_with_children()
        if table.is_active and table.blueprint.definitions and is_changing:
            self._changing[table] = None

    def _options(self, entity: Entity) -> Options:
        obj, value = entity.definition.object, self._values.value
        return Options(*(value(entity, each, getattr(obj, each.key)) for each in _OPTIONS))

    def _read(self, table: InstanceTable) -> None:
        instancer = table.instancer
        table.set_elements(self._reader.of(instancer, table.deforms), self._options(instancer))

    def _resize(self, table: InstanceTable) -> None:
        """Match the count of vertices or faces. Once a tick, since a solver may not add nodes."""
        self._graph.update()
        self._read(table)
        count = len(table.elements.points)
        if count < len(table.slots):
            roots = [at for at, parent in enumerate(table.blueprint.parents) if parent == NONE]
            extra = [
                self.table.by_slot[table.slots[row, column]]
                for column in roots
                for row in table.living(self._context, slice(count, None), column)
            ]
            table.slots, table.generations = table.slots[:count], table.generations[:count]
            for entity in extra:
                if entity.alive:
                    self._destroy(entity)
        if table.instancer.alive and not self._graph.closed and (made := self._fill([table])):
            self._begin_play(made + self.expand(made))

    def _fill(self, tables: list[InstanceTable]) -> list[Entity]:
        """Add the rows that they lack, and place all."""
        context, nodes, made = self._context, self._graph.nodes, []
        self._counts |= {each.instancer.definition: len(each.elements.points) for each in tables}
        missing = {each: len(each.elements.points) - len(each.slots) for each in tables}
        missing = {each: n for each, n in missing.items() if n > 0 and each.blueprint.definitions}
        self._check_size(missing)
        for table, count in missing.items():
            instancer, around = table.instancer, table.instancer.group
            like = Group(around.start_tick, None, _IDENTITY, instancer, library=around.library)
            groups = [dataclasses.replace(like, entities={}, is_on_mesh=True) for _ in range(count)]
            made += instantiate(context, table.blueprint, groups, table.is_active)
            rows = np.array([[each.slot for each in group.entities.values()] for group in groups])
            table.slots = np.concatenate((table.slots, rows))
            table.generations = np.concatenate((table.generations, nodes.generation[rows]))
            table.invalidate()
        for table in tables:  # Before anything is evaluated with them, and again with their keys.
            table.place(context)
        if made:
            self._start(made)
        for table in missing:
            table.place(context)
        return made

    def _check_size(self, missing: dict[InstanceTable, int]) -> None:
        """Refuse far too many instances, nested ones included, before any is made."""
        converted, known = self._context.converted, dict[tuple[int, int], int]()

        def size(blueprint: Blueprint, around: Blueprint, depth: int) -> int:
            if (key := (id(blueprint), depth)) not in known:
                known[key] = len(blueprint.definitions)
                for definition in blueprint.members if depth < DEEPEST_INSTANCE else ():
                    if definition.collection:
                        inner = converted.collections[definition.collection]
                        known[key] += size(inner, inner, depth + 1)
                    elif definition.instancing:
                        inner = instanced_children(around, definition, whole=False)
                        count = self._counts.get(definition, 0)
                        known[key] += count * size(inner, around, depth + 1)
            return known[key]

        total = self._graph.count
        for table, count in missing.items():
            instancer = table.instancer
            depth = instancer.group.depth + 1
            total += count * size(table.blueprint, _blueprint_around(instancer), depth)
            converted.check_size(total, f'the instances on "{instancer.definition.name}"')


def _instances_children(entity: Entity) -> bool:
    if not (entity.definition.instancing and (entity.can_show or _is_only_instanced(entity))):
        return False
    return entity.group.depth < DEEPEST_INSTANCE


def _is_only_instanced(entity: Entity) -> bool:
    is_original = not entity.group.is_on_mesh
    return is_original and entity.definition in _blueprint_around(entity).only_instanced


def _blueprint_around(entity: Entity) -> Blueprint:
    """The blueprint of the scene, library or collection that its original is in."""
    blueprint = entity.group.host.blueprint
    assert blueprint
    return blueprint
