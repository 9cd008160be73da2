"""Noting one level's state after each tick. Like the display, it only reads."""

from typing import Any

import bpy
import numpy as np

from ...blend.convert.animation import Animation
from ...blend.convert.dependencies import FOR_DISPLAY, is_animated
from ...blend.convert.object_def import ObjectDef
from ...blend.convert.parts import owned_parts
from ...blend.convert.references import constraints_of
from ...core.arrays import Bools, Floats32, Ints, grown
from ...core.maths.channels import CHANNELS
from ...scene.display.display_copies import keeps_collection
from ...scene.display.draw_settings import (
    affects_drawing,
    is_unrendered,
    layer_overrides,
    outermost,
    shape_source,
)
from ...scene.entities.table import Entity, Group
from ..level import Level
from .originals import SHARED_KINDS, ref_of
from .take import Act, EvaluationBatch, Numbers, Ref, Take, Track

_BY_SLOT = ("_places", "_generations", "_is_known", "_drawn", "_reshaped", "_worlds")


class Capture:
    def __init__(self, take: Take, level: Level, tick: int) -> None:
        self.level, self._take, self._runtime = level, take, level.runtime
        runtime, converted = self._runtime, self._runtime.converted
        world = self._ref(runtime.world.definition.object) if runtime.world else None
        self._act = Act(self._ref(converted.scene), converted.view_layer.name, world, tick)
        take.acts.append(self._act)
        self._tracks: dict[Entity, Track] = {}
        self._batches: dict[Group, EvaluationBatch] = {runtime.main: self._act.batch}
        self._definitions: dict[ObjectDef, Ref] = {}
        self._living: dict[int, Entity] = {}  # By slot.
        self._animated: dict[Entity, None] = {}
        self._key_counts: dict[Entity, int] = {}  # Of players, as they were when last looked at.
        self._posed: dict[Entity, None] = {}
        self._shared: dict[Ref, tuple[Any, Animation]] = {}
        self._meshes: dict[Ref, Animation | None] = {}
        self._by_layers = dict(layer_overrides(converted.view_layer))
        self._libraries = list(runtime.libraries)
        self._serial = self._population = -1
        self._places: Ints = np.empty(0, np.intp)
        self._generations = self._places
        self._is_known: Bools = np.empty(0, bool)
        self._drawn = self._reshaped = self._is_known
        self._worlds: Floats32 = np.empty((0, 3, 4), np.float32)
        self._share(converted.scene)
        layer = converted.view_layer
        around = converted.scene.world, layer.material_override, layer.world_override
        self._share_reached([each for each in around if each])

    def sample(self, tick: int) -> None:
        runtime, take = self._runtime, self._take
        runtime.graph.update()
        runtime.visibility.refresh()
        if self._libraries != runtime.libraries:
            self._forget_freed()
        newcomers = self._count(tick)
        self._note_moves(tick, newcomers)
        drawn = runtime.table.drawn()
        for slot in np.flatnonzero((drawn != self._drawn) & self._is_known).tolist():
            take.tracks[self._places[slot]].drawn.append((tick, bool(drawn[slot])))
        self._drawn = drawn
        self._note_shapes(tick)
        self._note_values(tick)
        for entity in self._posed:
            self._note_pose(tick, entity)
        camera = self._tracks.get(runtime.cameras.current())  # type: ignore[arg-type]
        if camera and not (take.cameras and take.cameras[-1][1] is camera):
            take.cameras.append((tick, camera))
        frame = take.first_frame + tick / take.ticks_per_frame
        self._act.keeps_time &= abs(runtime.clock.frame() * runtime.clock.remap - frame) < 0.501

    def end(self, tick: int) -> None:
        """With the first tick after another scene has taken its place."""
        for entity in self._living.values():
            self._tracks[entity].end_tick = tick

    def _ref(self, block: Any) -> Ref:
        ref = ref_of(block, any(block in library.blocks for library in self._runtime.libraries))
        self._take.refs.add(ref)
        return ref

    def _forget_freed(self) -> None:
        self._libraries, self._meshes = list(self._runtime.libraries), {}
        lent = set().union(*(library.blocks for library in self._libraries))
        self._shared = {
            ref: pair for ref, pair in self._shared.items() if not ref.library or pair[0] in lent
        }

    def _count(self, tick: int) -> Ints:
        """Start and end tracks. Returns the slots of the new ones."""
        graph, table = self._runtime.graph, self._runtime.table
        if self._population == graph.population_serial:
            return np.empty(0, np.intp)
        self._population, size = graph.population_serial, len(table.active)
        for name in _BY_SLOT if len(self._places) < size else ():
            setattr(self, name, grown(getattr(self, name), size))
        alive, generations = graph.nodes.alive[:size], graph.nodes.generation[:size]
        stays = self._is_known & alive & (generations == self._generations)
        for slot in np.flatnonzero(self._is_known & ~stays).tolist():
            entity = self._living.pop(slot)
            self._tracks[entity].end_tick = tick
            for watched in (self._animated, self._key_counts, self._posed):
                watched.pop(entity, None)
        slots = np.flatnonzero(alive & ~stays)
        self._is_known, self._generations = alive.copy(), generations.copy()
        self._drawn[slots] = self._reshaped[slots] = False
        self._places[slots] = np.arange(len(slots)) + len(self._take.tracks)
        self._admit(tick, [table.by_slot[slot] for slot in slots.tolist()])
        return slots

    def _admit(self, tick: int, entities: list[Entity]) -> None:
        runtime = self._runtime
        fresh = {
            entity.definition: None
            for entity in entities
            if entity.definition not in self._definitions
        }
        self._share_reached([definition.object for definition in fresh])
        for entity in entities:
            definition, is_active = entity.definition, bool(runtime.table.active[entity.slot])
            self._living[entity.slot] = entity
            self._start(tick, entity, is_active, runtime.graph.nodes.channels[entity.slot])
            if is_active or definition.is_read or definition.type == "CAMERA":
                self._key_counts[entity] = 0
                has_own_clock = entity.group.start_tick
                own = (
                    runtime.values.whole_animation(definition)
                    if has_own_clock
                    else definition.animation
                )
                if own and any(map(affects_drawing, own.channels)):
                    self._animated[entity] = None
                pose = definition.object.pose if definition.type == "ARMATURE" else None
                if pose and any(map(constraints_of, pose.bones)):
                    self._posed[entity] = None
        for group in dict.fromkeys(entity.group for entity in entities):
            batch = self._batches.setdefault(group, {})
            for definition, entity in group.entities.items():
                if (
                    entity not in self._tracks
                    and definition.object in runtime.converted.definitions
                ):
                    self._start_remains(tick, entity)
                if track := self._tracks.get(entity):
                    batch[track.original] = track
        for entity in entities:
            track, owner = self._tracks[entity], outermost(entity)
            track.batch = self._batches[entity.group]
            track.instancer = None if owner is entity else self._tracks.get(owner)
            track.is_unrendered = is_unrendered(entity, self._by_layers)
            if lender := shape_source(entity):
                track.shape_source = self._tracks.get(lender)

    def _start(self, tick: int, entity: Entity, is_active: bool, channels: Any) -> Track:
        definition = entity.definition
        if definition not in self._definitions:
            self._definitions[definition] = self._ref(definition.object)
        signs = tuple(-1.0 if each < 0.0 else 1.0 for each in channels[CHANNELS["scale"]])
        ref, lends = self._definitions[definition], keeps_collection(definition)
        track = self._tracks[entity] = Track(ref, self._act, tick, is_active, signs, lends)
        self._take.tracks.append(track)
        return track

    def _start_remains(self, tick: int, entity: Entity) -> None:
        """It was destroyed before it could be noted, but a modifier goes on reading it."""
        if remains := entity.final_state:
            place = np.array([len(self._take.tracks)])
            self._start(tick, entity, False, remains.channels).values.add(tick, [remains.values])
            self._take.moves.append((tick, place, remains.world[None, :3].astype(np.float32)))

    def _note_moves(self, tick: int, newcomers: Ints) -> None:
        graph = self._runtime.graph
        slots = np.union1d(graph.moved_since(max(0, self._serial)), newcomers)
        self._serial, self._worlds[newcomers] = graph.nodes.serial, np.nan
        slots = slots[self._is_known[slots]]
        with np.errstate(over="ignore"):
            worlds = graph.nodes.world[slots, :3].astype(np.float32)
        moved = (worlds != self._worlds[slots]).any(axis=(1, 2))
        if moved.any():
            self._worlds[slots] = worlds
            self._take.moves.append((tick, self._places[slots[moved]], worlds[moved]))

    def _note_shapes(self, tick: int) -> None:
        runtime, reshaped = self._runtime, self._runtime.table.is_swapped
        for slot in np.flatnonzero((reshaped | self._reshaped) & self._is_known).tolist():
            entity = self._living[slot]
            track, shape = self._tracks[entity], entity.swapped_data
            if isinstance(shape, bpy.types.Mesh):
                mesh, shape = shape, self._ref(shape)
                if shape not in self._meshes:
                    self._meshes[shape] = runtime.converted.animations.read(mesh, owned_parts(mesh))
                    self._share_reached([mesh])
                if animation := self._meshes[shape]:
                    sample = runtime.values.on_timeline(mesh, animation, entity.group)
                    track.mesh_values.setdefault(shape, Numbers()).add(tick, [sample])
            if shape != (track.shapes[-1][1] if track.shapes else None):
                track.shapes.append((tick, shape))
        self._reshaped = reshaped.copy()

    def _note_values(self, tick: int) -> None:
        runtime, values, shared = self._runtime, self._runtime.values, self._take.shared
        for entity in runtime.animator.with_player:
            keys = entity.player.keys if entity.player else []
            if self._key_counts.get(entity, len(keys)) != len(keys):
                self._key_counts[entity] = len(keys)
                if any(map(affects_drawing, keys)):
                    self._animated[entity] = None
        for entity in self._animated:
            self._tracks[entity].values.add(tick, values.for_display(entity))
        for ref, (block, animation) in self._shared.items():
            if ref != self._act.world:
                shared[ref].add(tick, [values.on_timeline(block, animation, runtime.main)])
        if runtime.world and self._act.world:
            shared.setdefault(self._act.world, Numbers()).add(
                tick, values.for_display(runtime.world)
            )

    def _note_pose(self, tick: int, entity: Entity) -> None:
        obj, poses = entity.definition.object, self._tracks[entity].poses
        evaluator = self._runtime.depsgraph_solver.evaluate(entity.group, [obj]).evaluator
        bones = evaluator.require(obj).evaluated_get(evaluator.depsgraph).pose.bones
        matrices = np.empty((len(bones), 4, 4), np.float32)
        bones.foreach_get("matrix", matrices.ravel())
        if not poses or not np.array_equal(matrices, poses[-1][1]):
            poses.append((tick, matrices))

    def _share_reached(self, blocks: list[Any]) -> None:
        """Follow the animated materials, node groups and textures that those use."""
        everything = (each for kind in SHARED_KINDS for each in getattr(bpy.data, kind))
        # Most files have none, and are spared a walk through all their objects.
        if blocks and (animated := set(filter(is_animated, everything))):
            dependencies = self._runtime.converted.dependencies
            starts = [each for block in blocks for each in dependencies.targets(block, FOR_DISPLAY)]
            for block in animated.intersection(dependencies.reach(blocks + starts, FOR_DISPLAY)):
                self._share(block)

    def _share(self, block: Any) -> None:
        if animation := self._runtime.converted.animations.read(block, owned_parts(block)):
            ref = self._ref(block)
            self._shared[ref] = block, animation
            self._take.shared.setdefault(ref, Numbers())
