"""Keeps the shown scene in step with the game, through instancers, crowds and real objects."""

import contextlib
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from ...blend.convert.object_def import ObjectDef
from ...blend.convert.temporary_ids import TemporaryIds, clear_together, is_valid
from ...core.arrays import Bools, Floats32, Ints, grown
from ...core.errors import InvalidValueError
from ...core.graph import links
from ...core.kernels.transforms import NONE
from ...core.spatial import View
from ..copies.play_materials import PlayMaterials
from ..copies.temporary_scenes import display_scene
from ..entities.context import Context
from ..entities.table import Entity, EntityController
from ..systems.animated_values import AnimatedValues
from ..systems.bvh_sync import BvhSync
from ..systems.cameras import Cameras
from ..systems.emitters import Emitters
from ..systems.follow import FollowSystem
from ..systems.skins import Skins
from ..systems.visibility import Visibility
from .context import DisplayContext
from .crowds import Crowds
from .culling import Culling
from .draw_settings import DrawSettingsCache, affects_drawing, is_shape_weight, outermost
from .faces import Faces
from .frames import is_isolated, reads_frame
from .instances import Instances
from .interpolation import Interpolator
from .particles import ParticleDrawing
from .prototypes import Prototypes
from .real_objects import RealObjects, is_displayed
from .skin_culling import SkinCulling
from .viewports import look_through, looking_through

# What has not moved for this many frames rejoins the static objects, which are not written.
_FRAMES_TO_SETTLE = 240


class Counts(NamedTuple):
    """Statistics of the last frame. The first two count only objects that have a shape."""

    visible: int = 0
    culled: int = 0
    written: int = 0
    real: int = 0


class Display(EntityController):
    """The Blender scene that shows a running scene, and how each entity is drawn in it."""

    def __init__(
        self,
        context: Context,
        values: AnimatedValues,
        visibility: Visibility,
        bvh: BvhSync,
        cameras: Cameras,
        skins: Skins,
        emitters: Emitters,
        play_materials: PlayMaterials,
        following: FollowSystem,
    ) -> None:
        super().__init__(context.table)
        self._context, self._values = context, values
        self._visibility, self._bvh, self._cameras = visibility, bvh, cameras
        self._temp_ids, self._scene_temp_ids = TemporaryIds(), TemporaryIds()
        self._interpolator, self._culling = Interpolator(context.graph), Culling(bvh.rigid_index)
        self._interpolator.shifts = following.frame_shifts
        self._skins, self._emitters, self._play_materials = skins, emitters, play_materials
        self._skin_culling = SkinCulling(skins, self._interpolator)
        self.scene: Any = None
        self.overlay_scene: Any = None  # Of the overlay collections, once there has been one.
        self.newly_linked: list[Any] = []  # For whoever shows the scene to empty.
        self.counts = Counts()
        self._entering: dict[Entity, None] = {}
        self._new_keys: dict[Entity, None] = {}
        self._swapped: dict[Entity, None] = {}
        self._edited: dict[Entity, None] = {}
        self._frames, self._follows_frame, self._has_new_data = 0, False, True
        self._simulates, self._frame = False, -np.inf
        # By slot.
        self.has_shape: Bools = np.empty(0, bool)
        self._is_skin = self._moving = self._moved_lately = self.has_shape
        self._drawn = self.wanted = self.has_shape

    def open(self, world: Entity | None, all_real: bool) -> None:
        """Make the scene. `all_real` is for colouring by object name, which instances share."""
        converted, self._world, self._all_real = self._context.converted, world, all_real
        self.scene = display_scene(self._scene_temp_ids, converted.scene, converted.view_layer)
        self._fill()
        self.present()

    def merge(self, entities: list[Entity], new_defs: list[ObjectDef]) -> None:
        """Take in a library's entities, with the definitions that it has added."""
        self._settings.add([definition.object for definition in new_defs])
        self._add(entities, new_defs)
        self._has_new_data = True

    def rebuild(self) -> None:
        """Make the scene's contents again, so that nothing of a freed library is left in it."""
        shown = self._reals.entities_by_object()
        before, self._temp_ids = self._temp_ids, TemporaryIds()
        self._entering, self._new_keys, self._swapped = {}, {}, {}
        self.newly_linked.clear()
        try:
            self._fill()
            self._flush()
            self._set_camera()
            for space in looking_through(before.blocks()):
                entity = shown.get(space.camera)
                camera = self.object_of(entity) if entity and entity.alive else self.scene.camera
                look_through(space, camera)
        finally:
            before.clear()

    def _fill(self) -> None:
        converted, scene, world = self._context.converted, self.scene, self._world
        temp_ids, interpolator = self._temp_ids, self._interpolator
        self._settings = DrawSettingsCache(converted, temp_ids.empty("Playgraph Plain"))
        parts = temp_ids, self._settings, interpolator, self.newly_linked, self._play_materials
        shared = DisplayContext(scene, *parts)
        self._reals = reals = RealObjects(self._context, self._values, shared, self._unbatch)
        self._overlaid: frozenset[ObjectDef] = frozenset()
        self._prototypes = Prototypes(converted, shared, reals.copies)
        self._instances = Instances(shared, self._prototypes)
        self._crowds = Crowds(self._context, self._skins, shared, reals.copies)
        self._faces = Faces(self._context, shared, reals)
        copying = reals.copies.of_object, reals.copies.shared
        self._particles = ParticleDrawing(self._emitters, temp_ids, *copying, shared.link)
        for part in (self._instances, self._crowds, self._faces, reals):
            part.reserve(len(self._moving))
        self._add(self.table.living(), converted.definitions.values())
        if world:
            scene.world = reals.copies.shared(world.definition.object)
            self._new_keys |= {world: None} if world.player else {}
        for name in ("material_override", "world_override"):
            if override := getattr(converted.view_layer, name):
                setattr(scene.view_layers[0], name, reals.copies.shared(override))

    def _add(self, entities: list[Entity], definitions: Iterable[ObjectDef]) -> None:
        self._reserve()
        self._faces.look_for_materials()
        if not self._all_real:
            self._prototypes.build(definitions)
        self._instances.prepare(entities)
        self.enter(entities)
        self._new_keys |= dict.fromkeys(entity for entity in entities if _has_values(entity))

    def close(self) -> None:
        clear_together((self._scene_temp_ids, self._temp_ids))

    def enter(self, entities: list[Entity]) -> None:
        self._entering |= dict.fromkeys(entities)

    def leave(self, entities: list[Entity]) -> None:
        self._reserve()
        for entity in entities:
            self._entering.pop(entity, None)
            self._new_keys.pop(entity, None)
            self._swapped.pop(entity, None)
            self._edited.pop(entity, None)
            self._unbatch(entity.slot)
            if self._faces.is_used:
                self._faces.leave(entity)
            self._reals.leave(entity)
        for group in {entity.group for entity in entities}:
            if not group.living:
                self._reals.end(group)

    def on_new_keys(self, entity: Entity) -> None:
        self._new_keys[entity] = None

    def on_swapped(self, entity: Entity) -> None:
        self._swapped[entity] = None

    def on_edited(self, entity: Entity) -> None:
        self._edited[entity] = None

    def store_previous(self) -> None:
        """Call this before the last tick of a frame, to have `present` blend over that tick."""
        self._flush()
        self._interpolator.store_previous()
        self._crowds.store_previous(self.wanted)
        self._reals.store_previous_values()

    def present(
        self, blend: float = 1.0, views: Sequence[View] | None = None, exact: bool = False
    ) -> None:
        """Write what has changed, as it was `blend` of the way through the last tick.

        With `views`, what none of them can see is left out: all of it if `exact`, else most.
        """
        interpolator, reals = self._interpolator, self._reals
        self._flush()
        self._set_camera()
        changed, unbounded = interpolator.advance(blend)
        self._note_movers(changed)
        self._visibility.refresh()
        drawn = kept = self.table.drawn()
        unbounded |= drawn & ~self._drawn  # The BVH did not have them when it was last asked.
        self._drawn = drawn
        if views is None:
            self._culling.invalidate()
        else:
            with self._context.graph.profiler.section("cull"):
                if exact:
                    kept = self._culling.exact(views, len(drawn))
                else:
                    reach, travel = interpolator.reach, interpolator.travel
                    kept = self._culling.kept(views, unbounded, reach, travel)
                skins = np.flatnonzero(drawn & self._is_skin)
                kept[skins] = self._skin_culling.kept(views, skins, exact)
        self._particles.prepare()
        reals.write_values(blend, drawn & kept)
        self._particles.write(blend)
        self.wanted = drawn & (kept | (reals.is_real & ~reals.can_shrink))
        if self._faces.is_used:
            changed = self._faces.write(
                self._view() or next(iter(views or ()), None), self.wanted, changed
            )
            self._moving |= changed
            self._moved_lately |= changed
        written = self._instances.write(self.wanted, self._moving, changed)
        written += self._crowds.write(self.wanted, changed, blend)
        written += reals.place(drawn, self.wanted, changed)
        if self._has_new_data:
            converted, self._has_new_data = self._context.converted, False
            self._simulates = any(each.simulates for each in converted.definitions.values())
            if not self._follows_frame:
                is_safe = is_isolated(self.scene, converted.report)
                self._follows_frame = is_safe and reads_frame(converted, self._settings.materials)
        if self._follows_frame:
            clock = self._context.clock
            behind = (1.0 - blend) * clock.fps / clock.rate
            frame = max(clock.frame_start, clock.frame() - behind)
            if self._simulates:  # A step back, as after a pause, would start its zones again.
                self._frame = frame = max(frame, self._frame)
            if abs(self.scene.frame_float - frame) > 1e-4:
                self.scene.frame_float = frame
        masks = self.wanted & self.has_shape, drawn & self.has_shape, reals.is_real
        visible, shapes, real = (int(np.count_nonzero(mask)) for mask in masks)
        self.counts = Counts(visible, shapes - visible, written, real)

    def matrices(self, slots: Ints, blend: float | None = None) -> Floats32:
        """Where those are drawn, or would be with that blend: (N, 4, 4), row-major."""
        self._flush()
        return self._interpolator.matrices(slots, blend).transpose(0, 2, 1)

    def object_of(self, entity: Entity) -> Any:
        """The real object that shows it, made if need be."""
        self._flush()
        return self._reals.of(entity).object

    def _view(self) -> View | None:
        """What the game's camera sees in this frame."""
        if camera := self._cameras.current():
            with contextlib.suppress(InvalidValueError):  # It may be scaled to nothing.
                world = self._interpolator.matrices(np.array([camera.slot]))[0].T
                return self._cameras.view(camera, world=world.astype(float))
        return None

    def _set_camera(self) -> None:
        camera = self._cameras.current()
        if self.scene.camera != (copy := self._reals.of(camera).object if camera else None):
            self.scene.camera = copy

    def _unbatch(self, slot: int) -> None:
        self._instances.remove(slot)
        self._crowds.remove(slot)

    def _reserve(self) -> None:
        if len(self._moving) < (capacity := len(self.table.active)):
            for name in ("has_shape", "_is_skin", "_moving", "_moved_lately", "_drawn", "wanted"):
                setattr(self, name, grown(getattr(self, name), capacity))
            for part in (self._instances, self._crowds, self._faces, self._reals):
                part.reserve(capacity)

    def _flush(self) -> None:
        """Choose how each new or changed entity is drawn. One already gone costs nothing."""
        self._bvh.refresh_rigid("MESH")
        renewed = self._entering | self._swapped | self._edited if self._faces.is_used else {}
        if self._play_materials.shown and self._reals.show_play_materials():
            self._unbatch_random()
        if self._entering:
            self._reserve()
            entities, self._entering = list(self._entering), {}
            slots = np.array([entity.slot for entity in entities])
            self._interpolator.reset(slots)
            self.has_shape[slots] = [entity.definition.is_drawn for entity in entities]
            self._is_skin[slots] = [bool(entity.definition.skin) for entity in entities]
            self._moving[slots] = self._moved_lately[slots] = [
                bool(entity.group.start_tick or entity.definition.animation) for entity in entities
            ]
            self._crowds.prepare(entities)
            for entity in entities:
                if self.table.active[entity.slot] and not self._reals.is_real[entity.slot]:
                    self._assign(entity)
            self._edited |= {entity: None for entity in entities if entity.edited}
        if self._overlaid != self._cameras.overlaid:
            self._update_overlay()
        if self._swapped:
            entities, self._swapped = list(self._swapped), {}
            self._apply_swaps(entities)
        while self._edited:
            entity = self._edited.popitem()[0]
            if self.table.active[entity.slot] and is_valid(entity.edited):
                self._reals.remake(entity)
        for entity in renewed:
            self._faces.choose(entity)
        for slot in self._crowds.unskinned().tolist():
            self._reals.of(self.table.by_slot[slot])
        while self._new_keys:
            self._reassign(self._new_keys.popitem()[0])

    def _update_overlay(self) -> None:
        """Give the objects of overlay collections real objects, in a scene of their own."""
        converted, self._overlaid = self._context.converted, self._cameras.overlaid
        if self.overlay_scene is None:
            scene = display_scene(self._scene_temp_ids, converted.scene, converted.view_layer)
            self.overlay_scene, scene.render.film_transparent = scene, True
        self.overlay_scene.world = self.scene.world
        self._reals.show_in(self.overlay_scene, self._overlaid)
        for entity in self.table.living():
            if entity.definition in self._overlaid and self.table.active[entity.slot]:
                self._assign(entity)

    def _apply_swaps(self, entities: list[Entity]) -> None:
        slots = np.array([entity.slot for entity in entities])
        self._interpolator.measure(slots)
        self._moving[slots] = self._moved_lately[slots] = True  # Static ones are costly to list.
        for entity in entities:
            if self._reals.is_real[entity.slot]:
                self._reals.swap_data(entity)
            elif self.table.active[entity.slot]:
                self._unbatch(entity.slot)
                self._assign(entity)
                self._new_keys |= {entity: None} if entity.player else {}

    def _unbatch_random(self) -> None:
        """Only our own copy of a material can read the random number of an instance."""
        for entity in self.table.living() if self._prototypes.read_random else ():
            is_waiting = entity in self._entering or not self.table.active[entity.slot]
            if not is_waiting and self._prototypes.has_lost_random(entity):
                self._reals.of(entity)

    def _assign(self, entity: Entity) -> None:
        is_batched = not (self._all_real or entity.definition in self._overlaid) and (
            self._instances.add(entity) or self._crowds.add(entity)
        )
        if is_displayed(entity.definition) and not is_batched:
            self._reals.of(entity)
        elif entity.group.start_tick and self._values.whole_animation(entity.definition):
            self._new_keys[entity] = None

    def _reassign(self, entity: Entity) -> None:
        """Give an entity a real object if it has animated values of its own that affect drawing."""
        reals, keys = self._reals, self._reals.keys_of(entity)
        if entity.slot != NONE and self.table.active[entity.slot]:
            definition, needs_real = entity.definition, self._prototypes.needs_real_object
            others = (key for key in keys if not is_shape_weight(definition, key))
            showing = (needs_real(definition, key, entity.swapped_data) for key in others)
            if is_displayed(definition) and any(showing):
                reals.of(entity)
            is_instancer = definition.collection or definition.instancing
            if is_instancer and any(affects_drawing(key) and key.key == "color" for key in keys):
                self._tint_members(entity)
        reals.animate(entity, keys)

    def _tint_members(self, instancer: Entity) -> None:
        if not self._context.converted.engine.instancer_gives_color:
            return
        self._reals.of(instancer)
        for slot in links.subtree(self._context.graph.nodes, instancer.slot)[1:].tolist():
            member = self.table.by_slot[slot]
            if member.definition.is_drawn and outermost(member) is instancer:
                self._reals.tint(member)

    def _note_movers(self, moved: Bools) -> None:
        self._moving |= moved
        self._moved_lately |= moved
        self._frames += 1
        if self._frames % _FRAMES_TO_SETTLE == 0:
            self._moving, self._moved_lately = self._moved_lately, np.zeros_like(moved)


def _has_values(entity: Entity) -> bool:
    animation = entity.definition.animation
    return bool(entity.player or (animation and animation.channels))
