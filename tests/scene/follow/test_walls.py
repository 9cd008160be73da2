"""Followers that avoid walls, judged by Blender's own BVHTree."""

import math
import random

import bpy
import numpy as np
import pytest
from following import position, stored
from mathutils import Vector
from mathutils.bvhtree import BVHTree

import build
import playgraph
from playgraph.runtime.blend import settings
from playgraph.runtime.game import main_scene_of
from playgraph.runtime.scene.objects import slot_of
from scene.physics.bodies import block, ours

CHASE = {"offset": (0, -6, 0), "half_life": 0, "avoid_walls": True}


def tree_of(objects, matrices):
    points, faces = [], []
    for obj, matrix in zip(objects, matrices, strict=True):
        faces += [[len(points) + each for each in face.vertices] for face in obj.data.polygons]
        points += [(matrix @ (*each.co, 1))[:3].tolist() for each in obj.data.vertices]
    return BVHTree.FromPolygons(points, faces)


def assert_clear(tree, target, eye, clearance):
    target, eye = Vector(target) + Vector((0, 0, 1e-3)), Vector(eye)
    assert tree.ray_cast(target, eye - target, (eye - target).length)[0] is None
    assert tree.find_nearest(eye)[3] >= clearance * 0.99


def random_room(rng):
    """A floor, a ceiling, four thin walls, pillars and a door that swings. Paths stay clear."""
    walls = [build.add("Floor", build.grid_mesh(12), scale=(9, 9, 1))]
    walls.append(block("Ceiling", (0, 0, rng.uniform(2.5, 4)), (9, 9, 0.1)))
    for side in range(4):
        angle = side * math.pi / 2 + 0.3
        at = 4.4 * math.cos(angle), 4.4 * math.sin(angle), 2
        turn = 0, math.pi / 2, angle
        walls.append(
            build.add("Wall", build.grid_mesh(1), location=at, rotation_euler=turn, scale=(3, 9, 1))
        )
    for _ in range(6):
        angle, half = rng.uniform(0, math.tau), (rng.uniform(0.02, 0.5), rng.uniform(0.1, 0.5))
        at, turn = (3 * math.cos(angle), 3 * math.sin(angle), 0), (0, 0, rng.uniform(0, 3))
        walls.append(block("Pillar", at, (*half, rng.uniform(0.3, 4)), rotation_euler=turn))
    walls.append(block("Door", (0, 0, 1), (1.9, 0.05, 2)))
    build.key(walls[-1], "rotation_euler", {1: (0, 0, 0), 50: (0, 0, 9)})
    return walls


@pytest.mark.parametrize("seed", range(4))
def test_no_tick_or_frame_has_a_wall_in_the_way(scene, seed):
    rng = random.Random(seed)
    walls, hero = random_room(rng), build.add("Hero")
    block("Model", (0, 0, 0.9), (0.3, 0.3, 0.9), hero)
    build.add("Pivot", parent=hero, location=(0, 0, 1.5))
    carrier = build.add("Carrier", rotation_euler=(0, 0, 1), scale=(2, 1, 3)) if seed % 2 else None
    block("Gun", (0, 0, -0.3), (0.1,) * 3, build.camera(parent=carrier))
    build.add("Drone")
    response = {"half_life": 0.15}, {"spring": (2, 0.4)}, {"expression": "t"}, {"half_life": 0}
    with playgraph.Game(scene, kernels="numpy") as game:
        hero, camera, gun, drone = (game.objects[e] for e in ("Hero", "Camera", "Gun", "Drone"))
        target = game.objects["Pivot" if seed // 2 % 2 else "Hero"]
        options = {"offset": (0, -5, 2), "look_at": True, "snap": True} | response[seed % 4]
        camera.follow(target, avoid_walls=True, **options)
        drone.follow(camera, half_life=0)
        display = main_scene_of(game).show()
        shown = [target, camera, gun, *(game.objects[each.name] for each in walls)]
        slots, lengths = np.array([slot_of(each) for each in shown]), []
        for tick in range(70):
            hero.location = 3.95 * math.cos(tick / 12), 3.95 * math.sin(tick / 12), 0
            hero.location *= 4.05 / 3.95 if tick % 40 > 20 else 1
            hero.rotation_euler.z += rng.uniform(-0.1, 0.35)
            display.store_previous()
            game.step()
            assert position(drone) == pytest.approx(position(camera))
            lengths.append(math.dist(position(camera), position(target)))
            for blend in (1.0, rng.random()) if tick else (1.0,):
                at, eye, held, *matrices = display.matrices(slots, blend).astype(float)
                assert_clear(tree_of(walls, matrices), at[:3, 3], eye[:3, 3], 0.2)
                assert math.dist(eye[:3, 3], held[:3, 3]) < 1
        assert min(lengths) < 1 < max(lengths)
        assert main_scene_of(game).physics.running is None
