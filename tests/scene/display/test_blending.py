"""Frames that fall between ticks, and the ticks that wall time pays for."""

import math

import numpy as np
import pytest
from mathutils import Matrix

import build
import playgraph
from oracle import assert_close, assert_same_meshes, drawn_meshes, presented
from playgraph.runtime.core.time.accumulator import TickAccumulator


def frame(game, blend, change=lambda: None):
    """The matrices that are drawn that far through one more tick."""
    game._runtime.show().store_previous()
    change()
    game.step()
    return redrawn(game, blend)


def redrawn(game, blend):
    return drawn_meshes(presented(game, blend), lambda each: np.array(each.matrix_world))


@pytest.mark.parametrize("is_real", [False, True])
def test_steady_motion_is_where_blender_has_it_between_ticks(scene, is_real):
    crate = build.cube("Crate", show_name=is_real)
    build.key(crate, "location", {1: (0, 0, 0), 11: (4, 2, 0)})
    build.key(crate, "scale", {1: (1, -1, 1), 11: (3, -1, 2)})
    if is_real:
        build.key(crate, "color", {1: (0, 0, 0, 1), 11: (1, 1, 1, 1)})
    with playgraph.Game(scene, rate=24) as game:
        for tick in range(5):
            frame(game, 0)
            for blend in (0, 0.3, 0.9):
                scene.frame_set(1 + tick, subframe=blend)
                assert_close(redrawn(game, blend), [crate.matrix_world])
                assert_close(drawn_meshes(presented(game, blend), colour), [crate.color])


def colour(instance):
    return instance.object.color[:]


@pytest.mark.parametrize("degrees", [15, 60, 110])
def test_a_fast_spinner_keeps_its_shape(scene, degrees):
    wheel = build.cube("Wheel", scale=(1, 1, -0.1), rotation_euler=(0, 0, 0.3))
    with playgraph.Game(scene) as game:
        turn = game.objects["Wheel"].rotation_euler.rotate_axis
        drawn = frame(game, 0.5, lambda: turn("Z", math.radians(degrees)))
        halfway = Matrix.Rotation(0.3 + math.radians(degrees) / 2, 4, "Z")
        assert_close(drawn, [halfway @ Matrix.Diagonal((*wheel.scale, 1))])


def test_a_skin_and_what_rides_its_bone_stay_together_between_ticks(scene):
    rig = build.armature("Rig")
    build.key(rig.pose.bones["Fore"], "location", {1: (0, 0, 0), 11: (3, 1, 0)})
    build.skin(build.cube("Body", rig), rig, "Fore")
    build.on_bone(build.cube("Sword", rig), "Fore")
    build.cube("Water").modifiers.new("Wave", "WAVE")
    with playgraph.Game(scene, rate=24) as game:
        for tick in range(4):
            frame(game, 0.25)
            scene.frame_set(1 + tick, subframe=0.25)
            assert_same_meshes(presented(game, 0.25), scene)


def test_spawns_teleports_and_flips_are_not_seen_on_their_way(scene):
    build.cube("Crate")
    with playgraph.Game(scene) as game:
        crate = game.objects["Crate"]

        def x_at_half(x):
            return frame(game, 0.5, lambda: setattr(crate.location, "x", x))[0][0, 3]

        assert_close([x_at_half(x) for x in (0.2, 0.4, 50, 100, 150)], (0.1, 0.3, 50, 75, 125))
        assert_close([x_at_half(x) for x in (150, 150, 0)], (150, 150, 0))
        assert_close(frame(game, 0.5, lambda: setattr(crate.scale, "x", -1))[0][0, 0], -1)

        def replace():
            game.spawn(crate).location.x = 0.5
            crate.destroy()

        assert_close(frame(game, 0.5, replace)[0][0, 3], 0.5)


def test_a_pose_that_loops_is_not_seen_unwinding(scene):
    rig = build.armature("Rig")
    rig.pose.bones["Upper"].rotation_mode = "XYZ"
    build.key(rig.pose.bones["Upper"], "rotation_euler", {1: (0, 0, 0), 41: (0, math.tau, 0)})
    build.skin(build.cube("Body", rig), rig, "Upper")
    build.slow(rig, 0).playgraph.animation_start = "LOOP"
    with playgraph.Game(scene, rate=24) as game:
        angles = []
        for _ in range(45):
            frame(game, 0.5)
            corner = drawn_meshes(presented(game, 0.5), lambda e: e.object.data.vertices[0].co[:])
            angles.append(math.atan2(corner[0][1], corner[0][0]))
        assert np.abs(np.diff(np.unwrap(angles))).max() < 2 * math.tau / 40


@pytest.mark.parametrize("frame_rate", [7, 30, 60, 144])
@pytest.mark.parametrize("scale", [0.25, 1, 3])
def test_the_picture_keeps_to_wall_time_at_any_frame_rate(frame_rate, scale):
    accumulator, ticks, wall = TickAccumulator(50), 0, 0.0
    for seconds in np.random.default_rng(0).uniform(0.5, 1.5, 500) / frame_rate:
        ticks, wall = ticks + accumulator.ticks_for(seconds, scale), wall + seconds
        assert ticks - 1 + accumulator.blend == pytest.approx(wall * scale * 50)
        assert 0 <= accumulator.blend < 1


def test_catching_up_is_capped_and_a_pause_owes_nothing():
    accumulator = TickAccumulator(60)
    accumulator.ticks_for(0)
    assert accumulator.ticks_for(3600) == 15
    accumulator.pause()
    assert (accumulator.ticks_for(10), accumulator.blend) == (0, 1)
    accumulator.step(), accumulator.step()
    assert [accumulator.ticks_for(10) for _ in range(2)] == [2, 0]
    accumulator.pause(False)
    assert (accumulator.ticks_for(0.5 / 60), accumulator.blend) == (1, pytest.approx(0.5))
