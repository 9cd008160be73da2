"""Fixtures for the tests of followers."""

import pytest

import build
import playgraph


@pytest.fixture
def add_on(scene):
    playgraph.register()
    yield
    playgraph.unregister()


@pytest.fixture
def pair(scene, kernels):
    """A game, a follower at the origin, and a target that differs in every channel."""
    build.add("Follower")
    build.add("Target", location=(8, 4, 2), rotation_euler=(0.4, 0.8, 2), scale=(3, 5, 2))
    with playgraph.Game(scene, kernels=kernels.name) as game:
        yield game, game.objects["Follower"], game.objects["Target"]
