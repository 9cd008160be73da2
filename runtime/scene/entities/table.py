"""Entities, the groups that they come in, and the table that finds them by slot and name."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from ...blend.convert.blueprint import Blueprint
from ...blend.convert.linked_library import LinkedLibrary
from ...blend.convert.object_def import ObjectDef, is_time, with_inputs
from ...core.animation.player import AnimationPlayer
from ...core.arrays import Bools, Floats, Ints, grown
from ...core.errors import DestroyedError
from ...core.graph import Controller, Nodes, SceneGraph, slots_of
from ...core.maths.matrices import safe_inverse
from ...core.time.clock import Clock
from .property_copies import copied
from .value_writer import Sample


@dataclass(eq=False, slots=True)
class Group:
    """Entities that refer to each other: the scene's own, one instance's or one spawn's."""

    start_tick: int = 0
    collection: Any = None  # Set while the group is a whole instance of it.
    offset: Floats | None = None  # From the collection's space to its instancer's.
    instancer: Entity | None = None
    # Includes entities of other groups that a spawn's constraints or modifiers point to.
    entities: dict[ObjectDef, Entity] = field(default_factory=dict)
    living: int = 0
    library: LinkedLibrary | None = None  # That it came from, or that its template did.
    is_on_demand: bool = False  # Of templates that were loaded when something asked for them.
    is_on_mesh: bool = False  # It is what its instancer puts on one vertex or face.
    blueprint: Blueprint | None = None  # What it was made from, or its template was.

    @property
    def host(self) -> Group:
        """The group of its originals if it is on a vertex or face, and else itself."""
        group = self
        while group.is_on_mesh and group.instancer:
            group = group.instancer.group
        return group

    @property
    def depth(self) -> int:
        """How many instancers it is in."""
        return self.instancer.group.depth + 1 if self.instancer else 0

    def find(self, definition: ObjectDef | None, main: Group) -> Entity | None:
        """The entity that a member means by that object: the group's own, or else the scene's."""
        if definition is None:
            return None
        own = self.entities.get(definition) or self.host.entities.get(definition)
        return own or main.entities.get(definition)


class FinalState(NamedTuple):
    """The last state of a destroyed entity, for constraints, drivers and modifiers that read it."""

    world: Floats
    space: Floats | None  # Of the collection instance that it was in.
    channels: Floats
    values: Sample
    basis: Floats
    pose: Floats | None  # Of an armature whose bones are the targets of constraints.

    def in_space(self) -> Floats:
        """Its matrix in that instance's collection, or else in the world."""
        return self.world if self.space is None else safe_inverse(self.space[None])[0] @ self.world


@dataclass(eq=False, slots=True)
class Entity:
    """One object in play: its node's slot, its definition, and the state that is its own."""

    id: int
    definition: ObjectDef
    group: Group
    slot: int
    generation: int  # Of its slot, which is reused.
    can_show: bool  # False for one that is there only as others' parent or input.
    alive: bool = True
    final_state: FinalState | None = None
    masked_columns: frozenset[int] = frozenset()  # The columns that animation must not write.
    own_properties: dict[str, Any] | None = None
    player: AnimationPlayer | None = None  # Once its animation is anything but the timeline's.
    swapped_data: Any = None  # The mesh or the text that it has in place of its own.
    edited: Any = None  # Its play copy, once a script has changed what no animation can.
    timer_starts: dict[str, int] | None = None  # Ticks, where they are not its group's.
    on_property: Callable[[Entity, str], None] | None = None  # After one is set or deleted.
    instance: Group | None = None  # The members of the collection that it instances.

    @property
    def members(self) -> list[Entity]:
        """The living members of its collection instance, whatever their parents are now."""
        entities = self.instance.entities.values() if self.instance else ()
        return [each for each in entities if each.alive and each.group is self.instance]

    @property
    def original(self) -> Entity | None:
        """The child that this instance on a vertex or face is a copy of, alive or not."""
        return self.group.host.entities.get(self.definition) if self.group.is_on_mesh else None

    @property
    def body(self) -> str:
        """What a text object says."""
        return (self.definition.body if self.swapped_data is None else self.swapped_data) or ""

    @property
    def is_listed(self) -> bool:
        """Whether users see it: not the extra copy of a parent that only positions a template."""
        return self.can_show or not self.group.is_on_demand

    @property
    def properties(self) -> dict[str, Any]:
        if self.own_properties is None:
            self.own_properties = copied(self.definition.properties)
        return self.own_properties


class EntityTable(Controller):
    """The entities by slot and name, with their flags. It is the graph's first controller."""

    def __init__(self, graph: SceneGraph, clock: Clock) -> None:
        self.graph, self._clock = graph, clock
        self.by_slot: list[Entity] = []  # A destroyed entity stays until its slot is reused.
        self.active: Bools = np.empty(0, bool)
        self.visible: Bools = np.empty(0, bool)
        self.keyed_hidden: Bools = np.empty(0, bool)
        self.serial = 0  # Incremented whenever one of the three changes.
        self.has_player = np.empty(0, bool)
        self.is_swapped = np.empty(0, bool)  # Has `swapped_data`.
        self._by_name: dict[str, dict[Entity, None]] = {}
        self._next_id = 0
        self._active_slots: tuple[int, Ints] = (-1, np.empty(0, np.intp))

    def add(self, definition: ObjectDef, group: Group, slot: int, can_show: bool) -> Entity:
        generation = self.graph.nodes.cells.generation[slot]
        entity = Entity(self._next_id, definition, group, slot, generation, can_show)
        self._next_id += 1
        group.living += 1
        if slot >= len(self.by_slot):
            capacity = len(self.graph.nodes.alive)
            self.by_slot += [None] * (capacity - len(self.by_slot))  # type: ignore[list-item]
            for name in ("active", "visible", "keyed_hidden", "has_player", "is_swapped"):
                setattr(self, name, grown(getattr(self, name), capacity))
        self.by_slot[slot] = group.entities[definition] = entity
        self._by_name.setdefault(definition.name, {})[entity] = None
        self.serial += 1
        return entity

    def is_alive(self, entity: Entity) -> bool:
        """Whether it exists: False from its destruction on, before any callback has been told."""
        is_same = self.graph.nodes.cells.generation[entity.slot] == entity.generation
        return is_same and not self.graph.closed

    def slot_of(self, entity: Entity) -> int:
        """Its slot, or an error if it has been destroyed."""
        graph = self.graph
        if graph.nodes.cells.generation[entity.slot] != entity.generation or graph.closed:
            cause = ": its game is closed" if graph.closed else ""
            raise DestroyedError(f'"{entity.definition.name}" was destroyed{cause}')
        return entity.slot

    def named(self, name: str) -> Iterable[Entity]:
        """The living entities of that name, oldest first, so that the scene's own leads."""
        alive, entities = self.graph.nodes.alive, self._by_name.get(name, ())
        return (entity for entity in entities if alive[entity.slot] and entity.is_listed)

    def of(self, nodes: Nodes) -> list[Entity]:
        return [self.by_slot[slot] for slot in slots_of(nodes).tolist()]

    def living(self) -> list[Entity]:
        return [self.by_slot[slot] for slot in np.flatnonzero(self.graph.nodes.alive).tolist()]

    def active_slots(self) -> Ints:
        if self._active_slots[0] != self.graph.population_serial:
            living = self.active & self.graph.nodes.alive[: len(self.active)]
            self._active_slots = self.graph.population_serial, np.flatnonzero(living)
        return self._active_slots[1]

    def drawn(self) -> Bools:
        living: Bools = self.graph.nodes.alive[: len(self.active)]
        return self.active & self.visible & ~self.keyed_hidden & living

    def set_visible(self, slot: int, visible: bool) -> None:
        self.visible[slot] = visible
        self.serial += 1

    def close(self) -> None:
        """Drop properties: a stored `obj.location` makes a cycle that Python never collects."""
        for entity in filter(None, self.by_slot):
            entity.own_properties = None

    def timer(self, entity: Entity, key: str) -> Any:
        """A timer's value. The property holds what it was last set to, so a tick costs nothing."""
        value = entity.properties[key]
        if not is_time(value):
            return value
        return float(value) + self._ticks_counted(entity, key) / self._clock.rate

    def restart_timer(self, entity: Entity, key: str) -> None:
        entity.timer_starts = (entity.timer_starts or {}) | {key: self._clock.tick}

    def _ticks_counted(self, entity: Entity, key: str) -> int:
        start = (entity.timer_starts or {}).get(key, entity.group.start_tick)
        return self._clock.tick - start if self.active[entity.slot] else 0

    def _inherit(self, copy: Entity, original: Entity) -> None:
        if original.own_properties is not None:
            copy.own_properties = copied(original.own_properties)
        if timers := original.definition.timers:
            now = self._clock.tick
            copy.timer_starts = {key: now - self._ticks_counted(original, key) for key in timers}
        if original.swapped_data is not None:
            copy.swapped_data, self.is_swapped[copy.slot] = original.swapped_data, True

    def on_replicated(self, originals: Nodes, copies: Nodes) -> None:
        copy_of: dict[Entity, Entity] = {}
        groups: dict[Group, Group] = {}
        for original, slot in zip(self.of(originals), slots_of(copies).tolist(), strict=True):
            if original.group not in groups:
                instancer = copy_of.get(original.group.instancer)  # type: ignore[arg-type]
                collection = original.group.collection if instancer else None
                group = Group(self._clock.tick, collection, original.group.offset, instancer)
                groups[original.group], group.library = group, original.group.library
                group.is_on_mesh = original.group.is_on_mesh and instancer is not None
                group.blueprint = original.group.host.blueprint
                if instancer and not group.is_on_mesh:
                    instancer.instance = group
            can_show = original.can_show or not copy_of
            copy = self.add(original.definition, groups[original.group], slot, can_show)
            self._inherit(copy, original)
            copy_of[original] = copy
        for original_group, group in groups.items():
            if not group.is_on_mesh:
                borrow_inputs(group, original_group)

        before, after = slots_of(originals), slots_of(copies)
        self.visible[after], self.keyed_hidden[after] = self.visible[before], False
        # A hidden template appears whole. The copy of a visible one keeps its hidden parts hidden.
        is_template = not self.active[before[0]]
        showing = [copy.can_show for copy in copy_of.values()]
        self.active[after] = showing if is_template else self.active[before]

    def on_destroyed(self, nodes: Nodes) -> None:
        self.active[slots_of(nodes)] = self.is_swapped[slots_of(nodes)] = False
        self.serial += 1
        for entity in self.of(nodes):
            entity.alive, entity.own_properties = False, None  # See `close`.
            entity.group.living -= 1
            del self._by_name[entity.definition.name][entity]


def borrow_inputs(group: Group, original: Group) -> None:
    """Add the entities of `original` that the group's constraints, drivers and modifiers read."""
    needs = [needed for definition in group.entities for needed in definition.needs]
    for definition in with_inputs([needed for needed in needs if needed not in group.entities]):
        if definition not in group.entities and (borrowed := original.find(definition, original)):
            group.entities[definition] = borrowed
            group.collection = None


class EntityController(Controller):
    """A controller that is handed entities, and treats the scene's and spawned ones alike."""

    def __init__(self, table: EntityTable) -> None:
        self.table = table

    def enter(self, entities: list[Entity]) -> None:
        """Take on new entities, which share one start tick."""

    def leave(self, entities: list[Entity]) -> None:
        """Drop entities that were destroyed."""

    def on_replicated(self, originals: Nodes, copies: Nodes) -> None:
        self.enter(self.table.of(copies))

    def on_destroyed(self, nodes: Nodes) -> None:
        self.leave(self.table.of(nodes))
