"""A tick with awake boxes, beside Rapier's step alone and Blender's own rigid bodies."""

import dataclasses
import itertools
import math
from collections.abc import Iterator
from typing import Any

import bpy
import bmesh
import numpy as np

from ....core.arrays import Floats
from ....scene.physics.rapier import MISSING
from ..agreement import check
from ..bare_rapier import NAME, BareRapier
from ..rows import Row, within
from ..run import Run, beside
from ..scenes import new_file, new_mesh
from ..timing import repeated

_BLENDER = "Blender's rigid bodies"
_GRAVITY, _FLOOR_REACH, _SPACING = (0.5, 0.0, -9.81), 500.0, 2.0
_CASES = {"on a floor": 1, "in stacks of 5": 5}
_TICKS = 10  # In one timed call. All take the same number, so that their answers can be compared.
_AGREEMENT = 0.15  # Metres: the three give way differently under a load.
_METHOD = (
    "Unit cubes slide over a floor with no friction, under a slanted gravity, so none sleeps. Ours "
    "is game.step(), after which every world matrix is right. Rapier's is world.step() with its "
    "defaults, and reads nothing back. Blender's is Scene.frame_set, at 60 frames a second with 4 "
    "substeps as in the others. All use one thread."
)


def measure(run: Run) -> Iterator[Row]:
    title = f"A tick with {run.sizes.boxes:,} awake boxes"
    for case, height in _CASES.items():
        if MISSING:
            yield Row(title, _METHOD, "", case, skipped=f"Physics is off ({MISSING})")
            continue
        run.note(case)
        times = _times(run, _stacked(run.sizes.boxes, height))
        for name in run.back_ends:
            row = Row(title, _METHOD, name, case, times[name], target=within(2.5), style="factor")
            yield beside(row, NAME, times)
            yield beside(dataclasses.replace(row, target=None, style="speed"), _BLENDER, times)


def _stacked(count: int, height: int) -> Floats:
    stack, level = np.divmod(np.arange(count), height)
    row, column = np.divmod(stack, math.isqrt(count // height) + 1)
    return np.column_stack((row * _SPACING, column * _SPACING, level + 0.5))


def _times(run: Run, places: Floats) -> dict[str, float]:
    scene, frames = new_file(), itertools.count(2)
    boxes, bare = _fill(scene, places), BareRapier(places, _GRAVITY, _FLOOR_REACH)
    with run.games(scene) as games:
        steps: dict[str, Any] = {name: game.step for name, game in games.items()}
        steps |= {NAME: bare.step, _BLENDER: lambda: scene.frame_set(next(frames))}
        contenders = {key: repeated(step, _TICKS) for key, step in steps.items()}
        times = run.medians(contenders, once_a_round=True)
        answers = {NAME: bare.places()}
        answers[_BLENDER] = np.array([box.matrix_world.translation for box in boxes])
        for name, game in games.items():
            objects = [game.objects[box.name] for box in boxes]
            ours = np.array([obj.node.world[:3, 3] for obj in objects])
            check(not any(obj.body.sleeping for obj in objects), name, NAME, "what is awake")
            for peer, theirs in answers.items():
                check(np.abs(ours - theirs).max() < _AGREEMENT, name, peer, "where the boxes are")
    return times


def _fill(scene: Any, places: Floats) -> list[Any]:
    mesh = new_mesh(bmesh.ops.create_cube, size=1.0)
    scene.render.fps, scene.gravity, scene.frame_end = 60, _GRAVITY, 10_000
    with bpy.context.temp_override(scene=scene):
        bpy.ops.rigidbody.world_add()
    world = scene.rigidbody_world
    world.substeps_per_frame, world.point_cache.frame_end = 4, scene.frame_end
    world.collection = bpy.data.collections.new("Bodies")
    objects: list[Any] = [bpy.data.objects.new("Box", mesh) for _ in range(len(places) + 1)]
    *boxes, floor = objects
    for obj, place in zip(objects, [*places.tolist(), (0, 0, -1)], strict=True):
        obj.location = place
        scene.collection.objects.link(obj)
        world.collection.objects.link(obj)
    floor.scale = 2 * _FLOOR_REACH, 2 * _FLOOR_REACH, 2
    scene.frame_set(1)  # Which gives each member a rigid body.
    for body in (obj.rigid_body for obj in objects):
        body.collision_shape, body.linear_damping, body.angular_damping = "BOX", 0.0, 0.0
    floor.rigid_body.type, floor.rigid_body.friction = "PASSIVE", 0.0
    scene.frame_set(1)
    return boxes
