"""What `bge` keeps for one scene. Its handles and the logic bricks both work through this."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable
from operator import attrgetter
from typing import Any, NamedTuple

from ...core.animation.playback import Playback
from ...core.errors import DestroyedError
from ...core.graph import Controller, Nodes, Rank, links
from ...scene.entities.table import Entity
from ...scene.runtime_scene import RuntimeScene
from ...session.level import Level
from ...session.scripts.runner import SCRIPT_EXCEPTIONS
from .arguments import parameters_of
from .body_overrides import BodyOverrides, PhysicsIds
from .live_math import SceneLinks
from .shape_actions import ShapeActions

_CALLBACKS = "onFinish", "pre_draw_setup", "pre_draw", "post_draw", "onRemove"


class PlayedAction(NamedTuple):
    """What `playAction` last started on a layer. One that has ended stays, to be read."""

    playback: Playback
    priority: int
    request: tuple[Any, ...]


class SceneAdapter(Controller):
    """The state behind a `KX_Scene`, which is its `handle`, and behind that scene's game objects.

    A game object is here called a proxy, and is of whichever class a script has made it.
    """

    def __init__(
        self,
        level: Level,
        handle: object,
        new_proxy: Callable[[SceneAdapter, Entity], Any],
        physics_ids: PhysicsIds,
    ) -> None:
        self.level, self.runtime, self.handle = level, level.runtime, handle
        self.properties: dict[Any, Any] = {}
        self.links, self.physics_ids = SceneLinks(), physics_ids
        self.bodies = BodyOverrides(level, self.links, self.wrap)
        self.actions = defaultdict[Entity, dict[int, PlayedAction]](dict)  # Then by layer.
        self.callbacks: dict[str, list[Any]] = {name: [] for name in _CALLBACKS}
        self.shape_actions = ShapeActions(level.runtime)
        self.new_names: dict[Entity, str] = {}  # That scripts have given, and only they see.
        self._on_remove: dict[Entity, list[Any]] = {}
        self._new_proxy = new_proxy
        self._proxies: dict[Entity, Any] = {}
        self._lists: dict[bool, tuple[int, list[Any]]] = {}  # Each with its population serial.
        level.runtime.graph.callbacks.add(self, Rank.BGE)

    def open_runtime(self) -> RuntimeScene:
        """Its runtime, or an error if the scene has ended."""
        if self.runtime.graph.closed:
            raise DestroyedError(f'The scene "{self.level.name}" has ended')
        return self.runtime

    def wrap(self, entity: Entity) -> Any:
        """The entity's proxy, which is made when it is first asked for."""
        if (proxy := self._proxies.get(entity)) is None:
            proxy = self._proxies[entity] = self._new_proxy(self, entity)
        return proxy

    def wrap_all(self, entities: Iterable[Entity]) -> list[Any]:
        """Their proxies, oldest first."""
        return list(map(self.wrap, sorted(entities, key=attrgetter("id"))))

    def replace_proxy(self, entity: Entity, proxy: Any) -> None:
        self._proxies[entity] = proxy
        self._lists.clear()
        for attached in self.level.components.records.get(entity, ()):
            if hasattr(attached.instance, "_bge_hash"):
                attached.instance.object = proxy

    def named(self, name: str, is_active: bool) -> Entity | None:
        """The oldest active or inactive entity of that name."""
        runtime = self.open_runtime()
        active = runtime.table.active
        named: Iterable[Entity] = runtime.table.named(name)
        if self.new_names:
            renamed = (each for each, new in self.new_names.items() if new == name)
            named = *(each for each in named if each not in self.new_names), *renamed
        entities = (each for each in named if active[each.slot] == is_active)
        return next(entities, None) if is_active else runtime.templates.find(str(name), entities)

    def listed(self, is_active: bool) -> list[Any]:
        """The proxies of all the active entities, or of all the inactive ones."""
        graph, table = self.open_runtime().graph, self.runtime.table
        if self._lists.get(is_active, (-1,))[0] != graph.population_serial:
            if not is_active:
                self.runtime.templates.load_all()
            chosen = graph.nodes.alive[: len(table.active)] & (table.active == is_active)
            entities = [table.by_slot[slot] for slot in chosen.nonzero()[0].tolist()]
            proxies = self.wrap_all(each for each in entities if each.is_listed)
            self._lists[is_active] = graph.population_serial, proxies
        return self._lists[is_active][1]

    def active_camera(self) -> Any:
        camera = self.open_runtime().cameras.current()
        return None if camera is None else self.wrap(camera)

    def on_remove_of(self, entity: Entity) -> list[Any]:
        """The functions to call just before that object, or its scene, ends."""
        if not self.level.on_destroy:  # Until now, ending an object has paid nothing for this.
            self.level.on_destroy.append(self._before_destroy)
        return self._on_remove.setdefault(entity, [])

    def before_close(self) -> None:
        self.run_callbacks("onRemove", lambda: self.handle)
        for entity in list(self._on_remove):
            self._call_on_remove(entity)

    def _before_destroy(self, root: Entity) -> None:
        if root.alive and self.level.is_open:
            below = links.subtree(self.runtime.graph.nodes, root.slot)
            for entity in [self.runtime.table.by_slot[slot] for slot in below.tolist()]:
                self._call_on_remove(entity)

    def _call_on_remove(self, entity: Entity) -> None:
        if (functions := self._on_remove.pop(entity, None)) and entity.alive:
            self._call(functions, entity.definition.name, "onRemove", lambda: self.wrap(entity))

    def on_destroyed(self, nodes: Nodes) -> None:
        level, bodies, entities = self.level, self.bodies, self.runtime.table.of(nodes)
        own: tuple[dict[Entity, Any], ...] = self._proxies, self.actions, bodies.of
        for by_entity in filter(None, (*own, self.new_names, level.viewports, level.watched)):
            for entity in entities:
                by_entity.pop(entity, None)

    def after_tick(self) -> None:
        if self.level.is_open:
            self.bodies.catch_up()
            self.shape_actions.update()
        callbacks = self.callbacks
        if callbacks["onFinish"] or callbacks["pre_draw_setup"] or callbacks["pre_draw"]:
            self.links.refresh()
            due = list(callbacks["onFinish"])  # Each of these is called once.
            self.run_callbacks("onFinish", lambda: None)
            callbacks["onFinish"] = [each for each in callbacks["onFinish"] if each not in due]
            self.run_callbacks("pre_draw_setup", self.active_camera)
            self.run_callbacks("pre_draw", self.active_camera)

    def run_callbacks(self, name: str, argument: Callable[[], Any]) -> None:
        """Call each function in that list, with the argument if it takes one."""
        if self.callbacks[name]:
            self._call(self.callbacks[name], self.level.name, name, argument)

    def _call(self, functions: list[Any], owner: str, name: str, argument: Any) -> None:
        runner = self.level.session.runner()
        with runner.running(self.level):
            for callback in list(functions):
                try:
                    callback(*[argument()] * _needs_argument(callback))
                except SCRIPT_EXCEPTIONS as error:
                    runner.report(owner, name, error)


def _needs_argument(callback: Any) -> bool:
    parameters = parameters_of(callback)
    return any(each.default is each.empty and each.kind < each.KEYWORD_ONLY for each in parameters)
