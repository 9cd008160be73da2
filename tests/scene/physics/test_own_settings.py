"""Settings that Blender's rigid bodies lack: a gravity factor, a radius, what a sensor feels."""

import pytest
from bodies import G, block, floor, ours


@pytest.mark.parametrize("kind", ["DYNAMIC", "CHARACTER"])
def test_a_gravity_factor_multiplies_the_scenes_until_it_has_its_own(start, kind):
    ours(block("Heavy", (0, 0, 99), (1, 1, 1)), kind, gravity_factor=3)
    game = start()
    body = game.objects["Heavy"].body
    game.step(30)
    assert body.linear_velocity.z == pytest.approx(-1.5 * G, rel=0.02)
    before, body.gravity = body.linear_velocity.z, (0, 0, -2)
    body.friction = 0.1  # Which tunes it again.
    game.step(30)
    assert body.linear_velocity.z - before == pytest.approx(-1, abs=0.25)


def test_a_sphere_with_a_radius_is_round_the_origin_and_scaled(start):
    floor()
    ball = ours(block("Ball", (0, 0, 3), (2, 2, 2)), "DYNAMIC", shape="SPHERE", radius=0.25)
    for vertex in ball.data.vertices:
        vertex.co.z += 5
    game = start()
    game.step(120)
    assert game.objects["Ball"].location.z == pytest.approx(0.5, abs=0.01)


@pytest.mark.parametrize("senses_static", [False, True])
def test_a_sensor_can_ignore_what_is_static(start, senses_static):
    floor()
    ours(block("Zone", (0, 0, 0), (2, 2, 2)), "SENSOR", senses_static=senses_static)
    ours(block("Crate", (0, 0, 0.5), (0.5, 0.5, 0.5)), "DYNAMIC")
    game = start()
    game.step(2)
    felt = {hit.object.name for hit in game.objects["Zone"].body.collisions}
    assert felt == {"Crate", *["Floor"] * senses_static}
