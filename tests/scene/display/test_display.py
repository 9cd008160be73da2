"""The scene that the viewport shows has what Blender's timeline would."""

import random

import bpy
import pytest

import build
import playgraph
from oracle import assert_close, assert_same_meshes, drawn_vertices, go_to, presented
from playgraph.runtime.scene.display import display_copies
from random_constraints import TYPES, constrain_at_random
from random_scene import RandomScene


@pytest.mark.parametrize("seed", range(4))
def test_every_vertex_is_where_blender_draws_it(scene, seed):
    maker, inner = RandomScene(seed), build.collection("Inner")
    maker.fill(8, inner)
    maker.fill(25, None, [inner])
    with playgraph.Game(scene) as game:
        for _ in range(4):
            go_to(scene, game)
            assert_same_meshes(presented(game), scene)
            game.step(7)


def test_a_hidden_armature_and_deforming_parents_still_deform(scene):
    rig = build.waving_rig()
    build.skin(build.cube("By modifier"), rig, "Fore")
    by_parent = build.skin(build.cube("By parent", rig, parent_type="ARMATURE"), rig, "Upper")
    by_parent.modifiers.clear()
    rig.hide_set(True)
    with playgraph.Game(scene) as game:
        presented(game)
        game.step(12)
        go_to(scene, game)
        assert_same_meshes(presented(game), scene)


@pytest.mark.parametrize("kind", TYPES)
def test_a_rig_in_an_instance_is_shown_as_posed_in_its_collections_space(scene, kind):
    is_real = kind != "CHILD_OF"  # That has no spaces to set, so it needs a crowd.
    rng, kit = random.Random(kind), build.collection("Kit")
    kit.instance_offset = 1, 2, 3
    targets = [build.add("Aim", into=kit, location=(2, 1, 3)), build.add("Far", location=(5, 1, 2))]
    for number in range(6):
        rig = build.waving_rig(f"Rig {number}", into=kit, location=(number, 0, 0))
        skin = build.skin(build.add("Skin", build.sphere_mesh(1), rig, into=kit), rig, "Fore")
        skin.add_rest_position_attribute = is_real
        target = [*((each, "") for each in targets), (rig, "Upper")][number % 3]
        each = constrain_at_random(rng, rig.pose.bones["Fore"], [target], False, kind)
        each.owner_space, each.target_space = "WORLD" if is_real and number < 3 else "POSE", "WORLD"
    instancer = build.instance("Instance", kit, location=(4, 0, 1), scale=(2, 2, 2))
    build.key(instancer, "rotation_euler", {1: (0.8, 0, 0), 9: (0, 1, 2)})
    with playgraph.Game(scene) as game:
        for _ in range(2):
            go_to(scene, game)
            assert_same_meshes(presented(game), scene)
            game.step(7)
        assert (game._runtime.show().counts.real >= 12) == is_real


def test_a_real_armature_that_leaves_its_instance_is_posed_in_the_world(scene):
    rig = build.armature("Rig", into=(kit := build.collection("Kit")))
    build.constrain(rig.pose.bones["Fore"], "LIMIT_LOCATION", use_min_x=True, min_x=1)
    skin = build.skin(build.add("Skin", build.cube_mesh(), rig, into=kit), rig, "Fore")
    skin.add_rest_position_attribute = True  # Which no crowd has.
    instancer = build.instance("Instance", kit, location=(-4, 0, 0))
    with playgraph.Game(scene) as game:
        presented(game)
        game.objects[rig.name].set_parent(None)
        actual = drawn_vertices(presented(game))
    rig.location.x, instancer.location.x = -4, 0
    assert_close(actual, drawn_vertices(scene))


def test_spawned_and_destroyed_objects_come_and_go(scene):
    rig = build.waving_rig()
    build.skin(build.cube("Body", rig), rig, "Fore")
    with playgraph.Game(scene) as game:
        start = drawn_vertices(presented(game))
        game.step(12)
        copy = game.spawn("Rig")
        assert len(drawn_vertices(presented(game))) == 2
        game.objects["Rig"].destroy()
        assert_close(drawn_vertices(presented(game)), start)
        game.step()
        copy.children[0].visible = False
        game.spawn(copy).destroy()
        assert drawn_vertices(presented(game)) == []


def test_the_frame_stands_still_if_an_animated_data_block_has_no_copy(scene, monkeypatch):
    """As it would if a later Blender had a kind of reference that we do not follow."""
    monkeypatch.setattr(display_copies, "FOR_DISPLAY", frozenset())
    build.cube("Crate").data.materials.append(paint := bpy.data.materials.new("Paint"))
    build.key(paint, "metallic", {1: 0, 9: 1})
    scene.frame_set(3)
    with playgraph.Game(scene) as game:
        game.step(15)
        presented(game).view_layers[0].update()
        assert ([line.object for line in game.report], paint.metallic) == (["Paint"], 0.25)
