"""The `play` fixture, used as a game's own tests use it."""

import bpy
import pytest

import build
import playgraph
from playgraph.runtime.blend.settings import store_component
from wiring import actuator, count, key, wire

pytest_plugins = ["playgraph.testing"]  # Inside Blender the package is not installed.


@pytest.fixture
def level(scene, tmp_path):
    hero = build.add("Hero")
    hero["n"] = 0
    wire(hero, [key("W"), count()], [key("Q"), actuator("GAME", mode="QUIT")])
    build.key(build.add("Lift"), "location", {1: (0, 0, 0), 25: (0, 0, 60)})
    bpy.data.scenes.new("Menu")
    return build.save(tmp_path / "level.blend")


def test_it_stops_at_the_first_tick_at_which_the_condition_holds(play, level):
    game = play(level, kernels="numpy")
    assert isinstance(game, playgraph.Game)
    lift = game.objects["Lift"]
    assert game.step_until(lambda: lift, ticks=0) is lift and game.tick == 0
    assert game.step_until(lambda: lift.location.z > 9.5, ticks=10) and game.tick == 10
    with pytest.raises(AssertionError, match="from tick 10 to tick 19"):
        game.step_until(lambda: lift.location.z > 19.5, ticks=9)


def test_the_condition_is_called_once_a_tick(play, level):
    game, ticks = play(level, kernels="numpy"), []
    with pytest.raises(AssertionError):
        game.step_until(lambda: ticks.append(game.tick), ticks=3)
    assert ticks == [0, 1, 2, 3]


def test_keys_reach_the_game_and_its_end_stops_the_wait(play, level):
    game = play(level, kernels="numpy")
    game.input.press("W")
    game.step_until(lambda: game.objects["Hero"]["n"] == 1, ticks=1)
    game.input.press("Q")
    with pytest.raises(AssertionError, match="ended at tick 2,"):
        game.step_until(lambda: False)
    assert game.step_until(lambda: game.ended)


def test_bad_arguments(play, level):
    game = play(level, kernels="numpy")
    with pytest.raises(playgraph.InvalidValueError, match="lambda"):
        game.step_until(game.tick > 3)
    for ticks in (-1, 1.5, None):
        with pytest.raises(playgraph.InvalidValueError, match="ticks"):
            game.step_until(lambda: True, ticks)
    with pytest.raises(playgraph.LoadError, match=r"no gone\.blend in .*testing or "):
        play("gone.blend")
    game.step()
    with pytest.raises(playgraph.InvalidValueError, match="path"):
        play(None)
    assert game.tick == 1


def test_the_arguments_are_those_of_load_and_the_next_game_closes_the_last(play, level):
    hero = play(level, kernels="numpy").objects["Hero"]
    game = play(str(level), scene="Menu", rate=30, kernels="numpy")
    assert (game.scene_name, game.rate, game.kernels, hero.alive) == ("Menu", 30, "numpy", False)


def test_scripts_need_consent(play, project):
    source = """
        import bge
        class Mark(bge.types.KX_PythonComponent):
            def update(self):
                self.object["ran"] = True
    """
    project.file("mark.py", source)
    store_component(build.add("Hero"), "mark.Mark")
    file = project.save()
    with pytest.raises(playgraph.ScriptsRefusedError):
        play(file, kernels="numpy")
    for consent in ("skip", "run"):
        game = play(file, consent, kernels="numpy")
        game.step()
        assert ("ran" in game.objects["Hero"]) == (consent == "run")
