"""The navigation demo's enemies reach the player on either floor, by whichever way is open."""

import numpy as np
import pytest

import playgraph
from playgraph.runtime.apps.cli import main

pytest.importorskip("rapier3d")
UPSTAIRS = 3.0


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    file = tmp_path_factory.mktemp("demo") / "navigation.blend"
    assert main(["demo", "navigation", "-o", str(file), "--ticks", "0", "--kernels", "numpy"]) == 0
    return file


@pytest.fixture
def game(file):
    with playgraph.load(file, kernels="numpy") as game:  # It would refuse any Python.
        yield game
        assert game.report == ()


def enemies_of(game):
    return [each for each in game.objects if each.agent]


def hold(game, key, ticks):
    game.input.press(key)
    game.step(ticks)
    game.input.release(key)


def chase(game, height, seconds=30):
    """Play until all the enemies are at that height. Returns their places, twice a second."""
    enemies, places = enemies_of(game), []
    for _ in range(2 * seconds):
        game.step(30)
        places.append(np.array([each.world_position for each in enemies]))
        if np.allclose(places[-1][:, 2], height, atol=0.02):
            return np.array(places)
    raise AssertionError(f"Some are still at {places[-1][abs(places[-1][:, 2] - height) > 0.02]}")


def ways_taken(places):
    """How many were halfway up the stairs, and how many halfway up the ramp."""
    is_halfway = abs(places[..., 2] - UPSTAIRS / 2) < 1
    return [(is_halfway & (side * places[..., 0] > 10)).any(axis=0).sum() for side in (-1, 1)]


def test_the_enemies_run_upstairs_to_the_player_and_follow_it_down(game):
    enemies, player = enemies_of(game), game.objects["Player"]
    assert len(enemies) == 50
    game.step(30)
    runner = max(enemies, key=lambda each: each.agent.speed)
    assert runner.playback().action == "Run"
    assert min(ways_taken(chase(game, UPSTAIRS))) > 10
    nearest = min(enemies, key=lambda each: (each.world_position - player.world_position).length)
    assert (nearest.agent.status, nearest.playback().action) == ("arrived", "Idle")
    hold(game, "S", 70)  # Over the edge.
    chase(game, 0.0)
    assert player.world_position.z < 1


def test_closing_the_door_sends_them_round_by_the_ramp(game):
    hold(game, "E", 1)
    assert ways_taken(chase(game, UPSTAIRS))[1] == 50
    hold(game, "E", 1)
    game.step(45)
    assert game.can_walk((-11.5, 2, 2.6), (-11.5, 5, UPSTAIRS))
