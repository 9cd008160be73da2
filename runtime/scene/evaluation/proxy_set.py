"""One evaluator's rows in the proxy table, and the groups that they stand for."""

from collections.abc import Container
from typing import NamedTuple

import numpy as np

from ...blend.convert.object_def import ObjectDef, with_inputs
from ...core.arrays import Bools, Ints
from ...core.kernels.transforms import NONE
from ..entities.context import Context
from ..entities.table import Entity, Group
from .evaluator import Evaluator
from .proxy_table import ProxyTable

Wiring = frozenset[tuple[ObjectDef, int]]


class Binding(NamedTuple):
    """The nodes that proxies stand for: by row, or by group and row."""

    slots: Ints
    generations: Ints
    is_borrowed: Bools


class ProxySet:
    """Binds an evaluator's proxies to the entities of the groups that it serves."""

    def __init__(
        self,
        context: Context,
        table: ProxyTable,
        evaluator: Evaluator,
        played: Container[ObjectDef] = (),
        lender: "ProxySet | None" = None,
    ) -> None:
        """The game plays the timeline of `played`. `lender` has the proxies that are borrowed."""
        self._known, self._nodes = context.converted.definitions, context.graph.nodes
        self._table, self.evaluator, self._played, self.lender = table, evaluator, played, lender
        self.lends = False
        self.rewires = False  # No other group could reuse it, so it is always rewired in place.
        self.row_of: dict[ObjectDef, int] = {}
        self.rows: Ints = np.empty(0, np.intp)
        self.metaballs: list[int] = []
        self.groups: list[Group] = []
        self.binding: Binding | None = None
        self.clocked_at: int | None = None  # The tick whose frame its drivers read.
        self._seen = 0
        self._inputs: dict[ObjectDef, list[int]] = {}

    def take_in(self) -> None:
        """Give rows to the evaluator's new proxies."""
        while self._seen < len(proxies := self.evaluator.proxies):
            fresh = [self._known[obj] for obj in list(proxies)[self._seen :] if obj in self._known]
            self._seen, self.binding = len(proxies), None
            self._table.layout += 1
            for definition in fresh:
                row = self._table.add(definition, self.evaluator, definition in self._played)
                self.row_of[definition] = row
                self.metaballs += [row] * (definition.type == "META")
            self.rows = np.array(list(self.row_of.values()), np.intp)

    def serve(self, groups: list[Group]) -> Binding:
        """Find each proxy's node in each of `groups`, if either have changed."""
        self.take_in()
        if self.binding is None or groups is not self.groups:
            self.groups, self.binding = groups, self._bind(groups)
            self._table.layout += 1
        return self.binding

    def serve_none(self) -> None:
        self.groups, self.binding, self.clocked_at = [], None, None
        for row in self.rows.tolist():
            self._table.proxies[row].entity = None

    def wiring(self) -> Wiring:
        wirings = zip(self.row_of, self._table.wiring[self.rows].tolist(), strict=True)
        return frozenset(pair for pair in wirings if pair[1])

    def is_unmodified(self) -> bool:
        return not (self._table.writes[self.rows].any() or self._table.wiring[self.rows].any())

    def is_reusable(self) -> bool:
        return not (self.evaluator.simulates or self._table.is_frozen[self.rows].any())

    def has_destroyed_input(self) -> bool:
        """Whether a proxy is all that is left of a destroyed entity that others read."""
        entities = (self.groups[0].entities.get(definition) for definition in self.row_of)
        return any(entity and entity.final_state for entity in entities)

    def writes(self, definition: ObjectDef) -> int:
        """How often its proxy, and those of all that it reads, were written to."""
        if definition not in self._inputs:
            rows = (self.lender.row_of if self.lender else {}), self.row_of
            inputs = with_inputs([definition])
            self._inputs[definition] = [rows[each in self.row_of][each] for each in inputs]
        return sum(map(self._table.writes.item, self._inputs[definition]))

    def choose_spaces(self, groups: list[Group]) -> None:
        """Put the proxies of an instance's members in the space of its collection, as Blender does.

        Those that are tied to a member which has left the instance go with it, to the world's.
        """
        table, group = self._table, groups[0]
        entities = {each: group.entities.get(each) for each in self.row_of}
        table.is_inside[self.rows] = len(groups) == 1 and [*map(self._is_inside, entities.values())]
        if group.offset is None or len(groups) > 1:
            table.offset[self.rows] = np.nan if group.offset is None else group.offset
            return
        members = {each for each, its in entities.items() if its and its.group.offset is not None}
        outside = {each for each in members if not self._is_inside(entities[each])}
        ties = [members.intersection(with_inputs([each])) for each in members] if outside else []
        while tied := [each for each in ties if each & outside and each - outside]:
            outside = outside.union(*tied)
        is_outside = np.array([each in outside for each in entities], bool)
        was_inside = ~table.is_in_world(self.rows)
        table.is_frozen[self.rows[is_outside & was_inside]] = False  # So it is placed again.
        table.offset[self.rows] = np.where(is_outside[:, None, None], np.nan, group.offset)

    def close(self) -> None:
        self._table.remove(self.rows)
        self.evaluator.close()

    def _bind(self, groups: list[Group]) -> Binding:
        table, rows, shape = self._table, self.rows, (len(groups), len(self.rows))
        pairs = [(group, group.entities.get(each)) for group in groups for each in self.row_of]
        slots = np.array([entity.slot if entity else NONE for _, entity in pairs], np.intp)
        is_dead = np.array([bool(entity and not entity.alive) for _, entity in pairs], bool)
        is_borrowed = [
            bool(entity and entity.definition.animation and (self.lends or entity.group is not of))
            for of, entity in pairs
        ]
        generations = (self._nodes.generation[slots] - is_dead).reshape(shape)
        binding = Binding(
            slots.reshape(shape), generations, np.array(is_borrowed, bool).reshape(shape)
        )
        for row, (_, entity) in zip(rows.tolist(), pairs, strict=False):
            table.proxies[row].entity = entity
        table.slot[rows] = binding.slots[0] if len(groups) == 1 else NONE
        table.generation[rows], table.is_borrowed[rows] = generations[0], binding.is_borrowed[0]
        table.start_tick[rows] = groups[0].start_tick
        self.choose_spaces(groups)
        return binding

    def _is_inside(self, entity: Entity | None) -> bool:
        if entity and entity.final_state:
            return entity.final_state.space is not None
        return bool(entity and entity.alive and self._nodes.space[entity.slot] != NONE)
