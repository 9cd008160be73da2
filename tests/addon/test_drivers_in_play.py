"""Play runs the Python drivers that Blender runs, unless the file's scripts are declined."""

import bpy
import pytest

import build
import playgraph
from playgraph.addon.state.consent import consent
from playgraph.addon.state.record_options import game_options, record_settings
from playgraph.runtime.blend.settings import store_component

SCRIPT = """
import bge

class Idle(bge.types.KX_PythonComponent):
    args = {}
    def start(self, args):
        self.object["started"] = True
    def update(self):
        pass
"""


@pytest.fixture
def mover(project):
    build.drive(mover := build.add("Mover"), "location", 0, "frame**2")
    return mover


def play(mode):
    """Where the mover is at frame 4, whether its component ran, and the report."""
    record_settings().mode = mode
    options = game_options(consent.scripts())
    with playgraph.Game(bpy.context.scene, 24, kernels="numpy", **options) as game:
        game.step(3)
        mover = game.objects["Mover"]
        result = mover.matrix_world.translation.x, mover.get("started", False), len(game.report)
    if mode == "RECORD":
        record_settings().filepath = str(options["record"])
    return result


@pytest.mark.parametrize("modes", [["PLAY"], ["RECORD", "REPLAY"]])
def test_with_no_components_nothing_is_asked_and_drivers_run(mover, modes):
    for mode in modes:
        assert play(mode) == (16, False, 0)


def test_play_without_stops_them_and_so_does_its_replay(mover):
    bpy.data.texts.new("idle.py").write(SCRIPT)
    store_component(mover, "idle.Idle")
    saved = mover.location.x
    assert consent.scripts() is None
    consent.give("skip")
    assert play("RECORD")[:2] == (saved, False)
    consent.give("run")
    assert play("REPLAY")[:2] == (saved, False)
    assert play("PLAY") == (16, True, 0)
