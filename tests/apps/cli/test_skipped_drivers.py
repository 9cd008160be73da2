"""With scripts skipped or refused, no driver runs that is not a simple expression."""

import builtins
import re
import subprocess
import sys
from pathlib import Path

import bpy
import pytest
from driven import all_drivers, drive_everything

import build
import playgraph
from oracle import presented, user_data
from playgraph.runtime.apps.cli import main

QUICK, ENDLESS = "int(n)**int(1)**int(1)", "int(n)**int(n)**int(n)"


@pytest.fixture
def calls(scene, tmp_path, monkeypatch):
    """The file is trusted, so Blender would run anything. Each driver adds to this list."""
    calls = []
    monkeypatch.setattr(builtins, "spy", lambda n: calls.append(n) or 0.0, raising=False)
    bpy.ops.wm.open_mainfile(filepath=str(build.save(tmp_path / "game.blend")), use_scripts=True)
    drive_everything(bpy.context.scene, "spy(n)", tmp_path)
    bpy.context.scene.frame_set(1)
    assert len(calls) > 10
    calls.clear()
    yield calls
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)


def use_everything(game):
    game.step(5)
    game.spawn("Template")
    game.objects["Label"]["Text"] = "Another"
    game.ray_cast((0, 0, 9), (0, 0, -1))
    presented(game)
    game.step(5)
    presented(game)
    baked = game.bake(3)
    baked.frame_set(2)
    game.world_matrices()


def test_none_runs_anywhere_even_in_a_trusted_file(calls):
    drivers = all_drivers()
    with playgraph.Game(bpy.context.scene, scripts="skip", kernels="numpy") as game:
        assert all_drivers() == drivers
        use_everything(game)
        assert all_drivers() == drivers
    assert calls == [] and all_drivers() == drivers


def test_the_users_data_is_as_it_was(calls):
    bpy.data.objects.remove(bpy.data.objects["Prop", None])  # Blender miscounts after an override.
    before = user_data()
    with playgraph.Game(bpy.context.scene, scripts="skip", kernels="numpy") as game:
        game.step(3)
        presented(game)
    assert user_data() == before
    bpy.context.scene.frame_set(2)
    assert len(calls) > 10


def test_a_game_that_runs_them_is_not_disturbed(calls):
    scene = bpy.context.scene
    for name in ("Mover", "Body"):
        scene.objects[name].animation_data.drivers[0].driver.expression = "frame**2"
    scene.frame_set(1)
    with (
        playgraph.Game(scene, 24, scripts="skip", kernels="numpy") as skipping,
        playgraph.Game(scene, 24, scripts="run", kernels="numpy") as running,
    ):
        for _ in range(4):
            skipping.step()
            running.step()
        assert [each.objects["Mover"].location.x for each in (skipping, running)] == [1, 25]
        assert not any("skipped" in line.problem for line in running.report)


def test_a_skipped_driver_is_as_if_muted_and_simple_ones_go_on(scene, tmp_path):
    drive_everything(scene, "frame**2", tmp_path)
    with playgraph.load(build.save(tmp_path / "game.blend"), "skip", kernels="numpy") as game:
        game.step(60)
        at = {obj.name: obj.matrix_world.translation.x for obj in game.objects}
        assert [at[name] for name in ("Mover", "Lent", "Member", "Reader")] == [
            1,
            0,
            1,
            1,
        ]  # As saved.
        assert (at["Keyed"], at["Simple"]) == (pytest.approx(6), 26)
        game.objects["Mover"].location.x = 5
        game.step()
        assert game.objects["Mover"].location.x == 5


@pytest.mark.parametrize("is_loaded", [True, False])
def test_the_report_names_each_once_and_nothing_of_ours(scene, tmp_path, is_loaded):
    drive_everything(scene, "frame**2", tmp_path)
    file = build.save(tmp_path / "game.blend")
    expected = {(path, name) for name, path, code, _ in all_drivers() if code == "frame**2"}
    with (
        playgraph.load(file, "skip", kernels="numpy")
        if is_loaded
        else playgraph.Game(scene, scripts="skip", kernels="numpy")
    ) as game:
        game.step(2)
        lines = [line.problem for line in game.report if "driver" in line.problem]
    named = [re.fullmatch('the driver of (.+) on "(.+)" was skipped', each) for each in lines]
    assert sorted(each.groups() for each in named) == sorted(expected)


def test_without_a_choice_blender_decides(scene):
    build.drive(build.add("Mover"), "location", 0, "frame**2")
    with playgraph.Game(scene, 24, kernels="numpy") as game:
        game.step(2)
        assert game.objects["Mover"].location.x == 9
        assert not any("skipped" in line.problem for line in game.report)


@pytest.mark.parametrize("command", [["import", "-o"], ["run", "--scripts", "skip", "--bake"]])
def test_they_run_in_a_file_that_the_command_saved(scene, tmp_path, command):
    build.drive(build.add("Mover"), "location", 0, "frame**2")
    new = str(tmp_path / "new.blend")
    assert main([*command, new, str(build.save(tmp_path / "game.blend"))]) == 0
    with playgraph.load(new, "run", scene="Scene", rate=24, kernels="numpy") as game:
        game.step(2)
        assert (game.objects["Mover"].location.x, game.report) == (9, ())


ALL_WAYS = """
import resource, bpy, playgraph
from playgraph.runtime.apps.cli import main
from driven import all_drivers

resource.setrlimit(resource.RLIMIT_DATA, (4 << 30, 4 << 30))
run = ["run", "game.blend", "--kernels", "numpy", "--ticks", "2"]
assert main(run) == 4
assert main(["inspect", "game.blend"]) == 0
assert main([*run, "--scripts", "skip", "--bake", "baked.blend", "--screenshot", "last.png"]) == 0
assert main(["import", "game.blend", "-o", "new.blend"]) == 0
found = []
for name in ("game.blend", "new.blend", "baked.blend"):
    with playgraph.load(name, "skip", scene="Scene", kernels="numpy") as game:
        game.step(2)
        found.append(all_drivers())
assert found[0] == found[1] == found[2] and not any(muted for *_, muted in found[0])
try:
    playgraph.load("game.blend")
except playgraph.ScriptsRefusedError:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
bpy.data.texts.new("lib.py").write('''
import bge
class Load(bge.types.KX_PythonComponent):
    def start(self, args):
        bge.logic.LibLoad("game.blend", "Scene")
''')
bpy.context.scene.collection.objects.link(bpy.data.objects.new("Own", None))
with playgraph.Game(bpy.context.scene, scripts="run", kernels="numpy") as game:
    game.objects["Own"].add_component("lib.Load")
    game.step(3)
    assert "Mover" in game.objects
    game.bake(2).frame_set(2)
print("All ended", flush=True)
"""


@pytest.mark.bpy_module
@pytest.mark.skipif(sys.platform != "linux", reason="It needs Linux's limit on memory")
def test_one_that_takes_for_ever_hangs_nothing(scene, tmp_path, monkeypatch):
    from blend.legacy.old_files import actuator, chain, save_old

    drive_everything(scene, QUICK, tmp_path)
    turning = chain(actuator(0, "Turn", {"drot": (0.0, 0.0, 0.1)}))
    save_old(tmp_path / "game.blend", {scene.objects["Mover"]: turning})
    for file in tmp_path.glob("*.blend"):  # This process could not save them as they will be.
        assert QUICK.encode() in file.read_bytes()
        file.write_bytes(file.read_bytes().replace(QUICK.encode(), ENDLESS.encode()))
    tests = Path(__file__).parents[2]
    for folder in (tests, tests / "apps" / "cli"):
        monkeypatch.setenv("PYTHONPATH", str(folder), prepend=":")
    done = subprocess.run(
        [sys.executable, "-c", ALL_WAYS], cwd=tmp_path, capture_output=True, text=True, timeout=60
    )
    assert "All ended" in done.stdout, done.stderr
