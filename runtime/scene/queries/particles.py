"""Bursts at a place, and where particles are."""

from collections.abc import Iterable
from functools import partial
from typing import Any

import bpy
import numpy as np
from mathutils import Vector

from ...core.arrays import Floats, read_only
from ...core.checks import checked_numbers
from ...core.errors import InvalidValueError
from ...core.maths.matrices import split_rotation
from ..objects import GameObject, entity_of, find_entity, object_at, runtime_of
from ..objects.effects import fire, systems_of
from ..runtime_scene import RuntimeScene


class ParticleQueries:
    """The part of `Game` that fires bursts and finds particles."""

    _runtime: RuntimeScene

    def burst(
        self,
        emitter: GameObject | str | bpy.types.Object,
        at: GameObject | str | Vector | Iterable[float] | None = None,
        count: int | None = None,
        *,
        direction: Vector | Iterable[float] | None = None,
    ) -> None:
        """Fire a burst of an object's particles, hidden or not, as if it were `at` a point.

        At a game object, it also takes that one's rotation. `direction` then aims its Z axis.
        """
        burst_at(self._runtime, emitter, at, count, direction)

    def particle_positions(
        self, emitter: GameObject | str | bpy.types.Object | None = None
    ) -> Floats:
        """A read-only (N, 3) snapshot of the live particles, the oldest first.

        A game object selects its own. A name selects those of all its copies and bursts too.
        """
        runtime, emitters = self._runtime, self._runtime.emitters
        runtime.check_open()
        entity = systems = None
        if isinstance(emitter, GameObject) and runtime_of(emitter) is runtime:
            systems = systems_of(runtime, entity := entity_of(emitter))
        elif emitter is not None:
            # By definition, since particles outlive their emitter.
            owners = enumerate(each.definition for each in emitters.systems.all)
            systems = [at for at, each in owners if each and emitter in (each.name, each.object)]
            systems = systems or systems_of(runtime, find_entity(runtime, emitter))
        return read_only(emitters.positions(systems, entity).astype(float))


def burst_at(runtime: RuntimeScene, emitter: Any, at: Any, count: Any, direction: Any) -> None:
    entity = find_entity(runtime, emitter)
    name, rotation = entity.definition.name, None
    if isinstance(at, str | bpy.types.Object):
        at = object_at(runtime, find_entity(runtime, at).slot)
    if isinstance(at, GameObject):
        matrix = np.array(at.matrix_world)
        at, rotation = matrix[:3, 3], split_rotation(matrix[None, :3, :3])[0][0]
    if at is not None:
        at = checked_numbers(name, "at", at, (3,))
    if direction is not None:
        if not (direction := checked_numbers(name, "direction", direction, (3,))).any():
            raise InvalidValueError(f'"{name}": direction must not be zero')
        aim = Vector(direction / np.abs(direction).max())
        rotation = np.array(Vector((0.0, 0.0, 1.0)).rotation_difference(aim).to_matrix())
    is_moved = at is not None or rotation is not None
    fire(runtime, entity, count, partial(_placed, at, rotation) if is_moved else None)


def _placed(point: Floats | None, rotation: Floats | None, world: Floats) -> Floats:
    """The matrix with that position and rotation, and its own scale."""
    if point is not None:
        world[:3, 3] = point
    if rotation is not None:
        world[:3, :3] = rotation * np.linalg.norm(world[:3, :3], axis=0)
    return world
