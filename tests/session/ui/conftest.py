import pytest

import playgraph


@pytest.fixture
def game(scene):
    """A game of an empty scene, in a window where a unit is a pixel."""
    with playgraph.Game(scene, kernels="numpy") as game:
        game.input.size = 1280, 720
        yield game
