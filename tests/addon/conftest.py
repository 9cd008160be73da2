"""Fixtures for the tests of the panels' models and operators."""

from types import SimpleNamespace

import pytest

import playgraph


class PlayWithoutWindow(SimpleNamespace):
    """What the panels read of a `Play`, which itself needs a window."""

    __hash__ = object.__hash__


@pytest.fixture(autouse=True)
def last_play(scene):
    from playgraph.addon.state.playing import last_play

    playgraph.register()
    yield last_play
    last_play.running = None
    last_play.clear()
    playgraph.unregister()


@pytest.fixture
def start_play(scene, last_play):
    def start_play(**options):
        game = playgraph.Game(scene, kernels="numpy", **options)
        last_play.running = PlayWithoutWindow(game=game, view=SimpleNamespace(selected=None))
        last_play.scene, last_play.report = scene.name, game.report
        return game

    return start_play
