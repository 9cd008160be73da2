"""The demo that is made only of logic bricks can be won, lost and restarted."""

import pytest

import playgraph
from playgraph.runtime.apps.cli import main

GOAL = "Collect 5 gems, and keep away from the guards"


@pytest.fixture
def game(tmp_path):
    file = tmp_path / "bricks.blend"
    assert main(["demo", "bricks", "-o", str(file), "--ticks", "0", "--kernels", "numpy"]) == 0
    with playgraph.load(file, kernels="numpy") as game:  # It would refuse any Python.
        yield game
        assert game.report == ()


def hold(game, key, ticks):
    game.input.press(key)
    game.step(ticks)
    game.input.release(key)


def shown(game):
    return game.objects["Score"]["Text"], game.objects["Banner"]["Text"]


def count(game, name):
    return sum(each.name.startswith(name) for each in game.objects)


def test_collecting_every_gem_wins(game):
    hold(game, "A", 70)
    game.step(3)
    assert (shown(game), count(game, "Gem"), count(game, "Spark")) == (("Gems: 1", GOAL), 4, 1)
    for key, ticks in (("D", 140), ("W", 80), ("A", 140)):
        hold(game, key, ticks)
    game.step(5)
    assert (shown(game), count(game, "Gem")) == (("Gems: 5", "You win! R plays again"), 0)


def test_a_guard_ends_the_game_until_it_is_restarted(game):
    hold(game, "W", 25)
    game.step(90)
    assert shown(game) == ("Gems: 0", "Caught! R tries again")
    hold(game, "D", 10)
    assert game.objects["Player"].location.xy[:] == pytest.approx((0, -1.5), abs=0.05)
    hold(game, "R", 1)
    game.step(2)
    assert shown(game) == ("Gems: 0", GOAL)
    assert game.objects["Player"].location.y == pytest.approx(-4, abs=0.01)
