"""Whether the tree of objects stays good while they wander, and what keeping it so costs."""

import functools
import statistics
from collections.abc import Callable, Iterator

import numpy as np

from ....core.arrays import Floats
from ....game import Game, main_scene_of
from .. import boxes
from ..agreement import check, check_hits
from ..casting import batch_answers, cast_batch
from ..layouts import Layout, random_rays, scattered
from ..motion import slots_in, write_locations
from ..rows import Row, within
from ..run import Run
from ..scenes import add_spheres, new_file, number_of
from ..timing import Timed, own_time

_FRESH = "a fresh build"
_SPEED = 1.0  # Metres a second: the spread on each axis.
_METHOD = (
    "Every object drifts at its own velocity, about 1.6 m/s, and bounces off the cube's sides. A "
    "tick is an array write, game.step() and one ray, which refits the BVH, in the thread's own "
    "time. Then game.ray_cast_many and game.visible_objects are timed beside a new game's."
)


def measure(run: Run) -> Iterator[Row]:
    scene, layout = new_file(), scattered(run.sizes.objects)
    mesh = add_spheres(scene, layout)[0].data
    boxes.add_camera(scene, layout, boxes.Boxes(layout.places, mesh))
    rays = random_rays(run.sizes.objects, layout.reach)
    title = f"{run.sizes.objects:,} objects after {run.sizes.drift_ticks:,} ticks of drift"
    with run.games(scene) as games, run.games(scene) as fresh_games:
        for name, game in games.items():
            ticks, places = _drift(run, game, layout)
            fresh = fresh_games[name]
            write_locations(main_scene_of(fresh).graph, slots_in(fresh), places)
            pair = game, fresh
            ours, theirs = (batch_answers(each, cast_batch(each, rays)) for each in pair)
            check_hits(ours, theirs, name, _FRESH)
            seen, wanted = (list(map(number_of, each.visible_objects())) for each in pair)
            check(seen == wanted, name, _FRESH, "what is in view")
            queries: dict[str, Callable[[Game], object]] = {
                "rays": functools.partial(cast_batch, rays=rays),
                "cull": Game.visible_objects,
            }
            for case, query in queries.items():
                times = run.medians({each: Timed(functools.partial(query, each)) for each in pair})
                yield Row(
                    title, _METHOD, name, case, times[game], _FRESH, times[fresh], within(1.5),
                    style="factor",
                )  # fmt: skip
            worst, median = max(ticks), statistics.median(ticks)
            yield Row(title, _METHOD, name, "worst tick", worst, "median", median, style="factor")


def _drift(run: Run, game: Game, layout: Layout) -> tuple[list[float], Floats]:
    """The time of each tick, and where the objects end."""
    places, slots, ticks = layout.places.copy(), slots_in(game), []
    steps = np.random.default_rng(6).normal(0, _SPEED / game.rate, places.shape)
    for tick in range(-2, run.sizes.drift_ticks):  # The first build and refit are not counted.
        if tick % 2500 == 0:
            run.note(f"{game.kernels}, tick {tick:,}")
        places += steps
        steps[np.abs(places) > layout.reach] *= -1
        started = own_time()
        write_locations(main_scene_of(game).graph, slots, places)
        game.step()
        game.ray_cast(places[0], (0, 0, 1))
        ticks.append(own_time() - started)
    return ticks[2:], places
