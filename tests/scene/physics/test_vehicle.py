"""Native vehicles, against closed forms."""

import math

import bpy
import bmesh
import numpy as np
import pytest
from bodies import G, block, floor, ours, place
from mathutils import Matrix

import build
import playgraph

WHEELS = ["FL", "FR", "RL", "RR"]


def car(size=1.0, mass=1000.0, at=(0, 0), heading=0.0):
    """As a user models it: a stretched cube, and cylinders on their sides parented with Ctrl+P."""
    chassis = block("Car", (0, 0.2 * size, 0.7 * size), (0.8 * size, 2 * size, 0.3 * size))
    ours(chassis, "RIGID_BODY", mass=mass, angular_damping=0)
    mesh, shape = bpy.data.meshes.new("Tyre"), bmesh.new()
    bmesh.ops.create_cone(shape, cap_ends=True, segments=16, radius1=0.4, radius2=0.4, depth=0.2)
    shape.to_mesh(mesh)
    bpy.context.view_layer.update()
    for name, (x, y) in zip(WHEELS, [(-1, 1.4), (1, 1.4), (-1, -1.4), (1, -1.4)], strict=True):
        spot, turn = (x * size, y * size, 0.4 * size), (0, math.pi / 2, 0)
        wheel = build.add(name, mesh, chassis, location=spot, rotation_euler=turn, scale=[size] * 3)
        wheel.matrix_parent_inverse = chassis.matrix_world.inverted()
    moved = Matrix.Translation((*at, 0)) @ Matrix.Rotation(heading, 4, "Z")
    chassis.matrix_world = moved @ chassis.matrix_world
    return chassis


@pytest.mark.parametrize(("size", "mass", "rate"), [(1, 1000, 60), (0.1, 1, 60), (3, 4e4, 30)])
def test_it_rests_as_it_was_modelled(start, size, mass, rate):
    floor(), car(size, mass, (3, 4), 2.0)
    game = start(rate=rate, kernels="numpy")
    before = game.world_matrices()
    vehicle = game.objects["Car"].body.add_vehicle(WHEELS)
    game.step(90)
    np.testing.assert_allclose(game.world_matrices(), before, atol=0.01 * size)
    assert [each.radius for each in vehicle.wheels] == pytest.approx([0.4 * size] * 4)
    assert [(e.steers, e.on_ground) for e in vehicle.wheels] == [(e < 2, True) for e in range(4)]


def test_it_drives_steers_and_brakes_in_si_units(start):
    floor(), car()
    game = start(kernels="numpy")
    chassis, front = game.objects["Car"], game.objects["FL"]
    vehicle = chassis.body.add_vehicle(chassis.children)
    vehicle.engine_force = 3000
    game.step(60)
    assert vehicle.speed == pytest.approx(3, 0.03)
    assert vehicle.wheels[0].rotation * 0.4 == pytest.approx(place(chassis)[1] - 0.2, 0.05)

    vehicle.engine_force, vehicle.steering = 0, 0.3
    game.step(40)
    assert chassis.body.angular_velocity.z == pytest.approx(vehicle.speed * 0.3 / 2.8, 0.1)
    axle = chassis.matrix_world.to_quaternion().inverted() @ front.matrix_world.col[2].xyz
    assert axle[:] == pytest.approx((math.cos(0.3), math.sin(0.3), 0), abs=1e-4)

    speed, vehicle.steering, vehicle.engine_force, vehicle.brake = vehicle.speed, 0, 1000, 3000
    game.step(30)
    assert speed - vehicle.speed == pytest.approx(1, 0.1)

    speed, vehicle.engine_force, vehicle.brake = vehicle.speed, 1e6, 0
    for wheel in vehicle.wheels:
        wheel.grip = 0.2
    game.step(30)
    assert vehicle.speed - speed == pytest.approx(0.1 * G, 0.05)

    vehicle.engine_force, vehicle.brake = 0, 1e6
    sag = 1000 * G / sum(each.stiffness for each in vehicle.wheels)
    for wheel in vehicle.wheels:
        wheel.stiffness, wheel.grip = 2 * wheel.stiffness, 1
    game.step(120)
    assert abs(vehicle.speed) < 0.01
    assert place(chassis)[2] - 0.7 == pytest.approx(sag / 2, 0.1)


def test_copies_have_their_own_wheels_and_bad_input_changes_nothing(start):
    floor(), car(), build.add("Hub")
    game = start(kernels="numpy")
    copy = game.spawn("Car")
    copy.location.x = 9
    bad = {"list": "FL", "only one": ["FL", "FL"], "holds the": [copy], "radius": ["FL", "Hub"]}
    for message, wheels in bad.items():
        with pytest.raises(playgraph.InvalidValueError, match=message):
            copy.body.add_vehicle(wheels)
    with pytest.raises(playgraph.InvalidValueError, match="its body is STATIC"):
        game.objects["Floor"].body.add_vehicle(WHEELS)
    assert copy.body.vehicle is None and copy.children[0].body.type == "STATIC"
    copy.body.add_vehicle(WHEELS).engine_force = 2000
    vehicle = copy.body.vehicle
    assert {each.object for each in vehicle.wheels} == set(copy.children)
    with pytest.raises(playgraph.InvalidValueError, match="already"):
        copy.body.add_vehicle(WHEELS)
    with pytest.raises(playgraph.InvalidValueError, match='"Car": brake'):
        vehicle.brake = -1
    game.step(30)
    assert vehicle.speed == pytest.approx(1, 0.08)
    vehicle.remove()
    assert copy.body.vehicle is None and not vehicle.alive
    with pytest.raises(playgraph.DestroyedError, match="Car"):
        vehicle.steering = 1


def test_a_character_is_launched_and_a_joint_is_read_and_turned_off(start):
    floor(), ours(block("Hero", (0, 0, 1), (0.3, 0.3, 1)), "CHARACTER")
    ours(block("Door", (5, 0, 2), (1, 0.1, 1)), "RIGID_BODY", angular_damping=0)
    game = start(kernels="numpy")
    hero, door = game.objects["Hero"], game.objects["Door"]
    hinge = game.add_joint("HINGE", door, axis=(0, 0, 1))
    door.body.angular_velocity = 0, 0, 1
    game.step(30)
    assert hinge.position("ROTATION_X") == pytest.approx(0.5, 0.02)
    hero.body.character.vertical_speed, hinge.enabled = G / 4, False
    game.step(15)
    assert place(hero)[2] - 1 == pytest.approx(G / 32, abs=0.03)
    assert hero.body.character.vertical_speed == pytest.approx(0, abs=0.01)
    assert hinge.position("X") == pytest.approx(-G / 32, abs=0.03)
