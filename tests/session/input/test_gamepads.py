"""SDL's virtual pads, through the code that reads real ones."""

import json
import signal
import sys

import bpy
import pytest

import build
import playgraph
from playgraph.runtime.game import session_of
from playgraph.runtime.session.frame_loop import FrameLoop
from playgraph.runtime.session.input import gamepads

SCRIPT = """
import bge

class Probe(bge.types.KX_PythonComponent):
    def start(self, args):
        self.pad = bge.logic.joysticks[0]  # Asked only once, as many games do.
        self.object["name"] = self.pad.name

    def update(self):
        self.object.worldPosition.x += self.pad.axisValues[0] + len(self.pad.activeButtons)
"""


@pytest.fixture
def plug():
    if gamepads.load_sdl() is None:
        pytest.skip("SDL has no wheel for here")
    from virtual_pad import VirtualPad

    pads = []
    yield lambda *name: pads.append(VirtualPad(*name)) or pads[-1]
    for pad in pads:
        pad.unplug()


@pytest.fixture
def game(scene):
    with playgraph.Game(scene, kernels="numpy") as game:
        yield game


def test_a_game_with_no_window_reads_pads_only_when_asked(game, plug):
    given, pad, handler = game.input, plug("One"), signal.getsignal(signal.SIGINT)
    game.step()
    assert given.pads == {}
    given.use_gamepads()
    assert given.pads == {0: "One"}
    pad.press("leftshoulder")
    pad.move(leftx=0.1, righty=-0.6, righttrigger=1)
    game.step()
    assert set(given.presses) == {"PAD_LEFT_SHOULDER", "RIGHT_STICK_UP", "PAD_RIGHT_TRIGGER"}
    names = "LEFT_STICK_X", "RIGHT_STICK_Y", "PAD_LEFT_TRIGGER", "PAD_RIGHT_TRIGGER"
    assert [*map(given.axis, names)] == pytest.approx([0, 0.5, 0, 1])
    pad.press("a")
    pad.release("a")
    game.step()
    assert given.pressed("PAD_A") and given.released("PAD_A")
    sdl = gamepads.load_sdl()
    assert not sdl.SDL_WasInit(sdl.SDL_INIT_VIDEO | sdl.SDL_INIT_AUDIO)
    assert signal.getsignal(signal.SIGINT) is handler


def test_plugging_in_and_pulling_out_in_play(game, plug):
    given = game.input
    given.use_gamepads()
    one, two = plug("One"), plug("Two")
    game.step()
    one.press("b")
    one.move(leftx=1)
    two.press("x")
    game.step()
    assert given.held("PAD_B", 0) and given.held("PAD_X", 1) and not given.held("PAD_B", 1)
    one.unplug()
    game.step()
    assert given.pads == {1: "Two"} and given.held("PAD_X", 1)
    assert given.released("PAD_B") and given.axis("LEFT_STICK_X") == 0
    plug("Three")
    game.step()
    assert given.pads == {0: "Three", 1: "Two"}


def test_rumble_stops_with_a_pause_and_with_the_game(game, plug):
    given, one, two = game.input, plug(), plug()
    given.use_gamepads()
    given.rumble((1, 0.5), 0.05, pad=1)
    assert (one.motors, two.motors) == ((0, 0), (65535, 32768))
    assert [game.step() or given.rumbling for _ in range(3)] == [{1: (1, 0.5)}] * 2 + [{}]
    given.rumble(1, 30)
    assert one.motors == two.motors == (65535, 65535)
    loop = FrameLoop(session_of(game), lambda: None)
    loop.accumulator.pause()
    one.press("a")
    one.release("a")
    loop.tick(0)
    game.step()
    assert one.motors == two.motors == (0, 0) and not given.presses
    given.rumble(1, 30)
    game.close()
    assert one.motors == two.motors == (0, 0)


def test_sdl_is_opened_by_the_first_use_and_a_recording_holds_the_pad(project, plug, tmp_path):
    playgraph.register()
    bpy.data.texts.new("probe.py").from_string(SCRIPT)
    build.add("Probe").playgraph.components.add().name = "probe.Probe"
    pad, path, scene = plug("Pâd"), tmp_path / "pad.replay", bpy.context.scene
    options = {"scripts": "run", "kernels": "numpy"}

    def seen(game):
        game.step()
        given, probe = game.input, game.objects["Probe"]
        settings = given.bindings, given.dead_zone, given.captures_mouse
        return probe["name"], probe.location.x, given.presses, settings

    with playgraph.Game(scene, record=path, **options) as game:
        tick = session_of(game).tick_input
        tick.gamepads = gamepads.Gamepads(tick.pending)  # As a window does.
        tick.poll()
        assert not tick.gamepads.is_open
        played = [seen(game)]
        pad.move(leftx=0.123456)
        pad.press("y")
        game.input.bind("jump", "PAD_Y")
        game.input.dead_zone, game.input.captures_mouse = 0.1, True
        played += [seen(game), seen(game)]
        pad.unplug()
        played.append(seen(game))
    assert played[-1][:2] == ("Pâd", pytest.approx(2.247, abs=1e-3))
    lines = [json.loads(line) for line in path.read_text().splitlines()]
    assert lines[2][1]["joysticks"] == [[0, [0.1234, 0, 0, 0, 0, 0], [3]]] and len(lines[3]) == 1
    with playgraph.Game(scene, replay=path, **options) as game:
        assert [seen(game) for _ in played] == played


def test_without_sdl_all_else_plays(game, monkeypatch):
    monkeypatch.setitem(sys.modules, "sdl2", None)
    monkeypatch.setattr(gamepads, "load_sdl", gamepads.load_sdl.__wrapped__)
    with pytest.raises(playgraph.PlaygraphError, match="pysdl2-dll are not installed"):
        game.input.use_gamepads()
    game.input.press("PAD_A")
    game.step()
    game.input.rumble()
    assert game.input.pressed("PAD_A")
