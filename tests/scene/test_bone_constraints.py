"""The batched constraints of bones, and of objects that read bones, against Blender's own."""

import random

import bpy
import numpy as np
import pytest

from build import (
    add,
    collection,
    constrain,
    instance,
    key,
    left_to_blender,
    on_bone,
    save,
    waving_rig,
)
from oracle import assert_close, assert_plays_like_blender, go_to
from playgraph import Game
from playgraph.runtime.blend.convert import rigs
from playgraph.runtime.core.pose import constraint_step
from playgraph.runtime.scene.library import Library
from playgraph.runtime.scene.objects import entity_of
from random_constraints import TYPES, constrain_at_random, place_at_random
from random_rig import (
    assert_posed_like_blender,
    blender_pose,
    game_pose,
    random_action,
    random_rig,
)


def obstacles(game, obj):
    runtime, entity = game._runtime, entity_of(obj)
    of_pose = runtime.poses.obstacles(entity) if entity.definition.rig else []
    return runtime.constraints.obstacles(entity) + of_pose


def assert_all_batched(game):
    assert not [each for obj in game.objects for each in obstacles(game, obj)]


def aiming_rig(**values):
    """A rig whose "Fore" tracks a moving "Target", and holds a "Sword"."""
    rig, target = waving_rig(**values), add("Target", into=values.get("into"))
    key(target, "location", {1: (4, 1, 2), 11: (-3, 5, 1)})
    constrain(rig.pose.bones["Fore"], "DAMPED_TRACK", target=target, name="Aim")
    on_bone(add("Sword", parent=rig, into=values.get("into")), "Fore")
    return rig


@pytest.mark.parametrize("seed", range(2))
def test_random_stacks_pose_like_blender(scene, kernels, seed, monkeypatch):
    monkeypatch.setattr(rigs, "MOST_BATCHES", 100)
    rng, dice, mirrors = random.Random(seed), np.random.default_rng(seed), seed % 2
    other, rig = random_rig(dice, "Other", 5), random_rig(dice, "Rig", 42)
    random_action(dice, other, "Move", share=0.3)
    child = add("Child", parent=add("Parent"))
    for obj in other, rig, child, child.parent:
        place_at_random(rng, obj, mirrors)
    outside = [(child, ""), (child.parent, ""), *((other, str(bone)) for bone in range(5))]
    for bone, kind in enumerate(TYPES * 3, 6):
        posed, earlier = rig.pose.bones[str(bone)], [(rig, str(each)) for each in range(bone - 4)]
        posed.bone.inherit_scale = "NONE" if bone % 5 == 0 else posed.bone.inherit_scale
        posed.bone.use_inherit_rotation &= bone % 5 != 0  # Or rounding errors would pile up.
        constrain_at_random(rng, posed, earlier[:6] if bone % 3 else outside, mirrors, kind)
        if bone % 4 == 0:
            constrain_at_random(rng, posed, outside if bone % 3 else earlier, mirrors)
    for index, kind in enumerate(TYPES):
        place_at_random(rng, obj := add(f"Object {index}"), mirrors)
        constrain_at_random(rng, obj, [*outside[2:], (rig, "7")], mirrors, kind)
    with Game(scene, 17, kernels=kernels.name) as game:
        assert_all_batched(game)
        assert_posed_like_blender(scene, game, rig, 1)
        assert_plays_like_blender(scene, game, 1)


def test_characters_and_their_bones_are_solved_together(scene, monkeypatch):
    rig = random_rig(np.random.default_rng(0), bones=1)
    target, sizes, solve = add("Target", location=(1, 2, 3)), [], constraint_step.solve
    bpy.ops.object.mode_set(mode="EDIT")
    for name in "Left", "Right":
        rig.data.edit_bones.new(name).tail = 0, 1, 0
    bpy.ops.object.mode_set(mode="OBJECT")
    for name in "Left", "Right":
        constrain(rig.pose.bones[name], "DAMPED_TRACK", target=target)
    on_bone(add("Eye", parent=rig), "Left")
    monkeypatch.setattr(
        constraint_step, "solve", lambda *given: sizes.append(len(given[-1])) or solve(*given)
    )
    with Game(scene, kernels="numpy") as game:
        for x in range(4):
            last = game.spawn("Rig")
            last.location = rig.location = x, 0, 0
        game.step()
        sizes.clear()
        game.step()
        game.objects["Target"].location = target.location = 3, -2, 0
        game.step()
        assert sizes == [2 * 5]
        assert_close(game_pose(last), blender_pose(rig))


def test_a_rig_in_an_instance_reads_its_collections_space(scene):
    group = collection("Group")
    group.instance_offset = 1, 2, 3
    rig = aiming_rig(into=group, location=(0, 1, 0))
    constrain(rig.pose.bones["Fore"], "LIMIT_LOCATION", use_max_z=True, max_z=0.5)
    constrain(add("Shadow", into=group), "COPY_LOCATION", target=rig, subtarget="Fore", head_tail=1)
    for x in 0, 4:
        instance(f"Instance {x}", group, location=(x, 0, 0), rotation_euler=(x, 1, 0))
    with Game(scene, kernels="numpy") as game:
        assert_plays_like_blender(scene, game, 3)
        assert_all_batched(game)


def test_bones_and_objects_hand_on_their_results_in_one_tick(scene):
    first, second = aiming_rig(), waving_rig("Second", location=(2, 0, 0))
    constrain(relay := add("Relay"), "COPY_TRANSFORMS", target=scene.objects["Sword"])
    constrain(second.pose.bones["Upper"], "TRACK_TO", target=relay)
    constrain(add("End"), "COPY_TRANSFORMS", target=second, subtarget="Fore")
    with Game(scene, kernels="numpy") as game:
        assert_plays_like_blender(scene, game, 3)
        assert_all_batched(game)
        for name, value, left in ("influence", 0.5, []), ("mute", True, ["Rig"]):
            game.objects["Rig"].set_value(f'pose.bones["Fore"].constraints["Aim"].{name}', value)
            setattr(first.pose.bones["Fore"].constraints["Aim"], name, value)
            assert_plays_like_blender(scene, game, 1)
            assert [obj.name for obj in game.objects if obstacles(game, obj)] == left


def test_a_bone_that_blender_poses_can_be_a_target(scene):
    rig = waving_rig()
    left_to_blender(rig.pose.bones["Fore"])
    constrain(add("Shadow"), "COPY_TRANSFORMS", target=rig, subtarget="Fore", target_space="LOCAL")
    with Game(scene, kernels="numpy") as game:
        assert_plays_like_blender(scene, game, 3)
        assert not obstacles(game, game.objects["Shadow"])


def test_a_destroyed_rigs_bone_stays_where_it_was(scene):
    leader, rig = waving_rig("Leader", location=(1, 2, 3)), waving_rig()
    for holder in rig.pose.bones["Fore"], add("Shadow"):
        constrain(holder, "COPY_TRANSFORMS", target=leader, subtarget="Fore", head_tail=0.5)
    with Game(scene, kernels="numpy") as game:
        game.step(7)
        go_to(scene, game)
        last = scene.objects["Shadow"].matrix_world.copy()
        game.objects["Leader"].destroy()
        game.step(2)
        for copy in game.objects["Rig"], game.spawn("Rig"):
            assert_close(copy.bones["Fore"].matrix_world, last)
        assert_close(game.spawn("Shadow").matrix_world, last)
        assert_all_batched(game)


def test_a_bendy_bones_curve_is_left_to_blender(scene):
    rig = waving_rig()
    rig.data.bones["Upper"].bbone_segments, rig.pose.bones["Upper"].bbone_curveinx = 4, 1.0
    along = {"target": rig, "subtarget": "Upper", "head_tail": 0.4, "use_bbone_shape": True}
    for holder in rig.pose.bones["Fore"], add("Bead"):
        constrain(holder, "COPY_LOCATION", **along)
    with Game(scene, kernels="numpy") as game:
        assert_plays_like_blender(scene, game, 1)
        assert_posed_like_blender(scene, game, rig, 1)
        assert all("bendy" in obstacles(game, obj)[0] for obj in game.objects)


def test_an_object_between_two_bones_of_one_rig_is_left_to_blender(scene):
    rig, relay = waving_rig(), add("Relay")
    constrain(relay, "COPY_LOCATION", target=rig, subtarget="Upper", head_tail=0.5)
    constrain(rig.pose.bones["Fore"], "DAMPED_TRACK", target=relay)
    with Game(scene, kernels="numpy") as game:
        assert_plays_like_blender(scene, game, 2)
        assert_posed_like_blender(scene, game, rig, 1)
        assert all(obstacles(game, obj) for obj in game.objects)


def test_a_bones_target_can_become_the_child_of_what_reads_another_bone(scene):
    rig = aiming_rig()
    constrain(shadow := add("Shadow"), "COPY_TRANSFORMS", target=rig, subtarget="Upper")
    with Game(scene, kernels="numpy") as game:
        game.objects["Target"].set_parent(game.objects["Shadow"], keep_transform=False)
        scene.objects["Target"].parent = shadow
        assert_plays_like_blender(scene, game, 2)
        assert_all_batched(game)


def test_a_cycle_through_a_bone_plays_while_it_settles(scene):
    rig, target = waving_rig(), add("Target", location=(1, 2, 3))
    constrain(rig.pose.bones["Fore"], "DAMPED_TRACK", target=target)
    constrain(add("Shadow"), "COPY_TRANSFORMS", target=rig, subtarget="Fore")
    with Game(scene, kernels="numpy") as game:
        game.objects["Target"].set_parent(game.objects["Shadow"])
        game.step(12)
        aim = game.objects["Rig"].bones["Fore"].matrix_world
        assert_close(game.objects["Shadow"].matrix_world, aim)


@pytest.mark.parametrize("scale", [(3, 3, 3), (1, 2, 3), (-1, 1, 1)])
def test_copies_share_a_pose_that_does_not_depend_on_their_places(scene, scale):
    rig = random_rig(dice := np.random.default_rng(1), bones=8)
    random_action(dice, rig, "Move")
    local = {"owner_space": "LOCAL", "target_space": "LOCAL"}
    kinds = ("COPY_ROTATION", local), ("DAMPED_TRACK", {}), ("LOCKED_TRACK", {})
    for bone, (kind, spaces) in enumerate(
        (*kinds, ("COPY_TRANSFORMS", {}), ("COPY_LOCATION", {})), 3
    ):
        constrain(rig.pose.bones[bone], kind, target=rig, subtarget="1", influence=0.6, **spaces)
    with Game(scene, kernels="numpy") as game:
        still, moved = game.objects["Rig"], game.spawn("Rig")
        slots = np.array([entity_of(each).slot for each in (still, moved)])
        before = game._runtime.poses.versions(slots)
        assert_posed_like_blender(scene, game, rig, 0)
        for each in moved, rig:
            each.location, each.rotation_euler, each.scale = (4, 5, 6), (1, 2, 3), scale
        after = game._runtime.poses.versions(slots)
        assert list(after == before[0]) == [True, scale == (3, 3, 3)]
        assert_posed_like_blender(scene, game, rig, 2, armature=moved)
        rig.matrix_basis.identity()
        assert_posed_like_blender(scene, game, rig, 0, armature=still)
        assert_all_batched(game)


@pytest.mark.parametrize("count", [rigs.MOST_BATCHES, rigs.MOST_BATCHES + 1])
def test_a_rig_that_takes_many_batches_is_left_to_blender(scene, count):
    rig, target = waving_rig(), add("Target", location=(1, 2, 3))
    for _ in range(count):
        constrain(rig.pose.bones["Fore"], "DAMPED_TRACK", target=target, influence=0.1)
    with Game(scene, kernels="numpy") as game:
        assert_posed_like_blender(scene, game, rig, 1)
        assert bool(obstacles(game, game.objects["Rig"])) == (count > rigs.MOST_BATCHES)


def test_a_librarys_constraints_play_from_its_load_until_it_is_freed(scene, tmp_path):
    constrain(shadow := add("Shadow"), "COPY_TRANSFORMS", target=aiming_rig(), subtarget="Fore")
    file = save(tmp_path / "level.blend")
    scene.frame_set(4)
    expected = shadow.matrix_world.copy()
    bpy.ops.wm.read_homefile(use_empty=True)
    constrain(add("Own"), "LIMIT_LOCATION")
    with Game(bpy.context.scene, 24, kernels="numpy") as game:
        for _ in range(2):
            library = Library(game._runtime, file, "Scene")
            copy = game.spawn("Shadow")
            game.step(3)
            assert_close([copy.matrix_world, game.objects["Shadow"].matrix_world], [expected] * 2)
            assert_all_batched(game)
            library.free()
            game.step()
