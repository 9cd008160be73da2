"""Sensors and ghosts feel what passes through them between two ticks."""

import random

import numpy as np
import pytest
from bodies import ball, block, floor, ours, place
from mathutils import Matrix, Vector

import build
from node_trees import Nodes, lattice, points


@pytest.fixture(autouse=True)
def space(scene):
    scene.use_gravity = False


def gate(name, x, kind="SENSOR", **settings):
    """10 cm thick, across the X axis."""
    return ours(block(name, (x, 0, 0), (0.05, 2, 2)), kind, **{"shape": "BOX"} | settings)


def bullet(kind, name="Bullet", at=(0, 0, 0), **settings):
    return ours(block(name, at, (0.1,) * 3), kind, **{"shape": "SPHERE"} | settings)


def log_of(obj):
    log = []
    obj.body.on_collision.append(log.append)
    return log


def names(log):
    return list(dict.fromkeys(each.object.name for each in log))


def fly(game, obj, step, ticks):
    """As a body of its type is made to: by a velocity, or by setting its position."""
    if obj.body.dynamic:
        obj.body.linear_velocity = Vector(step) * 60
    for _ in range(ticks):
        if not obj.alive:
            return
        if not obj.body.dynamic:
            obj.location += Vector(step)
        game.step()


@pytest.mark.parametrize("shape", ["SPHERE", "BOX", "CONVEX_HULL", "MESH"])
@pytest.mark.parametrize("kind", ["RIGID_BODY", "DYNAMIC", "SENSOR", "STATIC"])
@pytest.mark.parametrize("step", [0.45, 5, 40])
def test_every_shot_is_felt_by_both_and_none_that_misses(start, kind, shape, step):
    gate("Gate", 10)
    bullet(kind, shape=shape).hide_viewport = True
    game, chance = start(), random.Random(1)
    by_gate = log_of(game.objects["Gate"])
    for y in [0, 1.5, -2.05, 2.15, -3] * 2:
        shot = game.spawn("Bullet")
        shot.location = chance.uniform(0, 9), y, 0
        by_shot = log_of(shot)
        fly(game, shot, (step, 0, 0), 2 + round(11 / step))
        assert (names(by_shot), len(by_gate)) == (["Gate"] * (abs(y) < 2.1), len(by_shot))
        assert len(by_shot) <= 2
        if abs(y) < 2:
            assert by_shot[0].position[:] == pytest.approx((9.95, y, 0), abs=0.11)
            assert by_shot[0].normal[:] == pytest.approx((-1, 0, 0), abs=0.02)
            assert by_gate[0].normal[:] == pytest.approx((1, 0, 0), abs=0.02)
        game.step()
        assert not game.objects["Gate"].body.collisions
        shot.destroy(), by_gate.clear()


@pytest.mark.parametrize("kind", ["STATIC", "RIGID_BODY", "CHARACTER"])
@pytest.mark.parametrize("shape", ["BOX", "MESH"])
@pytest.mark.parametrize("x", [3, 12])
def test_a_sensor_feels_the_solids_that_it_sweeps_and_moves_none(start, kind, shape, x):
    gate("Wall", x, kind, shape=shape), bullet("SENSOR")
    game = start()
    by_wall, by_bullet = (log_of(game.objects[name]) for name in ("Wall", "Bullet"))
    game.step(3)
    fly(game, game.objects["Bullet"], (5, 0, 0), 5)
    assert [[each.object.name for each in log] for log in (by_wall, by_bullet)] == [
        ["Bullet"],
        ["Wall"],
    ]
    assert place(game.objects["Wall"]) == pytest.approx((x, 0, 0))


@pytest.mark.parametrize("kind", ["RIGID_BODY", "SENSOR"])
def test_it_crosses_several_in_order_and_can_end_at_the_first(start, kind):
    for x in 14, 11, 13, 12:
        gate(f"Gate {x}", x)
    bullet(kind, "Piercing", (0, 1, 0)), bullet(kind, "Plain", (0, -1, 0))
    game = start()
    logs = {x: log_of(game.objects[f"Gate {x}"]) for x in (14, 13, 12, 11)}
    piercing, plain = game.objects["Piercing"], game.objects["Plain"]
    plain.body.on_collision.append(lambda _: plain.destroy())
    fly(game, piercing, (5, 0, 0), 3)
    assert names(piercing.body.collisions) == [f"Gate {x}" for x in (11, 12, 13, 14)]
    fly(game, plain, (5, 0, 0), 4)
    assert [x for x, log in logs.items() if "Plain" in names(log)] == [11]


@pytest.mark.parametrize("bounce", [0, 0.8])
@pytest.mark.parametrize("shape", ["BOX", "MESH"])
def test_a_wall_shields_the_sensor_behind_it_and_not_the_one_before(start, bounce, shape):
    gate("Before", 9.5), gate("Wall", 10, "STATIC", shape=shape, bounce=1), gate("Behind", 10.15)
    bullet("RIGID_BODY", is_fast=True, bounce=bounce).hide_viewport = True
    game = start()
    for x in np.arange(0, 5, 0.35):
        shot = game.spawn("Bullet")
        shot.location.x, log = x, log_of(shot)
        fly(game, shot, (5, 0, 0), 6)
        assert names(log) == ["Before", "Wall"], x
        shot.destroy()


@pytest.mark.parametrize("kind", ["RIGID_BODY", "SENSOR", "STATIC", "CHARACTER"])
def test_a_teleport_sweeps_nothing(start, kind):
    gate("Gate", 10), bullet(kind)
    game = start()
    obj, log = game.objects["Bullet"], log_of(game.objects["Gate"])
    for x, wait in (20, 1), (0, 1), (12, 5), (8, 30), (14, 2), (0, 1):
        obj.location.x = x
        game.step(wait)
    for _ in range(2):  # From a pool to the muzzle, and away.
        obj.location.x = 12
        game.step()
        fly(game, obj, (4, 0, 0), 3)
    obj.location.x = 0
    game.step()
    assert not log


@pytest.mark.parametrize("kind", ["RIGID_BODY", "SENSOR"])
def test_a_spawn_sweeps_nothing_on_its_way_from_the_template(start, kind):
    gate("Gate", 0.4)
    bullet(kind).hide_viewport = True
    game = start()
    game.step()
    log = log_of(shot := game.spawn("Bullet"))
    shot.location.x = 0.8
    game.step()
    fly(game, shot, (5, 0, 0), 3)
    assert not log


def test_a_sensor_that_has_just_been_put_in_the_way_is_crossed(start):
    gate("Gate", -20), bullet("RIGID_BODY")
    game = start()
    log = log_of(game.objects["Gate"])
    game.step()
    game.objects["Gate"].location.x = 3
    fly(game, game.objects["Bullet"], (5, 0, 0), 1)
    assert names(log) == ["Bullet"]


@pytest.mark.parametrize("waits", [0, 1])
def test_a_sensor_that_starts_in_something_feels_it_once(start, waits):
    gate("Wall", 0, "STATIC")
    bullet("SENSOR").hide_viewport = True
    game = start()
    log = log_of(shot := game.spawn("Bullet"))
    game.step(waits)
    fly(game, shot, (5, 0, 0), 3)
    assert [each.object.name for each in log] == ["Wall"]


@pytest.mark.parametrize("kind", ["RIGID_BODY", "SENSOR"])
def test_groups_masks_and_senses_static_count(start, kind):
    for x, name in enumerate(["Felt", "Deaf", "Foreign"]):
        gate(name, 11 + x)
    gate("Wall", 14, "STATIC"), bullet(kind, senses_static=False)
    game = start()
    game.objects["Deaf"].body.mask = game.objects["Foreign"].groups = 2
    obj = game.objects["Bullet"]
    obj.body.mask, log = 1, log_of(obj)
    fly(game, obj, (5, 0, 0), 4)
    assert names(log) == ["Felt"] + ["Wall"] * (kind != "SENSOR")


def test_a_ghost_is_crossed_and_crosses(start):
    gate("Ghost", 12, "RIGID_BODY"), bullet("RIGID_BODY")
    game = start()
    ghost, obj = game.objects["Ghost"], game.objects["Bullet"]
    ghost.body.suspend(ghost=True)
    log = log_of(obj)
    fly(game, obj, (5, 0, 0), 4)
    obj.body.linear_velocity = 0, 0, 0
    fly(game, ghost, (3, 0, 0), 4)
    assert [each.position.x for each in log] == pytest.approx([11.95, 19.9], abs=0.01)


@pytest.mark.parametrize("kind", ["RIGID_BODY", "SENSOR"])
@pytest.mark.parametrize("seed", range(3))
def test_two_that_both_move_touch_if_they_were_ever_in_one_place(start, kind, seed):
    bullet("SENSOR", "One"), bullet(kind, "Other", (0, 0, 9))
    game, chance = start(), np.random.default_rng(seed)
    one, other = game.objects["One"], game.objects["Other"]
    log, hits = log_of(one), 0
    for _ in range(25):
        steps = chance.normal(size=(2, 3)) * chance.choice([0.02, 0.4, 4], (2, 1))
        meeting, miss = chance.uniform(2.1, 3.9), chance.normal(size=3) * 0.15
        one.location, other.location = -steps[0] * meeting, miss - steps[1] * meeting
        if other.body.dynamic:
            other.body.linear_velocity = 0, 0, 0
        game.step(2), log.clear()
        gap, closing = np.subtract(place(other), place(one)), steps[1] - steps[0]
        for _ in range(6):
            if not other.body.dynamic:
                other.location += Vector(steps[1])
            else:
                other.body.linear_velocity = steps[1] * 60
            fly(game, one, steps[0], 1)
        nearest = np.linalg.norm(gap + closing * np.linspace(0, 6, 9999)[:, None], axis=1).min()
        if not 0.17 < nearest < 0.21:  # One that is too slow to be swept can miss a graze.
            assert bool(log) == (nearest < 0.2)
        hits += bool(log)
    assert 5 < hits < 22


def test_bullets_in_file_do_not_touch(start):
    bullet("SENSOR").hide_viewport = True
    game, shots, logs = start(), [], []
    for tick in range(12):
        for shot in shots:
            shot.location.x += 5
        if tick % 2:
            shots.append(game.spawn("Bullet")), logs.append(log_of(shots[-1]))
        game.step()
    assert not any(logs)


def test_a_falling_character_and_a_ball_that_is_not_marked_fast_trip_a_plane(scene, start):
    scene.use_gravity = True
    ours(build.add("Plane", build.grid_mesh(), scale=(90, 9, 1)), "SENSOR")
    for n in range(8):
        ours(block(f"Hero {n}", (n * 3, 0, 60 + n / 7), (0.1, 0.1, 0.1)), "CHARACTER")
        ball(f"Ball {n}", (n * 3, 3, 60 + n / 7), 0.05)
    game = start()
    log = log_of(game.objects["Plane"])
    game.step(240)
    assert len(names(log)) == 16


def test_a_sensor_meets_a_running_character_where_that_is(scene, start):
    scene.use_gravity = True
    floor(), ours(block("Hero", (0, 0, 0.91), (0.3, 0.3, 0.9)), "CHARACTER")
    for name, y in ("Behind", 0.9), ("At", 1.375), ("Ahead", 1.85):
        bullet("SENSOR", name, (-27.5, y, 1))
    game = start()
    hero = game.objects["Hero"]
    hero.body.character.walk, log = (0, 15, 0), log_of(hero)
    for _ in range(8):
        for name in "Behind", "At", "Ahead":
            game.objects[name].location.x += 5
        game.step()
    assert set(names(log)) == {"Floor", "At"}


def test_a_keyed_sensor_sweeps_but_not_across_a_cut(scene, start):
    scene.render.fps = 60
    gate("Crossed", 12, "STATIC"), gate("Skipped", -12, "STATIC")
    build.key(obj := bullet("SENSOR"), "location", {1: (0, 0, 0), 5: (20, 0, 0), 6: (-20, 0, 0)})
    game = start()
    log = log_of(game.objects[obj.name])
    game.step(10)
    assert names(log) == ["Crossed"]


def test_a_body_that_spins_far_from_its_origin_sweeps_nothing(start):
    obj = bullet("RIGID_BODY", shape="BOX", angular_damping=0)
    obj.data.transform(Matrix.Translation((0, 200, 0)))
    ours(block("Ring", (0, 20, 0), (2, 2, 2)), "SENSOR", shape="MESH")
    game = start()
    game.objects["Bullet"].body.angular_velocity = 0, 0, 20
    log = log_of(game.objects["Ring"])
    game.step(30)
    assert not log


@pytest.mark.parametrize("kinds", [("SENSOR", "STATIC"), ("RIGID_BODY", "SENSOR")])
@pytest.mark.parametrize("x", [1, 6, 9, 17])
def test_one_of_very_many_instances_is_crossed(start, kinds, x):
    spots = np.vstack((lattice(200, 0.4) - (0, 0, 0.9), [(x, 0, 0)]))
    nodes = Nodes(rocks := points("Rocks", spots))
    nodes.output(nodes.on_points(nodes.add("MeshIcoSphere", {"Radius": 0.15, "Subdivisions": 2})))
    ours(rocks, kinds[1], shape="MESH"), bullet(kinds[0])
    game = start()
    log = log_of(game.objects["Bullet"])
    game.step()
    assert game.objects["Rocks"].body._record().sub_shapes
    fly(game, game.objects["Bullet"], (10, 0, 0), 3)
    assert [each.position.x for each in log] == pytest.approx([x - 0.15], abs=0.03)


def test_it_is_the_same_in_every_run(start):
    for n in range(5):
        (
            gate(f"Gate {n}", 6 + n),
            bullet(["SENSOR", "RIGID_BODY"][n % 2], f"Shot {n}", (n, n / 4, 0)),
        )
    runs = []
    for _ in range(2):
        game, log = start(), []
        for obj in game.objects:
            obj.body.on_collision.append(
                lambda hit, log=log: log.append((hit.object.name, *hit[1:]))
            )
        for n in list(range(5)) * 3:
            fly(game, game.objects[f"Shot {n}"], (5, 0, 0), 2)
        runs.append(log)
        game.close()
    assert runs[0] == runs[1] and len(runs[0]) >= 50


@pytest.mark.parametrize("kind", ["RIGID_BODY", "STATIC"])
def test_a_shot_that_ends_a_tick_in_a_sensor_is_not_felt_far_beyond_it(start, kind):
    gate("Gate", 15), bullet(kind, at=(0, 1, 0))
    game = start()
    logs = log_of(game.objects["Gate"]), log_of(game.objects["Bullet"])
    game.step()
    fly(game, game.objects["Bullet"], (5, 0, 0), 6)
    for log in logs:
        assert log
        for each in log:
            assert each.position[:] == pytest.approx((15, 1, 0), abs=0.16)
