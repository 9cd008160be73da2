"""A ghost stops nothing, but what passes through it touches it."""

import numpy as np
import pytest

import build
from scene.physics.bodies import G, ball, block, crate, floor, ours
from wiring import count, sensor, wire, with_properties


def log_of(obj):
    log = []
    obj.collisionCallbacks.append(lambda other, point, normal: log.append((other, point, normal)))
    return log


@pytest.mark.parametrize("kind", ["STATIC", "RIGID_BODY", "CHARACTER"])
@pytest.mark.parametrize("shape", ["BOX", "CONVEX_HULL", "MESH"])
def test_a_ball_falls_through_it_and_both_are_told_where(begin, kind, shape):
    ours(block("Ghost", (0, 0, -0.5), (9, 9, 0.5)), kind, shape=shape)
    ball("Ball", (7, 3, 1))
    game, _, objects = begin()
    ghost, sphere = objects["Ghost"], objects["Ball"]
    ghost.suspendDynamics(True)
    by_ghost, by_ball = log_of(ghost), log_of(sphere)
    game.step(60)
    assert sphere.worldPosition[:] == pytest.approx((7, 3, 1 - G / 2), abs=0.03)
    (other, point, normal), (back, same, opposite) = by_ball[0], by_ghost[0]
    assert (other, back, len(by_ball)) == (ghost, sphere, len(by_ghost))
    assert point[:] == same[:] == pytest.approx((7, 3, -0.06), abs=0.07)
    assert normal[:] == (-opposite)[:] == pytest.approx((0, 0, -1), abs=1e-2)
    for _, point, normal in by_ball:
        assert point[:] == pytest.approx((7, 3, -0.5), abs=0.7)
        assert normal.length == pytest.approx(1, abs=1e-3)
    assert sphere.collide(ghost) == (False, None)


def test_a_character_walks_through_a_coin_whose_brick_fires_once(begin):
    floor(), ours(block("Player", (0, 0, 1), (0.4, 0.4, 1)), "CHARACTER")
    coin = with_properties(crate("Coin", (2, 0, 0.2), 0.2), n=0)
    wire(coin, (sensor("COLLISION"), count()))
    game, bge, objects = begin()
    objects["Coin"].suspendDynamics(True)
    log = log_of(objects["Coin"])
    bge.constraints.getCharacter(objects["Player"]).walkDirection = 0.05, 0, 0
    game.step(80)
    assert objects["Player"].worldPosition[:] == pytest.approx((4, 0, 1.01), abs=0.02)
    assert (objects["Coin"]["n"], objects["Coin"].sensors[0].positive) == (1, False)
    assert {other.name for other, *_ in log} == {"Player"}
    assert np.abs(np.subtract([point for _, point, _ in log], (2, 0, 0.2))).max() < 0.201


def test_what_sleeps_on_it_falls_and_it_is_solid_again_once_restored(begin):
    floor(), block("Shelf", (0, 0, 3), (1, 1, 0.1)), crate("Crate", (0, 0, 3.6))
    game, _, objects = begin()
    shelf, box = objects["Shelf"], objects["Crate"]
    game.step(200)
    assert game.objects["Crate"].body.sleeping
    shelf.suspendDynamics(True)
    game.step(90)
    assert box.worldPosition.z == pytest.approx(0.5, abs=0.01)
    shelf.restoreDynamics()
    box.worldPosition.z = 4
    game.step(60)
    assert box.worldPosition.z == pytest.approx(3.6, abs=0.01)


def test_it_touches_sensors_but_nothing_static_and_obeys_masks(begin, scene):
    scene.use_gravity = False
    crate("Ghost", (0, 0, 0), 2), crate("Other", (1, 0, 0)), block("Wall", (2, 0, 0), (1, 1, 1))
    crate("Crate", (-2, 0, 0)), crate("Masked", (0, -2, 0))
    ours(block("Zone", (0, 2, 0), (0.5, 0.5, 0.5)), "SENSOR")
    game, _, objects = begin()
    ghost = objects["Ghost"]
    ghost.suspendDynamics(True), objects["Other"].suspendDynamics(True)
    objects["Masked"].collisionMask = 2
    log = log_of(ghost)
    for _ in range(3):
        ghost.worldPosition.z += 0.01
        game.step()
    assert {other.name for other, *_ in log} == {"Crate", "Zone"}
    ghost.suspendPhysics()
    log.clear()
    game.step(2)
    assert not log
    ghost.restorePhysics()
    game.step()
    assert sorted(other.name for other, *_ in log) == ["Crate", "Zone"]
    assert objects["Crate"].worldPosition[:] == (-2, 0, 0)


def test_its_brick_feels_what_is_let_go_inside_it(begin, scene):
    scene.use_gravity = False
    wire(crate("Ghost", (0, 0, 0), 2), (sensor("COLLISION"),)), crate("Crate", (0, 0, 0))
    game, _, objects = begin()
    ghost, box, felt = objects["Ghost"], objects["Crate"], []
    ghost.suspendDynamics(True)
    for change in (box.suspendDynamics, box.restoreDynamics) * 2:
        change()
        for _ in range(4):
            ghost.worldPosition.x += 0.01
            game.step()
        felt.append(ghost.sensors[0].positive)
    assert felt == [False, True] * 2


def test_a_sword_that_is_parented_as_a_ghost_feels_a_foe_and_not_its_bearer(begin, scene):
    scene.use_gravity = False
    crate("Hero", (0, 0, 0)), crate("Foe", (3, 0, 0))
    ours(block("Sword", (1, 0, 0), (0.8, 0.05, 0.05)), "RIGID_BODY")
    game, _, objects = begin()
    objects["Sword"].setParent(objects["Hero"])
    log = log_of(objects["Sword"])
    objects["Hero"].setLinearVelocity((1, 0, 0))
    game.step(60)
    assert {other.name for other, *_ in log} == {"Foe"}
    assert log[0][1][:] == pytest.approx((2.5, 0, 0), abs=0.06)
    assert objects["Foe"].worldPosition[:] == (3, 0, 0)


def test_a_child_is_solid_again_when_its_parent_is_cleared_natively(begin):
    build.add("Hook"), block("Shelf", (0, 0, 0), (1, 1, 0.1)), crate("Crate", (0, 0, 2))
    game, _, objects = begin()
    objects["Shelf"].setParent("Hook")
    game.step()
    game.objects["Shelf"].set_parent(None)
    game.step(60)
    assert objects["Crate"].worldPosition.z == pytest.approx(0.6, abs=0.01)


@pytest.mark.parametrize("speed", [6, 300])
@pytest.mark.parametrize("by", ["velocity", "movement"])
def test_a_body_that_is_set_to_be_one_flies_through_a_wall_and_tells(begin, scene, speed, by):
    scene.use_gravity = False
    block("Wall", (7, 0, 0), (0.05, 2, 2)), crate("Crate", (9, 0, 0))
    ours(block("Bullet", (0, 0, 0), (0.1,) * 3), "DYNAMIC", is_ghost=True)
    game, _, objects = begin()
    log = log_of(bullet := objects["Bullet"])
    bullet.setLinearVelocity((speed * (by == "velocity"), 0, 0))
    for _ in range(600 // speed):
        bullet.applyMovement((speed / 60 * (by == "movement"), 0, 0))
        game.step()
    assert (bullet.worldPosition.x, objects["Crate"].worldPosition.x) == pytest.approx(
        (10, 9), 1e-4
    )
    assert list(dict.fromkeys(other.name for other, *_ in log)) == ["Wall", "Crate"]
