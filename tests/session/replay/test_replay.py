"""A recording plays again to the same state in every tick, or says where it does not."""

import os
import random
import subprocess
import sys
from pathlib import Path

import bpy
import numpy as np
import pytest
from mathutils import Matrix, Vector
from random_game import fidget, make

import build
import playgraph
from playgraph.runtime.apps.cli import main

pytestmark = pytest.mark.filterwarnings("ignore:bge.logic.joysticks")


@pytest.fixture
def blend(project):
    return make(project)


@pytest.fixture
def tape(tmp_path):
    return tmp_path / "run é.replay"


def run(chance, ticks=80, presses=(), **options):
    """The hash and the player's properties at each tick."""
    states = []
    with playgraph.Game(bpy.context.scene, scripts="run", **options) as game:
        while not game.ended and game.tick < ticks:
            fidget(game, chance)
            for key, tick in presses:
                (game.input.press if game.tick == tick else game.input.release)(key)
            game.step()
            player = game.objects["Player"]
            states.append((game.state_hash(), [player[key] for key in player.keys()]))  # noqa: SIM118
    return states


@pytest.mark.parametrize("seed", [1, 2])
def test_a_replay_has_every_state_whatever_its_watcher_does(blend, tape, kernels, seed):
    presses = ("R", 50), ("L", 9 + seed)
    recorded = run(
        random.Random(seed), 80, presses, rate=50, seed=seed, kernels=kernels.name, record=tape
    )
    saved = (tape.parent / "mon jeu é/game.save.json").read_bytes()
    assert run(random.Random(99), 999, replay=tape) == recorded
    assert len({digest for digest, _ in recorded}) == 80
    assert (tape.parent / "mon jeu é/game.save.json").read_bytes() == saved


def test_the_seed_decides_all_random_numbers_and_leaves_the_callers_alone(blend):
    def rolls(**options):
        with playgraph.Game(bpy.context.scene, scripts="run", **options) as game:
            game.step(20)
            player = game.objects["Player"]
            return player["luck"], *player["rolls"], game.objects["Die"]["n"]

    before = random.getstate(), np.random.get_state()[1].tolist()  # noqa: NPY002
    assert rolls() == rolls(seed=0)
    assert set(rolls(seed=1)).isdisjoint(rolls(seed=2**32 - 2))
    assert (random.getstate(), np.random.get_state()[1].tolist()) == before  # noqa: NPY002


@pytest.mark.parametrize(
    ("meddle", "words"),
    [
        (lambda game: setattr(game.objects["Die"].location, "x", 1e-6), "the transforms differ"),
        (lambda game: game.objects["Die"].__setitem__("new", [1]), "the properties differ"),
        (lambda game: game.global_dict.update(a=1), "the properties differ"),
        (lambda game: setattr(game.objects["Die"], "visible", False), "the objects differ"),
    ],
)
def test_a_divergence_names_its_first_tick_once(blend, tape, meddle, words):
    run(random.Random(3), 20, record=tape)
    with playgraph.load(blend, "run", replay=tape) as game:
        game.step(11)
        meddle(game)
        with pytest.raises(playgraph.DivergenceError, match=f"at tick 12: {words}$") as caught:
            game.step(99)
        assert caught.value.tick == game.tick == 12
        game.step(99)
        assert game.ended and game.tick == 20


def test_the_last_digits_make_no_difference(scene):
    build.add("Own", location=(1, 0.5, 0))
    with playgraph.Game(scene) as game:
        own, hashes = game.objects["Own"], set()
        for noise in 0.0, 2e-15, -2e-15:
            own.location = np.add((1, 0.5, 0), noise)
            own["x"], own["y"] = noise, [np.float64(0.25) + noise, Vector((noise, 1))]
            assert own.node.world[2, 3] == noise
            hashes.add(game.state_hash())
    assert len(hashes) == 1


def test_a_divergence_names_what_was_different_about_the_run(blend, tape):
    run(random.Random(3), 5, record=tape)
    with playgraph.load(blend, "skip", replay=tape) as game:
        with pytest.raises(playgraph.DivergenceError, match=r"tick 1: .* with scripts allowed$"):
            game.step()
        assert game.kernels in tape.read_text()


def test_another_scene_is_refused_and_nothing_stays_open(blend, tape):
    run(random.Random(3), 5, record=tape)
    scene, handlers = bpy.context.scene, len(bpy.app.handlers.load_pre)
    with pytest.raises(playgraph.InvalidValueError, match=r"with rate 60\.0, so it cannot be 30"):
        playgraph.Game(scene, 30, replay=tape)
    build.add("New")
    with pytest.raises(playgraph.LoadError, match=r"in game\.blend\. This is another scene"):
        playgraph.Game(scene, replay=tape)
    scene.name = "Cave"
    with pytest.raises(playgraph.LoadError, match=r'scene "Scene" in game\.blend, not of "Cave"'):
        playgraph.Game(scene, replay=tape)
    assert len(bpy.app.handlers.load_pre) == handlers


def test_only_a_recording_is_replaced(blend, tape, tmp_path):
    scene, content = bpy.context.scene, (path := tmp_path / "mon jeu é/game.blend").read_bytes()
    with pytest.raises(playgraph.PlaygraphError, match="is no recording"):
        playgraph.Game(scene, record=blend)
    with pytest.raises(playgraph.PlaygraphError, match="Cannot write the recording"):
        playgraph.Game(scene, record=tmp_path / "no/such.replay")
    for ticks in (9, 2):
        run(random.Random(3), ticks, record=tape)
    assert main(["run", blend, "--scripts", "run", "--trace", str(tape)]) == 5
    assert len(tape.read_text().splitlines()) == 4 and path.read_bytes() == content


def test_a_tick_that_raises_is_recorded_too(scene, tape):
    class Faulty(playgraph.Controller):
        stage = "logic"

        def update(self, dt):
            game.objects["Own"].location.x += 1
            assert game.tick != 2

    build.add("Own")
    for options in {"record": tape}, {"replay": tape}:
        with playgraph.Game(scene, **options) as game:
            game.add_controller(Faulty())
            with pytest.raises(AssertionError):
                game.step(4)
            game.step(2)
    assert game.ended


def test_the_command_replays_the_recorded_scene_and_tells_how_it_went(project, tape, capsys):
    make(project)
    run(random.Random(4), 30, record=tape, kernels="numpy")
    bpy.context.window.scene, whole = bpy.data.scenes.new("Menu"), tape.read_text()
    command = ["run", project.save(), "--replay", str(tape), "--scripts", "run"]
    assert main([*command, "--scene", "Menu"]) == 3
    assert main(command[:-2]) == 4
    capsys.readouterr()
    assert main(command) == main([*command, "--ticks", "7"]) == 0
    out = capsys.readouterr().out
    assert "numpy kernels" in out and "in all 30 ticks." in out and "the first 7 of 30" in out
    lines = whole.splitlines(keepends=True)
    tape.write_text("".join([*lines[:18], lines[18][:2] + "0" * 24 + lines[18][26:], *lines[19:]]))
    assert main(command) == 8
    assert "diverges at tick 18: the objects, transforms and properties" in capsys.readouterr().err


CRASH = """
import os, random, sys, bpy, playgraph
from random_game import fidget
game = playgraph.load(sys.argv[1], "run", record=sys.argv[2], kernels="numpy")
chance = random.Random(5)
while game.tick < 40:
    fidget(game, chance)
    game.step()
os._exit(9)
"""


@pytest.mark.bpy_module
def test_what_a_crashed_process_recorded_replays_in_another(blend, tape, capsys):
    path = os.pathsep.join(map(str, Path(__file__).parents[:3:2]))
    environment = os.environ | {"PYTHONPATH": path, "PYTHONHASHSEED": "7"}
    crashed = subprocess.run([sys.executable, "-c", CRASH, blend, tape], env=environment)
    assert crashed.returncode == 9
    assert main(["run", blend, "--replay", str(tape), "--scripts", "run"]) == 0
    assert "in all 40 ticks, where it was cut off." in capsys.readouterr().out


def test_a_frozen_value_has_the_hash_of_a_plain_one(scene):
    with playgraph.Game(scene, kernels="numpy") as game:
        before, game.global_dict["kept"] = game.state_hash(), Matrix.Scale(2, 4)
        plain = game.state_hash()
        game.global_dict["kept"].freeze()
        assert game.state_hash() == plain != before


def test_bad_options_are_refused_while_the_current_file_is_open(scene, tape, tmp_path):
    file, scene.name = build.save(tmp_path / "level.blend"), "Unsaved"
    for options, words in (
        ({"replay": tape}, "Cannot open"),
        ({"scene": 3}, "scene must be"),
        ({"rate": 10**400}, "rate must be"),
    ):
        with pytest.raises(playgraph.PlaygraphError, match=words):
            playgraph.load(file, **options)
        assert bpy.context.scene.name == "Unsaved"
