import pytest


@pytest.fixture
def start(scene):
    """Starts the scene as it then is, and closes it afterwards."""
    import playgraph
    from playgraph.runtime.blend import settings

    settings.ensure_registered()
    games = []

    def start(**options):
        games.append(playgraph.Game(scene, **options))
        return games[-1]

    yield start
    for game in games:
        game.close()
