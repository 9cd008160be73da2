"""The character is a capsule 1.8 m tall and 0.6 m wide, whose origin is at its feet."""

import math

import numpy as np
import pytest
from bodies import G, ball, block, crate, floor, ours, place, rigid
from mathutils import Matrix

import build

STANDING = 0.015  # It keeps a gap of 1 cm.


def hero(location=(0, 0, 0), **settings):
    obj = build.cube("Hero", location=location, scale=(0.3, 0.3, 0.9))
    obj.data.transform(Matrix.Translation((0, 0, 1)))
    build.cube("Looks", obj, location=(0, 0, 1), scale=(1.5, 1.5, 1))
    return ours(obj, "CHARACTER", **settings)


def started(start):
    game = start()
    game.step(10)
    return game, game.objects["Hero"], game.objects["Hero"].body.character


def slope(degrees):
    """It rises along X from the origin."""
    build.add(
        "Slope", build.grid_mesh(), scale=(20, 20, 1), rotation_euler=(0, -math.radians(degrees), 0)
    )


@pytest.mark.parametrize("shape", ["AUTO", "BOX", "CYLINDER"])
@pytest.mark.parametrize("height", [-0.2, 0, 0.1])
def test_it_stands_still_and_walks_at_its_speed(start, shape, height):
    build.add("Plane", build.grid_mesh(30), scale=(20, 20, 1))
    hero((0, 0, height), shape=shape)
    game, obj, character = started(start)
    before = place(obj).copy()
    game.step(60)
    assert (place(obj) == before).all()
    character.walk = 3, 1, 0
    for _ in range(120):
        game.step()
        assert character.on_ground
    assert place(obj) == pytest.approx((6, 2, 0), abs=STANDING)
    assert obj.body.linear_velocity[:] == pytest.approx((3, 1, 0), abs=0.01)


def test_it_jumps_as_high_as_its_speed_says_and_as_often_as_it_may(start):
    floor()
    hero(max_jumps=2)
    game, obj, character = started(start)
    ground, heights = place(obj)[2], []
    assert character.jump()
    while not character.on_ground:
        game.step()
        heights.append(place(obj)[2] - ground)
    assert max(heights) == pytest.approx(25 / (2 * G), abs=2e-3)
    assert len(heights) == pytest.approx(10 / G * 60, abs=1.5)
    assert [character.jump() for _ in range(3)] == [True, True, False]


def test_a_ceiling_ends_a_jump_and_a_wall_is_slid_along(start):
    floor()
    block("Ceiling", (0, 0, 3), (9, 9, 1))
    block("Wall", (2, 0, 1), (1, 9, 1))
    hero()
    game, obj, character = started(start)
    character.jump()
    character.walk = 2, 2, 0
    game.step(30)
    assert character.on_ground
    game.step(30)
    assert place(obj) == pytest.approx((0.7, 2, 0), abs=0.02)
    assert [hit.object.name for hit in obj.body.collisions] == ["Floor", "Wall"]
    (hit,) = game.objects["Wall"].body.collisions
    assert (hit.object, hit.normal[:]) == (obj, pytest.approx((1, 0, 0), abs=0.01))


@pytest.mark.parametrize("speed", [0.1, 0.5, 3, 10])
@pytest.mark.parametrize("shape", ["AUTO", "BOX"])
@pytest.mark.parametrize(("height", "climbs"), [(0.2, True), (0.29, True), (0.36, False)])
def test_steps(start, speed, shape, height, climbs):
    floor()
    block("Step", (10.5, 0, 0), (10, 5, height))
    hero(shape=shape)
    game, obj, character = started(start)
    character.walk = speed, 0, 0
    game.step(round(60 * 1.5 / speed))
    assert place(obj)[2] == pytest.approx(height * climbs, abs=STANDING)
    assert place(obj)[0] == pytest.approx(1.5 if climbs else 0.2, abs=0.1)


def test_it_keeps_to_the_ground_down_stairs(start):
    floor()
    for step in range(5):
        block(f"Step {step}", (0.4 * step - 5, 0, 0), (5.2, 5, 1 - 0.2 * step))
    hero((0, 0, 1))
    game, obj, character = started(start)
    character.walk = 3, 0, 0
    for _ in range(60):
        game.step()
        assert character.on_ground
    assert place(obj) == pytest.approx((3, 0, 0), abs=0.03)


@pytest.mark.parametrize("degrees", [10, 30, 44])
def test_it_stands_and_walks_on_a_slope(start, degrees):
    slope(degrees)
    hero((0, 0, 0.15))
    game, obj, character = started(start)
    game.step(10)
    before = place(obj).copy()
    game.step(60)
    assert (place(obj) == before).all()
    for speed in (2, -2):
        character.walk = speed, 0, 0
        for _ in range(60):
            game.step()
            assert character.on_ground
        x, _, z = place(obj) - before
        assert x == pytest.approx(max(speed, 0), abs=0.1)
        assert z == pytest.approx(x * math.tan(math.radians(degrees)), abs=0.01)


@pytest.mark.parametrize("degrees", [50, 70])
def test_it_slides_down_what_is_too_steep_and_cannot_climb_it(start, degrees):
    floor()
    slope(degrees)
    hero((1, 0, 4))
    game, obj, character = started(start)
    game.step(150)
    character.walk = 3, 0, 0
    game.step(60)
    assert place(obj)[2] < 0.1
    assert character.on_ground


@pytest.mark.parametrize("way", [(4, 0, 0), (0, 0, 6), (0, 2, -6), (1, 0, 20)])
def test_a_platform_carries_it_in_the_same_tick(start, way):
    platform = block("Platform", (0, 0, -0.2), (1, 1, 0.2))
    build.key(platform, "location", {11: (0, 0, -0.2), 59: np.add(way, (0, 0, -0.2))})
    hero()
    game, obj, character = started(start)
    for _ in range(150):
        game.step()
        assert character.on_ground
        assert place(obj) - place(game.objects["Platform"]) == pytest.approx(
            (0, 0, 0.2), abs=STANDING
        )


def test_a_turntable_carries_it_round_and_a_moving_wall_pushes_it(start):
    table = block("Table", (0, 0, -0.2), (9, 9, 0.2))
    build.key(table, "rotation_euler", {11: (0, 0, 0), 35: (0, 0, math.pi / 2)})
    wall = block("Wall", (-3, 3, 1.1), (0.2, 1, 1))
    build.key(wall, "location", {49: (-3, 3, 1.1), 97: (2, 3, 1.1)})
    hero((3, 0, 0))
    game, obj, _ = started(start)
    game.step(100)
    assert place(obj) == pytest.approx((0, 3, 0), abs=STANDING)
    game.step(150)
    assert place(obj) == pytest.approx((2.5, 3, 0), abs=0.05)


def test_it_pushes_a_light_crate_and_trips_a_sensor(start):
    floor()
    crate("Crate", (1.5, 0, 0.5), mass=5)
    ours(block("Zone", (0, 2, 1), (1, 0.5, 0.5)), "SENSOR")
    rigid(hero(), mass=70, collision_shape="CAPSULE")
    game, obj, character = started(start)
    character.walk = 2, 0, 0
    game.step(90)
    assert place(game.objects["Crate"])[0] > place(obj)[0] + 0.7 > 2.7
    character.walk, obj.location = (0, 0, 0), (0, 2, 0.01)
    game.step()
    assert [hit.object for hit in game.objects["Zone"].body.collisions] == [obj]


@pytest.mark.parametrize("is_plane", [False, True])
@pytest.mark.parametrize("slant", [0.05, 0.1, 0.6])
def test_a_sloping_ceiling_stops_it_and_lets_it_go_back(start, is_plane, slant):
    build.add("Plane", build.grid_mesh(), scale=(50, 50, 1)) if is_plane else floor()
    block("Ceiling", (3, 0, 1.9), (20, 5, 0.05), rotation_euler=(0, slant, 0))
    hero()
    game, obj, character = started(start)
    character.walk = 5, 0, 0
    for _ in range(120):
        game.step()
        assert place(obj)[2] == pytest.approx(0, abs=STANDING)
    assert 2.8 < (stopped := place(obj)[0]) < 4.1
    character.walk = -5, 0, 0
    game.step(30)
    assert place(obj)[0] == pytest.approx(stopped - 2.5, abs=0.1)


@pytest.mark.parametrize("walk", [(3, 0, 0), (3, 3, 0)])
@pytest.mark.parametrize("degrees", [47, 48, 60])
def test_it_stays_on_the_ground_at_the_foot_of_a_steep_slope(start, degrees, walk):
    floor()
    slope(degrees)
    hero((-1, 0, 0))
    game, _, character = started(start)
    character.walk = walk
    for _ in range(150):
        game.step()
        assert character.on_ground


@pytest.mark.parametrize("is_plane", [False, True])
@pytest.mark.parametrize("depth", [0.3, 0.8, 0.9])
def test_one_that_starts_in_the_floor_comes_straight_up(start, is_plane, depth):
    build.add("Plane", build.grid_mesh(), scale=(50, 50, 1)) if is_plane else floor()
    hero((0, 0, -depth))
    _, obj, _ = started(start)
    assert place(obj) == pytest.approx((0, 0, 0), abs=STANDING)


def test_a_teleport_leaves_the_turntable_behind(start):
    floor()
    table = block("Table", (0, 0, 0), (3, 3, 0.2))
    build.key(table, "rotation_euler", {1: (0, 0, 0), 25: (0, 0, 7)})
    hero((1, 0, 0.2))
    game, obj, _ = started(start)
    obj.location = 40, 0, 0.01
    game.step()
    assert place(obj) == pytest.approx((40, 0, 0), abs=STANDING)


def test_it_pushes_a_ball_that_overhangs_it(start):
    floor()
    ball("Ball", (3, 0, 2), 2)
    hero()
    game, obj, character = started(start)
    character.walk = 2, 0, 0
    game.step(180)
    assert place(game.objects["Ball"])[0] > 5
    assert place(obj)[2] == pytest.approx(0, abs=STANDING)
