"""Followers that are set up in Blender and stored in the file."""

import math

import bpy
import pytest
from following import position, stored

import build
import playgraph
from oracle import assert_close


def test_ticking_look_at_is_enough(scene):
    stored(
        build.add("Eye"),
        build.add("Target", location=(-3, 0, 0)),
        position=(False,) * 3,
        look_at=True,
        snap=True,
    )
    with playgraph.Game(scene) as game:
        assert_close(game.objects["Eye"].rotation_euler, (0, 0, math.pi / 2))


@pytest.mark.parametrize("on_bone", [False, True])
def test_one_click_turns_a_slow_parent_into_a_follower_that_moves_alike(
    scene, add_on, kernels, on_bone
):
    rig = build.waving_rig(location=(30, 0, 0), scale=(2, 2, 2))
    build.key(rig, "rotation_euler", {1: (0, 0, 0), 9: (1, 0, 2)})
    child = build.slow(
        build.add(
            "Child", parent=rig, location=(1, 2, 0), rotation_euler=(1, 0, 1), scale=(1, -2, 1)
        ),
        6,
    )
    if on_bone:
        build.on_bone(child, "Fore")
    build.constrain(
        child, "COPY_LOCATION", target=build.add("Lift", location=(0, 0, 3)), use_offset=True
    )
    scene.frame_set(5)

    def path():
        with playgraph.Game(scene, kernels=kernels.name) as game:
            return [(game.objects["Child"].node.world, game.step())[0] for _ in range(30)]

    as_slow_child, placed = path(), child.matrix_world.copy()
    bpy.context.view_layer.objects.active = child
    assert bpy.ops.playgraph.slow_parent_to_follower() == {"FINISHED"}
    assert (child.parent, child.playgraph.follow.target) == (None, rig)
    bpy.context.view_layer.update()
    assert_close(child.matrix_world, placed)
    assert_close(path(), as_slow_child)


def test_a_stored_bad_expression_is_refused_before_play(scene):
    stored(build.add("Cämera"), build.add("Target"), response="EXPRESSION", expression="t^2")
    with pytest.raises(playgraph.InvalidValueError, match=r"\"Cämera\" .* 't\^2': a power is"):
        playgraph.Game(scene)


def test_a_deleted_target_and_a_missing_bone_are_reported(scene):
    stored(build.add("Stray"), bpy.data.objects.new("Deleted", None), half_life=0, offset=(1, 0, 0))
    stored(build.add("Hat"), build.armature("Rig", location=(3, 0, 0)), half_life=0, bone="Head")
    with playgraph.Game(scene) as game:
        game.step()
        problems = {line.object: line.problem for line in game.report}
        assert "not in the scene" in problems["Stray"] and 'no bone "Head"' in problems["Hat"]
        assert [position(game.objects[name])[0] for name in ("Stray", "Hat")] == [0, 3]
