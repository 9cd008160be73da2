"""The members of an old game's collection instances, which only start where the instance is."""

import math

import pytest

import build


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
