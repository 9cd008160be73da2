"""The scalar reads and writes under bge's transforms, against Blender and the graph's kernels."""

import math
import random

import numpy as np
import pytest
from mathutils import Euler, Matrix, Quaternion

import build
import oracle
from playgraph import Game
from playgraph.runtime.core.maths.scalar_matrix import affine_of, array_of
from playgraph.runtime.core.maths.scalar_rotation import from_euler, rotation_rows
from playgraph.runtime.scene.objects import transform_of
from random_scene import MODES, RandomScene


def some_turn(dice):
    turn = np.array([dice.gauss(0, 1) for _ in range(4)])
    return tuple((turn / np.linalg.norm(turn)).tolist())


def assert_same(actual, expected, error=1e-9):
    np.testing.assert_allclose(actual, expected, rtol=0, atol=error)


@pytest.mark.parametrize("seed", range(4))
def test_reads_between_writes_match_blender(scene, seed):
    dice = RandomScene(seed)
    made = dice.fill(20)
    scene.frame_set(1)
    with Game(scene, kernels="numpy") as game:
        for _ in range(30):
            for obj in dice.random.sample(made, 3):
                if not obj.animation_data:
                    obj.location = game.objects[obj.name].location = dice.vector(3)
                    obj.scale = game.objects[obj.name].scale = dice.scale()
            worlds = oracle.blender_worlds(scene)
            for obj in dice.random.sample(made, 4):
                place, (world,) = transform_of(game.objects[obj.name]), worlds[obj.name]
                oracle.assert_close(array_of(place.world_matrix()), world)
                oracle.assert_close(place.world_position(), world[:3, 3])
                oracle.assert_close(array_of(place.local_matrix()), obj.matrix_basis)
                lengths = np.linalg.norm(world[:3, :3], axis=0)
                oracle.assert_close(np.abs(place.world_scale()), lengths)
                assert np.prod(place.world_scale()) * np.linalg.det(world) > 0


@pytest.mark.parametrize("seed", range(4))
def test_each_write_reads_back_and_leaves_the_rest(scene, kernels, seed):
    dice = RandomScene(seed)
    for obj in dice.fill(16)[::3]:
        build.slow(obj, 4.0)
    with Game(scene, kernels=kernels.name) as game:
        objects = list(game.objects)
        for _ in range(60):
            if dice.random.random() < 0.1:
                game.step()
            place = transform_of(obj := dice.random.choice(objects))
            position, turn, scale = dice.vector(5), some_turn(dice.random), dice.scale()
            authored = place.local_scale()
            place.set_world_position(position)
            place.set_world_rotation(turn)
            assert place.local_scale() == authored
            place.set_world_scale(scale)
            assert_same(place.world_position(), position)
            assert_same(rotation_rows(place.world_rotation()), rotation_rows(turn))
            assert_same(place.world_scale(), scale)
            other = dice.random.choice(objects)
            ours = array_of(transform_of(other).world_matrix())
            assert_same(ours, other.node.world)
            place.set_world_matrix(affine_of(ours))
            assert_same(array_of(place.world_matrix()), ours, 1e-4)
            assert_same(array_of(place.world_matrix()), obj.node.world)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("pitch", [0.4, math.pi / 2, -math.pi / 2, math.pi / 2 - 1e-8, 2.5])
def test_a_rotation_is_stored_as_blender_means_it(scene, mode, pitch):
    obj = build.add("A", rotation_mode=mode, scale=(-1, 2, 3))
    with Game(scene, kernels="numpy") as game:
        place = transform_of(game.objects["A"])
        for number, order in enumerate(MODES[2:], 1):
            angles = [0.3, -1.1, 2.0]
            angles["XYZ".index(order[1])] = pitch
            place.set_local_rotation(turn := from_euler(angles, number))
            assert_same(rotation_rows(place.local_rotation()), rotation_rows(turn), 1e-12)
            for name in ("rotation_euler", "rotation_quaternion", "rotation_axis_angle"):
                setattr(obj, name, getattr(game.objects["A"], name)[:])
            wanted = Matrix.LocRotScale(None, Euler(angles, order), (-1, 2, 3))
            oracle.assert_close(obj.matrix_basis, wanted)


@pytest.mark.parametrize("mode", ["XYZ", "ZYX", "QUATERNION", "AXIS_ANGLE"])
def test_many_small_turns_do_not_drift(scene, mode):
    build.add("A", rotation_mode=mode, scale=(-1, 1, 1))
    count, step = 5000, (0.01, 0.02, -0.03)
    with Game(scene, kernels="numpy") as game:
        place = transform_of(game.objects["A"])
        for number in range(count):
            place.rotate(step, number % 2 == 0)
        wanted = np.linalg.matrix_power(rotation_rows(from_euler(step)), count) * (-1, 1, 1)
        assert_same(game.objects["A"].node.world[:3, :3], wanted, 1e-10)


@pytest.mark.parametrize("start", [(0, 0, 1), (1, 0, 1), (0, 1, 0)])
@pytest.mark.parametrize("delta", [(0, 0, 0), (0.5, 0, 0)])
def test_turns_about_one_axis(scene, start, delta):
    before = build.add("A", rotation_euler=start, delta_rotation_euler=delta).matrix_basis.to_3x3()
    with Game(scene, kernels="numpy") as game:
        for axis, is_local in np.ndindex(3, 2):
            copy, by = game.spawn("A"), Matrix.Rotation(0.7, 3, "XYZ"[axis])
            transform_of(copy).rotate((0.7 * np.eye(3)[axis]).tolist(), is_local)
            oracle.assert_close(copy.node.world[:3, :3], before @ by if is_local else by @ before)


def test_euler_angles_go_on_past_a_half_turn(scene):
    build.add("A")
    with Game(scene, kernels="numpy") as game:
        for _ in range(40):
            transform_of(game.objects["A"]).rotate((0, 0.21, 0), True)
        assert_same(game.objects["A"].rotation_euler, (0, 8.4, 0), 1e-5)


@pytest.mark.parametrize("scale", [(2, 2, 2), (0.5, 1, 3), (1, -1, 1), (1, 1, -2), (-1, -1, -1)])
def test_a_parent_s_scale_does_not_turn_its_child(scene, scale):
    parent = build.add("Parent", rotation_euler=(0.3, 0.5, 0.7), scale=scale)
    child = build.add("Child", parent=parent, rotation_euler=(0, 0, 0.8))
    with Game(scene, kernels="numpy") as game:
        ours = Quaternion(transform_of(game.objects["Child"]).world_rotation()).to_matrix()
    oracle.assert_close(ours, parent.rotation_euler.to_matrix() @ child.rotation_euler.to_matrix())


def test_plain_nodes_are_read_without_updating_the_graph(scene):
    leaf = None
    for number in range(5):
        leaf = build.add(f"Link {number}", parent=leaf, location=(1, 0, 0))
    with Game(scene, kernels="numpy") as game:
        root, tip = (transform_of(game.objects[name]) for name in ("Link 0", "Link 4"))
        serial = game._runtime.graph.nodes.serial
        root.set_world_rotation(from_euler((0, 0, math.pi / 2)))
        assert_same(tip.world_position(), (1, 4, 0))
        assert game._runtime.graph.nodes.serial == serial


def test_a_long_chain_and_arrays_that_grow(scene):
    leaf = None
    for number in range(60):
        leaf = build.add(f"Link {number}", parent=leaf, location=(1, 0, 0))
    with Game(scene, kernels="numpy") as game:
        root, tip = (transform_of(game.objects[name]) for name in ("Link 0", "Link 59"))
        for height in range(8):
            game.spawn("Link 0")
            root.set_world_position((1, 0, height))
            assert_same(tip.world_position(), (60, 0, height))


def test_constraints_and_drivers_show_at_once(scene):
    lead = build.add("Lead")
    build.constrain(copy := build.add("Copy", scale=(1, -1, 1)), "COPY_LOCATION", target=lead)
    build.constrain(copy, "COPY_ROTATION", target=lead)
    build.drive(driven := build.add("Driven"), "location", 2, "2 * x", x=(lead, "location.x"))
    build.add("On copy", parent=copy, location=(0, 0, 1))
    build.add("On driven", parent=driven, location=(0, 0, 1))
    with Game(scene, kernels="numpy") as game:
        places = {obj.name: transform_of(obj) for obj in game.objects}
        dice = random.Random(1)
        for name in places:
            lead.location, lead.rotation_euler.z = (dice.random(), 2, 3), dice.random()
            places["Lead"].set_world_position(lead.location[:])
            places["Lead"].set_world_rotation(from_euler(lead.rotation_euler))
            (world,) = oracle.blender_worlds(scene)[name]
            oracle.assert_close(places[name].world_position(), world[:3, 3])
            rebuilt = (
                np.array(rotation_rows(places[name].world_rotation())) * places[name].world_scale()
            )
            oracle.assert_close(rebuilt, world[:3, :3])


def test_under_a_parent_scaled_to_nothing(scene):
    build.add("Child", parent=build.add("Parent", scale=(0, 0, 0), location=(1, 2, 3)))
    with Game(scene, kernels="numpy") as game:
        place = transform_of(game.objects["Child"])
        place.move((1, 0, 0), True)
        place.rotate((0, 0, 1), False)
        assert place.world_position() == (1, 2, 3) and place.world_scale() == (0, 0, 0)
        assert_same(rotation_rows(place.world_rotation()), rotation_rows(from_euler((0, 0, 1))))
