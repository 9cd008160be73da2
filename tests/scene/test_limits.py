"""Scenes and spawns that ask for too much are refused, and none of them hangs."""

import cProfile
import itertools
import pstats

import bpy
import pytest

import build
import playgraph
from playgraph.runtime.blend.convert import scene as conversion
from playgraph.runtime.core.graph.validation import validate


class Listener(playgraph.Controller):
    copies = 0

    def on_replicated(self, originals, copies):
        self.copies += len(copies)


def family(name, children):
    parent = build.add(name)
    for _ in range(children):
        build.add("Child", parent=parent)


def levels_of_instances(levels, width):
    """Linked from the top down, since Blender searches all paths below a new instance."""
    collections = [build.collection("Level") for _ in range(levels + 1)]
    build.instance("Top", collections[0])
    for outer, inner in itertools.pairwise(collections):
        for obj in [build.add("Nested", into=outer) for _ in range(width)]:
            obj.instance_type, obj.instance_collection = "COLLECTION", inner
    build.add("Leaf", into=collections[-1])


def test_a_spawn_past_the_limit_is_refused_and_changes_nothing(scene, monkeypatch):
    monkeypatch.setattr(conversion, "MOST_OBJECTS", 9)
    family("Three", 2)
    build.add("One")
    with playgraph.Game(scene) as game:
        first = game.spawn("Three")
        game.add_controller(listener := Listener())
        before = list(game.objects), game.world_matrices().tolist()
        with pytest.raises(playgraph.InvalidValueError, match=r'"Three".* 7 objects.*limit of 9'):
            game.spawn("Three")
        assert (list(game.objects), game.world_matrices().tolist()) == before
        assert listener.copies == 0
        validate(game._runtime.graph)

        assert game.spawn("One").id == before[0][-1].id + 1
        game.spawn("One")
        with pytest.raises(playgraph.InvalidValueError, match="9 objects"):
            game.spawn("One")
        first.destroy()
        game.spawn("Three")
        game.step()
        assert len(game.objects) == 9


def test_spawns_that_double_end_at_the_limit(scene, monkeypatch):
    monkeypatch.setattr(conversion, "MOST_OBJECTS", 1000)
    build.add("Seed")
    with playgraph.Game(scene) as game:
        seed = game.objects["Seed"]
        with pytest.raises(playgraph.InvalidValueError, match="limit of 1,000"):
            for _ in range(40):
                game.spawn(seed).set_parent(seed)
        assert len(game.objects) == 512


@pytest.fixture
def instance_itself(scene):
    loop, proxy = build.collection("Loop"), build.collection("Stand-in")

    def instance_itself(times):
        build.instance("Top", loop)
        for _ in range(times):
            build.instance("Again", proxy, into=loop)
        proxy.user_remap(loop)  # Blender refuses the plain assignment.
        assert loop.objects[0].instance_collection == loop

    yield instance_itself
    for obj in loop.objects:  # Or Blender would crash as it closes the file.
        obj.instance_collection = None


@pytest.mark.parametrize("times", [1, 2])
def test_a_collection_that_instances_itself(scene, instance_itself, times):
    instance_itself(times)
    with playgraph.Game(scene) as game:
        game.step()
        assert len(game.objects) == sum(times**depth for depth in range(8))
        assert "nested more than 7 deep" in game.report[0].problem


def test_a_collection_that_instances_itself_many_times(scene, instance_itself):
    instance_itself(30)
    with pytest.raises(playgraph.InvalidValueError, match="the limit is 2,000,000"):
        playgraph.Game(scene)


def test_instances_that_double_at_each_of_40_levels(scene):
    levels_of_instances(40, 2)
    with playgraph.Game(scene) as game:
        game.step()
        assert len(game.objects) == 255
        assert "nested more than 7 deep" in game.report[0].problem


def test_instances_that_fan_out_at_each_of_40_levels(scene):
    levels_of_instances(40, 50)
    with pytest.raises(playgraph.InvalidValueError, match="the limit is 2,000,000"):
        playgraph.Game(scene)


def test_child_collections_that_double_are_each_read_once(scene):
    """Blender walks every path as it links a child, so it cannot itself make 40 such levels."""
    levels = [[build.collection("Level") for _ in range(2)] for _ in range(20)]
    build.add("Leaf", into=levels[-1][0])
    build.instance("Top", levels[0][0])
    for upper, lower in reversed(list(itertools.pairwise(levels))):
        for parent, child in itertools.product(upper, lower):
            parent.children.link(child)
    playgraph.Game(scene, kernels="numpy").close()  # Imports are calls too.
    with cProfile.Profile() as profile, playgraph.Game(scene, kernels="numpy") as game:
        assert [obj.name for obj in game.objects] == ["Top", "Leaf"]
    assert pstats.Stats(profile).total_calls < 10_000  # There are half a million paths.


def test_reading_stops_once_the_limit_is_passed(scene, monkeypatch):
    shared, read, blueprint = build.collection("Shared"), [], conversion.collection_blueprint
    for _ in range(50):
        build.add("Member", into=shared)
    for _ in range(100):
        (wrapper := build.collection("Wrapper")).children.link(shared)
        build.instance("Instance", wrapper)
    monkeypatch.setattr(conversion, "MOST_OBJECTS", 200)
    monkeypatch.setattr(
        conversion, "collection_blueprint", lambda *given: read.append(1) or blueprint(*given)
    )
    with pytest.raises(playgraph.InvalidValueError, match="at least 250 objects"):
        playgraph.Game(scene)
    assert len(read) == 3


def test_a_scene_that_a_script_has_just_made(scene):
    made = bpy.data.scenes.new("Made")
    made.collection.children.link(props := build.collection("Props"))
    build.add("Crate", into=props)
    with playgraph.Game(made) as game:
        assert [obj.name for obj in game.objects] == ["Crate"]
