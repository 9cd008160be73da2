"""`playgraph bench`, on tiny sizes: what it prints and what it catches, never how long it takes."""

import gc
import json
import subprocess
import sys

import bpy
import pytest

import build
from playgraph.runtime.apps.bench import embree, panda, pynavmesh, templates
from playgraph.runtime.apps.bench.rows import NO_SLOWER, Row, Target, faster, under, within
from playgraph.runtime.apps.bench.sizes import Sizes
from playgraph.runtime.apps.bench.timing import Timed, medians
from playgraph.runtime.apps.cli import bench as command
from playgraph.runtime.apps.cli import main
from playgraph.runtime.apps.cli.arguments import CASES
from playgraph.runtime.blend.versions import action_slots, slot_curves
from playgraph.runtime.core import kernels as back_ends
from playgraph.runtime.core.graph import SceneGraph
from playgraph.runtime.core.spatial import SpatialIndex
from playgraph.runtime.game import Game

TINY = Sizes(10, 60, 200, 300, 400, 300, 20, 40, 30, 20, rounds=1, slow_rounds=1, turn_seconds=0.0)
TINY = TINY._replace(characters=2, many_characters=3, file_characters=2, constrained=3)
TINY = TINY._replace(early_spawn=1, late_spawn=2, crowd_ticks=1)
TINY = TINY._replace(polygons=200, paths=4, agents=4, walls=2, agent_ticks=8)


@pytest.fixture
def bench(scene, capfd, monkeypatch):
    monkeypatch.setattr(command, "SIZES", TINY)

    def bench(*arguments):
        capfd.readouterr()
        return main(["bench", *arguments]), *capfd.readouterr()

    gc.freeze()  # The cases collect often, and would go through all of pytest and Numba each time.
    yield bench
    gc.unfreeze()


@pytest.mark.parametrize("work", CASES)
def test_each_work_gives_complete_rows(bench, kernels, work):
    code, out, err = bench("--only", work, "--kernels", kernels.name, "--json")
    assert code == 0, err
    assert work in err
    found = json.loads(out)
    assert found["versions"]["blender"] == bpy.app.version_string
    assert found["hardware"]["cores"] >= 1
    rows = found["rows"]
    assert len({(row["title"], row["case"], row["peer"]) for row in rows}) == len(rows) > 0
    for row in rows:
        assert (row["work"], row["kernels"]) == (work, kernels.name)
        assert row["method"] and row["ours"] > 0
        if row["skipped"]:
            peers = {each.NAME: each for each in (embree, panda, pynavmesh)}
            assert not peers[row["peer"]].is_installed()
        else:
            assert (row["met"] is None) == (row["target"] is None)
            assert row["ratio"] == (row["peer"] and row["ours"] / row["theirs"])


def test_the_tables(bench):
    code, out, _ = bench("--only", "scaling", "--only", "tick", "--only", "memory")
    assert code == 0
    assert 0 < out.index("Whole tick") < out.index("Memory") < out.index("Growth")
    assert "target: 20x faster" in out and "deep, refit, 1%" in out and "Targets: " in out
    assert "Convert" not in out


def test_a_missing_peer_gives_rows_that_say_so(bench, monkeypatch):
    for module in ("embreex.mesh_construction", "panda3d.core"):
        monkeypatch.setitem(sys.modules, module, None)
    code, out, _ = bench("--only", "tick", "--only", "rays", "--kernels", "numpy")
    assert code == 0
    assert "Panda3D is not installed" in out and "Embree is not installed" in out


@pytest.mark.parametrize("flags", [(), ("--kernels", "numba")])
def test_a_missing_back_end_gives_a_row_that_says_so(bench, monkeypatch, flags):
    monkeypatch.setattr(back_ends, "_numba_error", lambda: "No module named 'numba'")
    code, out, _ = bench("--only", "propagation", "--json", *flags)
    *measured, missing = json.loads(out)["rows"]
    assert (code, missing["kernels"], missing["met"]) == (0, "numba", None)
    assert "No module named" in missing["skipped"]
    assert [row["kernels"] for row in measured] == ([] if flags else ["numpy"] * 2)


@pytest.mark.parametrize(
    ("work", "owner", "method", "spoil"),
    [
        ("tick", Game, "world_matrices", lambda found: found + 0.01),
        ("convert", Game, "world_matrices", lambda found: found[::-1]),
        ("animation", Game, "world_matrices", lambda found: found * float("nan")),
        ("components", Game, "world_matrices", lambda found: found + 1 / 256),
        ("characters", Game, "ray_cast", lambda hit: None),
        ("characters", Game, "spawn", lambda copy: setattr(copy, "scale", (1, 1, 1.01)) or copy),
        ("spawning", Game, "spawn", lambda copy: None),
        ("rays", Game, "ray_cast", lambda hit: None),
        ("rays", Game, "ray_cast_many", lambda hits: hits._replace(distance=hits.distance + 1)),
        ("paths", Game, "find_path", lambda path: [path[0], path[-1]]),
        ("cull", SpatialIndex, "cull", lambda found: found[1:]),
    ],
)
def test_a_wrong_answer_is_an_error(bench, monkeypatch, work, owner, method, spoil):
    if method == "ray_cast_many" and not embree.is_installed():
        pytest.skip("embreex is not installed")
    right = getattr(owner, method)
    monkeypatch.setattr(owner, method, lambda *given, **named: spoil(right(*given, **named)))
    code, out, err = bench("--only", work, "--kernels", "numpy", "--json")
    assert (code, out) == (6, "")
    assert "disagree" in err.splitlines()[-1]


def test_a_viewport_that_shows_other_places_is_an_error(bench, monkeypatch):
    right = Game.world_matrices
    monkeypatch.setattr(Game, "world_matrices", lambda game: right(game) + 0.01)
    code, _, err = bench("--only", "viewport", "--kernels", "numpy")
    assert code == 6 and "what Blender would draw" in err


def test_the_character_is_as_its_rows_describe_it(scene):
    _, (rig, skin, sword), actions, *_ = templates.character()
    assert (len(rig.pose.bones), len(skin.data.vertices), sword.parent_type) == (40, 2000, "BONE")
    assert max(len(vertex.groups) for vertex in skin.data.vertices) == 4
    assert all(face.use_smooth for face in skin.data.polygons)
    for action in actions:
        curves = slot_curves(action, action_slots(action)[0].handle)
        assert len({(curve.data_path, curve.array_index) for curve in curves}) == 40 * (3 + 4 + 3)
        assert {key.interpolation for each in curves for key in each.keyframe_points} == {"BEZIER"}


def save_character(path, names):
    """Save the benchmark's character as a user might, with an action for each name."""
    _, (rig, *_), actions, *_ = templates.character()
    rig.users_collection[0].hide_viewport = False
    for number, name in enumerate(names):
        copy = actions[number % 2].copy()
        copy.name, copy.use_fake_user = name, True
        rig.animation_data.nla_tracks.new().strips.new(name, 1, copy)
    bpy.data.batch_remove(actions)
    bpy.ops.wm.save_as_mainfile(filepath=str(path), copy=True)
    return str(path)


def test_a_character_from_a_file_adds_a_row(bench, tmp_path):
    path = save_character(tmp_path / "hero.blend", ["Bow", "Hero Running", "Hero Walking"])
    code, out, err = bench("--only", "characters", "--kernels=numpy", "--json", "--character", path)
    assert code == 0, err
    (row,) = (row for row in json.loads(out)["rows"] if "copies of Character" in row["title"])
    assert 'plays "Hero Walking" and "Hero Running"' in row["method"]
    assert (row["peer"], row["target"]) == ("frame_set", "3x faster")


def test_a_file_with_no_character_is_refused_before_anything_is_timed(bench, tmp_path):
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "empty.blend"), copy=True)
    save_character(tmp_path / "still.blend", ["Bow"])
    for name, why in ("empty", "no armature"), ("still", "two actions"), ("absent", "Cannot open"):
        bpy.ops.wm.read_homefile(use_empty=True)
        code, out, err = bench("--character", str(tmp_path / f"{name}.blend"))
        assert (code, out) == (3, "") and why in err


def test_a_character_that_would_not_be_timed_is_refused(bench):
    code, _, err = bench("--only", "tick", "--character", "hero.blend")
    assert code == 2 and "--only characters" in err


@pytest.mark.parametrize("work", ["propagation", "moving", "scaling"])
def test_work_that_is_left_undone_is_an_error(bench, monkeypatch, work):
    monkeypatch.setattr(SceneGraph, "schedule", lambda graph, slots: None)
    monkeypatch.setattr(SceneGraph, "propagate", lambda graph: None)
    assert bench("--only", work, "--kernels", "numpy")[0] == 6


def test_an_open_file_is_not_discarded(bench, tmp_path):
    build.cube("Mine")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "mine.blend"))
    code, out, err = bench("--only", "tick")
    assert (code, out) == (2, "") and "mine.blend" in err
    assert [obj.name for obj in bpy.data.objects] == ["Mine"]


def test_an_unknown_work_is_refused_with_the_known_ones(bench):
    code, _, err = bench("--only", "everything")
    assert code == 2 and all(work in err for work in CASES)


@pytest.mark.parametrize(
    ("target", "meets", "misses"),
    [(faster(20), 4.9, 5.1), (within(1.5), 149, 151), (under(2), 1.9, 2.1), (NO_SLOWER, 100, 101)],
)
def test_targets(target, meets, misses):
    verdicts = [Row("", "", "", "", ours, "peer", 100, target).met for ours in (meets, misses)]
    assert verdicts == [True, False]
    assert Row("", "", "", "", meets, "absent peer", None, target).met is None
    assert Row("", "", "", "", 1001, target=Target("", 1000)).met is False


def test_contenders_take_turns():
    calls = []
    medians({name: Timed(lambda name=name: calls.append(name)) for name in "ab"}, 3, 0.0)
    assert "".join(calls) == "abababab"


@pytest.mark.bpy_module
def test_help_does_not_start_blender():
    code = (
        "import sys, playgraph.runtime.apps.cli as c; c.main(['bench', '--help']);"
        "sys.exit('bpy' in sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True, text=True)
    assert "--only NAME" in done.stdout


def test_the_extension_points_to_the_pip_package(installed_blender):
    flags = "-b", "--command", "playgraph", "bench"
    done = installed_blender.run(*flags, "--only", "tick")
    said = [line for line in done.stderr.splitlines() if "playgraph" in line.lower()]
    assert said == ["playgraph: bench is not in the extension: it comes with the pip package"]
    assert done.returncode == 2
    done = installed_blender.run(*flags, "--help")
    assert (done.returncode, "--only NAME" in done.stdout) == (0, True), done.stderr
