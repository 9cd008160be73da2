"""Play never writes to the user's data, and bad input gets one clear line and loses nothing."""

import gc
import math
import weakref

import bpy
import numpy as np
import pytest

import build
import playgraph
from oracle import assert_plays_like_blender, user_data
from playgraph.runtime.blend.convert.temporary_ids import sweep
from playgraph.runtime.core.kernels import load_kernels
from random_scene import RandomScene


def busy_scene(scene):
    RandomScene(3).fill(25)
    painted = build.cube("Painted")
    painted.data.materials.append(material := bpy.data.materials.new("Paint"))
    build.key(material, "diffuse_color", {1: (1, 0, 0, 1), 9: (0, 1, 0, 1)})
    scene.world = bpy.data.worlds.new("Sky")
    build.key(scene.world, "color", {1: (0, 0, 0), 9: (1, 1, 1)})
    build.curves_of(scene.world)[0].modifiers.new("NOISE")
    build.key(build.camera().data, "lens", {1: 20, 9: 80})
    bpy.context.view_layer.objects.active = build.skin(
        build.cube("Body"), build.waving_rig(), "Fore"
    )
    bpy.ops.rigidbody.object_add()
    bendy = build.waving_rig("Bendy")  # Blender poses it, and deforms its skin.
    bendy.data.bones["Fore"].bbone_segments = 3
    build.drive(bendy.pose.bones["Upper"], "scale", 0, "1 + frame / 9")
    build.on_bone(build.add("Hat", parent=bendy), "Fore")
    build.skin(build.cube("Coat"), bendy, "Fore")
    build.slow(build.add("Pet"), 0).playgraph.follow.target = scene.objects["Rig"]
    painted["notes"] = {"owners": [{"first": scene.objects["Rig"]}]}
    scene.frame_set(4)
    material.diffuse_color = (0.1, 0.2, 0.3, 1)  # Changed, and not yet keyed.


def play(game, shown):
    for _ in range(3):
        game.step(4)
        game.pick(900, 500)
        game.spawn(game.objects[0]).location.x += 1
        game.objects[1].destroy()
        if shown:
            display = game._runtime.show()
            display.present()
            display.scene.view_layers[0].update()


@pytest.mark.parametrize("shown", [False, True])
def test_play_leaves_the_users_data_as_it_was(scene, shown):
    busy_scene(scene)
    before = user_data()
    with playgraph.Game(scene) as game:
        play(game, shown)
        during = user_data()
        assert all(
            during[key] == value
            for key, value in before.items()
            if key[0] in ("transform", "members", "frame")
        )
        assert game.report == ()
        assert game.objects["Body"].body.dynamic
    assert user_data() == before
    assert not scene.objects["Painted"].is_property_set("playgraph", ghost=False)


def test_saving_during_a_headless_game_saves_nothing_of_it(scene, tmp_path):
    RandomScene(3).fill(25)
    counts = [len(bpy.data.scenes), len(bpy.data.objects), len(bpy.data.meshes)]
    with playgraph.Game(scene) as game:
        assert_plays_like_blender(scene, game, 3)
        game.ray_cast((0, 0, 9), (0, 0, -1))
        build.save(tmp_path / "saved.blend")
        assert_plays_like_blender(scene, game, 3)
    with bpy.data.libraries.load(str(tmp_path / "saved.blend")) as (saved, _):
        assert [len(saved.scenes), len(saved.objects), len(saved.meshes)] == counts


def test_loading_another_file_closes_the_game(scene):
    build.left_to_blender(build.on_bone(build.add("Hand", parent=build.waving_rig()), "Fore"))
    game = playgraph.Game(scene)
    hand = game.objects["Hand"]
    bpy.ops.wm.read_homefile(use_empty=True)
    assert not hand.alive
    for use in (game.step, game.world_matrices, lambda: hand.location, lambda: game.spawn("Hand")):
        with pytest.raises(playgraph.DestroyedError, match="closed"):
            use()
    game.close()


def test_a_closed_game_is_freed(scene):
    busy_scene(scene)
    with playgraph.Game(scene) as game:
        game.objects["Painted"].follow(game.objects["Rig"], bone="Fore")
        game.objects["Rig"].playback().pause()
        play(game, shown=True)
        graph = weakref.ref(game._runtime.graph)
    del game
    gc.collect()
    assert graph() is None


def test_leftovers_are_swept(scene):
    busy_scene(scene)
    before = user_data()
    game = playgraph.Game(scene)
    play(game, shown=True)
    sweep()
    assert user_data() == before
    game.close()


@pytest.mark.parametrize(
    "name", ["location", "rotation_euler", "delta_scale", "matrix_parent_inverse"]
)
def test_a_nan_in_the_file_names_the_object(scene, name):
    obj = build.add("Bröken", parent=build.waving_rig())
    setattr(obj, name, np.full(np.shape(getattr(obj, name)), math.nan).tolist())
    counts = len(bpy.data.objects), len(bpy.data.scenes)
    with pytest.raises(playgraph.InvalidValueError, match=f'^"Bröken" .* {name} is NaN'):
        playgraph.Game(scene)
    assert (len(bpy.data.objects), len(bpy.data.scenes)) == counts


def test_a_nan_key_or_pose_names_the_object(scene):
    keyed = build.add("Keyed")
    build.key(keyed, "location", {1: (0, 0, 0), 5: (1, 1, 1)})
    build.curves_of(keyed)[0].keyframe_points[1].co.y = math.nan
    with pytest.raises(playgraph.InvalidValueError, match=r'"Keyed" .*location\[0\] is not finite'):
        playgraph.Game(scene)
    bpy.data.objects.remove(keyed)
    build.on_bone(build.add("Hand", parent=build.armature("Rig")), "Fore")
    scene.objects["Rig"].pose.bones["Fore"].location.x = math.nan
    with pytest.raises(playgraph.InvalidValueError, match=r'"Rig" .*NaN'):
        playgraph.Game(scene)
    build.left_to_blender(scene.objects["Rig"].pose.bones["Fore"])
    with pytest.raises(playgraph.InvalidValueError, match=r'"Rig" .*NaN'):
        playgraph.Game(scene)
    assert len(bpy.data.scenes) == 1


BAD_CALLS = {
    '"A": location must not be NaN': lambda game, a, b: setattr(a, "location", (0, math.nan, 0)),
    '"A": scale must not be NaN or inf': lambda game, a, b: setattr(a.scale, "x", math.inf),
    '"A": location must be 3 numbers': lambda game, a, b: setattr(a, "location", (1, 2)),
    '"A": scale must be 3 numbers': lambda game, a, b: setattr(a, "scale", "big"),
    '"A": matrix_world must not be NaN': lambda game, a, b: setattr(
        a, "matrix_world", np.full((4, 4), np.nan)
    ),
    '"A": matrix_world must be 4 by 4': lambda game, a, b: setattr(a, "matrix_world", np.eye(3)),
    '"A": rotation_mode must be one of': lambda game, a, b: setattr(a, "rotation_mode", "XXX"),
    'cycle "A" -> "B" -> "A"': lambda game, a, b: a.set_parent(b),
    'cycle "A" -> "A"': lambda game, a, b: a.set_parent(a),
    '"B": slow must be': lambda game, a, b: b.set_parent(a, slow=-1),
    '"B": a parent must be': lambda game, a, b: b.set_parent("A"),
    "direction must have a length": lambda game, a, b: game.ray_cast((0, 0, 0), (0, 0, 0)),
    "finite": lambda game, a, b: game.ray_cast_many([(math.nan, 0, 0)], [(1, 0, 0)]),
    "ticks must be": lambda game, a, b: game.step(-1),
    'has no object "C"': lambda game, a, b: game.spawn("C"),
    "size must be": lambda game, a, b: game.pick(0, 0, a, size=7),
    "pixel must be": lambda game, a, b: game.pick("left", 0, a),
    "must be a playgraph.Controller": lambda game, a, b: game.add_controller(print),
    "rate must be": lambda game, a, b: playgraph.Game(bpy.context.scene, rate=0),
    "needs a bpy.types.Scene": lambda game, a, b: playgraph.Game("Scene"),
    "kernels must be": lambda game, a, b: playgraph.Game(bpy.context.scene, kernels="c"),
    "scripts must be": lambda game, a, b: playgraph.load("x.blend", scripts=True),
    "path must name": lambda game, a, b: playgraph.load(None),
    "No such file": lambda game, a, b: playgraph.load("missing.blend"),
}


@pytest.mark.parametrize("message", BAD_CALLS)
def test_a_bad_call_says_why_and_changes_nothing(scene, message):
    build.cube("B", build.cube("A", location=(1, 2, 3)))
    with playgraph.Game(scene) as game:
        before, a, b = game.world_matrices(), game.objects["A"], game.objects["B"]
        with pytest.raises(playgraph.PlaygraphError, match=message) as caught:
            BAD_CALLS[message](game, a, b)
        assert "\n" not in str(caught.value)
        game.step()
        assert np.array_equal(game.world_matrices(), before)
        assert b.parent is a


def test_the_back_end_can_be_forced(scene, kernels, monkeypatch):
    monkeypatch.setenv("PLAYGRAPH_KERNELS", kernels.name)
    with playgraph.Game(scene) as game:
        assert game.kernels == kernels.name
    assert load_kernels("numpy").name == "numpy"
    monkeypatch.delenv("PLAYGRAPH_KERNELS")
    assert kernels.name == "numpy" or load_kernels().name == "numba"


def test_what_is_kept_from_a_closed_game_leaves_the_file_alone(scene):
    rig = build.armature("Rig")
    build.key(rig, "location", {1: (0, 0, 0), 9: (1, 0, 0)})
    build.push_down(rig)
    with playgraph.Game(scene) as game:
        playback, bones = game.objects["Rig"].playback(), game.objects["Rig"].bones
    playback.seek(5)  # To sample NLA, it would make a scene that nothing removes.
    assert (len(bpy.data.objects), len(bpy.data.scenes)) == (1, 1)
    assert (playback.playing, playback.frame) == (False, 1)
    with pytest.raises(playgraph.DestroyedError, match=r"Rig.*closed"):
        list(bones)  # Its armature may be gone.
