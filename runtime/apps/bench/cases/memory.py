"""What the graph and the tree of objects hold for each object, and whether that grows."""

import gc
import itertools
import tracemalloc
from collections import deque
from collections.abc import Iterator

import numpy as np

from ....core.kernels import load_kernels
from ....core.spatial import SpatialIndex
from ....game import Game
from ....scene.objects import GameObject
from ..layouts import SHAPES, SHAPES_METHOD, Layout, scattered
from ..motion import bare_graph
from ..rows import Row, Target
from ..run import Run
from ..scenes import add_spheres, new_file

_TARGET = Target("under 1 KB", 1000)
_FLAT = Target("flat", 1.1)
_CHURN_METHOD = (
    "What tracemalloc sees a whole game keep, at the end and after a tenth of the ticks. Each tick "
    "spawns a sphere, destroys the oldest and casts a ray."
)
_METHOD = (
    "What tracemalloc sees a bare graph and its object BVH keep, spare room and kernels' plans "
    f"included, after everything has moved; names and triangles are not counted. {SHAPES_METHOD}"
)


def measure(run: Run) -> Iterator[Row]:
    count = run.sizes.many
    title = f"Memory per object, {count:,} objects"
    for name in run.back_ends:
        _bytes_kept(scattered(run.sizes.few), name)  # Loading the kernels takes memory too.
        for shape in SHAPES:
            each = _bytes_kept(scattered(count, shape), name) / count
            yield Row(title, _METHOD, name, shape, each, target=_TARGET, unit="bytes")
    yield from _churn(run)


def _churn(run: Run) -> Iterator[Row]:
    scene, layout, ticks = new_file(), scattered(run.sizes.few), run.sizes.churn_ticks
    template = add_spheres(scene, layout)[0].name
    title = f"Memory over {ticks:,} ticks of spawning and destroying"
    for name in run.back_ends:
        run.note(f"{name}, spawning and destroying")
        tracemalloc.start()
        try:
            with Game(scene, kernels=name) as game:
                held = [_held(game, template, layout, ticks // 10) for _ in range(10)]
        finally:
            tracemalloc.stop()
        yield Row(
            title, _CHURN_METHOD, name, "", held[-1], "after a tenth", held[0], _FLAT, "bytes",
            "factor",
        )  # fmt: skip


def _held(game: Game, template: str, layout: Layout, ticks: int) -> int:
    living: deque[GameObject] = deque()
    for place in itertools.islice(itertools.cycle(layout.places.tolist()), ticks):
        living.append(game.spawn(template))
        living[-1].location = place
        if len(living) > len(layout.places):
            living.popleft().destroy()
        game.step()
        game.ray_cast(place, (0, 0, 1))
    while living:
        living.pop().destroy()
    game.step()
    gc.collect()
    return tracemalloc.get_traced_memory()[0]


def _bytes_kept(layout: Layout, kernels: str) -> int:
    tracemalloc.start()
    try:
        graph, slots = bare_graph(layout, kernels)
        index, nodes = SpatialIndex(load_kernels(kernels)), graph.nodes
        nodes.bounds[:] = [(-1, -1, -1), (1, 1, 1)]
        index.insert(slots, np.full(len(slots), -1))
        for _ in range(2):  # A build, then a refit.
            index.refit(slots, nodes.world, nodes.bounds)
        del slots
        gc.collect()
        return tracemalloc.get_traced_memory()[0]
    finally:
        tracemalloc.stop()
