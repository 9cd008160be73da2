"""The order of a tick is the schedule's, whenever a system was made; and who is charged for it."""

import bpy
import pytest

import build
import playgraph
from playgraph.runtime.blend.settings import store_component
from playgraph.runtime.core.pose.poser import Poser
from playgraph.runtime.core.time import profiler
from playgraph.runtime.game import session_of
from playgraph.runtime.scene.evaluation.evaluator import Evaluator
from wiring import actuator, as_body, sensor, wire

WATCHER = """
import bge

class Watcher(bge.types.KX_PythonComponent):
    def start(self, args):
        self.object["seen"] = []
        bge.logic.LibLoad("//kit.blend", "Scene")

    def update(self):
        self.object["seen"].append(self.object.scene.objects["Mover"].worldPosition.x)
"""
COUNTER = """
import bge

class Counter(bge.types.KX_PythonComponent):
    def update(self):
        self.object["ticks"] = self.object.get("ticks", 0) + 1
"""


def drive(obj):
    return wire(obj, (sensor("ALWAYS"), actuator("MOTION", location=(1, 0, 0))))


def kit_and_game(folder):
    """A library with a brick-driven object, and then an empty file beside it."""
    drive(build.add("Mover"))
    build.save(folder / "kit.blend")
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)


class Reader(playgraph.Controller):
    def __init__(self, stage, read):
        self.stage, self.seen, self._read = stage, [], read

    def update(self, dt):
        self.seen.append(self._read())


@pytest.mark.parametrize("has_a_brick", [False, True])
def test_a_component_sees_where_loaded_bricks_have_just_moved_an_object(
    scene, tmp_path, has_a_brick
):
    kit_and_game(tmp_path)
    bpy.data.texts.new("watcher.py").write(WATCHER)
    store_component(build.add("Eye"), "watcher.Watcher")
    if has_a_brick:
        drive(build.add("Unrelated"))
    with playgraph.load(build.save(tmp_path / "game.blend"), "run") as game:
        game.step(4)
        assert game.objects["Eye"]["seen"] == [0, 1, 2, 3]
        assert game.objects["Mover"].location.x == 3


def test_an_added_controller_runs_after_components_that_came_later(scene):
    bpy.data.texts.new("counter.py").write(COUNTER)
    build.add("Clock")
    with playgraph.Game(scene, scripts="run") as game:
        clock = game.objects["Clock"]
        game.add_controller(reader := Reader("logic", lambda: clock.get("ticks")))
        clock.add_component("counter.Counter")
        game.step(3)
        assert reader.seen == [1, 2, 3]


def test_an_added_controller_runs_and_hears_after_physics_that_started_later(scene):
    pytest.importorskip("rapier3d")
    build.cube("Crate")
    with playgraph.Game(scene) as game:
        crate, types = game.objects["Crate"], []
        game.add_controller(reader := Reader("physics", lambda: crate.location.z))
        listener = playgraph.Controller()
        listener.on_replicated = lambda _, copies: types.append(copies[0].client.body.type)
        game.add_controller(listener)
        crate.body.type = "RIGID_BODY"
        game.step(5)
        assert reader.seen[-1] == crate.location.z < 0
        game.spawn(crate)
        assert types == ["RIGID_BODY"]


@pytest.fixture
def charged(monkeypatch):
    """`charged(game)` is the rows that a tick charges, by a clock that only `spend` advances."""
    now = [0.0]
    monkeypatch.setattr(profiler, "perf_counter", lambda: now[0])

    def charged(game):
        timer = session_of(game).profiler
        timer.is_on = True
        game.step()
        timer.switch("")
        return {row for row, seconds in timer.seconds.items() if seconds}

    charged.spend = lambda *_: now.__setitem__(0, now[0] + 1.0)
    return charged


@pytest.mark.parametrize(
    "poser", [(Poser, "pose"), (Evaluator, "evaluate")], ids=["ours", "Blender"]
)
@pytest.mark.parametrize("reader", ["physics", "logic", "ray", None])
def test_poses_are_charged_to_animation_whoever_reads_them(
    scene, charged, monkeypatch, reader, poser
):
    rig = build.waving_rig()
    if poser[0] is Evaluator:
        build.left_to_blender(rig.pose.bones["Fore"])
    build.on_bone(build.cube("Sword", rig), "Fore")
    build.skin(build.cube("Coat", rig), rig, "Fore")
    if reader == "physics":
        pytest.importorskip("rapier3d")
        as_body(build.cube("Crate", location=(9, 0, 0)), "RIGID_BODY")
    with playgraph.Game(scene) as game:
        reads = {
            "logic": lambda: game.objects["Rig"].bones["Fore"].matrix.copy(),
            "ray": lambda: game.ray_cast((0, 0, 9), (0, 0, -1)),
        }
        if reader in reads:
            game.add_controller(Reader("logic", reads[reader]))
        pose = getattr(*poser)
        monkeypatch.setattr(*poser, lambda *a: charged.spend() or pose(*a))
        assert charged(game) == {"animation"}


@pytest.mark.parametrize("stage", ["logic", "animation", "physics", "transforms"])
def test_a_controller_is_charged_to_its_stage(scene, charged, stage):
    with playgraph.Game(scene) as game:
        game.add_controller(Reader(stage, charged.spend))
        assert charged(game) == {stage}


def test_collision_callbacks_are_charged_to_logic(scene, charged):
    pytest.importorskip("rapier3d")
    as_body(build.cube("Floor"), "STATIC")
    as_body(build.cube("Crate", location=(0, 0, 2)), "RIGID_BODY")
    with playgraph.Game(scene) as game:
        game.step(10)
        game.objects["Crate"].body.on_collision.append(charged.spend)
        assert charged(game) == {"logic"}
