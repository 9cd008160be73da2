"""The temporary scene that the user watches: a copy of each drawn object, placed by the game."""

import functools
from collections.abc import Callable
from typing import Any

import bpy
import numpy as np

from ..arrays import grown
from ..convert.animation import Animation
from ..convert.dependencies import FOR_DISPLAY, is_animated
from ..convert.parts import Part, animated_parts, is_material, owned_parts, part_of
from ..convert.scratch import Scratch, is_temporary
from ..convert.source import Source
from ..kernels.transforms import NONE
from .animator import Animator
from .cameras import Cameras
from .context import Context
from .copies import Copies
from .placing import hang_from, name_in_order, reset_basis, spell_out_deforming_parent
from .roster import Actor, Group, RosterController
from .scenes import display_scene
from .values import Values
from .visibility import Visibility
from .writer import Writer


class Display(RosterController):
    """Blender writes animation back to whatever a shown scene uses, so nothing here has any.

    Each animated data-block is a copy with its animation removed, and the game writes its values.
    """

    def __init__(
        self,
        context: Context,
        values: Values,
        animator: Animator,
        visibility: Visibility,
        cameras: Cameras,
    ) -> None:
        super().__init__(context.roster)
        self._converted, self._graph, self._clock = context.converted, context.graph, context.clock
        self._values, self._animator, self._main = values, animator, context.main
        self._visibility, self._cameras = visibility, cameras
        self._scratch = Scratch()
        self.scene: Any = None
        self._objects: dict[Actor, Any] = {}
        self._strays: dict[Any, Any] = {}
        self._writers: dict[Actor, tuple[Writer, Writer]] = {}
        self._shared: dict[Any, tuple[Writer, Any, Animation]] = {}
        self._private: dict[Actor, dict[Part, Any]] = {}
        self._unfinished: list[tuple[Any, Group]] = []
        self._has_copy = np.empty(0, bool)
        self._linked = np.empty(0, bool)
        self._written_at = self._graph.nodes.serial

    def open(self) -> None:
        user_scene = self._converted.scene
        self.scene = display_scene(self._scratch, user_scene)
        self._copies = Copies(self._converted, self._scratch, self.scene, FOR_DISPLAY, self._still)
        self._root = self._scratch.empty("Playgraph Root")
        self._root.hide_viewport = self._root.hide_render = True
        if user_scene.world:
            self.scene.world = self._copies.shared(user_scene.world, self._finder(self._main))
        self._share(user_scene, self.scene)
        self._follows_frame = False
        self.present()
        self._follows_frame = self._is_sealed()
        self.present()

    def present(self) -> None:
        """Write whatever has changed since the last time."""
        graph = self._graph
        graph.update()
        self._visibility.refresh()
        drawn = self.roster.drawn()
        if len(self._linked) < len(drawn):
            self._linked = grown(self._linked, len(drawn))
            self._has_copy = grown(self._has_copy, len(drawn))
        moved = graph.moved_since(self._written_at)
        for slot in moved[self._has_copy[moved]].tolist():
            self._place(self.roster.actors[slot])
        self._written_at = self._graph.nodes.serial

        members = self.scene.collection.objects
        for slot in np.flatnonzero(drawn != self._linked).tolist():
            actor = self.roster.actors[slot]
            if _lends_instances(actor.source):
                drawn[slot] = False
            elif drawn[slot]:
                members.link(self.object_of(actor))
            else:
                members.unlink(self.object_of(actor))
        self._linked = drawn
        camera = self._cameras.current()
        if self.scene.camera != (copy := self.object_of(camera) if camera else None):
            self.scene.camera = copy
        self._write_values()
        if self._follows_frame:  # For what reads the frame unkeyed: a Wave, an image sequence.
            self.scene.frame_float = self._clock.frame()

    def object_of(self, actor: Actor) -> Any:
        if actor not in self._objects:
            source = actor.source
            self._objects[actor] = self._bare_copy(source.object, actor.group)
            self._place(actor)
            if actor.alive:
                self._has_copy[actor.slot] = True
            has_own_clock = actor.group.start_tick > 0
            animation = self._values.whole_animation(source) if has_own_clock else source.animation
            if animation and animation.channels and actor.alive:
                self._animate(actor)
            if source.type == "META":
                family = [source, *(each for each in source.needs if each in actor.group.actors)]
                copies = [self.object_of(actor.group.actors[each]) for each in family]
                name_in_order(copies, [each.object for each in family])
        return self._objects[actor]

    def leave(self, actors: list[Actor]) -> None:
        gone = []
        for actor in actors:
            self._writers.pop(actor, None)
            if actor in self._objects and not actor.source.is_read:
                gone += [self._objects.pop(actor), *self._private.pop(actor, {}).values()]
            elif actor in self._objects and self._linked[actor.slot]:
                self.scene.collection.objects.unlink(self._objects[actor])
            if actor.slot < len(self._linked):
                self._linked[actor.slot] = self._has_copy[actor.slot] = False
        self._scratch.remove(gone)

    def close(self) -> None:
        self._scratch.clear()

    def _write_values(self) -> None:
        self._finish()
        for actor in self._animator.directed:
            if actor not in self._writers and (actor in self._objects or actor.slot == NONE):
                self._animate(actor)
        for actor, writers in list(self._writers.items()):
            for writer, sample in zip(writers, self._values.shown(actor), strict=True):
                writer.write(sample)
        self._finish()
        for writer, original, animation in list(self._shared.values()):
            writer.write(self._values.on_timeline(original, animation, self._main))

    def _animate(self, actor: Actor) -> None:
        own_part = functools.partial(self._own_part, actor)
        self._writers[actor] = Writer(own_part), Writer(own_part)

    def _own_part(self, actor: Actor, part: Part) -> Any:
        """Data, a material or the world is copied for an actor when it first animates it."""
        is_world = actor.slot == NONE
        if not (part or is_world):
            return self._objects[actor]
        way = () if is_world else part[:3] if is_material(part) else part[:1]
        private = self._private.setdefault(actor, {})
        if way not in private:
            original = part_of(actor.source.object, way)
            private[way] = copy = self._copies.private(original, self._finder(actor.group))
            self._shared.pop(copy, None)  # It is written with the actor, on that one's clock.
            if is_world:
                self.scene.world = copy
            elif is_material(way):
                slot = part_of(self._objects[actor], way[:2])
                slot.link, slot.material = "OBJECT", copy
            else:
                self._objects[actor].data = copy
        return part_of(private[way], part[len(way) :])

    def _place(self, actor: Actor) -> None:
        if actor.alive or actor.remains:
            world = actor.remains.world if actor.remains else self._graph.nodes.world[actor.slot]
            self._objects[actor].matrix_parent_inverse = world.T.tolist()

    def _bare_copy(self, obj: Any, group: Group) -> Any:
        copy = self._copies.of_object(obj)
        copy.animation_data_clear()
        copy.constraints.clear()
        if not _lends_instances(self._converted.sources.get(obj)):  # Members are actors themselves.
            copy.instance_type = "NONE"
            if copy.instance_collection:
                copy.instance_collection = None
        spell_out_deforming_parent(copy, "ARMATURE")
        hang_from(copy, self._root)
        reset_basis(copy)
        self._unfinished.append((copy, group))
        return copy

    def _finder(self, group: Group) -> Callable[[Any], Any]:
        def find(obj: Any) -> Any:
            source = self._converted.sources.get(obj)
            actor = source and (group.actors.get(source) or self._main.actors.get(source))
            if actor:
                return self.object_of(actor)
            if obj not in self._strays:  # In no scene, and only looked at: a bone's custom shape.
                self._strays[obj] = self._bare_copy(obj, group)
                self._strays[obj].matrix_parent_inverse = obj.matrix_world
            return self._strays[obj]

        return find

    def _finish(self) -> None:
        while self._unfinished:
            copy, group = self._unfinished.pop()
            self._copies.redirect(copy, self._finder(group))
            if copy.instance_collection:
                copy.instance_collection = self._copies.shared(
                    copy.instance_collection, self._finder(group)
                )

    def _still(self, original: Any, copy: Any) -> None:
        for part in animated_parts(copy).values():
            part.animation_data_clear()
        self._share(original, copy)

    def _share(self, original: Any, copy: Any) -> None:
        if animation := self._converted.animations.read(original, owned_parts(original)):
            self._shared[copy] = Writer(lambda part: part_of(copy, part)), original, animation

    def _is_sealed(self) -> bool:
        """Whether no animated data-block of the user's is in the scene, by a path that we missed.

        The scene is still at the user's frame, so this one evaluation cannot change their values.
        """
        layer = self.scene.view_layers[0]
        layer.update()
        for block in (each.original for each in layer.depsgraph.ids):
            owner = block.user if isinstance(block, bpy.types.Key) else block
            if not owner.is_embedded_data and not is_temporary(owner) and is_animated(owner):
                problem = "it is animated and has no copy, so the viewport's frame stands still"
                advice = "Waves and image sequences will not play"
                self._converted.report.add(block.name, problem, advice)
                return False
        return True


def _lends_instances(source: Source | None) -> bool:
    """Such an empty keeps its collection for Geometry Nodes to read, and so must not be shown."""
    return bool(source and source.collection and source.is_read_by_nodes)
