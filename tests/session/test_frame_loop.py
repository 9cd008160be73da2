"""The frame loop under a host that has no window and no add-on, and makes up its frame times."""

import math

import bpy
import pytest

import build
import playgraph
from oracle import assert_close, drawn_meshes
from playgraph.runtime.game import session_of
from playgraph.runtime.session.frame_loop import FrameLoop
from playgraph.runtime.session.level_changes import add_level, replace_level

RATE = 16  # So that the length of a tick, and the fractions of it below, are exact.
TICK = 1 / RATE


class Host:
    """All that a host has to do. `shown` stands for the scene of its window."""

    def __init__(self, game):
        self.session, self.left = session_of(game), []
        self.loop = FrameLoop(self.session, self._show_main)
        self.loop.tick_budget = math.inf
        self.shown = self.loop.display.scene

    def _show_main(self):
        self.left.append(self.shown.name)  # This raises if the scene has been removed.
        self.shown = self.loop.display.scene

    def frame(self, seconds, views=None):
        ticks = self.loop.tick(self.loop.pace(seconds, self.session.time_scale))
        self.loop.present({self.session.main: views}, exact=True)
        self.loop.evaluate()
        self.loop.end_frame()
        return ticks


def runner(scene, name="Runner", y=0):
    """A cube whose x is the number of ticks that its scene has run."""
    scene.render.fps = RATE
    cube = build.cube(name, into=scene.collection)
    build.key(cube, "location", {1: (0, y, 0), 101: (100, y, 0)})


def drawn(scene):
    return drawn_meshes(scene, lambda each: each.matrix_world.translation.xy[:])


@pytest.fixture
def game(scene):
    runner(scene)
    with playgraph.Game(scene, rate=RATE, kernels="numpy") as game:
        yield game


def test_wall_time_becomes_ticks_and_the_rest_is_blended(game):
    host = Host(game)
    for length, ticks, x in (0.25, 1, 0.25), (0.5, 0, 0.75), (2.5, 3, 3.25), (0.75, 1, 4):
        assert host.frame(length * TICK) == ticks
        assert host.loop.blend(host.session.main) == x % 1
        assert_close(drawn(host.shown), [(x, 0)])
    assert game.tick == 5


def test_the_time_scale_and_the_limits_on_catching_up(game):
    host = Host(game)
    host.frame(0)
    host.session.time_scale = 2
    assert host.frame(TICK) == 2
    host.session.time_scale = 1
    assert host.frame(60) == RATE / 4
    host.loop.tick_budget = -1
    assert host.frame(3.5 * TICK) == 1
    assert_close(drawn(host.shown), [(game.tick - 0.5, 0)])


def test_a_pause_shows_the_last_tick_whole_and_steps_one_at_a_time(game):
    host = Host(game)
    host.frame(1.5 * TICK)
    host.loop.accumulator.pause()
    assert host.frame(1) == 0
    assert_close(drawn(host.shown), [(2, 0)])
    host.loop.accumulator.step()
    assert [host.frame(1), host.frame(1)] == [1, 0]
    assert_close(drawn(host.shown), [(3, 0)])
    host.loop.accumulator.pause(False)
    assert host.frame(0.5 * TICK) == 1
    assert_close(drawn(host.shown), [(3.5, 0)])


def test_the_host_leaves_a_replaced_scene_before_it_is_removed(game):
    runner(other := bpy.data.scenes.new("Other"), "Second", y=7)
    host = Host(game)
    host.frame(1.5 * TICK)
    replace_level(host.session.main, other)
    assert host.frame(TICK) == 1
    assert (host.left, host.shown.name) == (["Scene (playing)"], "Other (playing)")
    assert "Scene (playing)" not in bpy.data.scenes
    assert_close(drawn(host.shown), [(0, 7)])
    host.frame(TICK)
    assert_close(drawn(host.shown), [(0.5, 7)])
    replace_level(host.session.main, other)
    host.frame(TICK)
    assert host.shown.name == "Other (playing)"


def test_every_level_is_presented_and_a_suspended_one_stands_still(game):
    runner(hud := bpy.data.scenes.new("Hud"), "Needle", y=7)
    host = Host(game)
    add_level(host.session, hud, True)
    host.frame(2.5 * TICK)
    level = host.session.levels[1]
    overlay = host.loop.displays[level].scene
    assert_close([*drawn(host.shown), *drawn(overlay)], [(2.5, 0), (1.5, 7)])
    level.is_suspended = True
    host.frame(TICK)
    assert_close([*drawn(host.shown), *drawn(overlay)], [(3.5, 0), (2, 7)])
    assert host.left == []


def test_what_the_hosts_views_cannot_see_is_culled(scene):
    runner(scene)
    runner(scene, "Far", y=50)
    build.camera(location=(0, 0, 20))
    with playgraph.Game(scene, rate=RATE, kernels="numpy") as game:
        host = Host(game)
        cameras = host.session.main.runtime.cameras
        host.frame(0.5 * TICK, [cameras.view(cameras.current())])
        assert_close(drawn(host.shown), [(0.5, 0)])
        host.frame(0)
        assert len(drawn(host.shown)) == 2


def test_a_replay_pauses_at_the_tick_where_it_diverges(scene, tmp_path, capsys):
    runner(scene)
    with playgraph.Game(scene, rate=RATE, kernels="numpy", record=tmp_path / "a.replay") as game:
        game.step(10)
    with playgraph.Game(scene, replay=tmp_path / "a.replay") as game:
        host = Host(game)
        host.frame(1.5 * TICK)
        game.objects["Runner"]["meddled"] = True
        assert [host.frame(3 * TICK), host.frame(3 * TICK)] == [1, 0]
        assert host.loop.accumulator.is_paused
        assert_close(drawn(host.shown), [(3, 0)])
    assert "diverges at tick 3" in capsys.readouterr().out


def test_a_game_that_ends_runs_no_more_of_the_ticks_that_are_due(game):
    host = Host(game)
    host.session.after_tick.append(lambda: game.tick == 2 and host.session.end_game())
    assert (host.frame(3 * TICK), game.tick, game.ended) == (2, 2, True)
