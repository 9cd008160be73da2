"""Making a game of a scene, beside Blender's first evaluation of it."""

import functools
import gc
import itertools
from collections.abc import Iterator
from typing import Any

from ....game import Game
from ..agreement import check_against_blender
from ..layouts import scattered
from ..rows import NO_SLOWER, Row
from ..run import Run, beside
from ..scenes import add_spheres, new_file
from ..timing import Timed

_DEPSGRAPH = "depsgraph"
_METHOD = (
    "Ours: Game(scene), world_matrices() and close(), with the kernels compiled; with a ray, the "
    "BVH is built too. Blender: the first update() of a new view layer, which builds its "
    "depsgraph and evaluates it. Python's garbage is collected before each."
)


def measure(run: Run) -> Iterator[Row]:
    for shape in ("flat", "wide"):
        yield from _measure_shape(run, shape)


def _measure_shape(run: Run, shape: str) -> Iterator[Row]:
    scene = new_file()
    add_spheres(scene, scattered(run.sizes.objects, shape))

    def new_view_layer() -> None:
        for layer in scene.view_layers[1:]:
            scene.view_layers.remove(layer)
        # Reading this has Blender list the layer's objects now, and not while it is timed.
        _ = scene.view_layers.new("Fresh").active_layer_collection
        gc.collect()

    contenders: dict[Any, Timed] = {
        _DEPSGRAPH: Timed(lambda: scene.view_layers[1].update(), new_view_layer)
    }
    cases = {shape: False, f"{shape}, with a ray": True}
    for (case, casts), name in itertools.product(cases.items(), run.back_ends):
        contenders[name, case] = Timed(functools.partial(_convert, scene, name, casts), gc.collect)
    times = run.medians(contenders, slow=True)
    with run.games(scene) as games:
        for game in games.values():
            check_against_blender(game, _DEPSGRAPH)
    title = f"Convert {run.sizes.objects:,} objects"
    for case, name in itertools.product(cases, run.back_ends):
        row = Row(title, _METHOD, name, case, times[name, case], target=NO_SLOWER)
        yield beside(row, _DEPSGRAPH, times)


def _convert(scene: Any, kernels: str, casts: bool) -> None:
    with Game(scene, kernels=kernels) as game:
        game.world_matrices()
        if casts:
            game.ray_cast((0, 0, 0), (0, 0, 1))
