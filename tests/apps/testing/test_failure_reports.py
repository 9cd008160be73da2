"""What pytest does with a game's own tests, in a project of their own."""

import itertools
import os
import re
import subprocess
import sys
from pathlib import Path

import bpy
import pytest

import build
from playgraph.runtime.apps.cli import main
from playgraph.runtime.blend.settings import store_component
from playgraph.runtime.session import file_handlers
from wiring import actuator, key, wire

MANUAL = Path(__file__).parents[3] / "docs" / "testing.md"
FAULTY = """
    import bge
    class Faulty(bge.types.KX_PythonComponent):
        def update(self):
            if self.object.get("fail"):
                1 / 0
        def dispose(self):
            if self.object.get("fail_later"):
                raise KeyError("late")
"""
_numbers = itertools.count()


class Reports(list):
    def pytest_runtest_logreport(self, report):
        self.append(report)


@pytest.fixture
def failures(project, monkeypatch):
    """Runs tests in the project, with this process's Blender. Gives each failure's text."""
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    monkeypatch.setenv("PLAYGRAPH_KERNELS", "numpy")
    project.file("pytest.ini", "[pytest]")

    def failures(source):
        file, reports = project.file(f"tests/test_{next(_numbers)}.py", source), Reports()
        plugins = ["-p", "playgraph.testing", "-p", "no:cacheprovider"]
        plugins += ["-p", "no:unraisableexception"]  # It ends with five full collections.
        options = ["--import-mode=importlib", f"--basetemp={project.folder / 'tmp'}"]
        pytest.main([str(file), *options, *plugins], plugins=[reports])
        assert reports and not file_handlers.any_open()
        return {each.head_line: each.longreprtext for each in reports if each.failed}

    return failures


@pytest.fixture
def game_file(project):
    for number in range(100):
        build.add(f"Rock {number}", location=(number, 0, 0))
    hero = build.add("Hero", location=(1, 2, 3))
    hero["health"] = 3
    store_component(hero, "faulty.Faulty")
    menu = actuator("SCENE", mode="SET", scene=bpy.data.scenes.new("Menu"))
    wire(hero, [key("Q"), actuator("GAME", mode="QUIT")], [key("M"), menu])
    build.key(build.add("Lift"), "location", {1: (0, 0, 0), 25: (0, 0, 60)})
    build.on_bone(build.add("Lost", parent=build.armature("Rig")), "Gone")
    build.add("Coin", hide_viewport=True)
    project.text("faulty.py", FAULTY)
    project.save()


def listed(text):
    return re.findall(r'^  "(.*?)" (?:at|was)', text, re.M)


def test_a_timeout_shows_the_tick_and_the_state(game_file, failures):
    (text,) = failures("""
        def test(play):
            game = play("game.blend", scripts="run")
            game.input.press("W")
            game.global_dict["level"] = 2
            rocks = {each.name: each for each in game.objects}
            rocks["Hero"]["health"] = 1
            rocks["Rock 5"].destroy()
            game.spawn("Coin")
            game.step_until(lambda: rocks["Rock 77"].location.z > 1, ticks=30)
    """).values()
    assert listed(text)[:4] == ["Rock 77", "Coin", "Hero", "Lift"] and len(listed(text)) == 20
    for line in (
        "The condition did not hold from tick 0 to tick 30",
        "game.blend at tick 30",
        'Scene "Scene", tick 30 (0.50 s)\nHeld keys: W\nglobalDict: level=2\n',
        '"Coin" at (0, 0, 0), spawned\n',
        '"Hero" at (1, 2, 3): health=1 (was 3)\n',
        '"Lift" at (0, 0, 30), from (0, 0, 0)\n',
        'and 84 more\nDestroyed since the scene began: "Rock 5"\n',
        'Report:\n  "Lost": its parent "Rig" has no bone "Gone"',
    ):
        assert line in text
    assert "noting_reads" not in text, "the traceback ends in the test"


def test_every_kind_of_failure_shows_the_state(game_file, failures):
    texts = failures("""
        import bpy, pytest

        @pytest.fixture
        def game(play):
            game = play("game.blend", scripts="run")
            game.step(3)
            return game

        @pytest.fixture
        def broken(game):
            raise OSError

        def test_passes(game): pass
        def test_assert(game): assert game.objects["Rock 9"].location.z
        def test_fail(game): pytest.fail("no", pytrace=False)
        def test_setup(broken): pass
        def test_script(game): game.objects["Hero"]["fail"] = True; game.step(9)
        def test_teardown(game): game.objects["Hero"]["fail_later"] = True
        def test_ended(game): game.input.press("Q"); game.step_until(lambda: False)
        def test_new_scene(game): game.input.press("M"); game.step(2); assert game.objects
        def test_destroyed(game): (rock := game.objects["Rock 9"]).destroy(); rock.location
        def test_closed(game):
            with game:
                assert not game.objects["Rock 9"]
        def test_two_games(game, play): assert not play("game.blend", "skip")
        def test_other_file(game): bpy.ops.wm.read_homefile(use_empty=True); game.step()
        def test_no_game(play): play("game.blend")
    """)
    rock = 'changed:\n  "Rock 9" at (9, 0, 0)'
    expected = {
        "assert": ["at tick 3", rock],
        "fail": ["at tick 3"],
        "setup": ["at tick 3"],
        "script": ["at tick 4", 'Script errors:\n  "Hero", faulty.Faulty, in faulty.py, line 6'],
        "teardown": ["ScriptError", "at tick 3", "fail_later=True"],
        "ended": ["The game ended at tick 4", "tick 4 (0.07 s), ended"],
        "new_scene": ['Scene "Menu", tick 5', "Objects (0 active)"],
        "destroyed": ['changed:\n  "Rock 9" was destroyed'],
        "closed": ["at tick 3", rock],
        "two_games": ["at tick 3", '"Lift" at (0, 0, 3)', "at tick 0"],
        "other_file": ["at tick 3", "another file closed the game"],
        "no_game": ["ScriptsRefusedError"],
    }
    assert list(texts) == [f"test_{name}" for name in expected]
    for name, words in expected.items():
        assert all(each in texts[f"test_{name}"] for each in words), texts[f"test_{name}"]


def test_the_state_is_bounded_and_stays_text(project, failures):
    build.add("A\n\x1b[2J手")
    project.save()
    (text,) = failures("""
        import numpy

        class Hostile:
            def __repr__(self): raise ValueError
            def __eq__(self, other): raise ValueError

        def test(play):
            game = play("game.blend")
            (obj,) = game.objects
            loop = []; loop.append(loop)
            values = Hostile(), loop, float("nan"), "x" * 10**6, numpy.eye(300), *range(1000)
            for number, value in enumerate(values):
                obj[f"p{number}"] = game.global_dict[number] = value
            assert False
    """).values()
    state = text[text.index('Scene "Scene"') :]
    assert '"A\\n\\x1b[2J手" at (0, 0, 0): p0=<Hostile' in state and "p2=nan" in state
    assert len(state) < 1200 and all(line.isprintable() for line in state.splitlines())


def test_a_file_beside_the_test_comes_before_one_in_the_rootdir(project, failures):
    build.add("Near")
    project.save("tests/game.blend")
    project.save("far.blend")
    assert not failures("""
        def test(play, monkeypatch, tmp_path):
            monkeypatch.chdir(tmp_path)
            assert "Near" in play("game.blend").objects and "Near" in play("far.blend").objects
            assert "Near" not in play("../game.blend").objects
    """)


def test_a_recording_lies_beside_the_test_and_replays(game_file, project, failures):
    assert not failures("""
        def test(play):
            game = play("game.blend", "skip", seed=7, record="quit.replay")
            game.step(4)
            game.input.press("Q")
            last = game.step_until(lambda: game.ended and game.state_hash())
            game = play("game.blend", "skip", replay="quit.replay")
            assert game.step_until(lambda: game.ended and game.state_hash()) == last
            assert game.tick == 5
    """)
    assert (project.folder / "tests" / "quit.replay").exists()


def test_the_example_of_the_manual(project, failures):
    file = project.folder / "playgraph-game.blend"
    assert main(["demo", "game", "--ticks", "0", "--kernels", "numpy", "-o", str(file)]) == 0
    assert not failures(re.search(r"```python\n(.*?)```", MANUAL.read_text("utf-8"), re.S)[1])


@pytest.mark.bpy_module
def test_pytest_finds_the_plugin_which_starts_blender_only_to_play(project):
    source = """
        import sys
        def test_light(): assert not {"bpy", "numpy"} & sys.modules.keys()
        def test_fails(play): play("game.blend").step_until(lambda: False, ticks=2)
    """
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "--show-capture=no", project.file("test_it.py", source)],
        env=os.environ | {"PLAYGRAPH_KERNELS": "numpy"},
        cwd=project.folder,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 1, done.stderr
    assert "1 failed, 1 passed" in done.stdout and "game.blend at tick 2" in done.stdout
