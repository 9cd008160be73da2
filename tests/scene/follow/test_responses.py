"""How a follower closes a gap: lag, spring, curve and expression."""

import math

import bpy
import numpy as np
import pytest
from following import EVERYTHING, position, stored

import build
import playgraph
from oracle import assert_close
from playgraph.runtime.blend import settings


def spring_left(frequency, damping):
    def left(t):
        system = np.array(
            [[0, 1], [-((math.tau * frequency) ** 2), -2 * damping * math.tau * frequency]]
        )
        return np.linalg.matrix_power(np.eye(2) + system * t / 2**24, 2**24)[0, 0]

    return left


RESPONSES = {
    "lag": ({"half_life": 0.1}, lambda t: 0.5 ** (t / 0.1)),
    "bouncy": ({"spring": (2, 0.3)}, spring_left(2, 0.3)),
    "critical": ({"spring": (1, 1)}, spring_left(1, 1)),
    "creeping": ({"spring": (3, 4)}, spring_left(3, 4)),
    "written": (
        {"expression": "sin(pi * t)", "duration": 0.5},
        lambda t: 1 - math.sin(math.pi * min(t, 0.5)),
    ),
}


@pytest.mark.parametrize("rate", [30, 60, 240])
@pytest.mark.parametrize("response", RESPONSES)
def test_the_path_to_a_still_target_is_the_same_at_any_rate(scene, kernels, response, rate):
    options, left = RESPONSES[response]
    build.add("Follower")
    build.add("Target", location=(8, 4, 2), rotation_euler=(0, 0, 2), scale=(3, 3, 3))
    with playgraph.Game(scene, rate=rate, kernels=kernels.name) as game:
        follower = game.objects["Follower"]
        follower.follow(game.objects["Target"], **EVERYTHING, **options)
        for _ in range(8):
            closed = 1 - left(game.time)
            for _ in range(2):  # Reading does not advance it.
                assert_close(position(follower), np.array((8, 4, 2)) * closed)
            assert_close(
                (*follower.rotation_euler, follower.scale.x), (0, 0, 2 * closed, 1 + 2 * closed)
            )
            game.step(rate // 10)


@pytest.mark.parametrize(
    "options",
    [
        *({"half_life": half_life} for half_life in (0, 1e-300, 1e30)),
        *({"spring": (f, d)} for f in (0, 1e-30, 29.99, 1e30) for d in (0, 1 + 1e-15, 1e30)),
        {"expression": "t", "duration": 0},
    ],
    ids=str,
)
def test_extreme_settings_stay_finite(pair, options):
    game, follower, target = pair
    follower.follow(target, **EVERYTHING, **options)
    game.step(40)
    assert np.abs(follower.node.world).max() <= 16.0001


def test_a_written_response_to_a_moving_target_is_the_sum_of_its_steps(pair):
    game, follower, target = pair
    target.location = (0, 0, 0)
    follower.follow(target, expression="(t / 0.1) ** 2", duration=0.1)
    steps = np.random.default_rng(0).normal(size=20)
    for tick, step in enumerate(steps):
        target.location.x += step
        game.step()
        closed = np.minimum(1, (np.arange(tick + 1, 0, -1) / 6) ** 2)
        assert_close(position(follower)[0], closed @ steps[: tick + 1])


def test_a_curve_that_the_user_edits(scene, add_on, tmp_path):
    follower = stored(
        build.add("Follower"),
        build.add("Target", location=(10, 0, 0)),
        response="CURVE",
        duration=0.5,
    )
    with pytest.raises(playgraph.InvalidValueError, match=r'"Follower" .* curve: it needs'):
        playgraph.Game(scene)
    bpy.context.view_layer.objects.active = follower
    bpy.ops.playgraph.edit_follow_curve()
    settings.response_curve(follower).keyframe_points.insert(0.4, 1.3)
    with playgraph.load(build.save(tmp_path / "curve.blend")) as game:
        curve = settings.response_curve(bpy.data.objects["Follower"])
        for _ in range(40):
            game.step()
            assert_close(
                position(game.objects["Follower"])[0], 10 * curve.evaluate(game.time / 0.5)
            )
        assert len(bpy.data.scenes) == 1
