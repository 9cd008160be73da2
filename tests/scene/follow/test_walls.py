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
from playgraph.runtime.apps.inspection.controllers import controllers_of
from playgraph.runtime.blend import settings
from playgraph.runtime.game import main_scene_of
from playgraph.runtime.scene.objects import entity_of, slot_of
from scene.physics.bodies import block, ours

CHASE = {"offset": (0, -6, 0), "half_life": 0, "avoid_walls": True}


def tree_of(objects, matrices):
    points, faces = [], []
    for obj, matrix in zip(objects, matrices, strict=True):
        faces += [[len(points) + each for each in e.vertices] for e in obj.data.loop_triangles]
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
        for tick in range(45):
            hero.location = 3.95 * math.cos(tick / 9), 3.95 * math.sin(tick / 9), 0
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


@pytest.fixture
def chase(scene):
    """Starts a game whose camera is 6 m behind "Pivot". Gives it, and a tick's arm length."""
    settings.ensure_registered()
    build.camera()
    games = []

    def chase(target="Pivot", kernels="numpy", **options):
        games.append(game := playgraph.Game(scene, kernels=kernels))
        game.camera.follow(game.objects[target], **CHASE | options)

        def length(ticks=1):
            game.step(ticks)
            return math.dist(position(game.camera), position(game.objects[target]))

        return game, length

    yield chase
    for game in games:
        game.close()


def wall(name, distance, parent=None):
    """Its near face is that far behind the origin."""
    return block(name, (0, -distance - 0.1, 0), (2, 0.1, 2), parent)


def test_it_comes_in_at_once_goes_out_smoothly_and_rests(chase, kernels):
    build.add("Pivot"), wall("Wall", 2)
    game, length = chase(kernels=kernels.name, half_life=0.1, snap=True, look_at=True)
    assert length() == pytest.approx(1.8)
    serial = main_scene_of(game).graph.nodes.serial
    assert length(5) == pytest.approx(1.8) and main_scene_of(game).graph.nodes.serial == serial
    game.objects["Wall"].destroy()
    lengths = [1.8]
    for _ in range(90):  # Neither a script that turns it nor one that sets it up again disturbs it.
        game.camera.rotation_euler.y = 0
        game.camera.follow(game.objects["Pivot"], **CHASE | {"half_life": 0.1})
        lengths.append(length())
    steps = np.diff(lengths)
    assert steps.min() > 0 and steps.max() < 0.2 and np.abs(np.diff([0, *steps])).max() < 0.05
    assert lengths[-1] == pytest.approx(6, abs=0.01)


@pytest.mark.parametrize("has_physics", [False, True])
def test_what_counts_as_a_wall(chase, has_physics):
    level = build.add("Level")
    hero = block("Hero", (0, 0, 0), (1, 1, 1), level)
    build.add("Pivot", parent=hero), wall("Cape", 0.5, hero), wall("Far", 5, level)
    ours(wall("Coin", 1), "NO_COLLISION"), ours(wall("Mist", 1), "STATIC", is_ghost=True)
    stored(wall("Pet", 1), hero, offset=(0, -1.1, 0))
    build.constrain(wall("Billboard", 1), "DAMPED_TRACK", target=bpy.data.objects["Camera"])
    wall("Template", 1).hide_viewport = True
    leaves = bpy.data.materials.new("Leaves")
    leaves.playgraph.is_solid = False
    wall("Bush", 1).data.materials.append(leaves)
    wall("Masked", 1).playgraph.groups = [False, True] + [False] * 14
    empty = build.add("Empty", location=(0, -4, 0), empty_display_type="CUBE")
    ours(empty, "STATIC"), wall("Glass", 2)
    if has_physics:
        pytest.importorskip("rapier3d")
        ours(wall("Trigger", 1), "SENSOR")
        guard = ours(build.add("Guard", location=(0, 0, 0.5)), "CHARACTER", gravity_factor=0)
        wall("Uniform", 1, guard)
        ours(block("Bubble", (0, 0, 0), (1.5,) * 3), "DYNAMIC", lock_location=[True] * 3)
    game, length = chase(wall_mask=1)
    game.objects["Glass"].visible = False
    assert length() == pytest.approx(1.8)
    for name, next_wall in (("Glass", 3), ("Empty", 5)):
        game.objects[name].destroy()
        game.camera.follow(game.objects["Pivot"], **CHASE, wall_mask=1, snap=True)
        assert length() == pytest.approx(next_wall - 0.2)
    spawned = game.spawn("Template")
    assert length() == pytest.approx(0.8)
    assert (main_scene_of(game).physics.running is not None) == has_physics
    if has_physics:
        spawned.body.type = "NO_COLLISION"
        assert length() > 0.81


def test_a_wall_that_follows_or_deforms_is_seen_in_the_same_tick(chase):
    build.add("Pivot"), build.add("Hook", location=(0, -5, 0))
    stored(build.add("Link"), bpy.data.objects["Hook"], half_life=0)
    stored(wall("Wall", 5), bpy.data.objects["Link"], half_life=0, offset=(0, -0.1, 0))
    rig = build.armature("Rig", {"Bone": ((0, 0, 0), (0, 1, 0), None)})
    build.skin(wall("Skin", 4), rig, "Bone")
    build.key(rig.pose.bones["Bone"], "location", {3: (0, 0, 0), 4: (0, 2, 0)})
    waved = wall("Waved", 1)
    build.key(waved.modifiers.new("", "DISPLACE"), "strength", {5: 0, 6: -2})
    waved.modifiers[0].direction, waved.modifiers[0].mid_level, waved.location.z = "Z", 0, 4.5
    game, length = chase()
    assert length() == pytest.approx(3.8)
    game.objects["Hook"].location.y = -3
    assert length() == pytest.approx(2.8)
    assert length(7) == pytest.approx(1.8)
    assert length(7) == pytest.approx(0.8)


def test_a_child_on_a_bones_arm_keeps_its_place_and_its_near_plane_out(chase):
    rig = build.armature("Rig", {"Head": ((0, 0, 1), (0, 0, 2), None)})
    build.skin(block("Skin", (0, 0, 1), (1, 1, 1)), rig, "Head"), wall("Wall", 3)
    camera = bpy.data.objects["Camera"]
    camera.parent, camera.location, camera.data.clip_start = rig, (0, -6, 1), 1
    game, _ = chase("Rig", bone="Head", position=False, look_at=True)
    game.step()
    radius = math.hypot(1, 0.36, 0.36)
    assert position(game.camera) == pytest.approx((0, radius - 3, 1))
    game.objects["Rig"].location.y = 9
    game.step(60)
    assert game.camera.location[:] == pytest.approx((0, -6, 1), abs=0.07)


@pytest.mark.parametrize("sunk", [0, 0.01])
def test_the_floor_under_its_feet_is_no_wall_nor_is_a_narrow_passage(chase, sunk):
    build.add("Floor", build.grid_mesh(40), scale=(9, 9, 1))
    build.add("Pivot", location=(0, 0, -sunk))
    for side in (-1, 1):
        block("Side", (side * 0.25, 0, 0), (0.1, 1, 3))
    game, length = chase(offset=(0, -4, 3), look_at=True)
    assert length() == pytest.approx(5)
    game.spawn("Side").location = 0, -3, 0
    assert 2 < length() < 2.5 and position(game.camera)[1] == pytest.approx(-1.8)
    to_target = Vector(position(game.objects["Pivot"]) - position(game.camera))
    assert to_target.angle(-game.camera.matrix_world.col[2].xyz) < 1e-3


def test_a_spawned_player_brings_its_own_arm(chase):
    hero = block("Hero", (0, 0, 0), (1, 1, 1))
    stored(build.add("Eye", parent=hero), build.add("Pivot", parent=hero), **CHASE)
    wall("Wall", 4)
    game, _ = chase()
    copies = [game.spawn("Hero") for _ in range(4)]
    for index, copy in enumerate(copies):
        copy.location = 9 * index + 9, 0, 0
    copies[0].location = 0, -2.5, 0
    game.step()
    eyes = [next(e for e in each.children if e.name == "Eye") for each in copies[:2]]
    assert [position(each)[1] for each in eyes] == pytest.approx([-3.8, -6])
    assert position(game.camera)[1] == pytest.approx(-1.3)


def test_the_stored_setting_and_bad_values(scene):
    wall("Wall", 2)
    stored(build.camera(), build.add("Pivot"), **CHASE, snap=True, clearance=0.5)
    build.drive(stored(build.add("Driven"), scene.camera, avoid_walls=True), "location", 0, "1")
    with playgraph.Game(scene, kernels="numpy") as game:
        assert position(game.camera) == pytest.approx((0, -1.5, 0))
        definition = entity_of(game.camera).definition
        (described,) = controllers_of(definition, scene, None)
        assert (described["avoid_walls"], described["clearance"]) == (True, 0.5)
        assert [(e.object, "cannot avoid walls" in e.problem) for e in game.report] == [
            ("Driven", True)
        ]
        for name, value in (("clearance", 0), ("clearance", math.nan), ("wall_mask", "walls")):
            with pytest.raises(playgraph.InvalidValueError, match=f'"Camera": {name}'):
                game.camera.follow(game.objects["Pivot"], avoid_walls=True, **{name: value})
