"""Scenes, messages, timed life, saves, libraries, time and lines, without `bge`."""

import math

import bpy
import pytest

import build
import playgraph
from playgraph.runtime.blend.settings import store_component
from wiring import as_body, count, sensor, wire


class Counter(playgraph.Component):
    def start(self, args):
        self.ticks, self.heard, self.listed = 0, [], []

    def update(self, dt):
        self.ticks += 1
        self.listed += [each.subject for each in self.game.messages]

    def on_message(self, message):
        self.heard.append((message.subject, message.body, message.sender))


class Menu(Counter):
    runs_while_paused = True

    def update(self, dt):
        super().update(dt)
        self.game.draw_line((0, 0, 0), (self.ticks, 0, 0))


def other_scene(name, *objects):
    scene = bpy.data.scenes.new(name)
    for each in objects:
        build.add(each, build.cube_mesh(), into=scene.collection)
    return scene


def test_scenes_are_added_reached_replaced_and_ended(scene):
    build.add("Hero"), other_scene("HUD", "Heart"), other_scene("Sky"), other_scene("Cave", "Bat")
    with playgraph.Game(scene) as game:
        first = game.scene
        game.add_scene("HUD"), game.add_scene("Sky", behind=True)
        assert list(game.scenes) == [scene.name]
        game.step()
        assert list(game.scenes) == ["Sky", scene.name, "HUD"]
        hud = game.scenes["HUD"]
        heart = hud.spawn("Heart", at=(9, 0, 0))
        assert (heart.scene, len(hud.objects), len(game.objects)) == (hud, 2, 1)
        assert hud.ray_cast((9, 0, 5), (0, 0, -1)).object is heart
        first.replace("Cave"), hud.restart()
        game.step()
        assert (game.scene.name, game.objects[0].name, first.alive) == ("Cave", "Bat", False)
        assert (heart.alive, len(game.scenes["HUD"].objects)) == (False, 1)
        with pytest.raises(playgraph.DestroyedError, match='"HUD" has ended'):
            hud.paused = True
        game.scenes["Sky"].end()
        game.step()
        with pytest.raises(
            playgraph.NotFoundError, match="'Sky' is not in play; there is \"Cave\""
        ):
            game.scenes["Sky"]
        for call in (game.add_scene, game.scene.replace):
            with pytest.raises(playgraph.NotFoundError, match=r"no scene 'Hud'; it has .*HUD"):
                call("Hud")
        game.global_dict["lives"] = 2
        game.restart()
        game.step()
        assert (list(game.scenes), game.global_dict) == ([scene.name], {"lives": 2})
        game.end()
        assert game.ended


def test_a_paused_scene_runs_only_the_components_that_ask(scene):
    build.key(build.add("Hero"), "location", {1: (0, 0, 0), 99: (9, 0, 0)})
    with playgraph.Game(scene) as game:
        hero = game.objects["Hero"]
        counter, menu = hero.add_component(Counter), hero.add_component(Menu)
        game.step(2)
        game.scene.paused, x = True, hero.location.x
        game.step(5)
        assert (counter.ticks, menu.ticks, hero.location.x) == (2, 7, x)
        assert hero.bge.scene.suspended
        assert [end[0] for _, end, _ in game._level.lines] == [2, 7]
        game.scene.paused = False
        game.step()
        assert (counter.ticks, menu.ticks) == (3, 8)
        assert game._level.lines == [((0, 0, 0), (8, 0, 0), (1, 1, 1, 1))]


def test_a_component_that_asks_starts_in_a_pause(scene):
    build.add("Cursor")
    with playgraph.Game(scene) as game:
        game.objects["Cursor"].add_component(Menu), game.objects["Cursor"].add_component(Counter)
        game.paused = True
        copy = game.spawn("Cursor")
        game.step(3)
        assert [getattr(each, "ticks", None) for each in copy.components] == [3, None]


def test_messages_reach_all_a_name_or_one_copy(scene):
    build.add("Orc")["hits"] = 0
    wire(scene.objects["Orc"], [sensor("MESSAGE", subject="hit"), count("hits")])
    build.add("Hero")
    with playgraph.Game(scene) as game:
        objects = game.objects["Hero"], game.objects["Orc"], game.spawn("Orc")
        hero, first, second = (each.add_component(Counter) for each in objects)
        game.step()
        game.send("start")
        game.send("taunt", to="Orc", sender=hero.object)
        game.send("hit", 10, to=second.object)
        hero.object.bge.sendMessage("old", "words", "Hero")
        assert [each.to for each in game.messages] == ["", "Orc", "Orc", "Hero"]
        game.step(3)
        assert hero.heard == [("start", "", ""), ("old", "words", "Hero")]
        assert first.heard == [("start", "", ""), ("taunt", "", "Hero")]
        assert second.heard == [*first.heard, ("hit", 10, "")]
        assert hero.listed == ["start", "taunt", "hit", "old"]
        assert (first.object["hits"], second.object["hits"]) == (0, 1)
        with pytest.raises(playgraph.InvalidValueError, match='"hit": to must be an object or'):
            game.send("hit", to=3)


def test_a_life_can_be_given_changed_and_taken_away(scene):
    build.add("Spark")
    with playgraph.Game(scene) as game:
        short, longer, kept = (game.spawn("Spark", life=0.5) for _ in range(3))
        game.step(29)
        assert short.life == pytest.approx(1 / 60)
        longer.life, kept.life = 1, None
        game.step()
        assert (short.alive, longer.alive, kept.life) == (False, True, None)
        game.step(59)
        assert (longer.alive, kept.alive) == (False, True)
        for options in ({"life": -1}, {"at": (1, 2)}):
            with pytest.raises(playgraph.InvalidValueError, match='"Spark"'):
                game.spawn("Spark", **options)
        assert len(game.objects) == 2


def test_a_copy_whose_keys_move_it_is_placed_with_them(scene):
    build.key(build.add("Coin"), "location", {1: (1, 0, 0), 25: (1, 2, 0)})
    build.add("Chute", location=(0, 0, 5), rotation_euler=(0, 0, math.pi / 2))
    with playgraph.Game(scene) as game:
        plain, turned = game.spawn("Coin", at=(10, 0, 0)), game.spawn("Coin", at="Chute")
        game.step(30)
        assert plain.world_position[:] == pytest.approx((10, 1, 0), abs=1e-6)
        assert turned.world_position[:] == pytest.approx((-1, 0, 5), abs=1e-6)


def test_objects_come_and_go_in_a_pause_and_leave_no_slots(scene):
    build.cube("Floor", location=(0, 0, -2), scale=(9, 9, 1))
    as_body(build.cube("Crate", location=(5, 0, 0)), "RIGID_BODY")
    with playgraph.Game(scene) as game:
        game.step()
        game.paused = True
        for _ in range(100):
            game.spawn("Crate", life=0)
            game.step()
        assert (len(game.objects), len(game._runtime.graph.names) < 9) == (2, True)
        crate, game.paused = game.spawn("Crate", at=(0, 0, 1)), False
        game.step(90)
        assert crate.location[:] == pytest.approx((0, 0, 0), abs=0.01)


def test_a_misspelt_setting_or_key_gets_a_hint(scene):
    with playgraph.Game(scene) as game:
        for holder, name, meant in (
            (game, "timescale", "time_scale"),
            (game.scene, "pause", "paused"),
            (game.input, "capture_mouse", "captures_mouse"),
        ):
            with pytest.raises(AttributeError, match=f'Did you mean "{meant}"'):
                setattr(holder, name, 1)
        for name, meant in ("ENTER", "RET"), ("1", "ONE"), ("up", "UP_ARROW"):
            with pytest.raises(playgraph.NotFoundError, match=f'Did you mean "{meant}"'):
                game.input.held(name)
        with pytest.raises(playgraph.InvalidValueError, match=r'^"two\\nlines": anchor'):
            game.ui.label("two\nlines", anchor="middle")


def test_the_time_scale_is_the_one_of_bge(scene):
    with playgraph.Game(scene) as game:
        game.time_scale = 0.25
        assert game._session.runner().api.modules["bge.logic"].getTimeScale() == 0.25
        with pytest.raises(playgraph.InvalidValueError, match="time_scale"):
            game.time_scale = 0


def test_another_file_as_a_library_and_as_the_next_level_with_a_save(scene, tmp_path):
    (tmp_path / "common.py").touch()  # Beside the first file only.
    other_scene("Cellar", "Rat")
    bpy.data.texts.new("tower.py").write(
        "import common, playgraph\n"
        "class Tower(playgraph.Component):\n"
        "    def start(self, args):\n"
        "        self.game.global_dict['towers'] += 1\n"
        "        self.game.save()\n"
    )
    store_component(build.add("Tower"), "tower.Tower")
    (tmp_path / "levels").mkdir()
    build.save(tmp_path / "levels" / "two é.blend")
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    build.add("Hero")
    build.save(tmp_path / "game.blend")
    with playgraph.load(tmp_path / "game.blend", "run") as game:
        assert not game.load_save()
        game.global_dict["towers"] = 0
        library = game.load_library("levels/two é.blend")
        game.step()
        assert set(library.objects) == {game.objects["Tower"], game.objects["Rat"]}
        library.free(), library.free()
        assert (library.objects, len(game.objects), len(bpy.data.libraries)) == ([], 1, 0)
        for load in (game.load_library, game.load_level):
            with pytest.raises(playgraph.LoadError, match=r"three\.blend"):
                load("//levels/three.blend")
        game.load_level("//levels/two é.blend")
        game.step(2)
        assert [each.name for each in game.objects] == ["Tower"]
        game.load_level("two é.blend", "Attic")
        with pytest.raises(playgraph.NotFoundError, match=r"two é\.blend has no scene 'Attic'"):
            game.step()
        game.load_level("two é.blend", "Cellar")
        game.step()
        assert [each.name for each in game.objects] == ["Rat"]
        game.load_level("../game.blend")
        game.add_scene("Cellar")  # Which goes with its file.
        with pytest.raises(playgraph.NotFoundError, match="no scene 'Cellar'"):
            game.step()
        assert [each.name for each in game.objects] == ["Hero"]
    with playgraph.load(tmp_path / "game.blend", "run") as game:
        assert (game.load_save(), game.global_dict) == (True, {"towers": 2})
