"""The orbit and fly cameras."""

import math
from math import radians

import numpy as np
import pytest
from mathutils import Vector

import build
import playgraph
from oracle import assert_close


@pytest.fixture
def game(scene):
    build.camera(rotation_euler=(math.pi / 2, 0, 0))
    build.key(build.add("Runner"), "location", {1: (0, 0, 0), 25: (60, 0, 0)})
    with playgraph.Game(scene) as game:
        yield game


def eye(game):
    return game.camera.node.world[:3, 3]


@pytest.mark.parametrize(
    ("yaw", "expected"), [(0, (0, 3.42, 9.40)), (45, (6.64, 3.42, 6.64)), (90, (9.40, 3.42, 0))]
)
def test_the_orbit_eye_with_y_up_and_with_z_up(game, yaw, expected):
    playgraph.OrbitCamera(game.camera, yaw=radians(yaw), pitch=radians(20), distance=10, up="Y")
    assert eye(game) == pytest.approx(expected, abs=0.005)
    playgraph.OrbitCamera(game.camera, yaw=radians(yaw), pitch=radians(20), distance=10)
    assert eye(game) == pytest.approx((expected[0], -expected[2], expected[1]), abs=0.005)


@pytest.mark.parametrize("up", ["X", "Y", "Z", (1, -2, 0.5)])
def test_the_target_stays_dead_ahead_and_pitch_stops_short_of_vertical(game, up):
    orbit = playgraph.OrbitCamera(game.camera, (1, 2, 3), distance=7, up=up)
    axis = Vector(np.eye(3)["XYZ".index(up)] if isinstance(up, str) else up)
    for yaw, pitch in np.random.default_rng(0).uniform(-4, 4, (20, 2)):
        orbit.orbit(yaw, pitch)
        view = game.camera.matrix_world.inverted()
        assert_close(view @ Vector((1, 2, 3)), (0, 0, -7))
        upright = view.to_3x3() @ axis
        assert abs(orbit.pitch) < math.pi / 2 and upright.y > 0 and abs(upright.x) < 1e-5


def test_pan_and_zoom(game):
    orbit = playgraph.OrbitCamera(game.camera, distance=10)
    orbit.pan(right=2, up=1)
    orbit.zoom(2)
    assert_close([orbit.target, eye(game)], [(2, 0, 1), (2, -5, 1)])


def test_an_orbit_keeps_up_with_an_object_and_so_does_its_follower(game):
    runner, drone = game.objects["Runner"], game.spawn(game.camera)
    game.add_controller(playgraph.OrbitCamera(game.camera, runner, distance=4))
    drone.follow(game.camera, half_life=0)
    game.step(3)
    assert_close([eye(game), drone.location], [(3, -4, 0)] * 2)
    with pytest.raises(playgraph.InvalidValueError, match='"Runner" -> "Camera" -> "Runner"'):
        runner.follow(game.camera)
    runner.destroy()
    game.step()
    assert_close(eye(game), (3, -4, 0))
    game.camera.destroy()
    game.step()


def test_flying(game):
    fly = playgraph.FlyCamera(game.camera)
    fly.turn(pitch=0.3)
    fly.turn(yaw=math.pi / 2)
    assert_close(game.camera.rotation_euler, (math.pi / 2 + 0.3, 0, math.pi / 2))
    game.camera.rotation_euler.x = math.pi / 2
    fly.move(right=1, up=2, forward=3)
    assert_close(eye(game), (-3, 1, 2))
    game.add_controller(fly)
    fly.velocity = (0, 0, 60)
    game.step(2)
    assert_close(eye(game), (-5, 1, 2))


def test_a_fly_camera_turned_100_000_times_is_still_unit_and_never_locks(game):
    game.camera.rotation_mode = "QUATERNION"
    fly = playgraph.FlyCamera(game.camera, up=None)
    for angles in np.random.default_rng(0).uniform(-1, 1, (100_000, 3)).tolist():
        fly.turn(*angles)
    assert np.linalg.norm(fly.orientation) == pytest.approx(1, abs=1e-12)
    assert_close(game.camera.scale, (1, 1, 1))
    game.camera.rotation_mode = "XYZ"
    game.camera.rotation_euler = (0, math.pi / 2, 0)  # Where Euler angles lose an axis.
    start = game.camera.matrix_world.to_quaternion()
    for axis, turn in zip(np.eye(3)[[1, 0, 2]], np.eye(3) * 0.2, strict=True):
        fly.turn(*turn)
        turned = start.rotation_difference(game.camera.matrix_world.to_quaternion())
        assert_close(np.abs(turned.to_exponential_map()), axis * 0.2)
        fly.turn(*-turn)


@pytest.mark.parametrize(
    "options", [{"up": "W"}, {"up": (0, 0, 0)}, {"distance": -1}, {"yaw": math.nan}, {"target": 3}]
)
def test_bad_settings_name_the_camera_and_leave_it(game, options):
    with pytest.raises(playgraph.InvalidValueError, match=f'"Camera": {next(iter(options))}'):
        playgraph.OrbitCamera(game.camera, **options)
    assert eye(game).tolist() == [0, 0, 0]


def test_an_orbit_overrules_the_cameras_keys(scene):
    build.key(build.camera(), "location", {1: (0, 0, 50), 9: (0, 0, 60)})
    with playgraph.Game(scene) as game:
        game.add_controller(playgraph.OrbitCamera(game.camera))
        game.step(3)
        assert_close(eye(game), (0, -10, 0))
