"""Root motion: the object moves in place of its root bone, and the picture stays Blender's."""

import math

import bpy
import numpy as np
import pytest

import build
import playgraph
from oracle import assert_close, go_to
from playgraph.runtime.blend import settings


def walker(parent=None, **values):
    """A rig whose Y is up, in centimetres, as imported ones are. Walk goes 2 m in its 1 s."""
    bones = {"Hips": ((0, 100, 0), (0, 120, 0), None), "Head": ((0, 150, 0), (0, 170, 0), "Hips")}
    upright = {"rotation_euler": (math.pi / 2, 0, 0), "scale": (0.01,) * 3}
    rig = build.armature("Rig", bones, **upright | values)
    rig.parent, hips = parent, rig.pose.bones["Hips"]
    for name, keys in {
        "Idle": {1: (0, 0, 0), 25: (0, 0, 0)},
        "Run": {1: (0, 0, 0), 13: (0, 0, 300)},
        "Walk": {1: (0, 0, 0), 9: (5, -8, 40), 25: (0, 0, 200)},
    }.items():
        rig.animation_data_clear()
        build.key(hips, "location", keys)
        rig.animation_data.action.name = name
    return rig


@pytest.mark.parametrize("speed", [1, 2.3])
def test_the_bones_go_where_a_repeating_action_takes_them(scene, kernels, speed):
    rig = walker(rotation_euler=(math.pi / 2, 0, 0.7), location=(3, 1, 0))
    with playgraph.Game(scene, kernels=kernels.name) as game:
        ours = game.objects["Rig"]
        ours.play("Walk", mode="loop", speed=speed, root_motion=True)
        for curve in build.curves_of(rig):
            curve.modifiers.new("CYCLES").mode_after = "REPEAT_OFFSET"
        scene.render.fps_base = 1 / speed
        for _ in range(9):
            game.step(17)
            go_to(scene, game)
            expected = rig.matrix_world @ rig.pose.bones["Head"].matrix
            assert_close(ours.bones["Head"].matrix_world, expected)
            assert_close(ours.bones["Hips"].location.xz, (0, 0))
            assert ours.location.z == pytest.approx(0, abs=1e-6)


def travelled(game, obj, ticks):
    before = obj.matrix_world.translation.copy()
    game.step(ticks)
    return -(obj.matrix_world.translation - before).y


def test_keys_on_the_armature_itself_do_not_hold_it_in_place(scene):
    build.key(walker(), "location", {1: (0, 0, 0), 25: (0, 0, 0)})
    with playgraph.Game(scene) as game:
        game.objects["Rig"].play("Walk", root_motion=True)
        assert travelled(game, game.objects["Rig"], 60) == pytest.approx(2, abs=1e-5)


@pytest.mark.parametrize("name", ["Rig", "Body"])
def test_a_character_that_starts_with_no_size_walks_once_it_has_grown(scene, name):
    walker(build.add("Body"))
    with playgraph.Game(scene) as game:
        ours, growing = game.objects["Rig"], game.objects[name]
        size, growing.scale = growing.scale.copy(), (0, 0, 0)
        ours.play("Walk", root_motion=np.True_)
        growing.scale = size
        assert travelled(game, ours, 60) == pytest.approx(2, abs=1e-5)


def test_weights_blends_and_blending_in(scene):
    walker()
    with playgraph.Game(scene) as game:
        ours = game.objects["Rig"]
        ours.play("Walk", root_motion="Hips")
        assert travelled(game, ours, 90) == pytest.approx(2, abs=1e-5)  # And stays there.
        blend = ours.play_blend({"Idle": 0, "Walk": 2, "Run": 6}, 4, root_motion=True)
        assert travelled(game, ours, 45) == pytest.approx(2.5, abs=1e-5)  # One cycle of 0.75 s.
        blend.value = 6
        assert travelled(game, ours, 30) == pytest.approx(3, abs=1e-5)
        over = ours.play("Idle", layer=1, weight=0.5, mode="loop")
        assert travelled(game, ours, 30) == pytest.approx(1.5, abs=1e-5)
        over.stop()
        game.step()
        ours.play("Idle", blend_in=0.5)
        assert travelled(game, ours, 60) == pytest.approx(1.5, abs=0.06)
        assert travelled(game, ours, 5) == 0


@pytest.mark.parametrize("kind", ["CHARACTER", "DYNAMIC"])
def test_it_drives_the_body_above_it_until_a_wall(scene, kind):
    pytest.importorskip("rapier3d")
    settings.ensure_registered()
    build.cube("Floor", location=(0, 0, -1), scale=(20, 20, 1))
    build.cube("Wall", location=(0, -9, 2), scale=(5, 1, 2))
    body = build.cube("Body", location=(0, 0, 1.01))
    body.playgraph.physics.type, body.playgraph.physics.friction = kind, 0
    walker(body)
    bpy.data.objects["Rig"].playgraph.animation_start = "STOPPED"
    with playgraph.Game(scene) as game:
        ours, rig = game.objects["Body"], game.objects["Rig"]
        game.step(20)
        running = rig.play("Run", mode="loop", root_motion=True)
        assert travelled(game, ours, 30) == pytest.approx(3, abs=0.02)
        running.pause()
        assert travelled(game, ours, 30) == pytest.approx(0, abs=1e-3)
        running.resume()
        assert travelled(game, ours, 120) == pytest.approx(4, abs=0.03)
        assert np.allclose(rig.location, 0)
        assert ours.location.z == pytest.approx(1, abs=0.02)


@pytest.mark.parametrize("kind", ["CHARACTER", "DYNAMIC"])
def test_a_suspended_body_is_not_left_behind(scene, kind):
    pytest.importorskip("rapier3d")
    settings.ensure_registered()
    body = build.cube("Body")
    body.playgraph.physics.type = kind
    walker(body)
    with playgraph.Game(scene) as game:
        ours, rig = game.objects["Body"], game.objects["Rig"]
        rig.play("Run", mode="loop", root_motion=True)
        game.step(5)
        ours.body.suspend()
        assert travelled(game, ours, 30) == pytest.approx(3, abs=1e-4)
        ours.body.restore()
        assert travelled(game, ours, 30) == pytest.approx(3, abs=0.02)
        assert np.allclose(rig.location, 0)
