"""Followers, beside plain propagation of as many nodes."""

import itertools
from collections.abc import Iterator
from typing import Any

import bpy
import numpy as np

from ....game import Game, main_scene_of
from ..agreement import check_matrices
from ..layouts import scattered
from ..rows import Row
from ..run import Run, beside
from ..scenes import add_spheres, new_file
from ..timing import Timed

_CASES: dict[str, dict[str, Any]] = {
    "position, lag": {},
    "position, spring": {"spring": (2, 0.5)},
    "and rotation, lag": {"rotation": True},
    "and scale, lag": {"rotation": True, "scale": True},
}
_SETTLING_TICKS = 300
_METHOD = (
    "All follow one object that is moved, turned and scaled before each game.step(). Children: the "
    "same tick with all parented to it, which only multiplies matrices. Written to: propagation "
    "with every node scheduled, which also composes them, as a follower that turns has to."
)


def measure(run: Run) -> Iterator[Row]:
    scene, random = new_file(), np.random.default_rng(5)
    for obj in add_spheres(scene, scattered(run.sizes.objects)):
        obj.rotation_euler = random.normal(size=3)
    scene.collection.objects.link(bpy.data.objects.new("Leader", None))
    title = f"A tick with {run.sizes.objects:,} followers"
    with run.games(scene) as parented:
        for name, family in parented.items():
            *others, leader = family.objects
            for obj in others:
                obj.set_parent(leader, keep_transform=False)
            for case, options in _CASES.items():
                run.note(f"{name}, {case}")
                with Game(scene, kernels=name) as game:
                    times = _times(run, game, family, options)
                for peer in ("children", "written to"):
                    row = Row(title, _METHOD, name, case, times["ours"], style="factor")
                    yield beside(row, peer, times)


def _times(run: Run, game: Game, family: Game, options: dict[str, Any]) -> dict[str, float]:
    *others, leader = game.objects
    for obj in others:
        obj.follow(leader, offset=obj.location, rotation_offset=obj.rotation_euler, **options)
    graph, slots = main_scene_of(family).graph, np.arange(len(others))

    def rewrite() -> None:
        graph.schedule(slots)
        graph.propagate()

    times = run.medians(
        {"ours": _leading(game), "children": _leading(family), "written to": Timed(rewrite)}
    )
    for each in (game, family):
        _pose(each.objects["Leader"], 100)
        each.step(_SETTLING_TICKS)
    ours, theirs = (each.world_matrices()[:, :3, 3] for each in (game, family))
    check_matrices(ours, theirs, game.kernels, "plain children")
    return times


def _leading(game: Game) -> Timed:
    leader, steps = game.objects["Leader"], itertools.count()

    def tick() -> None:
        _pose(leader, next(steps))
        game.step()

    return Timed(tick)


def _pose(leader: Any, step: int) -> None:
    leader.location = leader.rotation_euler = (0.01 * step, 0.02 * step, 0)
    leader.scale = (1 + 0.001 * step,) * 3
