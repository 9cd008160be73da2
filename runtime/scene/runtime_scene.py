"""One running scene, which owns the scene graph, the entity table and the systems."""

import weakref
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
from ..core.graph import Rank, SceneGraph
from ..core.kernels import Kernels
from ..core.kernels.transforms import NONE
from ..core.spatial import InstancingIndex
from ..core.time.clock import Clock
from ..core.time.profiler import Profiler
from .display import Display
from .entities.context import Context, SceneOwner
from .entities.instantiate import dormant_slots, populate
from .entities.table import Entity, EntityTable, Group, borrow_inputs
from .entities.templates import Templates
from .evaluation.mesh_evaluator import MeshEvaluator
from .evaluation.solver import DepsgraphSolver
from .evaluation.static_geometry import StaticGeometry, evaluate_static
from .physics.context import PhysicsContext
from .physics.lazy_physics import LazyPhysics
from .spawner import Spawner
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
    """Converts a Blender scene, and wires its systems together. The schedule ticks them."""

    def __init__(
        self,
        scene: Any,
        rate: float | None,
        kernels: Kernels,
        profiler: Profiler,
        owner: SceneOwner,
        handle: Callable[["RuntimeScene", Entity], object],
    ) -> None:
        """`handle` is the class through which users see an entity."""
        self.kernels, self._handle = kernels, handle
        # Weak, since a stored value can lead here through mathutils, where no cycle is collected.
        self.owner: SceneOwner = weakref.proxy(owner)
        self.graph = SceneGraph(kernels, self, profiler)
        self.display: Display | None = None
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
        self._context = Context(converted, graph, clock, curve_table, table, self.main, self.owner)
        entities = populate(self._context, converted.blueprint, [self.main])
        self.world = scene.world and Entity(NONE, converted.world(), self.main, NONE, 0, False)
        static_geometry = evaluate_static(converted, converted.definitions.values())
        self._assemble()
        self._start(entities, converted.definitions.values(), static_geometry)
        self.following.start_stored(entities, is_first=True)
        entities += self.mesh_instancing.unfold(entities)
        graph.start()
        self.simulation_zones.update(0.0)
        graph.callbacks.skip_updated()
        self._rest_hidden(entities)

    def _assemble(self) -> None:
        context, table, kernels = self._context, self.table, self.kernels
        converted, graph, clock = self.converted, self.graph, self.clock
        self.timeline = Timeline(graph, context.curve_table, clock)
        self.players = players = AnimationPlayers(graph, context.curve_table, clock, self.timeline)
        self.values = values = AnimatedValues(context)
        self.depsgraph_solver = solver = values.depsgraph_solver
        self.animator = animator = AnimationSystem(context, players, values, self._on_new_keys)
        self.cameras = Cameras(context, values)
        index = InstancingIndex(kernels)
        self.visibility = Visibility(context, values, players)
        self.bvh = bvh = BvhSync(context, solver, self.visibility, players, index)
        self._temporary += [solver, animator, bvh.mesh_cache.mesh_evaluator]
        self.mesh_swap = MeshSwap(context, values, self._on_reshaped)
        self.invisible_index = InvisibleIndex(kernels, graph, table, bvh)
        self.masks = masks = QueryMasks(table, graph, index)
        self.following = FollowSystem(context, solver, animator, Followers(graph, kernels))
        self.templates = Templates(context, self.libraries, self._load_templates)
        systems = values, animator, self.following, bvh, masks
        self.physics = LazyPhysics(
            PhysicsContext(converted, graph, clock, table, self.main, *systems)
        )
        self.spawner = Spawner(context, values, self.physics)
        self.mesh_instancing = MeshInstancing(
            context,
            solver,
            values,
            self._start_instances,
            self._add_instances,
            self.spawner.destroy,
        )
        self.simulation_zones = zones = SimulationZones(context, solver)
        # In the order in which they must hear of a change.
        self._systems = solver, self.visibility, bvh, masks, animator, self.mesh_swap, zones
        for controller in (table, self.timeline, players, *self._systems, self.mesh_instancing):
            graph.callbacks.add(controller, Rank.SCENE)

    def make_client(self, slot: int) -> object:
        return self._handle(self, self.table.by_slot[slot])

    def refresh_bounds(self) -> None:
        self.bvh.index()

    def begin_play(self, entities: list[Entity]) -> None:
        """Give new entities their logic and their physics."""
        self.owner.on_added(entities)
        self.physics.admit(entities)

    def _start(
        self,
        entities: list[Entity],
        definitions: Collection[ObjectDef],
        static_geometry: StaticGeometry,
    ) -> None:
        self.cameras.add(definitions)
        self.bvh.mesh_cache.add_static(static_geometry.geometry)
        self._anchors |= static_geometry.anchors
        self._enter(entities)

    def _enter(self, entities: list[Entity]) -> None:
        for system in self._systems:
            system.enter(entities)
        self._mount(
            [each for each in entities if each.definition.mount and not each.group.is_on_mesh]
        )
        self.graph.update()

    def _start_instances(self, entities: list[Entity]) -> None:
        self._enter(entities)
        members = [entity for entity in entities if not entity.group.is_on_mesh]
        self.following.start_stored(members, is_first=False)

    def _add_instances(self, entities: list[Entity]) -> None:
        """For the instances that a changed mesh has added."""
        if self.display:
            self.display.enter(entities)
        self.begin_play(entities)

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
            entities += self.mesh_instancing.unfold(entities)
            self._rest_hidden(entities)
        if self.display:
            self.display.merge(entities, fresh)
        return entities

    def _load_templates(self, objects: list[Any], group: Group) -> None:
        self.begin_play(self.merge(objects, set(), group))

    def forget(self, blocks: set[Any]) -> None:
        """Let go of a library's data-blocks. No entity may be left of its objects."""
        for part in (self.mesh_swap, self.animator, self.values, self.cameras, self.bvh.mesh_cache):
            part.forget(blocks)
        self.templates.forget(blocks)
        self.mesh_instancing.forget(blocks)
        self._anchors = {s: each for s, each in self._anchors.items() if s.object not in blocks}
        self.converted.forget(blocks)
        if any(getattr(block, "id_type", "") not in ("ACTION", "LIBRARY") for block in blocks):
            self.free_proxies()
            if self.display:
                self.display.refill()

    def _rest_hidden(self, entities: list[Entity]) -> None:
        """They were evaluated once, so that a spawn starts where its template is."""
        dormant = dormant_slots(self._context, entities)
        self.timeline.remove(dormant)
        for slot in dormant.tolist():
            self.depsgraph_solver.rest(self.table.by_slot[slot])
            self.animator.stop(self.table.by_slot[slot])
            self.following.followers.suspend(slot)
        if len(dormant):
            self.free_proxies()

    def _on_new_keys(self, entity: Entity, keys: list[Any]) -> None:
        """Logic can animate what conversion took to be still."""
        channels = [key for key in keys if isinstance(key, Channel) and entity.slot != NONE]
        if not entity.definition.deforms and any(map(shapes_geometry, channels)):
            self.bvh.watch_shape(entity)
            self.depsgraph_solver.remount_children(entity)
        for channel in channels if entity.on_property else ():
            if channel.is_custom and entity.on_property:
                entity.on_property(entity, channel.key)
        self.mesh_instancing.on_new_keys(entity, channels)
        if HIDE in channels:
            self.visibility.watch(entity)
        if self.display:
            self.display.on_new_keys(entity)

    def _on_reshaped(self, entity: Entity) -> None:
        self.bvh.on_reshaped(entity)
        self.owner.on_altered(entity)
        self.depsgraph_solver.remount_children(entity)
        self.graph.request_solve()
        if self.display:
            self.display.on_reshaped(entity)
        self.mesh_instancing.on_reshaped(entity)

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
                self.depsgraph_solver.attach(entity, entity.definition.mount)

    def check_open(self) -> None:
        if self.graph.closed:
            raise DestroyedError("This game is closed: by close(), an undo or loading another file")

    def record_ray(self, *ray: Any) -> None:
        """Its origin, direction and length, and the position and normal of its hit or None."""
        self.last_ray = np.fromiter(ray[0], float), np.fromiter(ray[1], float), *ray[2:]

    def show(self, all_real: bool = False) -> Display:
        """The game as a Blender scene, which `present` keeps up to date."""
        self.check_open()
        if self.display is None:
            self.display = Display(
                self._context, self.values, self.visibility, self.bvh, self.cameras
            )
            self.graph.callbacks.add(self.display, Rank.DISPLAY)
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
        if hasattr(self, "physics"):
            self.physics.close()
