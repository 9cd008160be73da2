"""Who a collision callback runs as, and what becomes of its errors."""

import random

import bpy
import pytest
from bodies import crate, floor, place

import build
import playgraph
from playgraph.runtime.blend.settings import store_component

BUMPER = """
import random
import playgraph

class Bumper(playgraph.Component):
    def start(self, args):
        self.draws = []
        self.object.body.on_collision.append(self.fail)
        self.object.body.on_collision += [self.draw]

    def fail(self, hit):
        1 / 0

    def draw(self, hit):
        import helper
        self.draws.append((helper.NAME, random.random()))
"""


def test_a_components_callback_runs_as_its_script(start):
    bpy.data.texts.new("bumper.py").write(BUMPER)
    bpy.data.texts.new("helper.py").write("NAME = 'helper'")
    floor(), store_component(crate("Crate", (0, 0, 0.5)), "bumper.Bumper", {})
    draws, outside = [], random.getstate()
    for _ in range(2):
        game = start(scripts="run", seed=3, kernels="numpy")
        with pytest.raises(playgraph.ScriptError, match=r"on_collision, in bumper\.py, line 12"):
            game.step(5)
        (bumper,), callbacks = (obj := game.objects["Crate"]).components, obj.body.on_collision
        assert callbacks == [bumper.fail, bumper.draw]
        callbacks.remove(bumper.fail)
        game.step(2)
        draws.append(bumper.draws)
    assert draws[0] == draws[1] and [name for name, _ in draws[0]] == ["helper"] * 3
    assert random.getstate() == outside


def test_a_failing_callback_costs_the_tick_nothing(start):
    floor(), crate("Crate", (0, 0, 0.5)), crate("Falling", (5, 0, 9)), build.add("Shadow")
    game, heard = start(kernels="numpy"), []
    falling, shadow = game.objects["Falling"], game.objects["Shadow"]
    shadow.follow(falling, half_life=0)
    game.step(2)
    game.objects["Crate"].body.on_collision = [lambda hit: 1 / 0, heard.append]
    game.objects["Floor"].body.on_collision.append(heard.append)
    for tick in (3, 4):
        with pytest.raises(ZeroDivisionError):
            game.step(9)
        assert (game.tick, len(heard)) == (tick, 2 * (tick - 2))
        assert place(shadow).tolist() == place(falling).tolist()
