"""The temporary scene that the user watches: a copy of each drawn object, placed by the game."""

from collections.abc import Callable
from typing import Any

import bpy
import numpy as np

from ..arrays import grown
from ..controllers.clock import Clock
from ..convert.animation import Animation
from ..convert.channel import Channel, part_of
from ..convert.dependencies import FOR_DISPLAY
from ..convert.references import animated_parts
from ..convert.scene import ConvertedScene
from ..convert.scratch import Scratch, is_temporary
from ..convert.source import HIDE
from ..graph import SceneGraph
from .backstage import Backstage
from .cameras import Cameras
from .copies import Copies, hang_from, spell_out_deforming_parent
from .evaluator import name_in_order, reset_basis
from .roster import Actor, Group, Roster, RosterController
from .scenes import display_scene
from .shapes import Shapes


class _Animated:
    """Writes a copy's animated properties, and only those that changed."""

    def __init__(self, copy: Any, values: Callable[[], dict[Channel, Any]]) -> None:
        self._copy, self._values = copy, values
        self._holders: dict[Channel, Any] = {HIDE: None}
        self._written: dict[Channel, Any] = {}

    def write(self) -> None:
        for channel, value in self._values().items():
            if self._written.get(channel) != value:
                self._written[channel] = value
                if channel not in self._holders:
                    self._holders[channel] = channel.holder(part_of(self._copy, channel.part))
                if (holder := self._holders[channel]) is not None:
                    channel.write(holder, value)


class Display(RosterController):
    """Blender writes animation back to whatever a shown scene uses, so nothing here has any.

    Each animated data-block is a copy with its animation removed, and the game writes its values.
    """

    def __init__(
        self,
        roster: Roster,
        converted: ConvertedScene,
        graph: SceneGraph,
        clock: Clock,
        backstage: Backstage,
        shapes: Shapes,
        cameras: Cameras,
        main: Group,
    ) -> None:
        super().__init__(roster)
        self._converted, self._graph, self._clock = converted, graph, clock
        self._backstage, self._shapes, self._cameras, self._main = backstage, shapes, cameras, main
        self._scratch = Scratch()
        self.scene: Any = None
        self._objects: dict[Actor, Any] = {}
        self._strays: dict[Any, Any] = {}
        self._animated: dict[Any, _Animated] = {}
        self._unfinished: list[tuple[Any, Group]] = []
        self._has_copy = np.empty(0, bool)
        self._linked = np.empty(0, bool)
        self._written_at = graph.nodes.serial

    def open(self) -> None:
        user_scene = self._converted.scene
        self.scene = display_scene(self._scratch, user_scene)
        self._copies = Copies(self._converted, self._scratch, self.scene, FOR_DISPLAY, self._still)
        self._root = self._scratch.empty("Playgraph Root")
        self._root.hide_viewport = self._root.hide_render = True
        if user_scene.world:
            self.scene.world = self._copies.shared(user_scene.world, self._finder(self._main))
        self._follows_frame = False
        self.present()
        self._follows_frame = self._is_sealed()
        self.present()

    def present(self) -> None:
        """Write whatever has changed since the last time."""
        graph = self._graph
        graph.update()
        self._shapes.refresh_visibility()
        drawn = self.roster.drawn()
        if len(self._linked) < len(drawn):
            self._linked = grown(self._linked, len(drawn))
            self._has_copy = grown(self._has_copy, len(drawn))
        moved = graph.moved_since(self._written_at)
        for slot in moved[self._has_copy[moved]].tolist():
            self._place(self.roster.actors[slot])
        self._written_at = graph.nodes.serial

        members = self.scene.collection.objects
        for slot in np.flatnonzero(drawn != self._linked).tolist():
            copy = self.object_of(self.roster.actors[slot])
            members.link(copy) if drawn[slot] else members.unlink(copy)
        self._linked = drawn
        camera = self._cameras.current()
        if self.scene.camera != (copy := self.object_of(camera) if camera else None):
            self.scene.camera = copy
        self._finish()
        for animated in list(self._animated.values()):
            animated.write()
        if self._follows_frame:  # For what reads the frame unkeyed: a Wave, an image sequence.
            self.scene.frame_float = self._clock.frame()

    def object_of(self, actor: Actor) -> Any:
        if actor not in self._objects:
            source = actor.source
            copy = self._objects[actor] = self._bare_copy(source.object, actor.group)
            self._place(actor)
            if actor.alive:
                self._has_copy[actor.slot] = True
            channels = source.animation.all_channels() if source.animation else []
            if any(channel.part for channel in channels):
                copy.data = self._copies.private(source.object.data, self._finder(actor.group))
                self._animated.pop(copy.data, None)  # Written with the object, on its clock.
            if channels and actor.alive:
                self._animated[actor] = _Animated(copy, lambda: self._backstage.values(actor))
            if source.type == "META":
                family = [source, *(each for each in source.needs if each in actor.group.actors)]
                copies = [self.object_of(actor.group.actors[each]) for each in family]
                name_in_order(copies, [each.object for each in family])
        return self._objects[actor]

    def leave(self, actors: list[Actor]) -> None:
        gone = []
        for actor in actors:
            self._animated.pop(actor, None)
            if actor in self._objects and not actor.source.is_read:
                gone.append(self._objects.pop(actor))
            elif actor in self._objects and self._linked[actor.slot]:
                self.scene.collection.objects.unlink(self._objects[actor])
            if actor.slot < len(self._linked):
                self._linked[actor.slot] = self._has_copy[actor.slot] = False
        self._scratch.remove(gone)

    def close(self) -> None:
        self._scratch.clear()

    def _place(self, actor: Actor) -> None:
        world = self._graph.nodes.world[actor.slot] if actor.alive else actor.last_world
        if world is not None:
            self._objects[actor].matrix_parent_inverse = world.T.tolist()

    def _bare_copy(self, obj: Any, group: Group) -> Any:
        copy = self._copies.of_object(obj)
        copy.animation_data_clear()
        copy.constraints.clear()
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

    def _still(self, original: Any, copy: Any) -> None:
        for part in animated_parts(copy).values():
            part.animation_data_clear()
        animation: Animation | None = self._converted.animations.read(original)
        if animation:
            self._animated[copy] = _Animated(
                copy, lambda: self._backstage.values_of(original, animation, self._main)
            )

    def _is_sealed(self) -> bool:
        """Whether no animated data-block of the user's is in the scene, by a path that we missed.

        The scene is still at the user's frame, so this one evaluation cannot change their values.
        """
        layer = self.scene.view_layers[0]
        layer.update()
        for block in (each.original for each in layer.depsgraph.ids):
            data = getattr(block, "animation_data", None)
            owner = block.user if isinstance(block, bpy.types.Key) else block
            if (
                data
                and (data.action or data.drivers or data.nla_tracks)
                and not is_temporary(owner)
            ):
                problem = (
                    "it is animated and could not be copied, so the viewport's frame stands still"
                )
                self._converted.report.add(
                    block.name, problem, "Waves and image sequences will not play"
                )
                return False
        return True
