"""A recorded chase plays again to the same state in every tick."""

import bpy
import numpy as np
import pytest
from prisms import add_joined, box

import build
import playgraph

TICKS = 150
SCRIPT = """
import random
import playgraph

class Player(playgraph.Component):
    def update(self, dt):
        game, keys = self.game, self.game.input
        self.object.location.x += 4 * dt * (keys.held("D") - keys.held("A"))
        if keys.held("E"):
            game.objects["Door"].location.z = 0
        if game.tick % 40 == 20:
            game.spawn("Template").location = random.uniform(-6, 6), -7, 0.6
        if game.tick == 70:
            game.objects["Enemy 0"].destroy()
"""


@pytest.fixture
def chase(scene):
    """Enemies of each kind behind a wall with two doorways. The player can shut the nearer."""
    playgraph.register()
    bpy.data.texts.new("player.py").write(SCRIPT)
    walls = [box(x, (0, 0.3), (0, 3)) for x in ((-8, -1), (1, 4), (6, 8))]
    add_joined([box((-8, 8), (-8, 8), (-1, 0)), *walls])
    add_joined([box((-1, 1), (0, 0.3), (0, 3))], "Door").location.z = 4
    player = build.add("Player", location=(0, 5, 0))
    player.playgraph.components.add().name = "player.Player"
    for number in range(13):
        name = f"Enemy {number}" if number < 12 else "Template"
        enemy = build.cube(name, location=(number - 6, -4, 0.6), scale=(0.3, 0.3, 0.6))
        enemy.playgraph.navigation.target, enemy.hide_viewport = player, number == 12
        enemy.playgraph.navigation.speed = 6
        if number % 3:
            enemy.playgraph.physics.type = "CHARACTER" if number % 3 == 1 else "DYNAMIC"
    return scene


def play(scene, watch, **options):
    """The hash of each tick, and where the enemies end."""
    with playgraph.Game(scene, 30, scripts="run", **options) as game:
        hashes = []
        while game.tick < TICKS:
            watch(game)
            game.step()
            hashes.append(game.state_hash())
        return hashes, np.array([obj.world_position for obj in game.objects if obj.agent])


def press_keys(game):
    for key, ticks in {"A": range(5, 25), "E": range(30, 32), "D": range(60, 100)}.items():
        (game.input.press if game.tick in ticks else game.input.release)(key)


def read_agents(game):
    for obj in game.objects:
        if obj.agent:
            assert obj.agent.remaining >= 0 and len(obj.agent.path) < 100


def test_a_chase_replays_even_if_its_agents_are_watched(chase, kernels, tmp_path):
    tape = tmp_path / "chase.replay"
    hashes, places = play(chase, press_keys, kernels=kernels.name, seed=3, record=tape)
    assert len(set(hashes)) == TICKS
    assert len(places) == 15 and (places[:, 1] > 0.3).sum() >= 6
    assert play(chase, read_agents, replay=tape)[0] == hashes


def test_a_replay_notices_an_agent_that_goes_another_way(chase, tmp_path):
    play(chase, press_keys, record=(tape := tmp_path / "chase.replay"))

    def meddle(game):
        if game.tick == 10:
            game.objects["Enemy 3"].agent.target = (-7, -7, 0)

    with pytest.raises(playgraph.DivergenceError, match="transforms differ"):
        play(chase, meddle, replay=tape)
