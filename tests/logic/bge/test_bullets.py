"""Bricks and collision callbacks hear of what crosses a sensor within a tick."""

import pytest

import build
from scene.physics.bodies import block, ours
from wiring import actuator, count, sensor, series, wire, with_properties


@pytest.fixture(autouse=True)
def space(scene):
    scene.use_gravity = False


def target(name, x, kind):
    obj = ours(block(name, (x, 0, 0), (0.05, 2, 2)), kind, shape="BOX")
    wire(with_properties(obj, n=0), (sensor("COLLISION"), count()))


def test_a_sensors_brick_goes_on_and_off_for_a_fast_body(begin):
    target("Gate", 12, "SENSOR"), ours(block("Bullet", (0, 0, 0), (0.1,) * 3), "DYNAMIC")
    game, _, objects = begin()
    gate, bullet, heard = objects["Gate"], objects["Bullet"], []
    bullet.collisionCallbacks.append(lambda other, point, normal: heard.append((other, point.x)))
    bullet.setLinearVelocity((300, 0, 0))
    assert series(game, 6, lambda: gate.sensors[0].hitObject) == [None] * 3 + [bullet, None, None]
    assert (heard, gate["n"]) == ([(gate, pytest.approx(11.95, abs=1e-3))], 1)


@pytest.mark.parametrize("x", [2, 7, 22])
def test_each_sensor_that_a_motion_brick_shoots_hits_once_and_ends(begin, x):
    target("Foe", x, "STATIC"), build.add("Gun")
    bullet = ours(block("Bullet", (0, 9, 0), (0.1,) * 3), "SENSOR")
    bullet.hide_viewport = True
    flies = sensor("ALWAYS"), actuator("MOTION", location=(5, 0, 0))
    wire(bullet, flies, (sensor("COLLISION"), actuator("EDIT_OBJECT", mode="END")))
    game, bge, objects = begin()
    for _ in range(5):
        bge.logic.getCurrentScene().addObject("Bullet", "Gun")
        game.step(4)
    game.step(9)
    assert (objects["Foe"]["n"], "Bullet" in objects) == (5, False)


@pytest.mark.parametrize("kind", ["SENSOR", "DYNAMIC"])
@pytest.mark.parametrize("ended_by", ["Bullet", "Near"])
def test_a_bullet_that_a_callback_ends_meets_nothing_behind_its_first_hit(begin, kind, ended_by):
    for name, x in ("Near", 21), ("Far", 23):
        ours(block(name, (x, 0, 0), (0.05, 2, 2)), "SENSOR", shape="BOX")
    ours(block("Bullet", (0, 0, 0), (0.1,) * 3), kind)
    game, _, objects = begin()
    bullet, heard = objects["Bullet"], []
    objects[ended_by].collisionCallbacks.append(lambda other: bullet.endObject())
    for name in "Bullet", "Near", "Far":
        objects[name].collisionCallbacks.append(lambda other: heard.append(other.name))
    if kind == "DYNAMIC":
        bullet.setLinearVelocity((300, 0, 0))
    for _ in range(5):
        if kind == "SENSOR":
            bullet.applyMovement((5, 0, 0))
        game.step()
    assert (sorted(heard), bullet.invalid) == (["Bullet", "Near"], True)
