import textwrap

import pytest


@pytest.fixture
def script():
    """`script("name.py", source)` makes a text block, in which `bge` is already imported."""
    import bpy

    def script(name, source):
        text = bpy.data.texts.new(name)
        text.write("import bge\n" + textwrap.dedent(source).lstrip("\n"))
        return text

    return script


@pytest.fixture
def play(scene):
    """`game, bge = play()` starts the scene, and gives the `bge` that its scripts import."""
    import playgraph

    games = []

    def play(**options):
        games.append(playgraph.Game(scene, **{"scripts": "run"} | options))
        return games[-1], games[-1]._session.runner().api.modules["bge"]

    yield play
    for game in games:
        game.close()


@pytest.fixture
def begin(play):
    """As `play`, with the scene's objects too. Playgraph's settings can be set before it."""
    from playgraph.runtime.blend import settings

    settings.ensure_registered()

    def begin(**options):
        game, bge = play(**options)
        return game, bge, bge.logic.getCurrentScene().objects

    return begin


@pytest.fixture
def begin_as(begin, scene):
    """As `begin`, for a game from that engine."""

    def begin_as(engine="BGE"):
        scene.playgraph.engine = engine
        return begin()

    return begin_as
