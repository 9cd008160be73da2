import gc
import weakref

import numpy as np
import pytest

import build
import playgraph


def names(items):
    return [each.name for each in items]


def started(play, **options):
    game, bge = play(**options)
    return game, bge.logic.getCurrentScene()


def test_lists_are_indexed_by_name_and_by_number(play):
    top = build.add("Top")
    build.add("Leaf", parent=build.add("Middle", parent=top))["tasty"] = True
    build.add("Spare", hide_viewport=True)
    build.camera()
    _, scene = started(play)
    objects = scene.objects
    assert sorted(names(objects)) == ["Camera", "Leaf", "Middle", "Top"]
    assert names(objects["Top"].children) == ["Middle"]
    assert objects["Top"].childrenRecursive["Leaf"].parent is objects["Middle"]
    assert names(objects.filter(prop="tas.*")) == names(objects.filter("L.*")) == ["Leaf"]
    assert objects.from_id(id(objects["Top"])) is objects["Top"]
    assert (
        scene.active_camera is scene.cameras["Camera"] is objects[objects.index(scene.cameras[0])]
    )
    with pytest.raises(KeyError, match="objectsInactive"):
        objects["Spare"]
    copy = scene.addObject("Spare")
    assert objects[-1] is objects["Spare"] is copy is not scene.objectsInactive["Spare"]


def test_add_object_takes_the_place_of_its_reference(play):
    base = build.add("Base", location=(1, 2, 3), rotation_euler=(0.3, 0, 1), scale=(2, 2, 2))
    muzzle = build.add("Muzzle", parent=base, location=(0, 1, 0), rotation_euler=(0, 0.4, 0))
    shot = build.add("Shot", hide_viewport=True, location=(9, 9, 9), scale=(1, 3, 1))
    build.slow(build.add("Trail", parent=shot, hide_viewport=True, location=(0, -1, 0)), 20)
    game, scene = started(play)
    game.step()
    scene.addObject("Shot", "Muzzle")
    scene._level.runtime.converted.view_layer.update()
    wanted = np.array(muzzle.matrix_world) @ np.diag((1, 3, 1, 1))
    for _ in range(2):  # The slow child starts in place.
        assert np.allclose(game.objects["Shot"].node.world, wanted, atol=1e-5)
        assert np.allclose(
            game.objects["Trail"].node.world[:, 3], wanted @ (0, -1, 0, 1), atol=1e-5
        )
        game.step()


@pytest.mark.parametrize(("rate", "ticks"), [(60, 30), (30, 15), (100, 50)])
def test_a_life_is_in_sixtieths_of_a_second(play, rate, ticks):
    build.add("Spark", hide_viewport=True)
    game, scene = started(play, rate=rate)
    spark = scene.addObject("Spark", time=30)
    assert (spark.life, scene.addObject("Spark").life) == (30, None)
    game.step(ticks - 1)
    assert not spark.invalid
    game.step()
    assert spark.invalid
    assert not scene._level.runtime.spawner._last_ticks


def test_ending_a_parent_and_then_its_child_in_one_tick(script, play):
    script(
        "end.py",
        """
        class End(bge.types.KX_PythonComponent):
            def update(self):
                self.object.endObject()
                self.object.children[0].endObject()
                bge.logic.globalDict["child"] = self.object.children[0].name
        """,
    )
    build.add("Child", parent=build.add("Parent"))
    game, scene = started(play)
    both = scene.objects["Parent"], scene.objects["Child"]
    game.objects["Parent"].add_component("end.End")
    game.step(2)
    assert (len(scene.objects), game.global_dict) == (0, {"child": "Child"})
    for obj in both:
        assert obj.invalid
        obj.endObject()
        for member in ("worldPosition", "children", "color", "visible"):
            with pytest.raises(playgraph.DestroyedError, match=f'"{obj.name}" was destroyed'):
                getattr(obj, member)


def test_adding_a_hidden_collection_instance(play):
    kit = build.collection("Kit")
    build.add("Wheel", parent=build.add("Cart", into=kit), into=kit, location=(1, 0, 0))
    build.instance("Prefab", kit, hide_viewport=True)
    build.add("Spot", location=(0, 5, 0))
    _, scene = started(play)
    copy = scene.addObject("Prefab", "Spot")
    members = copy.groupMembers
    assert sorted(names(members)) == ["Cart", "Wheel"]
    assert members["Wheel"].parent is members["Cart"]
    assert members["Wheel"].groupObject is copy
    assert members["Wheel"].worldPosition[:] == (1, 5, 0)


def test_parenting_keeps_the_place_and_makes_the_local_transform_relative(play):
    build.add("Cart", location=(1, 0, 0), rotation_euler=(0, 0, np.pi / 2), scale=(-2, 1, 1))
    build.add("Box", location=(1, 4, 0), rotation_euler=(0.2, 0, 0))
    game, scene = started(play)
    box, before = scene.objects["Box"], game.objects["Box"].node.world.copy()
    box.setParent(scene.objects["Cart"])
    assert np.allclose(game.objects["Box"].node.world, before, atol=1e-6)
    assert box.localPosition[:] == pytest.approx((-2, 0, 0), abs=1e-6)
    with pytest.raises(playgraph.InvalidValueError, match="cycle"):
        scene.objects["Cart"].setParent(box)
    box.removeParent()
    assert box.parent is None
    assert np.allclose(game.objects["Box"].node.world, before, atol=1e-6)


def test_colour_and_visibility_belong_to_each_copy(play):
    build.cube("Lid", build.cube("Box", color=(1, 0, 0, 1)))
    game, scene = started(play)
    box, copy = scene.objects["Box"], scene.addObject("Box")
    copy.color[1] = 0.5
    copy.setVisible(False, True)
    assert (box.color[:], copy.color[:]) == ((1, 0, 0, 1), (1, 0.5, 0, 1))
    assert [each.visible for each in (box, copy, *copy.children)] == [True, False, False]
    assert len(game.objects_in_sphere((0, 0, 0), 1)) == 2


def test_a_subclass_takes_over_an_object(play):
    build.add("Hero")["health"] = 3
    game, bge = play()
    scene = bge.logic.getCurrentScene()

    class Hero(bge.types.KX_GameObject):
        def __init__(self, old, title):
            self.title = title

    old = scene.objects[0]
    hero = Hero(old, "Sir")
    hero.worldPosition.x = 2
    assert scene.objects["Hero"] is scene.objects[0] is hero
    assert (hero.title, hero["health"], hero == old) == ("Sir", 3, True)
    assert game.objects["Hero"].location.x == 2
    with pytest.warns(UserWarning, match=r"KX_GameObject\.lodManager"):
        hero.lodManager = None


def test_stored_values_that_write_through_do_not_keep_a_closed_game(scene):
    build.add("Cube")
    with playgraph.Game(scene) as game:
        for obj in (game.objects["Cube"], copy := game.spawn("Cube")):
            obj["home"] = game.global_dict["home"] = obj.location
        copy.destroy()
        runtime = weakref.ref(game._runtime)
    del game, obj, copy
    for _ in ("the game and its values", "what those held"):
        gc.collect()
    assert runtime() is None
