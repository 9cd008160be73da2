"""A running scene: converts a Blender scene, and owns its graph, entity table and systems."""

import weakref
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from ..blend.convert.animation import Key
from ..blend.convert.channel import Channel
from ..blend.convert.linked_library import LinkedLibrary
from ..blend.convert.object_def import HIDE, ObjectDef, shapes_geometry
from ..blend.convert.scene import ConvertedScene
from ..blend.convert.temporary_ids import TemporaryIds
from ..blend.convert.triangulation import Triangulator
from ..blend.legacy.linked import remove_unused
from ..core.animation.curve_table import CurveTable
from ..core.animation.player import AnimationPlayers
from ..core.animation.timeline import Timeline
from ..core.arrays import Floats
from ..core.errors import DestroyedError, InvalidValueError
from ..core.graph import Rank, SceneGraph
from ..core.kernels import Kernels
from ..core.kernels.transforms import NONE
from ..core.spatial import InstancingIndex
from ..core.time.clock import Clock
from ..core.time.profiler import Profiler
from .display.display import Display
from .edits.edits import Edits
from .entities.context import Context, SceneOwner
from .entities.instantiate import dormant_slots, instantiate
from .entities.table import Entity, EntityTable, Group, borrow_inputs
from .entities.templates import Templates
from .evaluation.mesh_evaluator import MeshEvaluator
from .evaluation.solver import DepsgraphSolver
from .evaluation.static_geometry import StaticData, evaluate_static
from .navigation.navigation import Navigation
from .physics.context import PhysicsContext
from .physics.lazy_physics import LazyPhysics
from .physics.walls import Walls
from .root_motion import RootMotion
from .spawner import Spawner
from .systems.animated_values import AnimatedValues
from .systems.animation import AnimationSystem
from .systems.attachments import Attachments
from .systems.bvh_sync import BvhSync
from .systems.cameras import Cameras
from .systems.clips import Clips
from .systems.constraints import ConstraintSolver
from .systems.emitters import Emitters
from .systems.follow import FollowSystem
from .systems.invisible_index import InvisibleIndex
from .systems.mesh_instancing import MeshInstancing
from .systems.mesh_swap import MeshSwap
from .systems.poses import PoseSystem
from .systems.query_masks import QueryMasks
from .systems.simulation_zones import SimulationZones
from .systems.skins import Skins
from .systems.visibility import Visibility


class RuntimeScene:
    def __init__(
        self,
        scene: Any,
        rate: float | None,
        kernels: Kernels,
        profiler: Profiler,
        owner: SceneOwner,
        handle: Callable[["RuntimeScene", Entity], object],
        seed: int = 0,
    ) -> None:
        """`handle` is the class through which users see an entity."""
        self.kernels, self._handle, self._seed = kernels, handle, seed
        # Weak, since a stored value can lead here through mathutils, where no cycle is collected.
        self.owner: SceneOwner = weakref.proxy(owner)
        self.graph = SceneGraph(kernels, self, profiler)
        self.display: Display | None = None
        self.libraries: list[LinkedLibrary] = []  # Those that are loaded, the oldest first.
        self.last_ray: tuple[Floats, Floats, float, Any] | None = None  # Only while it is shown.
        self._anchors: dict[ObjectDef, Floats] = {}  # By child, of attachments that never move.
        self._temp_ids = TemporaryIds()
        self._proxy_owners: list[DepsgraphSolver | Clips | MeshEvaluator | Triangulator] = []
        try:
            self._convert(scene, rate)
        except BaseException:  # No logic, physics or display has started yet.
            self.graph.close()
            self._free_temporary()
            raise

    def _convert(self, scene: Any, rate: float | None) -> None:
        graph, curves, render = self.graph, CurveTable(self.kernels), scene.render
        self.converted = converted = ConvertedScene(scene, curves, self._temp_ids)
        self.clock = clock = Clock(
            float(converted.settings.tick_rate if rate is None else rate),
            render.fps / render.fps_base,
            scene.frame_start,
            render.frame_map_old / render.frame_map_new,
        )
        self.table = table = EntityTable(graph, clock)
        self.timeline = Timeline(graph, curves, clock)
        self.players = players = AnimationPlayers(self.timeline)
        self.main = main = Group()
        self._context = Context(converted, graph, clock, curves, players, table, main, self.owner)
        entities = instantiate(self._context, converted.blueprint, [main])
        self.world = scene.world and Entity(NONE, converted.world(), main, NONE, 0, False)
        static = evaluate_static(converted, converted.definitions.values())
        self._assemble()
        entities += self._start(entities, converted.definitions.values(), static, is_first=True)
        self.spawner.release_members(entities)
        graph.start()
        self.simulation_zones.update(0.0)
        graph.callbacks.skip_updated()
        self._deactivate_hidden(entities)
        self.emitters.update(0.0)

    def _assemble(self) -> None:
        """Make the systems and wire them together. The schedule ticks them."""
        context, table, kernels = self._context, self.table, self.kernels
        converted, graph, clock = self.converted, self.graph, self.clock
        self.values = values = AnimatedValues(context)
        self.depsgraph_solver = solver = values.depsgraph_solver
        clips = Clips(context, values)
        self.poses = poses = PoseSystem(context, solver, clips)
        self.constraints = ConstraintSolver(context, solver, poses)
        self.attachments = attachments = Attachments(context, solver, poses)
        self.animator = animator = AnimationSystem(context, clips, poses, self._on_new_keys)
        self.cameras = Cameras(context, values)
        index = InstancingIndex(kernels)
        self.visibility = Visibility(context, values)
        self.skins = skins = Skins(context, kernels, values, poses)
        self.bvh = bvh = BvhSync(context, solver, self.visibility, index, skins)
        self._proxy_owners += [solver, clips, bvh.mesh_cache.mesh_evaluator]
        self._proxy_owners.append(bvh.skin_shapes.triangulator)
        self.mesh_swap = MeshSwap(context, values, self._on_swapped)
        self.edits = Edits(context, values, self.mesh_swap, self._on_edited, self._on_mesh_edited)
        bvh.flush_edits = self.edits.flush
        self.invisible_index = InvisibleIndex(kernels, table, bvh)
        self.masks = masks = QueryMasks(table, index)
        self.following = FollowSystem(context, poses, attachments, animator, kernels)
        self.templates = Templates(context, self.libraries, self._load_templates)
        systems = values, animator, self.following, bvh, masks, poses, skins
        for_physics = PhysicsContext(converted, graph, clock, table, self.main, *systems)
        self.physics = LazyPhysics(for_physics)
        self.following.followers.arms.walls = Walls(for_physics, self.physics, self.cameras)
        self.navigation = Navigation(for_physics, self.physics, kernels)
        self.root_motion = RootMotion(context, self.physics)
        self.spawner = Spawner(context, values, poses, self.physics)
        self.mesh_instancing = MeshInstancing(
            context, values, self._start_instances, self._add_instances, self.spawner.destroy
        )
        self.simulation_zones = zones = SimulationZones(context, solver)
        self.emitters = Emitters(context, self.visibility, self._seed, lambda: self.physics.gravity)
        # In the order in which they must be told of a change.
        solvers = poses, attachments, solver, self.constraints, skins
        last = animator, self.mesh_swap, zones, self.emitters
        self._systems = *solvers, self.visibility, bvh, masks, *last
        first = table, self.timeline, self.players
        agents = self.navigation.agents, self.navigation.stored
        for controller in (*first, *self._systems, self.mesh_instancing, self.edits, *agents):
            graph.callbacks.add(controller, Rank.SCENE)

    def make_client(self, slot: int) -> object:
        return self._handle(self, self.table.by_slot[slot])

    def bounds_of(self, slot: int) -> Floats:
        return np.asarray(self.bvh.index().bounds(np.array([slot]))[0])

    def begin_play(self, entities: list[Entity]) -> None:
        """Give new entities their logic and their physics."""
        self.owner.on_added(entities)
        self.physics.admit(entities)
        self.navigation.admit(entities)

    def _start(
        self, entities: list[Entity], added: Iterable[ObjectDef], static: StaticData, is_first: bool
    ) -> list[Entity]:
        """Hand converted entities to the systems. Returns the instances on their meshes."""
        self.cameras.add(added)
        self.bvh.mesh_cache.add_static(static.geometry)
        self._anchors |= static.anchors
        self._enter(entities)
        self.following.start_stored(entities, is_first)
        return self.mesh_instancing.expand(entities)

    def _enter(self, entities: list[Entity]) -> None:
        for system in self._systems:
            system.enter(entities)
        self._attach([e for e in entities if e.definition.mount and not e.group.is_on_mesh])
        self.graph.update()

    def _start_instances(self, entities: list[Entity]) -> None:
        self._enter(entities)
        members = [entity for entity in entities if not entity.group.is_on_mesh]
        self.following.start_stored(members, is_first=False)

    def _add_instances(self, entities: list[Entity]) -> None:
        """Show and start the instances that a changed mesh has added."""
        if self.display:
            self.display.enter(entities)
        self.begin_play(entities)

    def merge(self, objects: list[Any], in_view: set[Any], group: Group) -> list[Entity]:
        """Bring a library's objects into play. Their animation starts now."""
        converted, entities = self.converted, []
        new_defs: list[ObjectDef] = []
        if objects:
            borrowed = self.main.entities if group.is_on_demand else ()
            blueprint, new_defs = converted.merge(objects, in_view, self.graph.count, borrowed)
            # With those that were read before, since the children of their vertices need anchors.
            static = evaluate_static(converted, dict.fromkeys((*new_defs, *blueprint.definitions)))
            entities = instantiate(self._context, blueprint, [group])
            borrow_inputs(group, self.main)
            entities += self._start(entities, new_defs, static, is_first=False)
            self.spawner.release_members(entities)
            self._deactivate_hidden(entities)
        if self.display:
            self.display.merge(entities, new_defs)
        return entities

    def _load_templates(self, objects: list[Any], group: Group) -> None:
        self.begin_play(self.merge(objects, set(), group))

    def forget(self, blocks: set[Any]) -> None:
        """Drop all references to a library's data-blocks. Its entities must be gone."""
        blocks = blocks | (copies := self.edits.forget(blocks))
        for part in (self.mesh_swap, self.animator, self.values, self.cameras, self.bvh.mesh_cache):
            part.forget(blocks)
        self.templates.forget(blocks)
        self.emitters.forget(blocks)
        self.mesh_instancing.forget(blocks)
        self._anchors = {s: each for s, each in self._anchors.items() if s.object not in blocks}
        self.converted.forget(blocks)
        self.edits.materials.forget(blocks)
        if any(getattr(block, "id_type", "") not in ("ACTION", "LIBRARY") for block in blocks):
            self.free_proxies()
            if self.display:
                self.display.rebuild()
        self.edits.ids.remove(copies)

    def _deactivate_hidden(self, entities: list[Entity]) -> None:
        """Stop running hidden templates. They ran once, so that a spawn starts where they are."""
        dormant = dormant_slots(self._context, entities)
        self.timeline.remove(dormant)
        for slot in dormant.tolist():
            self.attachments.deactivate(self.table.by_slot[slot])
            self.depsgraph_solver.deactivate(self.table.by_slot[slot])
            self.constraints.deactivate(self.table.by_slot[slot])
            self.animator.stop(self.table.by_slot[slot])
            self.following.followers.suspend(slot)
        if len(dormant):
            self.free_proxies()

    def retarget(self, armature: Entity, authored: Any, other: Entity | None) -> None:
        """Give an armature's constraints another target in place of the `authored` object."""
        if other and authored in (None, armature.definition.object):
            cause = "its constraint has no other object as a target, whose place could be taken"
            raise InvalidValueError(f'"{armature.definition.name}": {cause}')
        if other is not self.poses.substitute(armature, authored):
            self.animator.player(armature)
            self.poses.retarget(armature, authored, other)
            self._on_new_keys(armature, [])

    def _on_new_keys(self, entity: Entity, keys: list[Key]) -> None:
        """Tell the systems that logic animates something that conversion took to be static."""
        channels = [key for key in keys if isinstance(key, Channel) and entity.slot != NONE]
        if self.poses.choose_path(entity, keys):
            self.attachments.reattach_children(entity)
        if not entity.definition.deforms and any(map(shapes_geometry, channels)):
            self.bvh.mark_deforming(entity)
            self.attachments.reattach_children(entity)
            self.physics.on_reshaped(entity)
        for channel in channels if entity.on_property else ():
            if channel.is_custom and entity.on_property:
                entity.on_property(entity, channel.key)
        self.skins.on_new_keys(entity, channels)
        self.constraints.on_new_keys(entity, channels)
        self.mesh_instancing.on_new_keys(entity, channels)
        if HIDE in channels:
            self.visibility.watch(entity)
        if self.display:
            self.display.on_new_keys(entity)

    def _on_swapped(self, entity: Entity) -> None:
        self.skins.on_changed(entity)
        self.bvh.on_swapped(entity)
        self.physics.on_reshaped(entity)
        self.navigation.solids.on_changed(entity)
        self.owner.on_altered(entity)
        self.attachments.reattach_children(entity)
        self.graph.request_solve()
        if self.display:
            self.display.on_swapped(entity)
        self.mesh_instancing.on_swapped(entity)

    def _on_edited(self, entity: Entity) -> None:
        if entity.definition.type == "FONT":
            self.mesh_swap.set_text(entity, entity.body, is_forced=True)
        if self.display:
            self.display.on_edited(entity)

    def _on_mesh_edited(self, mesh: Any) -> None:
        self.bvh.mesh_cache.outdate(mesh)
        self.depsgraph_solver.on_mesh_edited(mesh)

    def free_proxies(self) -> None:
        """Remove the proxies, which are made again when they are next needed."""
        for part in self._proxy_owners:
            part.free_proxies()

    def _attach(self, entities: list[Entity]) -> None:
        anchors = self._anchors
        static = [entity for entity in entities if entity.definition in anchors]
        if static:
            matrices = np.array([anchors[entity.definition] for entity in static], np.float64)
            self.graph.move_anchors(np.array([entity.slot for entity in static]), matrices)
        for entity in entities:
            if entity.definition not in anchors:
                self.attachments.attach(entity, entity.definition.mount)

    def check_open(self) -> None:
        if self.graph.closed:
            raise DestroyedError("This game is closed: by close(), an undo or loading another file")

    def record_ray(self, *ray: Any) -> None:
        """Keep a ray for the overlay: origin, direction, length, and its hit or None."""
        self.last_ray = np.fromiter(ray[0], float), np.fromiter(ray[1], float), ray[2], ray[3]

    def show(self, all_real: bool = False) -> Display:
        """The display, which shows the game as a Blender scene. It is made on first use."""
        self.check_open()
        if self.display is None:
            systems = self.values, self.visibility, self.bvh, self.cameras, self.skins
            others = self.emitters, self.edits.materials, self.following
            self.display = Display(self._context, *systems, *others)
            self.graph.callbacks.add(self.display, Rank.DISPLAY)
            self.display.open(self.world, all_real)
        return self.display

    def close(self) -> None:
        if self.graph.closed:
            return
        self.graph.close()
        self.table.close()
        if self.display:
            self.display.close()
        self._free_temporary()
        self.edits.close()
        while self.libraries:
            self.libraries.pop().end()
            remove_unused()
        self.physics.close()

    def _free_temporary(self) -> None:
        self.free_proxies()
        self._temp_ids.clear()
