"""Poses from our kernels, against Blender's on seeded random rigs."""

import gc
import os
import weakref

import bpy
import numpy as np
import pytest

import build
import playgraph
from oracle import (
    assert_close,
    assert_plays_like_blender,
    assert_rays_match,
    assert_same_meshes,
    go_to,
    presented,
)
from playgraph.runtime.core.animation.playback import clip_of
from playgraph.runtime.core.pose.poser import Poser
from playgraph.runtime.scene.library import Library
from playgraph.runtime.scene.objects import entity_of
from random_rig import (
    assert_posed_like_blender,
    blender_pose,
    game_pose,
    random_action,
    random_rig,
)

SEEDS = range(4 * int(os.environ.get("PLAYGRAPH_HUNT", "1")))


def obstacles(game, obj):
    return game._runtime.poses.obstacles(entity_of(obj))


@pytest.fixture
def posed(monkeypatch):
    """The number of characters in each batch that is posed."""
    counts, pose = [], Poser.pose
    monkeypatch.setattr(
        Poser, "pose", lambda self, rows, *rest: counts.append(len(rows)) or pose(self, rows, *rest)
    )
    return counts


@pytest.mark.parametrize("seed", SEEDS)
def test_every_way_of_inheriting(scene, kernels, seed):
    dice = np.random.default_rng(seed)
    rig = random_rig(dice, bones=16, location=(1, 2, 3), scale=(1, 0.5, -2))
    random_action(dice, rig, "Move", share=0.7)
    for bone in ("3", "7", "11", "15", "Missing"):
        build.on_bone(build.add(f"On {bone}", parent=rig, location=dice.normal(size=3)), bone)
    with playgraph.Game(scene, rate=17, kernels=kernels.name) as game:
        assert obstacles(game, game.objects["Rig"]) == []
        assert_plays_like_blender(scene, game, 4)
        assert_posed_like_blender(scene, game, rig, 16, every=2)


def reshape_curves(dice, rig):
    """Give each curve keys at its own frames, its own interpolations, handles and modifiers."""
    kinds = "BEZIER", "BEZIER", "BEZIER", "LINEAR", "CONSTANT", "BOUNCE"
    for curve in build.curves_of(rig):
        for point in curve.keyframe_points:
            point.co.x += dice.choice([0, 0, 1, 0.37])
            point.interpolation = dice.choice(kinds[: dice.integers(3, 7)])
        curve.auto_smoothing = dice.choice(["NONE", "CONT_ACCEL"])
        curve.update()
        if dice.random() < 0.3:
            point = curve.keyframe_points[1]
            point.handle_left_type = point.handle_right_type = "FREE"
            point.handle_right = point.co.x + dice.uniform(0, 9), point.co.y + 0.3
        if (extra := dice.random()) < 0.2:
            curve.modifiers.new("CYCLES" if extra < 0.15 else "NOISE")
        curve.extrapolation = "LINEAR" if extra > 0.9 else "CONSTANT"


@pytest.mark.parametrize("seed", SEEDS)
def test_every_kind_of_curve(scene, kernels, seed):
    dice = np.random.default_rng(seed)
    rig = random_rig(dice, bones=5, plain=True)
    random_action(dice, rig, "Move", frames=(3, 6, 11, 14))
    reshape_curves(dice, rig)
    for rate in (29, 24.0001):  # The second comes within Blender's snapping distance of keys.
        with playgraph.Game(scene, rate=rate, kernels=kernels.name) as game:
            assert_posed_like_blender(scene, game, rig, 22)


def test_rest_position(scene):
    rig = build.waving_rig()
    build.on_bone(build.cube("Hat", rig), "Fore")
    rig.data.pose_position = "REST"
    with playgraph.Game(scene) as game:
        assert_plays_like_blender(scene, game, 3)
        assert_posed_like_blender(scene, game, rig, 3)


def test_a_crowd_with_two_layers_is_blenders_nla(scene, kernels, posed):
    dice = np.random.default_rng(5)
    rig = random_rig(dice, "Template")
    build.on_bone(build.add("Hat", parent=rig), "9")
    walk, wave = (random_action(dice, rig, name) for name in ("Walk", "Wave"))
    rig.animation_data.action = None
    placed, speeds = [], (0.5, 1.0, 1.3, 2.0)
    for speed in speeds:
        placed.append(rig.copy())
        scene.collection.objects.link(placed[-1])
        for action, weight in ((walk, 1.0), (wave, 0.4)):
            placed[-1].animation_data.action = action
            strip = build.push_down(placed[-1], scale=1 / speed, use_animated_influence=True)
            strip.influence = weight
            strip.keyframe_insert("influence", frame=1)
    rig.hide_viewport = bpy.data.objects["Hat"].hide_viewport = True
    with playgraph.Game(scene, kernels=kernels.name) as game:
        crowd = [game.spawn("Template") for _ in speeds]
        for character, speed in zip(crowd, speeds, strict=True):
            character.play("Walk", speed=speed)
            character.play("Wave", speed=speed, layer=1, weight=0.4)
        for _ in range(5):
            game.step(3)
            posed.clear()
            game.step()
            assert posed == [len(crowd)]
            go_to(scene, game)
            for character, copy in zip(crowd, placed, strict=True):
                assert_close(game_pose(character), blender_pose(copy))
                assert obstacles(game, character) == []


def test_only_what_is_read_is_posed(scene, posed):
    build.waving_rig()
    with playgraph.Game(scene) as game:
        crowd = [game.spawn("Rig") for _ in range(5)]
        for number, character in enumerate(crowd):
            character.play(speed=1 + number, mode="loop")
        game.step(3)
        assert posed == []
        for expected in ([1, 1, 1], [3], [3]):  # Once they are known, they are posed together.
            game.step()
            posed.clear()
            assert len({each.bones["Fore"].matrix.translation.x for each in crowd[:3]}) == 3
            assert posed == expected


def test_instances_share_a_pose_until_one_is_changed(scene, posed):
    members = build.collection("Members")
    rig = build.waving_rig(into=members)
    build.on_bone(build.add("Hat", parent=rig, into=members), "Fore")
    for number in range(4):
        build.instance(f"Instance {number}", members, location=(number, 0, 0))
    with playgraph.Game(scene) as game:
        assert_plays_like_blender(scene, game, 3)
        assert set(posed) == {1}
        first, second, *_ = (each for each in game.objects if each.name == "Rig")
        before = game_pose(second)
        first.bones["Upper"].scale = 2, 2, 2
        assert np.array_equal(game_pose(second), before)
        assert_close(first.bones["Upper"].matrix.to_scale(), (2, 2, 2))


def test_a_rig_changes_paths_and_its_children_follow(scene):
    rig = build.waving_rig()
    action = rig.animation_data.action
    build.push_down(rig)
    build.on_bone(build.cube("Hat", rig), "Fore")
    with playgraph.Game(scene) as game:
        ours = game.objects["Rig"]
        assert obstacles(game, ours) == [
            "its own animation is in NLA strips, and logic has not taken it over"
        ]
        assert_plays_like_blender(scene, game, 2)
        ours.play(action.name).seek(ours.playback().frame + 2 * 24 / 60)
        assert obstacles(game, ours) == []
        assert_plays_like_blender(scene, game, 2)
        ours.set_value('data.bones["Fore"].use_inherit_rotation', False)
        rig.data.bones["Fore"].use_inherit_rotation = False
        assert obstacles(game, ours) == ['the use inherit rotation of the bone "Fore" is animated']
        assert_plays_like_blender(scene, game, 2)
        assert_posed_like_blender(scene, game, rig, 2)


@pytest.mark.parametrize("count", [1, 4])
def test_numpy_leaves_the_ik_of_a_few_placed_rigs_to_blender(scene, kernels, count):
    rig = build.waving_rig()
    build.constrain(rig.pose.bones["Fore"], "IK", target=build.add("Goal", location=(1, 1, 1)))
    for _ in range(count - 1):
        scene.collection.objects.link(rig.copy())
    with playgraph.Game(scene, kernels=kernels.name) as game:
        game.objects["Rig"].playback()
        assert bool(obstacles(game, game.objects["Rig"])) == (
            kernels.name == "numpy" and count == 1
        )
        assert_posed_like_blender(scene, game, rig, 2)
        assert obstacles(game, game.spawn("Rig")) == []


def test_a_driven_bone_is_left_to_blender(scene):
    rig = build.waving_rig()
    build.drive(rig.pose.bones["Fore"], "scale", 1, "1 + frame / 10")
    with playgraph.Game(scene) as game:
        assert obstacles(game, game.objects["Rig"]) == ['the scale of the bone "Fore" has a driver']
        assert_posed_like_blender(scene, game, rig, 4)


def test_no_stages_are_planned_for_a_rig_that_blender_poses(scene, monkeypatch):
    rig = build.left_to_blender(build.waving_rig().pose.bones["Fore"]).id_data
    planned = []
    monkeypatch.setattr(Poser, "_chain", lambda self, levels: planned.append(levels) or [])
    with playgraph.Game(scene) as game:
        game.objects["Rig"].play(mode="timeline")
        assert_posed_like_blender(scene, game, rig, 2)
    assert not planned


def test_an_armature_with_no_bones(scene, kernels):
    build.add("Empty Rig", bpy.data.armatures.new("Nothing"))
    build.on_bone(build.cube("Hat", bpy.data.objects["Empty Rig"]), "Gone")
    with playgraph.Game(scene, kernels=kernels.name) as game:
        game.objects["Empty Rig"].set_value("color", (1, 0, 0, 1))
        assert_plays_like_blender(scene, game, 2)
        assert game._runtime.poses.matrices(np.array([0])).shape == (1, 0, 4, 4)


@pytest.mark.parametrize("was_read", [False, True])
def test_a_new_rotation_mode_does_not_depend_on_what_blender_evaluated_before(scene, was_read):
    rig = build.left_to_blender(build.waving_rig().pose.bones["Fore"]).id_data
    scene.frame_set(1)
    with playgraph.Game(scene) as game:
        for _ in range(2):  # The second has the first one's proxy.
            copy = game.spawn("Rig")
            copy.play()
            for _ in range(9):
                game.step()
                if was_read:
                    game_pose(copy)
            assert copy.bones["Upper"].matrix.to_euler().x > 2
            copy.set_value('pose.bones["Upper"].rotation_mode', "XYZ")
            assert_close(copy.bones["Upper"].matrix, rig.data.bones["Upper"].matrix_local)
            copy.destroy()


def test_a_rig_in_edit_mode_is_left_to_blender_with_its_skins(scene):
    rig = build.waving_rig()
    build.on_bone(build.add("Hat", parent=rig), "Fore")
    for number in range(3):
        build.skin(build.cube("Body", rig, location=(0, 5 * number, 0)), rig, "Fore")
    rig.pose.bones["Fore"].scale = 2, 2, 2
    bpy.ops.object.mode_set(mode="EDIT")
    with playgraph.Game(scene) as game:
        assert obstacles(game, game.objects["Rig"]) == ["it is in edit mode"]
        assert_plays_like_blender(scene, game, 9)
        assert assert_rays_match(scene, game, [(0.3, 0.1, 9)], [(0, 0, -1)]) == 1
        assert_same_meshes(presented(game), scene)


def test_the_tracks_of_a_freed_library_are_let_go(scene, tmp_path):
    build.waving_rig()
    file = build.save(tmp_path / "actions.blend")
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    rig = build.waving_rig()
    with playgraph.Game(bpy.context.scene) as game:
        library, copy = Library(game._runtime, file, "Action"), game.spawn("Rig")
        (action,) = (each for each in bpy.data.actions if each.library)
        track = weakref.ref(clip_of(copy.play(action)).pose)
        game_pose(game.objects["Rig"])
        library.free()
        gc.collect()
        assert track() is None
        assert_posed_like_blender(bpy.context.scene, game, rig, 3)
