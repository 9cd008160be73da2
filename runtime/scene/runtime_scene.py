"""The parts of one running scene, put together. `Game` is the public face of this."""

from collections.abc import Callable, Collection
from typing import Any

import numpy as np

from ..blend.convert.channel import Channel
from ..blend.convert.linked_library import LinkedLibrary
from ..blend.convert.object_def import HIDE, ObjectDef, shapes_geometry
from ..blend.convert.scene import ConvertedScene
from ..blend.convert.temporary_ids import TemporaryIds
from ..core.animation.curve_table import CurveTable
from ..core.animation.player import AnimationPlayers
from ..core.animation.timeline import Timeline
from ..core.arrays import Floats
from ..core.errors import DestroyedError
from ..core.follow.followers import Followers
from ..core.graph import SceneGraph, editing, links
from ..core.graph.relations import space_frames
from ..core.kernels import Kernels
from ..core.kernels.transforms import NONE
from ..core.spatial import InstancingIndex
from ..core.time.clock import Clock
from .display import Display
from .entities.context import Context
from .entities.instantiate import dormant_slots, populate
from .entities.table import Entity, EntityTable, Group, Remains, borrow_inputs
from .entities.templates import Templates
from .evaluation.mesh_evaluator import MeshEvaluator
from .evaluation.solver import DepsgraphSolver
from .evaluation.static_geometry import StaticGeometry, evaluate_static
from .systems.animated_values import AnimatedValues
from .systems.animation import AnimationSystem
from .systems.bvh_sync import BvhSync
from .systems.cameras import Cameras
from .systems.follow import FollowSystem
from .systems.invisible_index import InvisibleIndex
from .systems.mesh_instancing import MeshInstancing
from .systems.mesh_swap import MeshSwap
from .systems.query_masks import QueryMasks
from .systems.simulation_zones import SimulationZones
from .systems.visibility import Visibility


class RuntimeScene:
    def __init__(self, scene: Any, rate: float | None, kernels: Kernels) -> None:
        self.kernels = kernels
        self.graph = SceneGraph(kernels)
        self.display: Display | None = None
        self.components: Any = None  # Filled in from above, as are the next four.
        self.physics: Any = None
        self.before_destroy: Callable[[Entity], None] = lambda root: None
        self.on_merged: Callable[[list[Entity]], None] = lambda entities: None
        # After a change to which properties it has, to its shape, or to whether it is solid.
        self.on_altered: Callable[[Entity], None] = lambda entity: None
        self.libraries: list[
            LinkedLibrary
        ] = []  # One for each library that is loaded, the oldest first.
        self.last_ray: tuple[Any, ...] | None = None  # Only while it is shown.
        self._anchors: dict[ObjectDef, Floats] = {}  # Of the mounts that never move, by child.
        self._temp_ids = TemporaryIds()
        self._temporary: list[DepsgraphSolver | AnimationSystem | MeshEvaluator] = []
        try:
            self._convert(scene, rate)
        except BaseException:
            self.close()
            raise

    def _convert(self, scene: Any, rate: float | None) -> None:
        graph, curve_table, render = self.graph, CurveTable(self.kernels), scene.render
        self.converted = converted = ConvertedScene(scene, curve_table, self._temp_ids)
        self.clock = clock = Clock(
            float(converted.settings.tick_rate if rate is None else rate),
            render.fps / render.fps_base,
            scene.frame_start,
            render.frame_map_old / render.frame_map_new,
        )
        self.table = table = EntityTable(graph, clock)
        self.main = Group()
        self._context = Context(converted, graph, clock, curve_table, table, self.main)
        entities = populate(self._context, converted.blueprint, [self.main])
        self.world = scene.world and Entity(NONE, converted.world(), self.main, NONE, False)
        static_geometry = evaluate_static(converted, converted.definitions.values())
        self._assemble()
        self._start(entities, converted.definitions.values(), static_geometry)
        self.following.start_stored(entities, is_first=True)
        entities += self._instancing.unfold(entities)
        graph.start()
        self._zones.update(0.0)
        graph.callbacks.skip_updated()
        self._rest_hidden(entities)

    def _assemble(self) -> None:
        context = self._context
        graph, curve_table, clock = context.graph, context.curve_table, context.clock
        self._timeline = timeline = Timeline(graph, curve_table, clock)
        players = AnimationPlayers(graph, curve_table, clock, timeline)
        self.depsgraph_solver = depsgraph_solver = DepsgraphSolver(context)
        self.values = values = AnimatedValues(context, depsgraph_solver)
        self.animator = AnimationSystem(context, players, values, self._on_new_keys)
        self.cameras = Cameras(context, values)
        index = InstancingIndex(self.kernels)
        self.visibility = Visibility(context, values, players)
        self.shapes = BvhSync(context, depsgraph_solver, self.visibility, players, index)
        self._temporary += [depsgraph_solver, self.animator, self.shapes.store.mesh_evaluator]
        self.mesh_swap = MeshSwap(context, values, self._on_reshaped)
        self.invisible_index = InvisibleIndex(self.kernels, graph, self.table, self.shapes)
        self.tags = QueryMasks(self.table, graph, index)
        self.following = FollowSystem(
            context, depsgraph_solver, self.animator, Followers(graph, self.kernels)
        )
        self.templates = Templates(context, self.libraries, self._load_templates)
        self._instancing = MeshInstancing(
            context, depsgraph_solver, values, self._start_instances, self._admit, self.destroy
        )
        self._zones = SimulationZones(context, depsgraph_solver)
        graph.refresh_bounds = self.shapes.index
        # In the order in which they must hear of a change.
        self._watchers = (
            depsgraph_solver, self.visibility, self.shapes, self.tags, self.animator,
            self.mesh_swap, self._zones,
        )  # fmt: skip
        for controller in (self.table, timeline, players, *self._watchers, self._instancing):
            graph.callbacks.add(controller)

    def _start(
        self,
        entities: list[Entity],
        definitions: Collection[ObjectDef],
        static_geometry: StaticGeometry,
    ) -> None:
        self.cameras.add(definitions)
        self.shapes.store.add_static(static_geometry.geometry)
        self._anchors |= static_geometry.anchors
        self._enter(entities)

    def _enter(self, entities: list[Entity]) -> None:
        for watcher in self._watchers:
            watcher.enter(entities)
        self._mount(
            [each for each in entities if each.definition.mount and not each.group.is_on_mesh]
        )
        self.graph.update()

    def _start_instances(self, entities: list[Entity]) -> None:
        self._enter(entities)
        members = [entity for entity in entities if not entity.group.is_on_mesh]
        self.following.start_stored(members, is_first=False)

    def _admit(self, entities: list[Entity]) -> None:
        """For the instances that a changed mesh has added."""
        if self.display:
            self.display.enter(entities)
        self.on_merged(entities)

    def merge(self, objects: list[Any], in_view: set[Any], group: Group) -> list[Entity]:
        """Bring a library's objects into play. Their animation starts now."""
        converted, entities = self.converted, []
        fresh: list[ObjectDef] = []
        if objects:
            borrowed = self.main.entities if group.is_on_demand else ()
            blueprint, fresh = converted.merge(objects, in_view, self.graph.count, borrowed)
            # With those that were read before: what hangs from their vertices needs its anchor.
            static_geometry = evaluate_static(
                converted, dict.fromkeys((*fresh, *blueprint.definitions))
            )
            entities = populate(self._context, blueprint, [group])
            borrow_inputs(group, self.main)
            self._start(entities, fresh, static_geometry)
            self.following.start_stored(entities, is_first=False)
            entities += self._instancing.unfold(entities)
            self._rest_hidden(entities)
        if self.display:
            self.display.merge(entities, fresh)
        return entities

    def _load_templates(self, objects: list[Any], group: Group) -> None:
        self.on_merged(self.merge(objects, set(), group))

    def forget(self, blocks: set[Any]) -> None:
        """Let go of a library's data-blocks. No entity may be left of its objects."""
        for part in (self.mesh_swap, self.animator, self.values, self.cameras, self.shapes.store):
            part.forget(blocks)
        self.templates.forget(blocks)
        self._instancing.forget(blocks)
        self._anchors = {s: each for s, each in self._anchors.items() if s.object not in blocks}
        self.converted.forget(blocks)
        if any(getattr(block, "id_type", "") not in ("ACTION", "LIBRARY") for block in blocks):
            self.free_proxies()
            if self.display:
                self.display.refill()

    def _rest_hidden(self, entities: list[Entity]) -> None:
        """They were evaluated once, so that a spawn starts where its template is."""
        dormant = dormant_slots(self._context, entities)
        self._timeline.remove(dormant)
        for slot in dormant.tolist():
            self.depsgraph_solver.rest(self.table.by_slot[slot])
            self.animator.stop(self.table.by_slot[slot])
            self.following.followers.rest(slot)
        if len(dormant):
            self.free_proxies()

    def _on_new_keys(self, entity: Entity, keys: list[Any]) -> None:
        """Logic can animate what conversion took to be still."""
        channels = [key for key in keys if isinstance(key, Channel) and entity.slot != NONE]
        if not entity.definition.deforms and any(map(shapes_geometry, channels)):
            self.shapes.watch_shape(entity)
            self.depsgraph_solver.remount_children(entity)
        for channel in channels if entity.on_property else ():
            if channel.is_custom and entity.on_property:
                entity.on_property(entity, channel.key)
        self._instancing.on_new_keys(entity, channels)
        if HIDE in channels:
            self.visibility.watch(entity)
        if self.display:
            self.display.on_new_keys(entity)

    def _on_reshaped(self, entity: Entity) -> None:
        self.shapes.on_reshaped(entity)
        self.on_altered(entity)
        self.depsgraph_solver.remount_children(entity)
        self.graph.request_solve()
        if self.display:
            self.display.on_reshaped(entity)
        self._instancing.on_reshaped(entity)

    def free_proxies(self) -> None:
        """Remove the proxies, which are made again when they are next needed."""
        for part in self._temporary:
            part.free_proxies()

    def _mount(self, entities: list[Entity]) -> None:
        anchors = self._anchors
        still = [entity for entity in entities if entity.definition in anchors]
        if still:
            matrices = np.array([anchors[entity.definition] for entity in still], np.float64)
            self.graph.move_anchors(np.array([entity.slot for entity in still]), matrices)
        for entity in entities:
            if entity.definition not in anchors:
                self.depsgraph_solver.mount(entity, entity.definition.mount)

    def check_open(self) -> None:
        if self.graph.closed:
            raise DestroyedError("This game is closed: by close(), an undo or loading another file")

    def step(self) -> None:
        self.clock.tick += 1
        self.graph.tick(1.0 / self.clock.rate)

    def destroy(self, root: Entity) -> None:
        """Constraints and drivers that read what is destroyed go on seeing it as it last was."""
        self.before_destroy(root)
        if not root.alive or self.graph.closed:
            return
        nodes = self.graph.nodes
        for slot in links.subtree(nodes, root.slot).tolist():
            if (entity := self.table.by_slot[slot]).definition.is_read:
                self.graph.update()
                space = space_frames(nodes, np.array([slot]))[0]
                if nodes.space[slot] != NONE:
                    space = space @ entity.group.offset
                world, channels = nodes.world[slot].copy(), nodes.channels[slot].copy()
                entity.remains = Remains(world, space, channels, self.values.supplied(entity))
        editing.destroy(self.graph, root.slot)

    def note_ray(self, *ray: Any) -> None:
        """Its origin, direction and length, and the position and normal of its hit or None."""
        self.last_ray = np.fromiter(ray[0], float), np.fromiter(ray[1], float), *ray[2:]

    def show(self, all_real: bool = False) -> Display:
        """The game as a Blender scene, which `present` keeps up to date."""
        self.check_open()
        if self.display is None:
            self.display = Display(
                self._context, self.values, self.visibility, self.shapes, self.cameras
            )
            self.graph.callbacks.add(self.display)
            self.display.open(self.world, all_real)
        return self.display

    def close(self) -> None:
        if self.graph.closed:
            return
        self.graph.close()
        if hasattr(self, "table"):  # Not if the conversion failed.
            self.table.close()
        if self.display:
            self.display.close()
        self.free_proxies()
        self._temp_ids.clear()
        while self.libraries:
            self.libraries.pop().end()
