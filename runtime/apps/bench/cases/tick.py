"""A whole tick of a tree, beside Blender's depsgraph and Panda3D."""

import functools
import itertools
from collections.abc import Callable, Iterator
from typing import Any

from ....game import Game
from .. import panda
from ..agreement import check_matrices
from ..layouts import scattered
from ..rows import Row, faster
from ..run import Run, beside
from ..scenes import add_spheres, blender_matrices, new_file, numbers_by_row
from ..timing import Timed

_DEPSGRAPH = "depsgraph"
_TARGETS = {_DEPSGRAPH: {"numba": 200, "numpy": 20}, panda.NAME: {"numba": 100, "numpy": 10}}
_METHOD = (
    "The root of a tree with four children to a node is given a new location. Ours: that write, "
    "game.step() and game.world_matrices(). Blender: the write, view_layer.update() and "
    "foreach_get of matrix_world. Panda3D: setPos, and getNetTransform().getMat() of each node, "
    "with its transform cache off. With a ray, ours also refits the BVH, which no peer does."
)
_CHECKED = (3.0, 2.0, 1.0)


def measure(run: Run) -> Iterator[Row]:
    scene, layout = new_file(), scattered(run.sizes.objects, "wide")
    root = add_spheres(scene, layout)[0]

    def in_blender(location: Any) -> Any:
        root.location = location
        scene.view_layers[0].update()
        return blender_matrices()

    contenders: dict[Any, Timed] = {_DEPSGRAPH: _moving(in_blender)}
    answers = {_DEPSGRAPH: in_blender(_CHECKED)}
    if panda.is_installed():
        tree = panda.Panda(layout)
        contenders[panda.NAME], answers[panda.NAME] = _moving(tree.tick), tree.matrices(_CHECKED)
    with run.games(scene) as games:
        for name, game in games.items():
            tick = functools.partial(_tick, game, game.objects[root.name])
            contenders[name] = _moving(tick)
            contenders[name, "ray"] = _moving(functools.partial(_tick_and_ray, game, tick))
        times = run.medians(contenders)
        for name, game in games.items():
            ours, numbers = _tick(game, game.objects[root.name], _CHECKED), numbers_by_row(game)
            for peer, theirs in answers.items():
                check_matrices(ours, theirs[numbers], name, peer)

    title = f"Whole tick, {run.sizes.objects:,}-object tree, all matrices read"
    for peer, targets in _TARGETS.items():
        for name in run.back_ends:
            row = Row(title, _METHOD, name, ours=times[name], target=faster(targets[name]))
            yield beside(row, peer, times)
    for name in run.back_ends:
        yield beside(Row(title, _METHOD, name, "with a ray", times[name, "ray"]), _DEPSGRAPH, times)


def _moving(tick: Callable[[Any], Any]) -> Timed:
    """Time a tick that moves the root, never to the same place twice: a cache could answer."""
    steps = itertools.count()
    return Timed(lambda: tick((0.001 * next(steps), 0.0, 0.0)))


def _tick(game: Game, root: Any, location: Any) -> Any:
    root.location = location
    game.step()
    return game.world_matrices()


def _tick_and_ray(game: Game, tick: Callable[[Any], Any], location: Any) -> None:
    tick(location)
    game.ray_cast((0, 0, 100), (0, 0, -1))
