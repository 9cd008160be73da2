"""Motion against what mechanics says, and against Blender's own simulation."""

import math

import bpy
import numpy as np
import pytest
from bodies import G, ball, block, constraint, crate, floor, ours, place, rigid


@pytest.mark.parametrize("rate", [30, 60, 240])
def test_free_fall(scene, start, rate, kernels):
    scene.gravity = 1, 0, -4
    crate("Crate", (0, 0, 100))
    game = start(rate=rate, kernels=kernels.name)
    game.step(2 * rate)
    obj = game.objects["Crate"]
    assert obj.body.linear_velocity[:] == pytest.approx((2, 0, -8), rel=1e-4)
    # Each of 240 substeps a second moves at the speed of its end.
    assert place(obj) - (0, 0, 100) == pytest.approx((2, 0, -8), rel=3e-3)
    assert game.report == ()


def test_damping_and_the_worlds_settings_are_blenders(scene, start):
    falling = crate("Crate", (0, 0, 0), linear_damping=0.6)
    world = scene.rigidbody_world
    world.time_scale, world.effector_weights.gravity = 0.5, 0.5
    world.effector_weights.all = 0.5
    game = start()
    game.step(120)
    for frame in range(1, 50):
        scene.frame_set(frame)
    assert place(game.objects["Crate"])[2] == pytest.approx(falling.matrix_world[2][3], rel=0.01)


@pytest.mark.parametrize(("ground", "product"), [(None, 0.8), (0.5, 0.4)])
def test_a_bounce_keeps_its_share_of_the_speed(start, ground, product):
    floor() if ground is None else rigid(floor(), "PASSIVE", restitution=ground)
    ball("Ball", (0, 0, 5.5), restitution=0.8)
    game, heights = start(), []
    for _ in range(150):
        game.step()
        heights.append(place(game.objects["Ball"])[2] - 0.5)
    assert max(heights[65:]) == pytest.approx(5 * product**2, rel=0.05)


@pytest.mark.parametrize("friction", [0.0, 0.3, 0.7])
def test_a_slide_on_a_slope(start, friction):
    angle = math.radians(30)
    normal = np.array([math.sin(angle), 0, math.cos(angle)])
    block("Slope", -normal, (50, 50, 1), rotation_euler=(0, angle, 0))
    crate("Crate", normal * 0.5, friction=friction).rotation_euler.y = angle
    game = start()
    game.step(120)
    acceleration = max(0, G * (math.sin(angle) - friction * math.cos(angle)))
    travelled = np.linalg.norm(place(game.objects["Crate"]) - normal * 0.5)
    assert travelled == pytest.approx(acceleration * 2, rel=0.01, abs=0.01)


@pytest.mark.parametrize("kind", ["POINT", "HINGE", "logic"])
def test_a_pendulum_has_its_period(start, kind):
    length, swing, radius = 2.0, 0.2, 0.1
    bob = ball("Bob", (length * math.sin(swing), 0, -length * math.cos(swing)), radius)
    if kind != "logic":
        constraint(
            kind, crate("Hook", (0, 5, 0), type="PASSIVE"), bob, rotation=(math.pi / 2, 0, 0)
        )
    game, xs = start(), []
    if kind == "logic":
        game.add_joint("HINGE", "Bob", pivot=(0, 0, 0), axis=(0, 1, 0))
    for _ in range(900):
        game.step()
        xs.append(place(game.objects["Bob"])[0])
        assert np.linalg.norm(place(game.objects["Bob"])) == pytest.approx(length, abs=2e-3)
    xs = np.array(xs)
    (before,) = np.nonzero((xs[:-1] > 0) & (xs[1:] <= 0))
    crossings = before + xs[before] / (xs[before] - xs[before + 1])
    period = math.tau * math.sqrt((length + 0.4 * radius**2 / length) / G) * (1 + swing**2 / 16)
    assert np.diff(crossings).mean() / 60 == pytest.approx(period, rel=2e-3)
    assert xs[-200:].max() == pytest.approx(length * math.sin(swing), rel=0.05)


def test_a_stack_stands_for_ten_thousand_ticks(start):
    floor()
    for level in range(10):
        crate(f"Crate {level}", (0, 0, level + 0.5))
    game = start()
    game.step(10_000)
    for level in range(10):
        obj = game.objects[f"Crate {level}"]
        assert place(obj) == pytest.approx((0, 0, level + 0.5), abs=0.03)
        assert obj.body.sleeping


@pytest.mark.parametrize("wall", ["plain", "BOX", "moving", "dynamic"])
@pytest.mark.parametrize("speed", [30, 250, 1000])
def test_a_bullet_does_not_pass_through_a_thin_wall(scene, start, wall, speed):
    scene.use_gravity = False
    thin = block("Wall", (20.013, 0, 0), (0.005, 5, 5))
    if wall != "plain":
        rigid(thin, "ACTIVE" if wall == "dynamic" else "PASSIVE", collision_shape="BOX", mass=1e4)
    ball("Bullet", (0, 0.3, 0.1), 0.02, mass=0.01)
    game = start()
    game.objects["Bullet"].body.linear_velocity = speed, 0, 0
    for _ in range(60):
        game.objects["Wall"].location.y += 0.001 * (wall == "moving")
        game.step()
    assert place(game.objects["Bullet"])[0] < place(game.objects["Wall"])[0]


def test_forces_impulses_and_torques(scene, start):
    scene.use_gravity = False
    crate("Crate", (0, 0, 0), mass=6).rotation_euler.z = math.pi / 2
    game = start()
    body = game.objects["Crate"].body
    body.apply_force((360, 0, 0), local=True)
    game.step(3)
    assert body.linear_velocity[:] == pytest.approx((0, 1, 0), abs=1e-5)
    assert body.local_linear_velocity[:] == pytest.approx((1, 0, 0), abs=1e-5)
    body.apply_torque((0, 0, 60))  # Its inertia is 1.
    game.step(2)
    assert body.angular_velocity[:] == pytest.approx((0, 0, 1), abs=1e-4)
    game.objects["Crate"].location = 10, 0, 0
    body.linear_velocity.y = body.angular_velocity.z = 0
    body.mass = 12
    body.apply_impulse((0, 0, 6), (10.5, 0, 0))
    assert body.linear_velocity[:] == pytest.approx((0, 0, 0.5), abs=1e-4)
    assert body.angular_velocity[:] == pytest.approx((0, -1.5, 0), abs=1e-3)
    assert body.velocity_at((11, 0, 0)).z == pytest.approx(2, abs=1e-3)


def test_locked_axes_and_a_body_that_does_not_turn(start):
    floor()
    ours(block("Upright", (0, 0, 2), (0.5,) * 3, rotation_euler=(0.5, 0.2, 7)), "DYNAMIC")
    crate("Flat", (5, 0, 2)).playgraph.physics.lock_location = False, True, False
    game = start()
    for name in ("Upright", "Flat"):
        game.objects[name].body.apply_impulse((1, 1, 0), (0, 0, 9))
    game.step(120)
    assert (
        game.objects["Upright"].rotation_euler[:] == bpy.data.objects["Upright"].rotation_euler[:]
    )
    assert place(game.objects["Upright"])[2] < 1
    assert place(game.objects["Flat"])[1] == 0


def test_repeated_runs_give_identical_traces(start):
    floor()
    random = np.random.default_rng(7)
    for number in range(40):
        (crate, ball)[number % 2](f"Body {number}", random.uniform((-1, -1, 1), (1, 1, 30)))

    def trace():
        game = start()
        for tick in range(200):
            if tick % 20 == 0:
                game.spawn("Body 0").location = 0, 0, 9
                game.objects[f"Body {tick // 20 + 1}"].destroy()
            game.step()
            yield game.world_matrices().tobytes()

    assert list(trace()) == list(trace())
