"""`Scene`, the public handle of one scene in play, and what `Game` shares with it."""

from __future__ import annotations

import os
import zlib
from collections.abc import Iterable
from typing import TYPE_CHECKING, TypeAlias

import bpy
import numpy as np
from mathutils import Vector

from .core.arrays import Floats, Floats32, read_only
from .core.checks import FixedAttributes, checked_number, checked_vector
from .core.errors import DestroyedError, InvalidValueError
from .core.graph import STAGES, Controller, Rank
from .scene import library
from .scene.objects import GameObject, Objects, World, find_entity, object_at, transform_of
from .scene.objects.body import join
from .scene.objects.write_through import bound
from .scene.queries.particles import ParticleQueries
from .scene.queries.paths import PathQueries
from .scene.queries.rays import RayQueries
from .scene.queries.regions import RegionQueries
from .scene.queries.screen import ScreenQueries
from .session.level import Level
from .session.level_changes import replace_level

if TYPE_CHECKING:
    from .game import Game
    from .scene.physics.joints import Joint

FileName: TypeAlias = str | os.PathLike[str]
Point: TypeAlias = "Vector | Iterable[float]"
ObjectOrName: TypeAlias = "GameObject | str | bpy.types.Object"


class SceneMembers(
    RayQueries, RegionQueries, ScreenQueries, ParticleQueries, PathQueries, FixedAttributes
):
    """The members that act on one scene. Those of a `Game` act on its main scene."""

    def _bind(self, level: Level) -> None:
        self._level, self._runtime, self._objects = level, level.runtime, Objects(level.runtime)

    @property
    def objects(self) -> Objects:
        """The active objects, by name or by index."""
        return self._objects

    @property
    def world(self) -> World | None:
        return World(self._runtime, self._runtime.world) if self._runtime.world else None

    @property
    def camera(self) -> GameObject | None:
        """The active camera. Assign one to override the scene's, or None to end the override."""
        self._runtime.check_open()
        entity = self._runtime.cameras.current()
        return object_at(self._runtime, entity.slot) if entity else None

    @camera.setter
    def camera(self, camera: ObjectOrName | None) -> None:
        entity = None if camera is None else find_entity(self._runtime, camera)
        self._runtime.cameras.chosen = entity

    @property
    def paused(self) -> bool:
        """Whether its logic, animation, physics and sounds stand still. It is still drawn."""
        return self._level.is_suspended

    @paused.setter
    def paused(self, paused: bool) -> None:
        self._living().is_suspended = bool(paused)

    def spawn(
        self,
        template: ObjectOrName,
        *,
        at: ObjectOrName | Point | None = None,
        life: float | None = None,
    ) -> GameObject:
        """Copy an object, hidden or not, with all its descendants, and return the copy.

        The copy has no parent, and plays its animation from the start. It is where the template is,
        or `at` a point, or at an object and with its rotation. It lasts for `life` seconds.
        """
        runtime, original = self._runtime, find_entity(self._runtime, template)
        name = original.definition.name
        life = None if life is None else checked_number(name, "life", life, 0.0)
        position, rotation = None, None
        if isinstance(at, GameObject | str | bpy.types.Object):
            place = at if isinstance(at, GameObject) else self._find(at)
            position, rotation = (
                transform_of(place).world_position(),
                transform_of(place).world_rotation(),
            )
        elif at is not None:
            position = checked_vector(name, "at", at, 3)
        copy = runtime.spawner.spawn(original)
        obj = object_at(runtime, copy.slot)
        if position is not None and obj.alive:
            runtime.spawner.place(copy, position, rotation)
        if life is not None:
            runtime.spawner.destroy_later(copy, life)
        return obj

    def load_library(self, path: FileName) -> Library:
        """Bring the objects, actions and scripts of another .blend into the scene."""
        self._runtime.check_open()
        whole = self._level.session.full_path(path)
        return Library(
            self._level, whole, self._level.session.libraries.load(self._level, whole, "Scene")
        )

    def draw_line(self, start: Point, end: Point, color: Iterable[float] = (1, 1, 1)) -> None:
        """Draw a line in world space until the scene's next tick. `color` is RGB or RGBA."""
        self._runtime.check_open()
        self._level.draw_line(start, end, color)

    @property
    def gravity(self) -> Vector:
        physics = self._runtime.physics
        return bound(Vector, lambda: physics.gravity, lambda new: setattr(physics, "gravity", new))

    @gravity.setter
    def gravity(self, gravity: Point) -> None:
        self._runtime.physics.gravity = gravity

    def add_joint(
        self,
        kind: str,
        obj: ObjectOrName,
        to: ObjectOrName | None = None,
        *,
        pivot: Point | None = None,
        axis: Point = (1.0, 0.0, 0.0),
        collide: bool = False,
    ) -> Joint:
        """Join two bodies, or one to the world, in place. `pivot` and `axis` are in world space."""
        return join(
            kind, self._find(obj), None if to is None else self._find(to), pivot, axis, collide
        )

    def add_controller(self, controller: Controller) -> None:
        """Add a controller. It runs after its stage's systems, and those added before it."""
        self._runtime.check_open()
        name = type(controller).__name__
        if not isinstance(controller, Controller):
            raise InvalidValueError(f"A controller must be a playgraph.Controller, not a {name}")
        if controller.stage not in STAGES:
            known, stage = ", ".join(STAGES), controller.stage
            raise InvalidValueError(f"{name}.stage must be one of {known}, not {stage!r}")
        self._runtime.graph.callbacks.add(controller, Rank.USER)
        self._level.has_script_controllers |= self._level.session.is_in_script

    def remove_controller(self, controller: Controller) -> None:
        self._runtime.graph.callbacks.remove(controller)

    def world_matrices(self) -> Floats:
        """A read-only (N, 4, 4) snapshot of the world matrices, in the order of `objects`."""
        runtime = self._runtime
        runtime.check_open()
        runtime.graph.update()
        slots, world = runtime.table.active_slots(), runtime.graph.nodes.world
        is_contiguous = len(slots) and slots[-1] == len(slots) - 1
        return read_only(world[: len(slots)].copy() if is_contiguous else world.take(slots, 0))

    def gpu_matrices(self) -> Floats32:
        """The world matrices as (N, 16) column-major float32, the layout of a GLSL mat4."""
        columns = np.ascontiguousarray(self.world_matrices().transpose(0, 2, 1), np.float32)
        return read_only(columns.reshape(-1, 16))

    def _find(self, given: ObjectOrName) -> GameObject:
        return object_at(self._runtime, find_entity(self._runtime, given).slot)

    def _living(self) -> Level:
        if not self._level.is_open:
            raise DestroyedError(f'The scene "{self._level.name}" has ended')
        return self._level


class Scene(SceneMembers):
    """One scene in play. It is replaced, restarted or ended at the end of the tick."""

    def __init__(self, level: Level) -> None:
        self._bind(level)

    def __repr__(self) -> str:
        return f"<Scene {self.name!r}{'' if self.alive else ', ended'}>"

    def __hash__(self) -> int:
        return zlib.crc32(self.name.encode())  # The same in every process, for replays.

    @property
    def name(self) -> str:
        return self._level.name

    @property
    def alive(self) -> bool:
        return self._level.is_open

    @property
    def game(self) -> Game:
        return self._level.session.game

    def replace(self, name: str) -> None:
        """Put another scene of the file in its place."""
        replace_level(self._living(), self._level.session.scene_named(name))

    def restart(self) -> None:
        replace_level(self._living(), self._runtime.converted.scene)

    def end(self) -> None:
        """Take it out of play. The game ends with its last scene."""
        replace_level(self._living(), None)


class Library:
    """Another .blend that is loaded into a scene, until it is freed or the scene ends."""

    def __init__(self, level: Level, path: str, loaded: library.Library) -> None:
        self._level, self._path, self._loaded = level, path, loaded

    def __repr__(self) -> str:
        return f"<Library {self._path!r}>"

    @property
    def objects(self) -> list[GameObject]:
        """The active objects that it has brought, without their copies."""
        runtime, table = self._level.runtime, self._level.runtime.table
        slots = (each.slot for each in self._loaded.entities if table.is_alive(each))
        return [object_at(runtime, slot) for slot in slots if table.active[slot]]

    def free(self) -> None:
        """Destroy its objects and their copies, and remove its data. A second call does nothing."""
        libraries = self._level.session.libraries
        if libraries.get(self._path) is self._loaded:
            libraries.free(self._path)
