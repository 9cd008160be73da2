"""The scene that the viewport shows has what Blender's timeline would."""

import bpy
import pytest

import build
import playgraph
from oracle import assert_close, assert_same_meshes, drawn_vertices, go_to, presented
from playgraph.runtime.scene.display import display_copies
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
