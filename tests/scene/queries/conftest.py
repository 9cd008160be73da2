import numpy as np
import pytest


@pytest.fixture(params=[(0, 0.0), (1, 0.0), (2, 100_000.0)], ids=["seed0", "seed1", "seed2-100km"])
def changing(request, scene, kernels):
    """The game, its random numbers, the middle of its objects, and rounds of changes to run."""
    import playgraph
    from changing_scene import changes, fill

    seed, centre = request.param
    random = np.random.default_rng(seed)
    fill(random)
    with playgraph.Game(scene, kernels=kernels.name) as game:
        yield game, random, centre, changes(game, random, centre, 12)
