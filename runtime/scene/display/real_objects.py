"""Real objects, for entities that no instancer can draw and those that other objects point at."""

import contextlib
import functools
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from ...blend.convert.animation import Animation
from ...blend.convert.object_def import ObjectDef, shapes_geometry
from ...blend.convert.parts import owned_parts, part_of
from ...blend.convert.skins import is_shape_value
from ...core.arrays import Bools, Ints, grown
from ...core.kernels.transforms import NONE
from ..copies.parenting import name_metaballs
from ..copies.play_copies import plain
from ..entities.context import Context
from ..entities.table import Entity, Group
from ..entities.value_writer import Sample
from ..systems.animated_values import AnimatedValues
from .collection_space import solve_in, world_constraints
from .context import DisplayContext
from .display_copies import DisplayCopies, keeps_collection
from .draw_settings import affects_drawing, draw_settings_of, outermost, shape_source
from .materials import materials_of
from .node_groups import NodeGroups
from .pool import RealObjectPool
from .randomness import name_with_same_random
from .real_object import ZERO_SCALE, RealObject, State
from .value_interpolation import BlendedWriter

_UNDRAWN_TYPES = {"EMPTY", "ARMATURE", "LATTICE", "SPEAKER"}
_SPACE = ("space",)  # Among the private data of an armature from a collection instance.
_FLAGS = ("is_real", "can_shrink", "_can_show", "_is_pointed_at", "_only_deforms", "_is_unread")


class RealObjects:
    def __init__(
        self,
        context: Context,
        values: AnimatedValues,
        display: DisplayContext,
        on_real: Callable[[int], None],
    ) -> None:
        """`on_real` is told the slot of each entity that gets a real object."""
        self._context, self._values, self._on_real = context, values, on_real
        self._scene, temp_ids, self._settings, self._interpolator = display[:4]
        self._link, self._newly_linked = display.link, display.newly_linked
        self._scene_of: dict[ObjectDef, Any] = {}  # For those of overlay collections.
        self.copies = DisplayCopies(context, display, self._reference)
        self._pool, self._node_groups = RealObjectPool(temp_ids), NodeGroups(temp_ids)
        self._of: dict[Entity, RealObject] = {}
        self._animated: dict[Entity, RealObject] = {}
        self._moving_meshes: dict[Entity, tuple[BlendedWriter, Any, Animation]] = {}
        self._tinted: set[Entity] = set()
        self._unplaced: set[int] = set()
        self._inside: set[Entity] = set()  # The armatures whose space is that of an instance.
        # By slot.
        self.is_real: Bools = np.empty(0, bool)
        self.can_shrink = self._can_show = self._is_pointed_at = self.is_real
        self._only_deforms = self.is_real  # An armature that only skins with bounds point at.
        self._is_unread = self.is_real  # A culled skin, or such an armature of only those.
        self._armature: Ints = np.empty(0, np.intp)  # Of a skin with bounds.
        self._state = np.empty(0, np.int8)

    def reserve(self, capacity: int) -> None:
        for name in (*_FLAGS, "_state"):
            setattr(self, name, grown(getattr(self, name), capacity))
        self._armature = grown(self._armature, capacity, NONE)

    def of(self, entity: Entity) -> RealObject:
        """The entity's real object, made if need be, which shows it from now on."""
        group, definition = entity.group, entity.definition
        if group not in self._pool.in_use:
            # Recycled objects point at each other, whether or not anything asks for them again.
            for each, real in list(self._pool.acquire(group).objects.items()):
                self._bind(group.entities[each], real)
        if entity not in self._of:
            copy = self.copies.of_object(definition.object, group)
            is_own = group is self._context.main and definition.type != "META"
            if is_own and self._settings.materials.reads(materials_of(copy)).random:
                stem = f"~Playgraph {copy.session_uid} "
                copy.name = name_with_same_random(definition.name, stem)
            real = RealObject(self.copies, entity, copy)
            self._place_in_group(entity, real)
            self._pool.in_use[group].objects[definition] = real
            self._bind(entity, real)
            if armature := self._armature_of(entity):
                self.of(armature).skins += 1
            if definition.type == "META":
                self._name_family(entity)
        return self._of[entity]

    def remake(self, entity: Entity) -> None:
        """Replace its real object with a new copy of the play copy that a script has changed."""
        real, edited, original = self.of(entity), plain(entity.edited), entity.definition.object
        self.copies.finish()
        self._pool.in_use[entity.group].key = None  # It is of no use to another spawn.
        before, copy = real.object, self.copies.of_object(entity.edited, entity.group)
        theirs, ours = draw_settings_of(original)._asdict(), draw_settings_of(edited)._asdict()
        changed = {
            name: ours[name] for name in ours.keys() - {"color"} if ours[name] != theirs[name]
        }
        draw_settings_of(before)._replace(**changed).apply(copy)
        copy.matrix_parent_inverse, copy.hide_select = before.matrix_parent_inverse, True
        name, spent = before.name, real.replace_object(copy, entity.edited)
        before.user_remap(copy)
        self._newly_linked[:] = [each for each in self._newly_linked if each != before]
        self._newly_linked += [copy] * (real.is_linked and real.scene == self._scene)
        self.copies.remove(before, *spent)
        copy.name = name
        if real.is_linked and real.state is State.HIDDEN:
            copy.hide_set(True, view_layer=real.scene.view_layers[0])
        self._place_in_group(entity, real)
        self.can_shrink[entity.slot] = False  # Its bounds may not hold it.
        self.swap_data(entity)

    def show_play_materials(self) -> bool:
        """Draw the materials and node groups that scripts have newly got. False if none."""
        if is_any := self.copies.adopt_play_materials():
            for real in (r for each in self._pool.everything() for r in each.objects.values()):
                real.release_materials()
        return is_any

    def entities_by_object(self) -> dict[Any, Entity]:
        return {real.object: entity for entity, real in self._of.items()}

    def animate(self, entity: Entity, keys: list[Any]) -> None:
        """Have its values written, if it is real."""
        if entity.slot == NONE and entity not in self._of:
            self._of[entity] = RealObject(self.copies, entity, self._scene)
        if entity in self._of and entity.alive and any(map(affects_drawing, keys)):
            self._animated[entity] = self._of[entity]
            is_bounded = (skin := entity.definition.skin) and skin.is_bounded
            others = (key for key in keys if not (is_bounded and is_shape_value(key)))
            deforming = (affects_drawing(key) and shapes_geometry(key) for key in others)
            if entity.slot != NONE and any(deforming):
                self.can_shrink[entity.slot] = False

    def swap_data(self, entity: Entity) -> None:
        """Give its real object the entity's current mesh or text."""
        real, data, converted = self._of[entity], entity.swapped_data, self._context.converted
        is_moving = converted.dependencies.is_moving_mesh(data)
        animation = converted.animations.read(data, owned_parts(data)) if is_moving else None
        real.swap_data(data, animation)
        self._moving_meshes.pop(entity, None)
        if not entity.alive:
            return
        if animation:
            writer = BlendedWriter(functools.partial(part_of, real.object.data))
            self._moving_meshes[entity] = writer, data, animation
        if is_moving or isinstance(data, str):  # Culling it would take an evaluation.
            self.can_shrink[entity.slot] = False
        if (owner := outermost(entity)) is not entity:
            reads = self._settings.materials.reads(materials_of(real.object))
            for name in reads.instancer_properties:
                with contextlib.suppress(TypeError):  # Logic can store what no material can read.
                    real.object[name] = owner.properties.get(name, 0.0)

    def show_mesh(self, entity: Entity, mesh: Any) -> None:
        """Draw it with a mesh of the display in place of the one that it has, or with None not."""
        self.of(entity).show_mesh(mesh)
        self._pool.in_use[entity.group].key = None  # It is of no use to another spawn.
        self.can_shrink[entity.slot] = False  # Its bounds may not hold it.

    def tint(self, member: Entity) -> None:
        """Have a member of a collection instance take the animated colour of its instancer."""
        self.of(member)
        self._tinted.add(member)

    def show_in(self, scene: Any, definitions: frozenset[ObjectDef]) -> None:
        """Have these objects in that other scene from now on, and all the rest in the usual one."""
        self._scene_of = dict.fromkeys(definitions, scene)
        for entity, real in self._of.items():
            if entity.alive and entity.slot != NONE:
                self._choose_scene(entity, real)

    def _choose_scene(self, entity: Entity, real: RealObject) -> None:
        scene = self._scene_of.get(entity.definition, self._scene)
        if real.is_linked and real.scene != scene:
            real.scene.collection.objects.unlink(real.object)
            real.is_linked, real.object.hide_render = False, real.hide_render
            self._state[entity.slot] = real.state = State.HIDDEN
        real.scene = scene

    def leave(self, entity: Entity) -> None:
        self._animated.pop(entity, None)
        self._moving_meshes.pop(entity, None)
        self._tinted.discard(entity)
        self._inside.discard(entity)
        if real := self._of.get(entity):
            self._set_state(entity, real, State(int(self.can_shrink[entity.slot])))
            self._unplaced.discard(entity.slot)
            for name in _FLAGS:
                getattr(self, name)[entity.slot] = False
            self._state[entity.slot], self._armature[entity.slot] = State.HIDDEN, NONE
            if real.skins:
                self._armature[self._armature == entity.slot] = NONE
            self._show_final_state(entity, real)

    def end(self, group: Group) -> None:
        if group in self._pool.in_use:
            if group.start_tick:
                for definition in self._pool.in_use[group].objects:
                    self._of.pop(group.entities[definition], None)
            self._pool.release(group)

    def place(self, drawn: Bools, wanted: Bools, changed: Bools) -> int:
        """Write matrices and states, and count them. By slot; drawn but not wanted is culled."""
        shown = self._can_show & np.where(self.can_shrink, wanted, drawn)
        states = np.where(shown, State.SHOWN, self.can_shrink).astype(np.int8)
        entities = self._context.table.by_slot
        for slot in np.flatnonzero(states != self._state).tolist():
            self._set_state(entities[slot], self._of[entities[slot]], State(states[slot]))
            self._unplaced.add(slot)
        self._state, stale = states, changed & self.is_real
        spaces = self._context.graph.nodes.space
        self._unplaced.update(each.slot for each in self._inside if spaces[each.slot] == NONE)
        stale[list(self._unplaced)], self._unplaced = True, set()
        stale &= ~self._is_unread
        slots = np.flatnonzero(stale & (states != State.SHRUNK) & (shown | self._is_pointed_at))
        matrices = self._interpolator.matrices(slots).tolist()
        for slot, matrix in zip(slots.tolist(), matrices, strict=True):
            (real := self._of[entities[slot]]).object.matrix_parent_inverse = matrix
            if _SPACE in real.private:
                real.private[_SPACE].matrix_parent_inverse = self._space_of(entities[slot])
        return len(slots)

    def store_previous_values(self) -> None:
        for writer, sample in self._samples():
            writer.store_previous(sample)

    def write_values(self, blend: float, in_view: Bools) -> None:
        """Write the animated values, but for skins out of view and the armatures of just those."""
        for group, count in self._pool.shortages():
            for _ in range(count):
                self._make_spare(group)
        self.copies.finish()
        self._find_unread(in_view)
        for writer, sample in self._samples():
            writer.write(sample, blend)
        for member in self._tinted:
            colour = self.of(outermost(member)).object.color
            if (own := self._of[member].object).color[:] != colour[:]:
                own.color = colour

    def _place_in_group(self, entity: Entity, real: RealObject) -> None:
        group, copy = entity.group, real.object
        if group.offset is not None and (constraints := world_constraints(copy)):
            space = real.private.get(_SPACE) or self.copies.empty("Playgraph Collection Space")
            real.private[_SPACE] = space
            solve_in(space, constraints, functools.partial(self._is_member, group))
        if source := shape_source(entity):
            self._node_groups.borrow_shape(copy, self._reference(source, group))
            real.has_own_shape = False

    def _is_member(self, group: Group, obj: Any) -> bool:
        entity = group.find(self._context.converted.definitions.get(obj), self._context.main)
        return bool(entity and entity.group.offset is not None)

    def _space_of(self, member: Entity) -> Any:
        """Where its collection is drawn, by columns. The world, once it has left the instance."""
        instancer, offset = self._context.graph.nodes.space[member.slot], member.group.offset
        if instancer == NONE or offset is None:
            self._inside.discard(member)
            return np.eye(4).tolist()
        self._inside.add(member)
        return (offset.T @ self._interpolator.matrices(np.array([instancer]))[0]).tolist()

    def _find_unread(self, in_view: Bools) -> None:
        is_skin = self._armature != NONE
        culled = is_skin & self.can_shrink & ~in_view
        unread = self._only_deforms | culled
        unread[self._armature[is_skin & ~culled]] = False
        for slot in np.flatnonzero(self._is_unread & ~unread).tolist():
            self._unplaced.add(slot)
            for writer in self._of[self._context.table.by_slot[slot]].writers:
                writer.forget_previous()
        self._is_unread = unread

    def _make_spare(self, group: Group) -> None:
        """Put a group's objects in the pool, linked and with their private data, and make more."""
        self.copies.finish()
        entities = [group.entities[each] for each in self._pool.in_use[group].objects]
        if not all(entity.alive for entity in entities) or self._tinted.intersection(entities):
            return
        for entity in entities:
            real = self._of[entity]
            if entity in self._animated:
                for writer, sample in zip(
                    real.writers, self._values.for_display(entity), strict=True
                ):
                    writer.write(sample, 1.0)
            if self._can_show[entity.slot]:
                self._set_state(entity, real, State.SHOWN)
            self.leave(entity)
        for entity in entities:
            del self._of[entity]
        self._pool.renew(group)
        for entity in entities:
            self.of(entity)

    def _samples(self) -> Iterator[tuple[BlendedWriter, Sample]]:
        """Each writer with its values. A first write can bring in another animated object."""
        done: set[Entity] = set()
        while True:
            self.copies.finish()
            if not (waiting := [entity for entity in self._animated if entity not in done]):
                break
            done.update(waiting)
            for entity in waiting:
                if entity.slot == NONE or not self._is_unread[entity.slot]:
                    writers = self._of[entity].writers
                    yield from zip(writers, self._values.for_display(entity), strict=True)
        for entity, (writer, mesh, animation) in self._moving_meshes.items():
            yield writer, self._values.on_timeline(mesh, animation, entity.group)
        for writer, original, animation in list(self.copies.on_timeline.values()):
            yield writer, self._values.on_timeline(original, animation, self._context.main)

    def _reference(self, entity: Entity, user: Group) -> Any:
        real = self.of(entity)
        self._pool.add_reference(entity.group, user)
        real.readers += 1
        if entity.alive:
            self.can_shrink[entity.slot], self._is_pointed_at[entity.slot] = False, True
            self._only_deforms[entity.slot] = real.readers == real.skins
            self._unplaced.add(entity.slot)
        else:
            self._show_final_state(entity, real)
        return real.object

    def _show_final_state(self, entity: Entity, real: RealObject) -> None:
        """Leave a destroyed entity as it last was, for the objects that point at it."""
        if entity.final_state and real.is_pointed_at:
            self._set_state(entity, real, State.HIDDEN)
            self.swap_data(entity)
            real.object.matrix_parent_inverse = entity.final_state.world.T.tolist()
            real.writers[0].write(entity.final_state.values, 1.0)

    def _bind(self, entity: Entity, real: RealObject) -> None:
        self._of[entity], definition, slot = real, entity.definition, entity.slot
        if not entity.alive:
            self._show_final_state(entity, real)
            return
        settings = self._settings.of(entity)
        real.hide_render = settings.hide_render
        self._choose_scene(entity, real)
        is_hidden = real.is_linked and real.state is State.HIDDEN and definition.type != "META"
        settings._replace(hide_render=settings.hide_render or is_hidden).apply(real.object)
        self.is_real[slot], self._state[slot] = True, real.state
        self._is_pointed_at[slot] = real.is_pointed_at or definition.type == "CAMERA"
        self._can_show[slot] = is_displayed(definition)
        self._only_deforms[slot] = real.readers == real.skins > 0
        armature = self._armature_of(entity)
        self._armature[slot] = armature.slot if armature and armature.alive else NONE
        has_bounds = definition.is_drawn and (armature or not definition.deforms)
        self.can_shrink[slot] = has_bounds and not (
            real.is_pointed_at or definition.object.show_name
        )
        self._unplaced.add(slot)
        self._on_real(slot)
        self.swap_data(entity)
        self.animate(entity, self.keys_of(entity))

    def _armature_of(self, entity: Entity) -> Entity | None:
        """The armature of a skin that can be culled."""
        skin = entity.definition.skin
        if skin and skin.is_bounded and len(skin.deformers) == 1 and not shape_source(entity):
            return entity.group.find(skin.armature, self._context.main)
        return None

    def keys_of(self, entity: Entity) -> list[Any]:
        """What is animated on this one entity, and not on the game's clock for many."""
        animation = entity.definition.animation
        if entity.group.start_tick or entity.player:
            animation = self._values.whole_animation(entity.definition)
        return [*(animation.channels if animation else ()), *getattr(entity.player, "keys", ())]

    def _name_family(self, ball: Entity) -> None:
        entities = ball.group.entities
        family = [ball.definition, *(each for each in ball.definition.needs if each in entities)]
        copies = [self.of(entities[each]).object for each in family]
        name_metaballs(copies, [each.object for each in family])

    def _set_state(self, entity: Entity, real: RealObject, state: State) -> None:
        before, real.state, obj = real.state, state, real.object
        if state is before:
            return
        if state is State.SHRUNK:
            obj.matrix_parent_inverse = ZERO_SCALE
        if not real.is_linked:
            if state is State.SHOWN:
                self._link(obj, real.scene)
                real.is_linked = True
        elif entity.definition.type == "META":  # Merely hidden, it would still shape its family.
            real.scene.collection.objects.unlink(obj)
            real.is_linked = False
        elif State.HIDDEN in (before, state):
            obj.hide_set(state is State.HIDDEN, view_layer=real.scene.view_layers[0])
            self._hide_from_renders(real, state is State.HIDDEN or real.hide_render)

    def _hide_from_renders(self, real: RealObject, hide: bool) -> None:
        """Set `hide_render` without rebuilding the relations, which a render builds anyway."""
        members = real.scene.collection.objects
        flags = np.empty(len(members), bool)
        members.foreach_get("hide_render", flags)
        flags[members.find(real.object.name)] = hide
        members.foreach_set("hide_render", flags)


def is_displayed(definition: ObjectDef) -> bool:
    """Whether it is drawn in play, which leaves out the gizmos of empties and armatures."""
    if definition.type == "EMPTY" and definition.object.empty_display_type == "IMAGE":
        return not keeps_collection(definition)
    return definition.type not in _UNDRAWN_TYPES
