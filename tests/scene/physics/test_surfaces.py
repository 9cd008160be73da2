"""Thin things that land, and things that slide from one shape onto the next."""

import itertools
import math
import random

import bpy
import pytest
from bodies import ball, block, crate, floor, ours, place, rigid

import build


def disc(name, location, radius, depth, corners=32, **settings):
    bpy.ops.mesh.primitive_cylinder_add(vertices=corners, radius=radius, depth=depth)
    bpy.context.object.name, bpy.context.object.location = name, location
    return rigid(bpy.context.object, **settings)


@pytest.mark.parametrize("ground", ["plane", "cube", "plate", "shelf"])
@pytest.mark.parametrize("seed", [1, 2])
def test_coins_and_lids_stay_on_what_they_land_on(start, ground, seed):
    if ground in ("plane", "plate"):
        under = build.add("Plane", build.grid_mesh(), scale=(50, 50, 1))
    else:
        under = floor() if ground == "cube" else block("Shelf", (0, 0, -0.01), (50, 50, 0.01))
    if ground in ("plate", "shelf"):
        rigid(under, "PASSIVE", collision_shape="BOX")
    pick, names = random.Random(seed).choice, [f"Disc {n}" for n in range(25)]
    for number, name in enumerate(names):
        location = number % 5 * 6 - 11, number // 5 * 6 - 13, pick((1.1, 3, 6))
        size = pick((0.05, 0.3, 1)), pick((0.002, 0.01, 0.05, 0.2)), pick((8, 32))
        obj = disc(name, location, *size, collision_shape=pick(("CONVEX_HULL", "CYLINDER")))
        obj.rotation_euler.x = pick((0, 0, 0.4, 1.2))
    game = start()
    game.step(150)
    assert [name for name in names if place(game.objects[name])[2] < -0.002] == []


@pytest.mark.parametrize("kind", ["DYNAMIC", "RIGID_BODY"])
def test_what_is_snapped_onto_its_like_stays_there(start, kind):
    places = {}
    for number, (half, shape) in enumerate(itertools.product((0.25, 1, 3), ("AUTO", "BOX"))):
        block("Base", (number * 9, 0, 0), (half,) * 3)
        top = ours(block("Top", (number * 9, 0, 2 * half), (half,) * 3), kind, shape=shape)
        places[top.name] = top.location[:]
    game = start()
    game.step(60)
    for name, expected in places.items():
        assert place(game.objects[name]) == pytest.approx(expected, abs=2e-3)


def test_a_barrel_stands_and_a_wheel_rolls_on(start):
    floor()
    disc("Barrel", (0, 5, 1), 0.4, 1)
    disc("Wheel", (0, 0, 0.1), 0.1, 0.2, collision_shape="CYLINDER").rotation_euler.x = math.pi / 2
    game = start()
    wheel = game.objects["Wheel"].body
    wheel.linear_velocity, wheel.angular_velocity = (3, 0, 0), (0, 30, 0)
    game.step(180)
    assert place(game.objects["Wheel"]) == pytest.approx((9, 0, 0.1), rel=0.03, abs=0.02)
    assert place(game.objects["Barrel"]) == pytest.approx((0, 5, 0.5), abs=0.02)
    assert game.objects["Barrel"].body.sleeping


def test_a_crate_rests_on_a_round_table(start):
    disc("Table", (0, 0, -0.05), 3, 0.1, type="PASSIVE")
    crate("Crate", (1, 0.5, 1))
    game = start()
    game.step(240)
    assert place(game.objects["Crate"]) == pytest.approx((1, 0.5, 0.5), abs=0.02)
    assert game.objects["Crate"].body.sleeping


@pytest.mark.parametrize("tile", [None, "BOX", "CONVEX_HULL"])
@pytest.mark.parametrize("down", [(0, 0, -1), (0, 1, 0)])
def test_bodies_slide_over_the_seams_between_tiles(scene, start, tile, down):
    scene.gravity = [9.81 * each for each in down]
    for x in range(10):
        obj = block("Tile", (2 * x, 1.5 * down[1], 1.5 * down[2]), (1, 1, 1))
        if tile:
            rigid(obj, "PASSIVE", collision_shape=tile)
    speeds = {"Box": 0.7, "Hull": 3.1, "Ball": 4.9}
    crate("Box", (0, 0, 0), friction=0)
    crate("Hull", (2, 0, 0), friction=0, collision_shape="CONVEX_HULL")
    ball("Ball", (4, 0, 0), friction=0)
    game = start()
    for name, speed in speeds.items():
        game.objects[name].body.linear_velocity = speed, 0, 0
    game.step(120)
    for x, (name, speed) in enumerate(speeds.items()):
        assert place(game.objects[name]) == pytest.approx((2 * x + 2 * speed, 0, 0), abs=0.01)


def test_the_side_of_a_tile_still_stops_what_runs_into_it(start):
    floor()
    for y in (-1, 1):
        block("Kerb", (3, y, 0), (1, 1, 0.05))
    puck = ours(block("Puck", (0, 0, 0.5), (0.5,) * 3), "DYNAMIC", shape="BOX", friction=0)
    game = start()
    game.objects[puck.name].body.linear_velocity = 2, 0, 0
    game.step(120)
    assert place(game.objects["Puck"]) == pytest.approx((1.5, 0, 0.5), abs=0.01)


def test_a_mesh_sensor_is_reported(start):
    ours(block("Zone", (0, 0, 0), (1, 1, 1)), "SENSOR", shape="MESH")
    (line,) = start().report
    assert (line.object, "only what crosses its surface" in line.problem) == ("Zone", True)
