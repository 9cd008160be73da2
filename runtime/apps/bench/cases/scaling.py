"""How each cost grows with the number of objects, in each shape of hierarchy."""

import contextlib
import functools
import gc
import itertools
import statistics
import time
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import bpy

from ....core.arrays import Floats
from ....core.graph import SceneGraph
from ....game import Game, main_scene_of
from .. import boxes
from ..agreement import check_hits
from ..casting import as_pairs, batch_answers, cast_batch, one_by_one, single_answers
from ..layouts import SHAPES, SHAPES_METHOD, Layout, random_rays, scattered
from ..motion import Motion, bare_graph, motion_in
from ..rows import Row, within
from ..run import Run
from ..scenes import add_spheres, arrange, new_file, number_of
from ..timing import Timed

_PERCENTS = (1, 100)
_RAYS, _RAYS_IN_A_CALL = 5000, 100
_MOVING = (
    f"{SHAPES_METHOD} The 1% are random leaves, or the end of the chain. A tick is one array write "
    "of the movers' locations and"
)
_METHOD = (
    f"{_MOVING} game.step(); the refit is the BVH's, alone, after such a tick. The ray is one "
    "game.ray_cast, the cull game.visible_objects() with 5% in view, and convert Game(scene). "
    "The objects are equally dense at every size. The ratio is between the last two sizes."
)
_BARE_METHOD = f"{_MOVING} the graph's part of a tick."


class _Level(NamedTuple):
    """A game of one size and shape, with what it takes to check it."""

    game: Game
    layout: Layout
    peer: boxes.Boxes
    planes: Floats
    conversion: float


def measure(run: Run) -> Iterator[Row]:
    yield from _games(run)
    yield from _bare_graphs(run)


def _games(run: Run) -> Iterator[Row]:
    counts = run.sizes.few, run.sizes.objects, run.sizes.many
    new_file()
    with contextlib.ExitStack() as stack:
        # The small ones are converted first, since conversion reads every object of the file.
        levels = {count: _convert(run, count, stack) for count in counts}
        for key in itertools.product(run.back_ends, SHAPES):
            name, shape = key
            run.note(f"{name}, {shape}")
            costs = {count: _costs(levels[count][key]) for count in counts}
            found = {
                cost: run.medians({count: costs[count][cost] for count in counts})
                for cost in costs[counts[0]]
            }
            found["convert"] = {count: levels[count][key].conversion for count in counts}
            for cost, times in found.items():
                yield Row(
                    "Growth", _METHOD, name, f"{shape}, {cost}", times[counts[2]],
                    f"{counts[1]:,} objects", times[counts[1]], within(15),
                    style="factor", by_size=times,
                )  # fmt: skip


def _convert(run: Run, count: int, stack: contextlib.ExitStack) -> dict[tuple[str, str], _Level]:
    scene, layout = bpy.data.scenes.new(str(count)), scattered(count)
    objects = add_spheres(scene, layout)
    peer = boxes.Boxes(layout.places, objects[0].data)
    planes = boxes.add_camera(scene, layout, peer)
    levels = {}
    for shape in SHAPES:
        run.note(f"converting {count:,} objects, {shape}")
        arrange(objects, layout := scattered(count, shape))
        for name in run.back_ends:
            game, seconds = _timed_game(scene, name, run.sizes.slow_rounds)
            levels[name, shape] = _Level(stack.enter_context(game), layout, peer, planes, seconds)
    return levels


def _timed_game(scene: Any, kernels: str, rounds: int) -> tuple[Game, float]:
    times: list[float] = []
    while True:
        gc.collect()
        gc.freeze()  # Or the collector would charge this game for the others that are open.
        try:
            started = time.perf_counter()
            game = Game(scene, kernels=kernels)
            times.append(time.perf_counter() - started)
        finally:
            gc.unfreeze()
        if len(times) >= rounds:
            return game, statistics.median(times)
        game.close()
        del game


def _costs(level: _Level) -> dict[str, Timed]:
    game, layout, name = level.game, level.layout, level.game.kernels
    rays = random_rays(_RAYS, layout.reach)
    pairs, some = as_pairs(rays), slice(_RAYS_IN_A_CALL)
    batch = batch_answers(game, cast_batch(game, (rays[0][some], rays[1][some])))
    check_hits(single_answers(game, pairs[some]), batch, name, "their own batch")
    # Rounding along a chain leaves the objects slightly off the places that they were given.
    if layout.parents[-1] != len(layout.parents) - 2:
        level.peer.check(map(number_of, game.visible_objects()), level.planes, name)
    costs = {}
    for percent in _PERCENTS:
        motion = motion_in(game, layout, percent)
        motion.check(name)
        tick = functools.partial(_tick, motion, game.step)
        costs[f"tick, {percent}%"] = Timed(tick)
        costs[f"refit, {percent}%"] = Timed(main_scene_of(game).bvh.index, tick)
    costs["ray"] = one_by_one(game.ray_cast, pairs, _RAYS_IN_A_CALL)
    costs["cull"] = Timed(game.visible_objects)
    return costs


def _bare_graphs(run: Run) -> Iterator[Row]:
    title = f"The bare graph, {run.sizes.bare_nodes:,} nodes"
    for name, shape in itertools.product(run.back_ends, SHAPES):
        run.note(f"the bare graph, {name}, {shape}")
        layout = scattered(run.sizes.bare_nodes, shape)
        graph, slots = bare_graph(layout, name)
        for percent in _PERCENTS:
            motion, case = Motion(graph, slots, layout, percent), f"{shape}, tick, {percent}%"
            motion.check(name)
            tick = Timed(functools.partial(_tick, motion, functools.partial(_bare_tick, graph)))
            yield Row(title, _BARE_METHOD, name, case, run.medians({case: tick}, slow=True)[case])


def _tick(motion: Motion, step: Callable[[], None]) -> None:
    motion.write()
    step()


def _bare_tick(graph: SceneGraph) -> None:
    graph.advance(1 / 60)
    graph.reuse_destroyed()
    graph.announce_updates()
