"""The members of an old game's collection instances, which only start where the instance is."""

import math

import bpy
import pytest

import build
from playgraph.runtime.blend import settings


def place(obj):
    return pytest.approx(obj.worldPosition[:], abs=1e-5)


@pytest.fixture(autouse=True)
def _groups(scene):
    inner, outer = build.collection("Inner"), build.collection("Outer")
    build.add("Bulb", into=inner, location=(0, 0, 1))
    post = build.add("Post", build.cube_mesh(), into=outer, location=(1, 0, 0))
    build.instance("Lamp", inner, post, into=outer, location=(0, 0, 2))
    build.instance("Placed", outer, location=(10, 0, 0), rotation_euler=(0, 0, math.pi / 2))
    build.instance("Hidden", outer, hide_viewport=True)


@pytest.mark.parametrize("engine", ["BGE", "UPBGE_03"])
def test_members_are_free_of_their_instance_but_end_with_it(begin_as, engine):
    game, _, objects = begin_as(engine)
    placed, post, lamp, bulb = (objects[name] for name in ("Placed", "Post", "Lamp", "Bulb"))
    assert (post.parent, lamp.parent, bulb.parent, len(placed.children)) == (None, post, None, 0)
    assert list(placed.groupMembers) == [post, lamp] and bulb.groupObject is lamp
    assert post.localPosition[:] == place(post) == (10, 1, 0) and place(bulb) == (10, 1, 3)
    placed.worldPosition.x = 20
    placed.setParent(post)  # The usual way to make the empty go along with a member.
    post.worldPosition.z = 1
    assert place(post) == (10, 1, 1) and place(placed) == (20, 0, 1) and place(bulb) == (10, 1, 3)
    placed.endObject()
    game.step()
    assert post.invalid and lamp.invalid and not game.report


def test_a_spawned_instance_leaves_its_members_where_it_was_added(begin_as):
    game, bge, objects = begin_as()
    scene = bge.logic.getCurrentScene()
    for _ in range(2):  # The template keeps its members.
        added = scene.addObject("Hidden", objects["Placed"], 1)
        added.worldPosition.z = 5
        post, lamp = added.groupMembers
        assert place(post) == (10, 1, 0) and place(lamp.groupMembers[0]) == (10, 1, 3)
        game.step(3)
        assert post.invalid


def test_members_of_a_game_made_here_are_children_and_stay_members(begin):
    *_, objects = begin()
    placed, post = objects["Placed"], objects["Post"]
    assert post.parent is placed
    post.removeParent()
    assert post in placed.groupMembers


def test_an_action_moves_a_member_only_by_what_it_keys(begin_as):
    settings.ensure_registered()
    post = bpy.data.objects["Post"]
    build.key(post, "location", {1: (1, 0, 0), 11: (2, 0, 0)})
    post.playgraph.animation_start = "STOPPED"
    build.key(other := build.add("Other"), "scale", {1: (1, 1, 1), 11: (2, 2, 2)})
    game, bge, objects = begin_as()
    added = bge.logic.getCurrentScene().addObject("Hidden", objects["Placed"])
    posts = objects["Post"], added.groupMembers["Post"]
    game.step(2)
    for each in posts:
        each.playAction(other.animation_data.action.name, 1, 11)
    game.step(40)
    assert [(place(each), each.worldScale.x) for each in posts] == [((10, 1, 0), 2)] * 2
    for each in posts:  # Its keys are now in the world's space, as they were in the old engines.
        each.playAction(post.animation_data.action.name, 1, 11)
    game.step(40)
    assert [place(each) for each in posts] == [(2, 0, 0)] * 2
