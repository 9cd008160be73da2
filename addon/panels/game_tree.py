"""The graph of a running game, for the Scene Graph panel. A node is a slot."""

from collections import Counter
from typing import Any

import numpy as np

from ...runtime.apps.inspection.evaluation import in_play
from ...runtime.apps.inspection.movers import assigned_actions
from ...runtime.apps.inspection.parenting import parenting_of
from ...runtime.blend.convert.bodies import SIMULATED, read_body
from ...runtime.blend.convert.temporary_ids import is_valid
from ...runtime.core.graph import STAGES
from ...runtime.core.kernels.transforms import NONE
from ...runtime.game import Game, main_scene_of, session_of
from ...runtime.scene.entities.table import Entity
from ...runtime.scene.objects import slot_of
from . import tree_details
from .scene_tree import key_of
from .tree_rows import TOP, Detail, Entry, Link, Outline

# Sorted children by parent, for one state of the graph. Sorting 100,000 would cost frames.
Siblings = dict[tuple[Any, int, int], dict[int, list[int]]]


class GameTree:
    def __init__(self, game: Game, selected: Any, siblings: Siblings) -> None:
        self._level, self._runtime = session_of(game).main, main_scene_of(game)
        self._graph = self._runtime.graph
        self._selected = slot_of(selected) if selected is not None and selected.alive else None
        state = self._graph, self._graph.population_serial, self._graph.link_serial
        if state not in siblings:
            siblings.clear()
        self._siblings = siblings.setdefault(state, {})

    def key(self, node: int) -> str:
        return f"{node}:{self._graph.nodes.generation.item(node)}"

    def find(self, key: str) -> int | None:
        number = key.partition(":")[0]
        if not number.isdecimal() or (slot := int(number)) >= len(self._graph.names):
            return None
        return slot if self._graph.nodes.alive[slot] and self.key(slot) == key else None

    def parent(self, node: int) -> int | None:
        parent: int = self._graph.nodes.parent.item(node)
        return None if parent == NONE else parent

    def children(self, node: int | None) -> list[int]:
        parent, nodes, names = NONE if node is None else node, self._graph.nodes, self._graph.names
        if parent not in self._siblings:
            slots = np.flatnonzero(nodes.alive & (nodes.parent == parent)).tolist()
            self._siblings[parent] = sorted(slots, key=lambda slot: names[slot].casefold())
        return self._siblings[parent]

    def has_children(self, node: int) -> bool:
        return bool(self._graph.nodes.first_child[node] != NONE)

    def describe(self, node: int) -> Entry:
        entity, is_hidden = self._runtime.table.by_slot[node], not self._runtime.table.active[node]
        name, kind = entity.definition.name, entity.definition.type
        link = None if self.parent(node) is None else self._link(entity)
        return Entry(name, kind, is_hidden, node == self._selected, link, self._controllers(entity))

    def evaluations(self, node: int) -> list[Detail]:
        return tree_details.evaluations(in_play(self._runtime, self._runtime.table.by_slot[node]))

    def selected(self) -> int | None:
        return self._selected

    def added_controllers(self) -> list[str]:
        """The user's controllers, by stage. Those of one class share a row: there may be many."""
        ordered = sorted(self._graph.callbacks.added, key=lambda each: STAGES.index(each.stage))
        counts = Counter(f"{each.stage.title()}: {type(each).__name__}" for each in ordered)
        return [text if count == 1 else f"{text} ({count})" for text, count in counts.items()]

    def outline_like(self, outline: Outline) -> Outline:
        """An outline of the game that is expanded as that of the scene is."""
        keys = {}
        if outline.expanded:
            for slot in np.flatnonzero(self._graph.nodes.alive).tolist():
                keys[self._key_in_scene(self._runtime.table.by_slot[slot])] = self.key(slot)
        keys[TOP] = TOP
        return Outline(
            {keys[key] for key in outline.expanded if key in keys},
            {keys[key]: page for key, page in outline.pages.items() if key in keys},
            keys.get(outline.top, TOP),
        )

    def _key_in_scene(self, entity: Entity) -> str:
        """An entity's key in the scene's tree. A spawned copy has none."""
        path = [entity.definition.object]
        while entity.group.instancer:
            entity = entity.group.instancer
            path.insert(0, entity.definition.object)
        is_authored = entity.group is self._runtime.main and all(map(is_valid, path))
        return key_of(tuple(path)) if is_authored else TOP

    def _link(self, entity: Entity) -> Link:
        link = parenting_of(self._runtime, entity)
        return Link(link.relation, link.is_identity, link.slow_offset, link.bone)

    def _controllers(self, entity: Entity) -> list[Detail]:
        obj, attached = entity.definition.object, self._level.components.records.get(entity, ())
        controllers = [tree_details.component(each.name, each.is_stopped) for each in attached]
        controllers += tree_details.bricks(entity.definition.settings.logic is not None)
        if entity.player:
            actions = [playback.action for playback in entity.player.layers.values()]
            controllers += tree_details.animation(actions)
        if is_valid(obj):
            if not entity.player:
                controllers += tree_details.animation(assigned_actions(obj))
            controllers += tree_details.set_up_in_blender(obj)
        controllers += self._physics(entity)
        if follow := self._runtime.following.followers.follows.get(entity.slot):
            controllers += tree_details.follower(self._graph.names[follow.target])
        if agent := self._runtime.navigation.agents.records.get(entity):
            target = agent.target.definition.name if agent.target else None
            controllers += tree_details.agent(target, agent.order.settings.mode)
        return controllers

    def _physics(self, entity: Entity) -> list[Detail]:
        physics, scene = self._runtime.physics.running, self._runtime.converted.scene
        if (record := physics.records.get(entity.slot) if physics else None) is None:
            is_there = is_valid(entity.definition.object) and is_valid(scene)
            return tree_details.physics(read_body(entity.definition, scene)) if is_there else []
        state = ""
        if record.is_suspended:
            state = "suspended"
        elif record.mode == "dynamic":
            state = "asleep" if record.body.is_asleep else ""
        elif record.settings.type in SIMULATED and record.mode != "character":
            state = "kinematic"
        plan = record.plan._replace(settings=record.settings, is_implied=record.is_implied)
        return tree_details.physics(plan, state)
