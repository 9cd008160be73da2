"""Labels and bars that show a game property."""

import bpy
import pytest

import build
import playgraph
from playgraph.runtime.blend import settings
from playgraph.runtime.blend.settings.updates import property_names


def store(scene, name, obj, key, **values):
    settings.ensure_registered()
    item = scene.playgraph.hud.add()
    for field, value in {"name": name, "object": obj, "property": key, **values}.items():
        setattr(item, field, value)


@pytest.fixture
def panels(scene):
    playgraph.register()
    yield
    playgraph.unregister()


def test_the_panels_widgets_are_saved_and_need_no_consent(panels, project):
    bpy.context.view_layer.objects.active = hero = build.add("Hero")
    hero["coins"], hero["health"] = 3, 25.0
    for kind in "LABEL", "BAR", "LABEL":
        bpy.ops.playgraph.add_widget(kind=kind)
    bpy.ops.playgraph.remove_widget(index=2)
    assert property_names(bpy.context.scene.playgraph.hud[0], None, "") == ["coins", "health"]
    hero.name = "Player"
    bpy.ops.playgraph.edit_property(key="coins", name="gold")
    with playgraph.load(project.save(), kernels="numpy") as game:
        coins, health = game.ui
        assert (coins.name, coins.text, health.name) == ("Coins", "Coins: 3", "Health")
        assert (health.value, health.maximum) == (25, 100)
        assert health.rect.top >= coins.rect.top + coins.rect.height
        player = game.objects["Player"]
        player["gold"], player["health"] = 4, 0
        player.destroy()
        game.step()
        assert (coins.text, health.value, game.report) == ("Coins: 4", 0, ())
        game.restart()
        game.step()
        assert (coins.alive, game.ui["Coins"].text, len(game.ui)) == (False, "Coins: 3", 2)


def test_other_scenes_templates_and_what_is_missing(scene):
    hero, foe, lost = build.add("Hero"), build.add("Foe", hide_viewport=True), build.add("Lost")
    hero["time"], foe["health"] = 1.256, 7
    scene.collection.objects.unlink(lost)
    store(scene, "Time", hero, "time", text="{} {:.0f} {0.__class__} {x} %s {")
    store(scene, "Foe", foe, "health", text="Foe ")
    store(scene, "Typo", hero, "tiem", kind="BAR")
    store(scene, "Lost", lost, "x", text="<{}>")
    store(scene, "Plain", None, "", text="Just {}")
    store(bpy.data.scenes.new("Overlay"), "Time", hero, "time")
    with playgraph.Game(scene, kernels="numpy") as game:
        game.add_scene("Overlay")
        game.step()
        assert {each.name: each.text for each in game.ui if each.kind == "label"} == {
            "Time": "1.26 1 {0.__class__} {x} %s {", "Foe": "Foe ", "Lost": "<>",
            "Plain": "Just {}", "Time.001": "1.26",
        }  # fmt: skip
        assert [line.problem for line in game.report] == [
            'The bar "Typo" shows no value, since "Hero" has no property "tiem"',
            'The label "Lost" shows no value, since "Lost" is in no scene',
        ]
        first, second = game.spawn("Foe"), game.spawn("Foe")
        second["health"] = "{}\\1"
        assert game.ui["Foe"].text == "Foe 7"
        first.destroy()
        game.scenes["Overlay"].end()
        game.step()
        assert (game.ui["Foe"].text, "Time.001" in game.ui) == ("Foe {}\\1", False)


def test_binding_from_python(scene):
    build.add("Hero")["health"] = 5
    with playgraph.Game(scene, kernels="numpy") as game:
        hero, label, bar = game.objects["Hero"], game.ui.label("Label"), game.ui.bar("Bar")
        label.bind(hero, "health", "HP {}")
        bar.bind(hero, "health")
        for hero["health"], text, value in (2.0, "2", 2), ("x", "x", 0), (1e999, "inf", 1e38):
            assert (label.text, bar.value) == (f"HP {text}", value)
        with pytest.raises(playgraph.NotFoundError, match="\"Hero\" has no property 'hp'"):
            label.bind(hero, "hp")
        with pytest.raises(playgraph.InvalidValueError, match=r"bind\(None\)"):
            label.text = "Mine"
        label.bind(None)
        label.text = "Mine"
        game.step()
        assert label.text == "Mine"


def test_another_files_level_has_its_own_hud_and_images(project):
    build.add("Boss")["health"] = 9
    store(bpy.context.scene, "Boss", bpy.data.objects["Boss"], "health")
    bpy.data.images.new("Icon", 4, 4).use_fake_user = True
    project.save("next.blend")
    bpy.context.scene.playgraph.hud.clear()
    bpy.data.images["Icon"].generated_width = 8
    with playgraph.load(project.save(), kernels="numpy") as game:
        game.input.size = 1280, 720
        home = game.ui.image("Home", "Icon")
        game.load_level("next.blend")
        game.step()
        assert (game.ui["Boss"].text, home.rect.width) == ("9", 8)
        assert game.ui.image("Next", "Icon").rect.width == 4
