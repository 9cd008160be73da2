"""Additive layers, layers on a part of a rig, and blends of actions, against Blender's NLA."""

import bpy
import numpy as np
import pytest

import build
import playgraph
from oracle import assert_close, assert_plays_like_blender
from playgraph.runtime.scene.objects import slot_of
from random_rig import (
    assert_posed_like_blender,
    blender_pose,
    game_pose,
    random_action,
    random_rig,
)


def stack(obj, action, influence=1.0, **values):
    """Put an action on a new NLA track."""
    obj.animation_data_create().action = action
    if hasattr(obj.animation_data, "action_slot"):
        obj.animation_data.action_slot = action.slots[0]
    strip = build.push_down(obj, use_animated_influence=True, **values)
    strip.influence = influence
    strip.keyframe_insert("influence", frame=1)


@pytest.fixture
def rig(scene):
    """With the actions Idle, Walk and Run, of 40, 24 and 12 frames, and none assigned."""
    dice = np.random.default_rng(3)
    rig = random_rig(dice, bones=10)
    for name, length in (("Idle", 40), ("Walk", 24), ("Run", 12)):
        random_action(dice, rig, name, (1, 1 + length // 4, 1 + length // 2, 1 + length))
    rig.animation_data_clear()
    return rig


@pytest.fixture
def game(scene, rig, kernels):
    with playgraph.Game(scene, kernels=kernels.name) as game:
        yield game


@pytest.mark.parametrize("weight", [0.3, 1.0])
def test_an_additive_layer_is_a_strip_set_to_combine(scene, rig, game, weight):
    game.objects["Rig"].play("Walk")
    game.objects["Rig"].play("Idle", layer=1, weight=weight, additive=True)
    stack(rig, bpy.data.actions["Walk"])
    stack(rig, bpy.data.actions["Idle"], weight, blend_type="COMBINE")
    assert_posed_like_blender(scene, game, rig, 40, every=8)


def test_an_additive_layer_adds_to_a_held_pose_and_leaves_nothing(game):
    ours = game.objects["Rig"]
    ours.play("Run")
    game.step(40)
    held = game_pose(ours)
    adding = ours.play("Walk", layer=1, additive=True, weight=0.0)
    assert_close(game_pose(ours), held)
    adding.weight = 1.0
    game.step(5)
    assert np.abs(game_pose(ours) - held).max() > 0.1
    game.step(60)
    assert not adding.playing
    assert_close(game_pose(ours), held)


def test_an_object_takes_additive_layers_too(scene):
    box = build.cube("Box")
    actions = []
    for size in (2, 3):
        build.key(box, "location", {1: (0, 0, 0), 13: (size, 1, 0)})
        build.key(box, "scale", {1: (1, 1, 1), 13: (size, 1, 0.5)})
        actions.append(box.animation_data.action)
        box.animation_data_clear()
    box.location, box.scale = (0, 0, 0), (1, 1, 1)
    with playgraph.Game(scene) as game:
        ours = game.objects["Box"]
        for layer, action in enumerate(actions):
            ours.play(action, layer=layer, additive=layer == 1, weight=1 - 0.4 * layer)
            stack(box, action, 1 - 0.4 * layer, blend_type=("REPLACE", "COMBINE")[layer])
        assert_plays_like_blender(scene, game, 10)
        ours.stop()
        ours.location = 7, 0, 0
        shake = ours.play(actions[0], additive=True)
        game.step(15)
        assert_close(ours.location, (8, 0.5, 0))
        shake.stop()
        assert_close(ours.location, (7, 0, 0))


def test_a_layer_on_a_bone_and_its_children(scene, rig, game):
    top = max(rig.data.bones[1:], key=lambda bone: len(bone.children_recursive) * bool(bone.parent))
    below = {bone.name for bone in (top, *top.children_recursive)}
    assert 1 < len(below) < len(rig.data.bones)
    game.objects["Rig"].play("Walk")
    game.objects["Rig"].play("Idle", layer=1, weight=0.8, bone=top.name)
    rig.animation_data_create().action = part = bpy.data.actions["Idle"].copy()
    stack(rig, part)
    strip = rig.animation_data.nla_tracks[0].strips[0]
    for curve in build.action_curves(part, strip):
        curve.mute = curve.data_path.split('"')[1] not in below
    rig.animation_data_clear()
    stack(rig, bpy.data.actions["Walk"])
    stack(rig, part, 0.8)
    assert_posed_like_blender(scene, game, rig, 40, every=8)


@pytest.mark.parametrize(
    ("value", "shares", "cycle"),
    [
        (-1, {"Idle": 1}, 40),
        (0.5, {"Idle": 1, "Walk": 0.25}, 36),
        (2, {"Walk": 1}, 24),
        (5, {"Walk": 1, "Run": 0.75}, 15),
        (9, {"Run": 1}, 12),
    ],
)
def test_a_blend_plays_its_neighbours_in_step(scene, rig, game, value, shares, cycle):
    blend = game.objects["Rig"].play_blend({"Run": 6, "Idle": 0, "Walk": 2}, value)
    for name, share in shares.items():
        length = np.diff(bpy.data.actions[name].frame_range)[0]
        stack(rig, bpy.data.actions[name], share, scale=cycle / length, repeat=9)
    assert_posed_like_blender(scene, game, rig, 119, every=17)
    assert (blend.mode, blend.value, blend.playing) == ("loop", value, True)


def test_changing_a_blends_value_keeps_its_phase(scene, rig, game):
    ours = game.objects["Rig"]
    blend = ours.play_blend({"Idle": 0, "Walk": 2, "Run": 6}, 2)
    game.step(15)
    assert (blend.action, blend.frame) == ("Walk", pytest.approx(7))
    blend.value = 6
    assert (blend.action, blend.frame) == ("Run", pytest.approx(4))
    game.step(5)
    stack(rig, bpy.data.actions["Run"])
    scene.frame_set(6)
    assert_close(game_pose(ours), blender_pose(rig))


def test_a_crowd_is_mixed_as_each_would_be_alone(scene, rig, kernels):
    def start(game, number):
        character = game.spawn("Rig")
        character.play("Idle", speed=1 + number)
        game.step(1)
        character.play_blend({"Idle": 0, "Walk": 1, "Run": 2}, number / 2, blend_in=0.1 * number)
        character.play("Run", layer=number % 2 + 1, additive=number > 2, weight=0.4, blend_in=0.2)
        character.bones["2"].location = number, 0, 0
        return character

    with playgraph.Game(scene, kernels=kernels.name) as game:
        crowd = [start(game, number) for number in range(5)]
        game.step(3)
        slots = np.array([slot_of(each) for each in crowd])
        together = game._runtime.poses.matrices(slots)
    for number, pose in enumerate(together):
        with playgraph.Game(scene, kernels=kernels.name) as game:
            alone = start(game, number)
            game.step(3 + 4 - number)
            assert_close(game_pose(alone), pose)


def test_a_blend_with_a_single_pose_and_with_keys_that_one_action_lacks(scene):
    rig = build.armature("Rig")
    bone, names = (
        rig.pose.bones["Fore"],
        {"Stand": {1: (2, 2, 2)}, "Walk": {1: (0, 0, 0), 13: (6, 0, 0)}},
    )
    for (name, keys), path in zip(names.items(), ("scale", "location"), strict=True):
        build.key(bone, path, keys)
        rig.animation_data.action.name = name
        rig.animation_data_clear()
    bone.location, bone.scale = (0, 0, 0), (1, 1, 1)
    with playgraph.Game(scene, rate=24) as game:
        game.objects["Rig"].play_blend({"Stand": 0, "Walk": 1}, 0.25)
        game.step(16)  # The walk keeps its own pace.
        assert_close(game.objects["Rig"].bones["Fore"].location, (0.25 * 2, 0, 0))
        assert_close(game.objects["Rig"].bones["Fore"].scale, [1.75] * 3)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda rig: rig.play("Walk", bone="Tail"), '"Rig" has no bone "Tail"'),
        (lambda rig: rig.play("Walk", root_motion="Tail"), '"Rig" has no bone "Tail"'),
        (lambda rig: rig.play("Walk", bone=rig.bones["2"]), '"Rig": give a bone by its name'),
        (lambda rig: rig.play("Walk", slot=["Rig"]), '"Rig": give a slot by its name'),
        (lambda rig: rig.play("Walk", on_marker=3), '"Rig": on_marker must be a function'),
        (lambda rig: rig.play_blend(["Walk"]), '"Rig": actions must be a dictionary'),
        (lambda rig: rig.play_blend({"Walk": 1, "Run": 1}), '"Rig": each .* a different number'),
        (lambda rig: rig.play_blend({"Walk": "1"}), "\"Rig\": the number of 'Walk'"),
        (lambda rig: rig.play_blend({"Fly": 1}), "\"Rig\" cannot play 'Fly'"),
        (lambda rig: rig.play_blend({"Walk": 1}, float("nan")), '"Rig": value must be'),
    ],
)
def test_a_bad_argument_is_named_and_changes_nothing(scene, rig, call, message):
    with playgraph.Game(scene, kernels="numpy") as game:
        playing = game.objects["Rig"].play("Idle")
        with pytest.raises(playgraph.PlaygraphError, match=message):
            call(game.objects["Rig"])
        assert playing.playing


@pytest.mark.filterwarnings("error")
def test_a_read_in_the_first_tick_mixes_only_the_poses_of_characters(scene):
    original = build.waving_rig()
    action = original.animation_data.action
    original.animation_data_clear()
    with playgraph.Game(scene, rate=24, kernels="numpy") as game:
        copies = [game.spawn("Rig") for _ in range(3)]
        for copy in copies:
            copy.play_blend({action: 0})
        game.step()
        assert_close(copies[0].bones["Fore"].location, (0.3, 0.1, 0))
