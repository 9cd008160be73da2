"""`playgraph import`, and `run` and `load` on an old file."""

import gzip
import os
import subprocess
import sys
from pathlib import Path

import bpy
import pytest
from old_files import actuator, chain, controller, save_old, sensor

import build
import playgraph
from command_process import COMMAND
from playgraph.runtime.apps.cli import main
from playgraph.runtime.blend.legacy.backup import back_up


def turning():
    return chain(actuator(0, "Turn", {"drot": (0.0, 0.0, 0.1)}), actuator(16, "Music", {"type": 0}))


def scripted(source):
    text = bpy.data.texts.new("go.py")
    text.from_string(source)
    gate = controller(3, "Python", {"text": text})
    return {"sensors": [sensor(0, "Always", to=[gate])], "controllers": [gate]}


@pytest.fixture
def old(scene, tmp_path):
    hub = build.cube("Hub")
    rider = build.cube("Rider", hub, location=(0, 5, 0))
    return save_old(tmp_path / "öld.blend", {hub: turning(), rider: {"partype": 16, "sf": 2.0}})


@pytest.fixture
def run(capfd):
    def run(*arguments):
        capfd.readouterr()
        return main(list(map(str, arguments))), *capfd.readouterr()

    return run


def trace_of(run, path):
    trace = path.with_suffix(".jsonl")
    assert run("run", path, "--ticks", 20, "--trace", trace, "--kernels", "numpy")[0] == 0
    return trace.read_text()


def as_zstd(data):
    """As Blender writes it: in frames, with a table of their sizes."""
    pack = pytest.importorskip("zstandard").compress
    parts = [data[start : start + 50_000] for start in range(0, len(data), 50_000)]
    frames = [(pack(each), each) for each in parts]
    sizes = [len(each) for frame in frames for each in frame]
    numbers = [0x184D2A5E, 4 * len(sizes) + 9, *sizes, len(frames)]
    table = b"".join(each.to_bytes(4, "little") for each in numbers) + b"\0\xb1\xea\x92\x8f"
    return b"".join(packed for packed, _ in frames) + table


@pytest.mark.parametrize("packing", ["gzip", "zstd"])
def test_compression_makes_no_difference(old, run, packing):
    plain = trace_of(run, old)
    old.write_bytes((gzip.compress if packing == "gzip" else as_zstd)(old.read_bytes()))
    assert trace_of(run, old) == plain


def test_a_missing_zstandard_is_named_and_the_game_is_still_backed_up(old, run, monkeypatch):
    old.write_bytes(original := as_zstd(old.read_bytes()))
    monkeypatch.setitem(sys.modules, "zstandard", None)
    code, _, err = run("import", old, "-o", old.with_name("new.blend"))
    assert (code, "zstandard is not installed" in err) == (3, True)
    code, out, _ = run("run", old, "--ticks", 1)
    assert (code, "zstandard is not installed" in out) == (0, True)
    made = back_up(old)
    assert (made.copy.read_bytes(), "cannot check it" in str(made)) == (original, True)
    old.write_bytes(original + original)  # As after a save.
    assert back_up(old) is None


def test_the_new_file_gives_the_same_trace_and_keeps_the_report(old, run):
    original, new = old.read_bytes(), old.with_name("new.blend")
    code, out, err = run("import", old, "-o", new)
    assert (code, err) == (0, "")
    assert '"Hub": the actuator "Music" is not carried over' in out and "4 logic bricks" in out
    assert '"Music"' in run("run", old, "--ticks", 0)[1]
    trace = trace_of(run, old)
    assert trace == trace_of(run, new) and len(set(trace.split('"objects"'))) > 20
    assert '"Music"' in bpy.data.texts["Import Report"].as_string()
    assert "imported already" in run("import", new, "-o", old.with_name("again.blend"))[1]
    assert old.read_bytes() == original


def test_nothing_is_ever_replaced(old, run, tmp_path):
    original = old.read_bytes()
    (tmp_path / "soft.blend").symlink_to(old)
    (tmp_path / "dangling.blend").symlink_to(tmp_path / "nowhere")
    (tmp_path / "here").symlink_to(tmp_path)
    os.link(old, tmp_path / "hard.blend")
    os.link(old, tmp_path / "draft.blend@")
    names = old.name, old.stem, "soft.blend", "dangling.blend", "hard.blend", "draft.blend"
    for name in (*names, f"here/{old.name}", "missing/new.blend"):
        code, out, err = run("import", old, "-o", tmp_path / name)
        assert (code, out, len(err.splitlines())) == (5, "", 1), name
    backup = old.rename(old.with_suffix(".blend1"))
    assert run("import", backup, "-o", old)[0] == 0
    assert backup.read_bytes() == original


def test_what_only_bricks_use_is_saved_and_relative_paths_hold(scene, run, tmp_path):
    mesh, sound = bpy.data.meshes.new("Broken"), tmp_path / "bang.wav"
    sound.touch()
    bpy.data.sounds.load(str(sound)).filepath = "//bang.wav"
    blocks = mesh, bpy.data.sounds[0], bpy.data.actions.new("Fall"), bpy.data.actions.new("Lost")
    fields = chain(
        actuator(10, "Break", {"type": 2, "me": mesh}),
        actuator(5, "Bang", {"sound": blocks[1]}),
        actuator(15, "Fall", {"act": blocks[2]}),
    )
    old = save_old(tmp_path / "old.blend", {build.cube("Vase"): fields}, unused=blocks)
    (tmp_path / "out").mkdir()
    assert run("import", old, "-o", tmp_path / "out" / "new.blend")[0] == 0
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "out" / "new.blend"))
    assert "Broken" in bpy.data.meshes and bpy.data.actions.keys() == ["Fall", "Lost"]
    assert Path(bpy.path.abspath(bpy.data.sounds[0].filepath)).samefile(sound)
    assert bpy.data.sounds[0].filepath.startswith("//")


def test_import_runs_no_code_and_play_asks_first(scene, run, tmp_path):
    proof, hero = tmp_path / "ran", build.add("Hero")
    fields = scripted(f"open({str(proof)!r}, 'w').close()")
    old = save_old(tmp_path / "old.blend", {hero: fields})
    bpy.data.texts["go.py"].use_module = True
    build.drive(hero, "location", 0, f"open({str(proof)!r}, 'w').close() or 1")
    worse = save_old(tmp_path / "worse.blend", {hero: fields})
    proof.unlink(missing_ok=True)
    code, out, _ = run("import", worse, "-o", tmp_path / "new.blend")
    assert (code, "--scripts run" in out) == (0, True)
    code, _, err = run("run", old)
    assert (code, '"go.py"' in err) == (4, True)
    assert (run("run", old, "--scripts", "skip", "--ticks", 2)[0], proof.exists()) == (0, False)
    assert (run("run", old, "--scripts", "run", "--ticks", 2)[0], proof.exists()) == (0, True)


def test_linked_objects_play_with_their_own_files_bricks(old, run, tmp_path):
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    with bpy.data.libraries.load(str(old), link=True) as (_, wanted):
        wanted.objects = ["Hub"]
    bpy.context.scene.collection.objects.link(wanted.objects[0])
    level = save_old(tmp_path / "level.blend", {build.add("Own"): chain()})
    code, out, _ = run("import", level, "-o", tmp_path / "new.blend")
    assert (code, "Imported 1 file that it links from" in out) == (0, True)
    for path in (level, tmp_path / "new.blend"):
        with playgraph.load(path, kernels="numpy") as game:
            game.step(5)
            assert game.objects["Hub"].rotation_euler.z == pytest.approx(0.5)


def test_a_damaged_file_and_a_missing_library(old, run, monkeypatch):
    new = old.with_name("new.blend")
    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, "blender_asset_tracer", None)
        code, _, err = run("import", old, "-o", new)
        assert (code, "blender-asset-tracer is missing" in err) == (3, True)
    old.write_bytes(old.read_bytes()[:-50_000])
    code, _, err = run("import", old, "-o", new)
    assert (code, "damaged" in err, new.exists()) == (3, True, False)


@pytest.mark.bpy_module
def test_a_crash_is_told_in_one_line(scene, tmp_path):
    fields = scripted("import ctypes; ctypes.string_at(0)")
    old = save_old(tmp_path / "old.blend", {build.add("Hero"): fields})
    command = [*COMMAND, "run", old, "--scripts", "run", "--kernels", "numpy"]
    done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
    assert done.returncode == 3
    assert done.stderr.splitlines()[-1].startswith(f"playgraph: Blender itself crashed on {old}")
