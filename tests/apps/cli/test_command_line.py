"""`playgraph run` and `playgraph demo`."""

import contextlib
import gzip
import json
import os
import subprocess
import sys
from pathlib import Path

import bpy
import pytest

import build
import playgraph
from command_process import COMMAND
from oracle import assert_close, assert_plays_like_blender
from playgraph.runtime.apps.cli import main

NAME = 'Händ 手 "q"\u2028\n'


@pytest.fixture
def level(scene, tmp_path):
    parent = build.cube("Parent")
    build.key(parent, "location", {1: (0, 0, 0), 25: (24, 0, 0)})
    build.cube(NAME, parent, location=(0, 2, 0))
    build.cube("Hidden", hide_viewport=True)
    bpy.data.scenes.new("Menü")
    scene.frame_end = 13
    return build.save(tmp_path / "a lével.blend", compress=False)


@pytest.fixture
def run(capfd):
    def run(*arguments):
        capfd.readouterr()
        code = main([str(argument) for argument in arguments])
        return code, *capfd.readouterr()

    return run


def assert_refused(result, code, *words):
    assert result[:2] == (code, "")
    assert len(result[2].splitlines()) == 1
    assert all(str(word) in result[2] for word in words), result[2]


def read_trace(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def test_the_trace_and_the_summary(level, run, kernels):
    trace, saved = level.with_name("out.jsonl"), level.read_bytes()
    code, out, err = run(
        "run", level, "--ticks", 4, "--rate", 12, "--trace", trace, "--kernels", kernels.name
    )
    assert (code, err) == (0, "")
    assert "4 ticks" in out and f"2 objects, {kernels.name} kernels" in out
    lines = read_trace(trace)
    assert [(line["tick"], line["time"]) for line in lines] == [(n, n / 12) for n in range(5)]
    parent, child = lines[3]["objects"]
    assert list(child) == ["id", "name", "parent", "matrix_world"]
    assert (parent["parent"], child["parent"], child["name"]) == (None, parent["id"], NAME)
    assert_close(child["matrix_world"], build.translation(6, 2, 0))
    assert level.read_bytes() == saved


def test_by_default_the_frame_range_is_played(level, run):
    assert "30 ticks" in run("run", level)[1]
    assert 'Played "Menü"' in run("run", level, "--scene", "Menü")[1]


def test_the_report_is_printed(scene, run, tmp_path):
    build.on_bone(build.add("Lost", parent=build.armature("Rig")), "Gone")
    code, out, _ = run("run", build.save(tmp_path / "lost.blend"), "--ticks", 1)
    assert (code, '"Lost": its parent "Rig" has no bone "Gone"' in out) == (0, True)


@pytest.mark.parametrize("packing", ["plain", "gzip", "zstd"])
def test_a_truncated_file(level, run, packing):
    if packing == "zstd":
        build.save(level, compress=True)
    whole = gzip.compress(level.read_bytes()) if packing == "gzip" else level.read_bytes()
    for length in (0, 5, 100, len(whole) // 2, len(whole) - 2000):
        level.write_bytes(whole[:length])
        assert_refused(run("run", level), 3, level, "damaged")
    level.write_bytes(whole + bytes(4096 * (packing == "plain")))
    assert run("run", level, "--ticks", 0)[0] == 0


@pytest.mark.parametrize("header", [b"BLENDER-v909", b"BLENDER17-01v0909"])
def test_a_file_that_is_too_new(level, run, header):
    level.write_bytes(header + level.read_bytes()[len(header) :])
    assert_refused(run("run", level), 3, level, "too new", "9.9")


def test_other_things_that_cannot_be_loaded(level, run):
    assert_refused(run("run", level.with_name("gone.blend")), 3, "gone.blend", "No such file")
    assert_refused(run("run", level.parent), 3, level.parent)
    assert_refused(run("run", __file__), 3, "is not a .blend")
    assert_refused(run("run", level, "--scene", "Nope"), 3, '"Nope"', '"Menü", "Scene"')


def test_a_failed_load_leaves_an_open_game_running(level, scene):
    level.write_bytes(level.read_bytes()[:5000])
    with playgraph.Game(scene) as game:
        with pytest.raises(playgraph.LoadError):
            playgraph.load(level)
        assert_plays_like_blender(scene, game, 2)


def test_a_scene_that_cannot_be_played(scene, run, tmp_path):
    build.add("Lost", location=(float("nan"), 0, 0))
    kept = '{"tick": 0, "time": 0.0, "objects": []}'
    (trace := tmp_path / "earlier.jsonl").write_text(kept)
    assert_refused(
        run("run", build.save(tmp_path / "nan.blend"), "--trace", trace), 1, '"Lost"', "NaN"
    )
    assert trace.read_text() == kept


def test_a_trace_that_cannot_be_written(level, run):
    saved = level.read_bytes()
    os.link(level, alias := level.with_name("alias"))
    full = [Path("/dev/full")] if Path("/dev/full").exists() else []
    (backup := level.with_name("level.bak")).write_bytes(saved)
    (loop := level.with_name("loop")).symlink_to(loop)
    missing = level.with_name("no") / "folder.jsonl"
    for trace in (level.parent, missing, level, alias, backup, loop, *full):
        assert_refused(run("run", level, "--trace", trace), 5, trace)
    assert level.read_bytes() == backup.read_bytes() == saved


@pytest.mark.parametrize(
    "flag", ["--ticks=-1", "--ticks=1.5", "--rate=0", "--rate=nan", "--rate=1e308", "--fast"]
)
def test_bad_arguments(run, flag):
    assert_refused(run("run", "level.blend", flag), 2, flag.split("=")[0])


def test_python_in_a_file_runs_only_with_consent(scene, run, tmp_path):
    proof = tmp_path / "ran"
    text = bpy.data.texts.new("setup.py")
    text.write(
        f"import bpy; open({str(proof)!r}, 'w').close()\n"
        "bpy.app.driver_namespace['far'] = lambda: 7"
    )
    text.use_module = True
    build.drive(build.add("Driven"), "location", 0, "far()")
    file, trace = build.save(tmp_path / "scripted.blend"), tmp_path / "out.jsonl"

    assert_refused(run("run", file), 4, "setup.py", 'location on "Driven"', "--scripts")
    code, out, _ = run("run", file, "--scripts", "skip", "--ticks", 1)
    assert (code, '"setup.py" was skipped' in out, proof.exists()) == (0, True, False)
    code, out, _ = run("run", file, "--scripts", "run", "--ticks", 1, "--trace", trace)
    assert (code, "0 report lines" in out, proof.exists()) == (0, True, True)
    assert read_trace(trace)[1]["objects"][0]["matrix_world"][0][3] == 7


def test_the_demo_shows_all_four_relations_and_replaces_nothing(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("playgraph-demo.blend", "playgraph-demo-2.blend"):
        code, out, _ = run("demo", "--ticks", 3)
        assert (code, name in out, "press P" in out) == (0, True, True)
    assert_refused(run("demo", "-o", "playgraph-demo.blend"), 5, "exists")
    assert_refused(run("demo", "-o", "no/folder.blend"), 5, "no/folder.blend")
    with playgraph.load("playgraph-demo.blend") as game:
        slow = [obj.name for obj in game.objects if obj.node.slow]
        relations = {obj.node.relation for obj in game.objects if obj.parent}
        assert (relations, game.report) == ({"normal", "vertex", "three vertices", "bone"}, ())
        assert_plays_like_blender(bpy.context.scene, game, 30, skip=slow)
        assert game.objects[slow[0]].matrix_world != bpy.data.objects[slow[0]].matrix_world


@pytest.mark.bpy_module
def test_a_long_run_shows_progress_on_a_terminal_and_can_be_interrupted(level):
    pty, signal = pytest.importorskip("pty"), pytest.importorskip("signal")
    ours, theirs = pty.openpty()
    with subprocess.Popen(
        [*COMMAND, "run", level, "--ticks", str(10**9)],
        stderr=theirs,
        # What a shell starts in the background ignores interrupts, and so do its children.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        os.close(theirs)
        shown = os.read(ours, 200)
        process.send_signal(signal.SIGINT)
        with contextlib.suppress(OSError):
            while chunk := os.read(ours, 1000):
                shown += chunk
    os.close(ours)
    assert b"/1,000,000,000 ticks" in shown and b"Traceback" not in shown
    assert process.returncode == 130


@pytest.mark.bpy_module
def test_python_exits_cleanly_with_a_game_open_and_compiled_code_is_cached(level, tmp_path):
    code = f"import playgraph; playgraph.register(); playgraph.load({str(level)!r}).step()"
    environment = os.environ | {"NUMBA_DEBUG_CACHE": "1", "PLAYGRAPH_KERNELS": "auto"}
    for _ in range(2):
        done = subprocess.run(
            [sys.executable, "-c", code], env=environment, capture_output=True, check=True
        )
    assert b"data loaded" in done.stdout and b"data saved" not in done.stdout


def test_the_command_inside_blender(installed_blender, tmp_path):
    demo, trace = tmp_path / "démo.blend", tmp_path / "out.jsonl"
    command = "--command", "playgraph"
    assert installed_blender.run("-b", *command, "demo", "-o", demo, "--ticks", 1).returncode == 0
    done = installed_blender.run("-b", demo, *command, "run", "--ticks", 5, "--trace", trace)
    assert (done.returncode, "5 ticks" in done.stdout) == (0, True), done.stderr
    first, *_, last = read_trace(trace)
    assert last["tick"] == 5 and first["objects"] != last["objects"]
    done = installed_blender.run("-b", demo, *command, "run", "--scene", "Nope")
    assert (done.returncode, 'no scene "Nope"' in done.stderr) == (3, True)
    done = installed_blender.run("-b", *command, "run")
    assert (done.returncode, "No file is open" in done.stderr) == (3, True)
