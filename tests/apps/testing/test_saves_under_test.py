"""Neither a test nor a replay touches the player's saved game."""

import json

import bpy
import pytest

import build
import playgraph
from playgraph.runtime.apps.cli import main
from playgraph.runtime.blend.settings import store_component
from wiring import actuator, key, wire

pytest_plugins = ["playgraph.testing"]

KEEPER = """
    import bge

    class Keeper(bge.types.KX_PythonComponent):
        def start(self, args):
            self.object["found"] = bge.logic.loadGlobalDict()
            data = bge.logic.globalDict
            data["visits"] = data.get("visits", 0) + 1
            bge.logic.saveGlobalDict()

        def dispose(self):
            bge.logic.globalDict["left"] = True
            bge.logic.saveGlobalDict()
"""
PLAYERS = json.dumps({"format": "playgraph-save", "version": 1, "data": {"visits": 999}})
RUN = {"scripts": "run", "kernels": "numpy"}


@pytest.fixture
def blend(project):
    project.file("keeper.py", KEEPER)
    store_component(own := build.add("Keeper"), "keeper.Keeper")
    modes = "SAVE", "LOAD", "RESTART"
    wire(own, *([key(mode[0]), actuator("GAME", mode, mode=mode)] for mode in modes))
    return project.save()


@pytest.fixture(autouse=True)
def players(project, blend):
    """Set up before `play`, so that it is looked at after that has closed its game."""
    file = project.file("game.save.json", PLAYERS)
    yield file
    assert file.read_text() == PLAYERS
    assert [each.name for each in project.folder.glob("*.json*")] == [file.name]


def test_a_test_starts_with_no_save_and_keeps_its_own(play, blend, project):
    game = play(blend, **RUN)
    assert game.saved is None
    game.step()
    assert (game.objects["Keeper"]["found"], game.saved) == (False, {"visits": 1})
    game = play(blend, **RUN)
    game.step()
    assert game.saved == {"visits": 2, "left": True}
    other = build.save(project.folder / "other.blend")
    assert play(other, **RUN).saved is None


def test_the_game_actuator_saves_and_loads_there_too(play, blend):
    game = play(blend, **RUN)
    game.step()
    for pressed, before, after in ("S", 5, 5), ("L", 7, 5), ("R", 7, 8):
        game.global_dict["visits"] = before
        game.input.press(pressed)
        game.step(3)
        assert game.saved["visits"] == game.global_dict["visits"] == after


def test_a_script_that_saves_as_it_is_imported(play, blend, project):
    at_import = "bge.logic.loadGlobalDict(); bge.logic.saveGlobalDict()\n"
    script = project.folder / "keeper.py"
    script.write_text(script.read_text() + at_import)
    game = play(blend, save={"visits": 4}, **RUN)
    game.step()
    assert game.saved == {"visits": 5}


def test_a_test_supplies_a_save(play, blend, players, tmp_path):
    game = play(blend, save=(given := {"visits": 4, "door": (1, 2)}), **RUN)
    game.step()
    assert (game.saved, given["visits"]) == ({"visits": 5, "door": (1, 2)}, 4)
    game = play(blend, save=players, record=tmp_path / "run.replay", **RUN)
    game.step(2)
    game.close()
    assert game.saved == {"visits": 1000, "left": True}
    game = play(blend, save={}, **RUN)
    assert game.saved == {}
    game = play(blend, replay=tmp_path / "run.replay", **RUN)
    game.step(2)
    assert game.saved == {"visits": 1000}


def test_a_save_that_will_not_do(play, blend, tmp_path):
    game = play(blend, **RUN)
    for save, words in ((3, "must be a dict"), ({"a": object()}, "plain"), ("no.json", "no.json")):
        with pytest.raises(playgraph.PlaygraphError, match=words):
            play(blend, save=save, **RUN)
    with pytest.raises(playgraph.InvalidValueError, match="give no save"):
        play(blend, save={}, replay=blend, **RUN)
    game.step()
    (damaged := tmp_path / "cut.json").write_text(PLAYERS[:-5])
    with pytest.raises(playgraph.ScriptError, match="damaged"):
        play(blend, save=damaged, **RUN).step()


@pytest.mark.parametrize("content", [PLAYERS, PLAYERS[:-5]], ids=["whole", "damaged"])
def test_no_replay_writes_it(play, blend, players, tmp_path, content):
    tape = str(tmp_path / "run.replay")
    with play(blend, record=tape, **RUN) as game:
        for pressed in "SLR":
            game.input.press(pressed)
            game.step(3)
    players.write_text(content)
    command = ["run", blend, "--scripts", "run", "--replay", tape, "--ticks", "99"]
    assert main([*command, "--bake", str(tmp_path / "baked.blend")]) == 0
    with playgraph.Game(bpy.data.scenes["Scene"], scripts="run", replay=tape) as game:
        game.step(99)
        assert game.ended
    assert players.read_text() == content
    players.write_text(PLAYERS)
