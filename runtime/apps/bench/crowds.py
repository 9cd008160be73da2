"""Copies of a template that stand in a grid and play its actions, in a game or in Blender."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import bpy
import numpy as np

from ...core.arrays import Floats
from ...game import Game, main_scene_of
from .templates import Template

_UPPER_WEIGHT = 0.4
_REPEATS = 1000  # The most that an NLA strip takes.
_CHEST_HEIGHT = 1.25


class Answer(NamedTuple):
    """The state of a crowd at a tick, in a form that a game and Blender can both give."""

    tick: int
    matrices: Floats  # In the world, by copy and then by name.
    bones: Floats  # The last copy's.
    distance: float | None = None  # To the ray's hit.
    drawn: Floats | None = None  # Every vertex in the world, with each axis sorted by itself.


class _Crowd:
    """Where each copy stands, and how fast it plays."""

    def __init__(self, template: Template, count: int) -> None:
        self.template, side = template, math.isqrt(count - 1) + 1
        row, column = np.divmod(np.arange(count), side)
        places = np.column_stack((column - side // 2, row - side // 2, 0 * row)) * template.spacing
        self._places, self._reach = places.tolist(), side * template.spacing
        self._speeds = np.random.default_rng(5).uniform(0.7, 1.3, count).tolist()
        # From the front, at the middle of the first row.
        self._ray = (0.0, -self._reach, _CHEST_HEIGHT), (0.0, 1.0, 0.0)

    def _place_copies(self) -> list[list[Any]]:
        """Add each copy's objects to the scene, as linked duplicates. Its root comes first."""
        copies = [_copied(self.template, number) for number in range(len(self._places))]
        for objects, place in zip(copies, self._places, strict=True):
            objects[0].location = place
        return copies


class GameCrowd(_Crowd):
    """A game of the template's scene, at one frame a tick. Use it in a `with`."""

    def __init__(
        self,
        template: Template,
        count: int,
        kernels: str,
        placed: bool = False,
        shown: bool = False,
        casts: bool = False,
    ) -> None:
        """With `placed` the copies are in the scene before play; otherwise, call `spawn`.

        With `shown`, a camera above has them all in view. With `casts`, each tick has a ray.
        """
        super().__init__(template, count)
        scene, copies = template.scene, self._place_copies() if placed else []
        scene.camera = bpy.data.objects.new("Camera", lens := bpy.data.cameras.new("Camera"))
        scene.camera.location.z, lens.clip_end = 4 * self._reach, 8 * self._reach
        self.game = Game(scene, scene.render.fps, kernels=kernels, scripts="skip")
        self.roots: list[Any] = []
        runtime: Any = main_scene_of(self.game)
        self._display: Any = runtime.show() if shown else None
        self._casts = casts
        self._views = [runtime.cameras.view(runtime.cameras.current())]
        for root, *_ in copies:
            self._start(self.game.objects[root.name])

    def __enter__(self) -> "GameCrowd":
        return self

    def __exit__(self, *_: object) -> None:
        self.game.close()

    def spawn(self, count: int = 1) -> None:
        for _ in range(count):
            root = self.game.spawn(self.template.objects[0].name)
            root.location = self._places[len(self.roots)]
            self._start(root)

    def tick(self) -> None:
        """A tick and all world matrices, with the ray and the frame if it has them."""
        if self._display:
            self._display.store_previous()
        self.game.step()
        self.game.world_matrices()
        if self._casts:
            self.game.ray_cast(*self._ray)
        if self._display:
            self._present(0.5)

    def answer(self) -> Answer:
        if not self.template.blends_alike:
            for root in self.roots:
                root.playback(1).weight = 1.0
        hit = self.game.ray_cast(*self._ray) if self._casts else None
        families = (sorted(_family(root), key=lambda obj: obj.name) for root in self.roots)
        bones = sorted(self.roots[-1].bones.values(), key=lambda bone: bone.name)
        return Answer(
            self.game.tick,
            np.array([obj.node.world for family in families for obj in family]),
            np.array([bone.matrix for bone in bones]),
            (hit.distance if hit else np.inf) if self._casts else None,
            _drawn_vertices(self._present(1.0)) if self._display else None,
        )

    def _start(self, root: Any) -> None:
        speed = self._speeds[len(self.roots)]
        self.roots.append(root)
        for layer, action in enumerate(self.template.actions):
            weight = _UPPER_WEIGHT if layer else 1.0
            root.play(action.name, mode="loop", speed=speed, layer=layer, weight=weight)

    def _present(self, blend: float) -> Any:
        self._display.present(blend, self._views)
        layer = self._display.scene.view_layers[0]
        layer.update()
        return layer.depsgraph


class BlenderCrowd(_Crowd):
    """Placed copies, each with an NLA track for each layer."""

    def __init__(self, template: Template, count: int) -> None:
        super().__init__(template, count)
        self._copies, self._scene = self._place_copies(), template.scene
        self._upper_strips = []
        for (root, *_), speed in zip(self._copies, self._speeds, strict=True):
            for layer, action in enumerate(template.actions):
                track = root.animation_data.nla_tracks.new()
                strip = track.strips.new(action.name, self._scene.frame_start, action)
                strip.scale, strip.repeat = 1 / speed, _REPEATS
                if layer:
                    strip.influence = _UPPER_WEIGHT
                    strip.use_animated_influence = True  # Which keys the influence as it is.
                    self._upper_strips.append(strip)
        bpy.data.batch_remove(template.objects)

    def tick(self) -> None:
        self._scene.frame_set(self._scene.frame_current + 1)

    def answer(self, like: Answer) -> Answer:
        """Its own values for whatever that answer holds, at the same tick."""
        for strip in self._upper_strips:
            strip.use_animated_influence = self.template.blends_alike
        self._scene.frame_set(self._scene.frame_start + like.tick)
        depsgraph = self._scene.view_layers[0].depsgraph
        objects = [obj for each in self._copies for obj in sorted(each, key=lambda obj: obj.name)]
        pose = self._copies[-1][0].evaluated_get(depsgraph).pose
        bones = sorted(pose.bones if pose else (), key=lambda bone: bone.name)
        return Answer(
            like.tick,
            np.array([obj.evaluated_get(depsgraph).matrix_world for obj in objects]),
            np.array([bone.matrix for bone in bones]),
            None if like.distance is None else self._distance(depsgraph),
            None if like.drawn is None else _drawn_vertices(depsgraph),
        )

    def _distance(self, depsgraph: Any) -> float:
        is_hit, position, *_ = self._scene.ray_cast(depsgraph, *self._ray)
        return (
            math.dist(position, self._ray[0]) if is_hit else math.nan
        )  # A miss agrees with nothing.


def _copied(template: Template, number: int) -> list[Any]:
    """Copy the objects into the scene, and point the copies at each other."""
    copies = {obj: obj.copy() for obj in template.objects}
    for obj, copy in copies.items():
        copy.name = f"{number:05} {obj.name}"
        template.scene.collection.objects.link(copy)
        if obj.parent:
            copy.parent = copies[obj.parent]
            copy.parent_type = obj.parent_type
            copy.matrix_parent_inverse = obj.matrix_parent_inverse
        for holder in _pointer_holders(copy):
            for field in holder.bl_rna.properties:
                is_pointer = field.type == "POINTER" and not field.is_readonly
                if is_pointer and (target := copies.get(getattr(holder, field.identifier))):
                    setattr(holder, field.identifier, target)
    return list(copies.values())


def _pointer_holders(obj: Any) -> Iterator[Any]:
    yield from obj.modifiers
    for owner in (obj, *(obj.pose.bones if obj.pose else ())):
        for constraint in owner.constraints:
            yield from (constraint, *getattr(constraint, "targets", ()))
    for curve in obj.animation_data.drivers if obj.animation_data else ():
        for variable in curve.driver.variables:
            yield from variable.targets


def _family(obj: Any) -> list[Any]:
    return [obj, *(each for child in obj.children for each in _family(child))]


def _drawn_vertices(depsgraph: Any) -> Floats:
    """The vertices that Blender would draw, whether as objects or as instances."""
    parts = [np.empty((0, 3))]
    for instance in depsgraph.object_instances:
        matrix, mesh = np.array(instance.matrix_world), instance.object.data
        if isinstance(mesh, bpy.types.Mesh) and mesh.polygons and matrix[:3, :3].any():
            vertices = np.empty((len(mesh.vertices), 3), np.float32)
            mesh.vertices.foreach_get("co", vertices.ravel())
            parts.append(vertices @ matrix[:3, :3].T + matrix[:3, 3])
    return np.sort(np.concatenate(parts), axis=0)
