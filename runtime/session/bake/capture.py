"""The capture of one level: it samples the level after each tick, and only reads it."""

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
from ...scene.copies.play_copies import play_copy_of
from ...scene.display import draw_settings
from ...scene.display.display_copies import keeps_collection
from ...scene.edits.posed_mesh import PosedMesh
from ...scene.entities.table import Entity, Group
from ..level import Level
from .originals import SHARED_KINDS, ref_of
from .samples import Ref, Samples, Segment, Track, TrackGroup, ValueTrack

_BY_SLOT = ("_indices", "_generations", "_is_tracked", "_drawn", "_swapped", "_worlds")


class Capture:
    def __init__(self, samples: Samples, level: Level, tick: int) -> None:
        self.level, self._samples, self._runtime = level, samples, level.runtime
        runtime, converted = self._runtime, self._runtime.converted
        layer = converted.view_layer
        world = self._ref(runtime.world.definition.object) if runtime.world else None
        self._segment = Segment(self._ref(converted.scene), layer.name, world, tick)
        samples.segments.append(self._segment)
        self._tracks: dict[Entity, Track] = {}
        self._groups: dict[Group, TrackGroup] = {runtime.main: self._segment.group}
        self._definitions: dict[ObjectDef, Ref] = {}
        self._living: dict[int, Entity] = {}  # By slot.
        self._animated: dict[Entity, None] = {}
        self._key_counts: dict[Entity, int] = {}  # Of players, as they were when last looked at.
        self._posed: dict[Entity, None] = {}
        self._shared: dict[Ref, tuple[Any, Animation]] = {}
        self._meshes: dict[Ref, Animation | None] = {}
        self._overrides = dict(draw_settings.layer_overrides(layer))
        self._libraries = list(runtime.libraries)
        self._serial = self._population = -1
        self._indices: Ints = np.empty(0, np.intp)
        self._generations = self._indices
        self._is_tracked: Bools = np.empty(0, bool)
        self._drawn = self._swapped = self._is_tracked
        self._worlds: Floats32 = np.empty((0, 3, 4), np.float32)
        self._share(converted.scene)
        blocks = converted.scene.world, layer.material_override, layer.world_override
        self._share_reached([each for each in blocks if each])

    @property
    def tracks(self) -> dict[Entity, Track]:
        return self._tracks

    def sample(self, tick: int) -> None:
        runtime, samples = self._runtime, self._samples
        runtime.graph.update()
        runtime.visibility.refresh()
        if self._libraries != runtime.libraries:
            self._drop_freed_libraries()
        added = self._update_tracks(tick)
        self._sample_moves(tick, added)
        drawn = runtime.table.drawn()
        for slot in np.flatnonzero((drawn != self._drawn) & self._is_tracked).tolist():
            samples.tracks[self._indices[slot]].drawn.append((tick, bool(drawn[slot])))
        self._drawn = drawn
        self._sample_shapes(tick)
        self._sample_values(tick)
        for entity in self._posed:
            self._sample_pose(tick, entity)
        camera = self._tracks.get(runtime.cameras.current())  # type: ignore[arg-type]
        if camera and not (samples.cameras and samples.cameras[-1][1] is camera):
            samples.cameras.append((tick, camera))
        frame = samples.first_frame + tick / samples.ticks_per_frame
        self._segment.keeps_time &= abs(runtime.clock.frame() * runtime.clock.remap - frame) < 0.501

    def end(self, tick: int) -> None:
        """End all tracks. `tick` is the first after another scene has replaced this one."""
        for entity in self._living.values():
            self._tracks[entity].end_tick = tick

    def _ref(self, block: Any) -> Ref:
        ref = ref_of(block, any(block in library.blocks for library in self._runtime.libraries))
        self._samples.refs.add(ref)
        return ref

    def _drop_freed_libraries(self) -> None:
        self._libraries, self._meshes = list(self._runtime.libraries), {}
        linked = set().union(*(library.blocks for library in self._libraries))
        self._shared = {
            ref: pair for ref, pair in self._shared.items() if not ref.library or pair[0] in linked
        }

    def _update_tracks(self, tick: int) -> Ints:
        """Start and end tracks. Returns the slots of the new ones."""
        graph, table = self._runtime.graph, self._runtime.table
        if self._population == graph.population_serial:
            return np.empty(0, np.intp)
        self._population, size = graph.population_serial, len(table.active)
        for name in _BY_SLOT if len(self._indices) < size else ():
            setattr(self, name, grown(getattr(self, name), size))
        alive, generations = graph.nodes.alive[:size], graph.nodes.generation[:size]
        stays = self._is_tracked & alive & (generations == self._generations)
        for slot in np.flatnonzero(self._is_tracked & ~stays).tolist():
            entity = self._living.pop(slot)
            self._tracks[entity].end_tick = tick
            for watched in (self._animated, self._key_counts, self._posed):
                watched.pop(entity, None)
        slots = np.flatnonzero(alive & ~stays)
        self._is_tracked, self._generations = alive.copy(), generations.copy()
        self._drawn[slots] = self._swapped[slots] = False
        self._indices[slots] = np.arange(len(slots)) + len(self._samples.tracks)
        self._add_tracks(tick, [table.by_slot[slot] for slot in slots.tolist()])
        return slots

    def _add_tracks(self, tick: int, entities: list[Entity]) -> None:
        runtime, converted = self._runtime, self._runtime.converted
        definitions = dict.fromkeys(entity.definition for entity in entities)
        self._share_reached([each.object for each in definitions if each not in self._definitions])
        for entity in entities:
            definition, is_active = entity.definition, bool(runtime.table.active[entity.slot])
            self._living[entity.slot] = entity
            self._start(tick, entity, is_active, runtime.graph.nodes.channels[entity.slot])
            if is_active or definition.is_read or definition.type == "CAMERA":
                self._key_counts[entity] = 0
                own = definition.animation
                if entity.group.start_tick:  # It has a clock of its own.
                    own = runtime.values.whole_animation(definition)
                if own and any(map(draw_settings.affects_drawing, own.channels)):
                    self._animated[entity] = None
                pose = definition.object.pose if definition.type == "ARMATURE" else None
                if pose and any(map(constraints_of, pose.bones)):
                    self._posed[entity] = None
        for group in dict.fromkeys(entity.group for entity in entities):
            tracks = self._groups.setdefault(group, {})
            for definition, entity in group.entities.items():
                if entity not in self._tracks and definition.object in converted.definitions:
                    self._start_destroyed(tick, entity)
                if track := self._tracks.get(entity):
                    tracks[track.original] = track
        for entity in entities:
            track, owner = self._tracks[entity], draw_settings.outermost(entity)
            track.group = self._groups[entity.group]
            track.instancer = None if owner is entity else self._tracks.get(owner)
            track.is_unrendered = draw_settings.is_unrendered(entity, self._overrides)
            if source := draw_settings.shape_source(entity):
                track.shape_source = self._tracks.get(source)

    def _start(self, tick: int, entity: Entity, is_active: bool, channels: Any) -> Track:
        definition = entity.definition
        if definition not in self._definitions:
            self._definitions[definition] = self._ref(definition.object)
        signs = tuple(-1.0 if each < 0.0 else 1.0 for each in channels[CHANNELS["scale"]])
        ref, keeps = self._definitions[definition], keeps_collection(definition)
        track = self._tracks[entity] = Track(ref, self._segment, tick, is_active, signs, keeps)
        self._samples.tracks.append(track)
        return track

    def _start_destroyed(self, tick: int, entity: Entity) -> None:
        """Track an entity that was destroyed before any sample, but that a modifier still reads."""
        if final := entity.final_state:
            index = np.array([len(self._samples.tracks)])
            self._start(tick, entity, False, final.channels).values.add(tick, [final.values])
            self._samples.moves.append((tick, index, final.world[None, :3].astype(np.float32)))

    def _sample_moves(self, tick: int, added: Ints) -> None:
        graph = self._runtime.graph
        slots = np.union1d(graph.moved_since(max(0, self._serial)), added)
        self._serial, self._worlds[added] = graph.nodes.serial, np.nan
        slots = slots[self._is_tracked[slots]]
        with np.errstate(over="ignore"):
            worlds = graph.nodes.world[slots, :3].astype(np.float32)
        moved = (worlds != self._worlds[slots]).any(axis=(1, 2))
        if moved.any():
            self._worlds[slots] = worlds
            self._samples.moves.append((tick, self._indices[slots[moved]], worlds[moved]))

    def _sample_shapes(self, tick: int) -> None:
        runtime, swapped = self._runtime, self._runtime.table.is_swapped
        for slot in np.flatnonzero((swapped | self._swapped) & self._is_tracked).tolist():
            entity = self._living[slot]
            track, shape = self._tracks[entity], entity.swapped_data
            if isinstance(shape, bpy.types.Mesh):
                shape = runtime.edits.in_file(shape)
                shape = None if shape == entity.definition.object.data else shape
            if isinstance(shape, bpy.types.Mesh):
                mesh, shape = shape, self._ref(shape)
                if shape not in self._meshes:
                    self._meshes[shape] = runtime.converted.animations.read(mesh, owned_parts(mesh))
                    self._share_reached([mesh])
                if isinstance(posed := play_copy_of(entity.swapped_data), PosedMesh):
                    track.mesh_values.setdefault(shape, ValueTrack()).add(tick, [posed.mix])
                elif animation := self._meshes[shape]:
                    sample = runtime.values.on_timeline(mesh, animation, entity.group)
                    track.mesh_values.setdefault(shape, ValueTrack()).add(tick, [sample])
            if shape != (track.shapes[-1][1] if track.shapes else None):
                track.shapes.append((tick, shape))
        self._swapped = swapped.copy()

    def _sample_values(self, tick: int) -> None:
        runtime, values, shared = self._runtime, self._runtime.values, self._samples.shared
        for entity in runtime.animator.with_player:
            keys = entity.player.keys if entity.player else []
            if self._key_counts.get(entity, len(keys)) != len(keys):
                self._key_counts[entity] = len(keys)
                if any(map(draw_settings.affects_drawing, keys)):
                    self._animated[entity] = None
        for entity in self._animated:
            self._tracks[entity].values.add(tick, values.for_display(entity))
        for ref, (block, animation) in self._shared.items():
            if ref != self._segment.world:
                shared[ref].add(tick, [values.on_timeline(block, animation, runtime.main)])
        if runtime.world and (world := self._segment.world):
            shared.setdefault(world, ValueTrack()).add(tick, values.for_display(runtime.world))

    def _sample_pose(self, tick: int, entity: Entity) -> None:
        poses = self._tracks[entity].poses
        matrices = self._runtime.poses.matrices(np.array([entity.slot]))[0].astype(np.float32)
        if not poses or not np.array_equal(matrices, poses[-1][1]):
            poses.append((tick, matrices))

    def _share_reached(self, blocks: list[Any]) -> None:
        """Sample the animated materials, node groups and textures that those blocks use."""
        everything = (each for kind in SHARED_KINDS for each in getattr(bpy.data, kind))
        # Most files have none, and skip the walk through all their objects.
        if blocks and (animated := set(filter(is_animated, everything))):
            dependencies = self._runtime.converted.dependencies
            starts = [each for block in blocks for each in dependencies.targets(block, FOR_DISPLAY)]
            for block in animated.intersection(dependencies.reach(blocks + starts, FOR_DISPLAY)):
                self._share(block)

    def _share(self, block: Any) -> None:
        if animation := self._runtime.converted.animations.read(block, owned_parts(block)):
            ref = self._ref(block)
            self._shared[ref] = block, animation
            self._samples.shared.setdefault(ref, ValueTrack())
