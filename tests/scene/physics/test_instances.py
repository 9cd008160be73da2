"""What Geometry Nodes instance or move is solid where it is drawn."""

import gc
import math

import bpy
import numpy as np
import pytest
from bodies import ball, block, crate, floor, ours, place, rigid

import build
from node_trees import Nodes, lattice, points

DOWN = 0, 0, -1


def platforms(velocity, spots=((0, 0, 0), (0, 20, 0)), spin=None, realised=False, **values):
    """Slabs of 4 by 4 m whose tops start at 0, when the scene starts at frame 0."""
    bpy.context.scene.frame_start = 0
    nodes = Nodes(obj := points("Platforms", np.subtract(spots, (0, 0, 0.25)), **values))
    slab = nodes.add("MeshCube", {"Size": (4, 4, 0.5)})
    made = nodes.on_points(slab, **{"Rotation": nodes.per_second(spin)} if spin else {})
    shift = {0: made, "Translation": nodes.per_second(velocity), "Local Space": False}
    moved = nodes.add("TranslateInstances", shift)
    nodes.output(nodes.add("RealizeInstances", {0: moved}) if realised else moved)
    return obj


def walker(location):
    return ours(block("Player", location, (0.3, 0.3, 0.9)), "CHARACTER", shape="CAPSULE")


def rocks(side, **values):
    """Balls of 80 triangles and 1 m across, 3 m apart, over nothing."""
    nodes = Nodes(obj := points("Rocks", lattice(side, 3), **values))
    nodes.output(nodes.on_points(nodes.add("MeshIcoSphere", {"Radius": 1, "Subdivisions": 2})))
    return obj


def blocks(side, **values):
    """Cubes of 48 triangles and 2 m across, 3 m apart, whose tops are at 1."""
    nodes = Nodes(obj := points("Blocks", lattice(side, 3), **values))
    cube = nodes.add("MeshCube", {"Size": (2, 2, 2), 1: 3, 2: 3, 3: 3})
    nodes.output(nodes.on_points(cube))
    return obj


@pytest.mark.parametrize("realised", [False, True])
@pytest.mark.parametrize("velocity", [(0, 0, -1), (0, 0, 1), (1, 0, 0), (0.5, -0.5, 0.5)])
def test_a_moving_instance_carries_a_crate_and_a_character(start, velocity, realised):
    platforms(velocity, realised=realised)
    crate("Crate", (0, 0, 0.5), friction=1)
    walker((0, 20, 0.91))
    game = start()
    game.step(300)
    moved = np.multiply(velocity, 5)
    assert place(game.objects["Crate"]) == pytest.approx(np.add(moved, (0, 0, 0.5)), abs=0.08)
    assert place(game.objects["Player"]) == pytest.approx(np.add(moved, (0, 20, 0.91)), abs=0.04)
    assert game.objects["Player"].body.character.on_ground
    assert [each.object.name for each in game.objects["Crate"].body.collisions] == ["Platforms"]


@pytest.mark.parametrize("realised", [False, True])
def test_a_turning_instance_takes_a_character_round(start, realised):
    platforms((0, 0, 0), spin=(0, 0, math.pi / 4), realised=realised)
    walker((1, 20, 0.91))
    game = start()
    game.step(120)
    assert place(game.objects["Player"]) == pytest.approx((0, 21, 0.91), abs=0.03)


@pytest.mark.parametrize("shape", ["BOX", "CONVEX_HULL", "MESH"])
def test_every_shape_moves_with_its_instances(start, shape):
    ours(platforms((0, 0, -1), spots=[(0, 0, 0)]), "STATIC", shape=shape)
    crate("Crate", (0, 0, 0.5))
    game = start()
    game.step(180)
    assert place(game.objects["Crate"]) == pytest.approx((0, 0, -2.5), abs=0.03)


def test_a_sleeping_crate_falls_when_its_platform_is_keyed_away(start):
    floor().location.z -= 5
    nodes = Nodes(points("Platforms", [(0, 0, -0.25)]))
    made = nodes.on_points(nodes.add("MeshCube", {"Size": (4, 4, 0.5)}))
    nodes.output(moved := nodes.add("TranslateInstances", {0: made}))
    keys = {1: (0, 0, 0), 72: (0, 0, 0), 73: (30, 0, 0)}
    build.key(moved.inputs["Translation"], "default_value", keys, "CONSTANT")
    crate("Crate", (0, 0, 0.5))
    game = start()
    game.step(170)
    assert game.objects["Crate"].body.sleeping
    game.step(200)
    assert place(game.objects["Crate"]) == pytest.approx((0, 0, -4.5), abs=0.02)


def test_instances_come_and_go(start):
    """Each second the first of three goes, which renumbers the others."""
    floor().location.z -= 5
    nodes = Nodes(points("Platforms", [(x, 0, -0.25) for x in (0, 5, 10)]))
    numbers = {0: nodes.add("InputSceneTime"), 1: nodes.add("InputIndex")}
    gap = nodes.add("ShaderNodeMath", numbers, operation="SUBTRACT")
    stays = nodes.add("ShaderNodeMath", {0: gap, 1: 1}, operation="LESS_THAN")
    nodes.output(nodes.on_points(nodes.add("MeshCube", {"Size": (4, 4, 0.5)}), Selection=stays))
    for x in (0, 5, 10):
        crate(f"Crate{x}", (x, 0, 0.5))
    game = start()
    crates = [game.objects[f"Crate{x}"] for x in (0, 5, 10)]
    for gone in range(4):
        game.step(55 if gone == 0 else 60)
        assert [place(each)[2] < 0 for each in crates] == [n < gone for n in range(3)]
    game.step(120)
    expected = np.array([(x, 0, -4.5) for x in (0, 5, 10)])
    assert np.array([place(each) for each in crates]) == pytest.approx(expected, abs=0.05)


def test_instances_follow_an_object_that_logic_moves(start):
    handle = build.add("Handle")
    nodes = Nodes(points("Platforms", [(0, 0, -0.25)]))
    made = nodes.on_points(nodes.add("MeshCube", {"Size": (4, 4, 0.5)}))
    shift = nodes.add("ObjectInfo", {0: handle}).outputs["Location"]
    nodes.output(nodes.add("TranslateInstances", {0: made, "Translation": shift}))
    crate("Crate", (0, 0, 0.5))
    game = start()
    for _ in range(100):
        game.objects["Handle"].location.z += 0.01
        game.step()
    assert place(game.objects["Crate"])[2] == pytest.approx(1.5, abs=0.02)


def test_spawned_platforms_move_from_their_spawn(start):
    platforms((0, 0, -1), spots=[(0, 0, 0)]).hide_viewport = True
    crate("Crate", (0, 0, 0.5)).hide_viewport = True
    game = start()
    pairs = []
    for x in (0, 10):
        pairs.append((game.spawn("Platforms"), game.spawn("Crate")))
        for each in pairs[-1]:
            each.location.x = x
        game.step(60)
    for (platform, box), x, z in zip(pairs, (0, 10), (-2, -1), strict=True):
        assert game.ray_cast((x + 1.5, 0, 5), DOWN).position.z == pytest.approx(z, abs=1e-3)
        assert place(box)[2] == pytest.approx(z + 0.5, abs=0.03)
        platform.destroy()
    game.step(60)
    assert all(place(box)[2] < -5 for _, box in pairs)


def test_a_moving_instance_enters_a_sensor_and_hears_what_lands_on_it(start):
    platforms((1, 0, 0))
    ours(block("Gate", (4, 0, 0), (0.5, 0.5, 0.5)), "SENSOR", senses_static=True)
    crate("Crate", (0, 20, 1))
    game = start()
    heard = []
    game.objects["Platforms"].body.on_collision.append(lambda each: heard.append(each.object.name))
    game.step(60)
    assert set(heard) == {"Crate"} and not game.objects["Gate"].body.collisions
    game.step(60)
    assert [each.object.name for each in game.objects["Gate"].body.collisions] == ["Platforms"]


@pytest.mark.parametrize("side", [100, 317])
def test_a_character_stands_on_any_number_of_rocks(start, side):
    rocks(side)
    walker((30, -60, 3))
    game = start()
    game.step(90)
    player = game.objects["Player"]
    assert place(player) == pytest.approx((30, -60, 1.91), abs=0.01)
    assert player.body.character.on_ground
    player.location = -120, 90, 2
    game.step(30)
    assert place(player) == pytest.approx((-120, 90, 1.91), abs=0.01)


def test_a_character_walks_over_many_instances_as_over_few(start):
    obj, paths = blocks(30, scale=(1, 1.5, 1)), []
    nodes = obj.modifiers[0].node_group.nodes
    nodes["Cube"].inputs["Size"].default_value = 3, 3, 2
    walker((-30, 0.4, 1.91))
    for side in (30, 250):
        obj.data = points("Points", lattice(side, 3), hide_viewport=True).data
        with start() as game:
            game.objects["Player"].body.character.walk = 12, 3, 0
            game.step(300)
            paths.append(place(game.objects["Player"]).copy())
    assert paths[0] == pytest.approx((30, 15.4, 1.91), abs=0.05)
    assert paths[1] == pytest.approx(paths[0], abs=0.05)


@pytest.mark.parametrize("speed", [5, 60, 900])
def test_a_fast_body_is_stopped_by_one_of_many_instances(start, speed):
    blocks(250)
    ball("Bullet", (6.2, 9.1, 1.2 + speed / 2), 0.1).hide_viewport = True
    game = start()
    game.step()
    bullet = game.spawn("Bullet")
    bullet.body.linear_velocity = 0, 0, -speed
    game.step(90)
    assert place(bullet)[2] == pytest.approx(1.1, abs=0.01)


def swelling_ground(seconds):
    """80 m square, of 3,200 triangles. Its slope along X grows by 0.05 a second for that long."""
    bpy.context.scene.frame_start = 0
    nodes = Nodes(obj := points("Ground", [(0, 0, 0)]))
    time = nodes.add("ShaderNodeMath", {0: nodes.add("InputSceneTime"), 1: seconds})
    time.operation = "MINIMUM"
    x = nodes.add("ShaderNodeSeparateXYZ", {0: nodes.add("InputPosition")})
    height = nodes.add("ShaderNodeMath", {0: x, 1: time}, operation="MULTIPLY")
    offset = nodes.add("ShaderNodeVectorMath", {0: (0, 0, 0.05), 1: height}, operation="MULTIPLY")
    grid = nodes.add("MeshGrid", {0: 80, 1: 80, 2: 41, 3: 41})
    nodes.output(nodes.add("SetPosition", {0: grid, "Offset": offset}))
    return obj


@pytest.mark.parametrize("seconds", [1, 3])
def test_ground_that_nodes_bend_is_solid_wherever_things_go(start, seconds):
    swelling_ground(seconds).rotation_euler.z = math.pi
    walker((-10, -30, 0.91))
    crate("Crate", (10, 30, 0.5))
    game, slope = start(), -0.05 * seconds
    player, box = game.objects["Player"], game.objects["Crate"]
    game.step(2)
    player.body.character.walk = 0, 15, 0
    game.step(200)
    assert place(player)[1:] == pytest.approx((20, 0.91 - 10 * slope), abs=0.1)
    assert place(box)[2] == pytest.approx(0.5 + place(box)[0] * slope, abs=0.02)
    box.location = -30, -30, 0.7 - 30 * slope
    game.step(40)
    assert place(box)[2] == pytest.approx(0.5 + place(box)[0] * slope, abs=0.02)


def test_ground_that_nodes_bend_has_only_the_triangles_near_things_and_keeps_no_old_shape(start):
    from playgraph.runtime.scene.physics.rapier import Shape

    def solids():
        gc.collect()
        return sum(type(each) is Shape for each in gc.get_objects())

    swelling_ground(9)
    crate("Crate", (10, 30, 0.5))
    game = start()
    game.step(10)
    before = solids()
    game.step(50)
    assert solids() == before
    (body,) = game.objects["Ground"].body._record().sub_shapes.bodies.values()
    assert 0 < len(body.colliders[0][0].desc.size[1]) < 50


def test_a_character_keeps_its_speed_on_ground_that_grows_under_it(start):
    ground = block("Ground", (0, 0, -1), (40, 40, 1))
    walker((1, -30, 0.91))
    game = start()
    game.step(2)
    game.objects["Player"].body.character.walk = 0, 15, 0
    for _ in range(100):
        game.objects[ground.name].scale.z += 0.5 / 60
        game.step()
    assert place(game.objects["Player"])[1] == pytest.approx(-5, abs=0.01)


def test_long_wheels_stand_on_many_instances(start):
    blocks(250)
    ours(block("Truck", (0, 0, 3.6), (0.8, 0.8, 0.2)), "RIGID_BODY")
    build.add("Wheel")
    game = start()
    game.step()
    truck = game.objects["Truck"]
    bge = game._session.runner().api.modules
    wheel = bge["bge.logic"].getCurrentScene().objects["Wheel"]
    chassis = wheel.scene.objects["Truck"].getPhysicsId()
    vehicle = bge["bge.constraints"].createVehicle(chassis)
    for n, (x, y) in enumerate([(0.7, 0.7), (0.7, -0.7), (-0.7, 0.7), (-0.7, -0.7)]):
        vehicle.addWheel(wheel, (x, y, 0), DOWN, (-1, 0, 0), 1.5, 1, False)
        vehicle.setSuspensionStiffness(40, n)
        vehicle.setSuspensionCompression(4, n)
        vehicle.setSuspensionDamping(4, n)
    game.step(120)
    assert place(truck)[2] == pytest.approx(1 + 1.5 + 1 - 9.81 / (4 * 40), abs=0.01)


def test_many_instances_share_one_shape_and_go_with_their_object(start):
    blocks(250, rotation_euler=(0, 0, 1), scale=(-1, 1, 2))
    turn = np.array([[math.cos(1), -math.sin(1)], [math.sin(1), math.cos(1)]])
    for n in range(5):
        crate(f"Crate{n}", (*turn @ (30 * n, 6), 2.6))
    game = start()
    game.step(60)
    crates = [game.objects[f"Crate{n}"] for n in range(5)]
    assert [place(each)[2] for each in crates] == pytest.approx([2.5] * 5, abs=0.01)
    bodies = game.objects["Blocks"].body._record().sub_shapes.bodies.values()
    assert len(bodies) < 100 and len({solid for each in bodies for solid, _ in each.colliders}) == 1
    for _ in range(100):
        game.objects["Blocks"].location.z += 0.01
        game.step()
    assert [place(each)[2] for each in crates] == pytest.approx([3.5] * 5, abs=0.02)
    game.objects["Blocks"].body.type = "NO_COLLISION"
    game.step(60)
    assert all(place(each)[2] < 0 for each in crates)


def test_many_instances_heed_their_objects_surface_and_mask(start):
    rigid(blocks(250), "PASSIVE", collision_shape="MESH", restitution=1)
    ball("Ball", (0.2, 0.3, 3), restitution=0.8)
    ball("Other", (6, 0, 3), collision_collections=[n == 3 for n in range(20)])
    game, heights = start(), []
    for _ in range(90):
        game.step()
        heights.append(place(game.objects["Ball"])[2])
    assert max(heights[45:]) == pytest.approx(1.5 + 1.5 * 0.64, abs=0.1)
    assert place(game.objects["Other"])[2] < -5
