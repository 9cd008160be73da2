"""Making nodes and entities from a blueprint, with its collection instances expanded."""

from collections import deque

import numpy as np

from ...blend.convert.blueprint import Blueprint, scene_cameras
from ...blend.convert.scene import DEEPEST_INSTANCE, instancers
from ...core.arrays import Ints
from ...core.graph import SceneGraph, links
from ...core.kernels.transforms import NONE
from .context import Context
from .table import Entity, EntityTable, Group


def instantiate(
    context: Context, top: Blueprint, groups: list[Group], is_active: bool = True
) -> list[Entity]:
    """Make the blueprint's entities in each of the groups, which have one instancer or none."""
    converted, graph, table = context.converted, context.graph, context.table
    parts: list[tuple[Blueprint, Group, int, int]] = []
    parents: list[int] = []
    depth = groups[0].depth
    waiting = deque((top, group, NONE, depth) for group in groups)
    while waiting:
        blueprint, group, space, depth = waiting.popleft()
        first = len(parents)
        parts.append((blueprint, group, first, space))
        parents += [space if parent == NONE else first + parent for parent in blueprint.parents]
        nested = set(instancers(blueprint)) if depth < DEEPEST_INSTANCE else ()
        for place, definition in enumerate(blueprint.definitions if nested else ()):
            if definition in nested:
                offset = np.eye(4)
                offset[:3, 3] -= definition.collection.instance_offset
                collection = definition.collection
                instance = Group(group.start_tick, collection, offset, library=group.library)
                members = converted.collections[collection]
                waiting.append((members, instance, first + place, depth + 1))

    definitions = [definition for blueprint, *_ in parts for definition in blueprint.definitions]
    graph.max_nodes = converted.most_objects
    slots = graph.add([definition.name for definition in definitions], np.array(parents, np.intp))
    nodes, authored = graph.nodes, converted.transforms
    rows = np.array([definition.row for definition in definitions], np.intp)
    nodes.channels[slots] = authored.channels[rows]
    nodes.rotation_mode[slots] = authored.rotation_modes[rows]
    has_parent = np.array([definition.parent is not None for definition in definitions], bool)
    nodes.offset[slots], nodes.relinked[slots] = np.eye(4), False  # A slot may have been used.
    nodes.offset[slots[has_parent]] = authored.parent_inverses[rows[has_parent]]

    entities: list[Entity] = []
    shown: list[bool] = []  # Those that only instances show count here, but are not active.
    active: list[bool] = []
    spaces: list[int] = []
    listed = slots.tolist()
    for blueprint, group, first, space in parts:
        if space != NONE:
            group.instancer, entities[space].instance = entities[space], group
        group.blueprint, is_shown = blueprint, is_active if space == NONE else shown[space]
        above = group.instancer.slot if group.instancer else NONE
        spaces += [above] * len(blueprint.definitions)
        for place, definition in enumerate(blueprint.definitions, first):
            slot, appears = listed[place], definition not in blueprint.only_instanced
            can_show = appears and definition in blueprint.members
            entities.append(table.add(definition, group, slot, can_show))
            shown.append(is_shown and definition in blueprint.shown)
            active.append(appears and shown[-1])
            if not group.is_on_mesh:
                _set_relation(graph, entities[-1])
            elif parents[place] == NONE:  # Its table gives it a parent inverse, and no relation.
                links.relink(nodes, slot, above)
    nodes.space[slots] = spaces
    table.active[slots], table.keyed_hidden[slots] = active, False
    table.visible[slots] = [not definition.settings.invisible for definition in definitions]
    return entities


def _set_relation(graph: SceneGraph, entity: Entity) -> None:
    definition, slot = entity.definition, entity.slot
    if definition.mount:
        graph.set_relation(slot, definition.mount.relation, graph.nodes.offset[slot])
    if definition.parent is None:
        if entity.group.instancer:
            graph.nodes.offset[slot] = entity.group.offset
    elif definition.settings.slow_offset > 0.0:
        graph.slow.add(slot, definition.settings.slow_offset)


def dormant_slots(context: Context, entities: list[Entity]) -> Ints:
    """The inactive entities that nothing in play is a child of or reads, and so need not run."""
    converted, graph, table, main = context.converted, context.graph, context.table, context.main
    slots = np.array([entity.slot for entity in entities], np.intp)
    awake = np.ones(len(table.active), bool)
    awake[slots] = table.active[slots]
    if awake.all():
        return np.empty(0, np.intp)
    waiting = [entity for entity in entities if awake[entity.slot]]
    cameras = scene_cameras(converted.scene) if entities[0].group is main else ()
    waiting += [main.entities[converted.definitions[each]] for each in cameras]
    waiting += _read_from_outside(graph, table, np.flatnonzero(~awake).tolist())
    while waiting:
        entity = waiting.pop()
        awake[entity.slot] = True
        for slot in (graph.nodes.parent.item(entity.slot), *_inputs(graph, entity)):
            if slot != NONE and not awake[slot]:
                awake[slot] = True
                waiting.append(table.by_slot[slot])
    return np.flatnonzero(~awake)


def _read_from_outside(graph: SceneGraph, table: EntityTable, hidden: list[int]) -> list[Entity]:
    """What hidden entities read beyond their own hierarchy, which their copies will read too."""

    def root_of(slot: int) -> int:
        return [slot, *links.ancestors(graph.nodes, slot)][-1]

    found = []
    for slot in hidden:
        if inputs := _inputs(graph, table.by_slot[slot]):
            root = root_of(slot)
            found += [table.by_slot[each] for each in inputs if root_of(each) != root]
    return found


def _inputs(graph: SceneGraph, entity: Entity) -> list[int]:
    solved = graph.solver_inputs(entity.slot)
    if entity.group.is_on_mesh:
        return [entity.original.slot] if entity.original else []
    return [entity.group.entities[each].slot for each in entity.definition.needs] + solved
