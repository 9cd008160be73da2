import pytest


@pytest.fixture
def play(scene):
    """`game = play()`. The back ends agree, and NumPy has nothing to compile."""
    import playgraph

    games = []

    def play(**options):
        games.append(playgraph.Game(scene, **{"scripts": "run", "kernels": "numpy"} | options))
        return games[-1]

    yield play
    for game in games:
        game.close()
