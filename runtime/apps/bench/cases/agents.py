"""Agents beside components that walk straight, their growth, and their worst ticks."""

import contextlib
import statistics
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from ....blend.settings import ensure_registered
from ....core.arrays import Bools
from ....game import Game, main_scene_of
from ..agreement import check
from ..chase import SPEED, Chase, ChaseLevel
from ..levels import WALLS_METHOD
from ..rows import NO_SLOWER, Row, within
from ..run import Run
from ..scenes import new_file
from ..timing import own_time, repeated

_CHASE = (
    f"{WALLS_METHOD} Cubes, half of them spawned, start at random and chase a target that runs "
    "round a wide circle, with the defaults of obj.navigate."
)
_METHOD = (
    f"{_CHASE} A time is the mean of many ticks. The components each move their object straight at "
    "the target, through walls and each other, and do not turn it."
)
_WORST_METHOD = (
    f"{_CHASE} The level is the larger one. Then all are sent to one far point, then each to its "
    "own, and then a wall moves, as a door would. Each tick counts as the least of the thread's "
    "own times in several equal games, and is compared with the median of its part of the game."
)
_WAIT_METHOD = (
    "In the same games, the game's time until the last agent has a path, or until the surface has "
    "the door."
)
_CLEARANCE = 0.35  # A cube's half, less a margin.
_MOST_TICKS = 30_000


class _Part(NamedTuple):
    """A part of a game."""

    ticks: list[float]
    wait: float  # In the game's seconds, until its work was done.


def measure(run: Run) -> Iterator[Row]:
    ensure_registered()
    new_file()
    count, walls = run.sizes.agents, run.sizes.walls
    base, larger = ChaseLevel(walls, count), ChaseLevel(10 * walls, count)
    levels = {"ours": base, "components": base, "area": larger}
    levels["agents"] = ChaseLevel(walls, 10 * count)
    title, worst, waits = f"A tick of {count:,} agents", [], []
    for name in run.back_ends:
        run.note(f"{name}, steering")
        times = _steering(run, levels, name)
        yield Row(
            title, _METHOD, name, "", times["ours"], "components", times["components"], NO_SLOWER
        )
        for what in "agents", "area":
            yield Row(
                title, _METHOD, name, f"ten times the {what}", times[what], "a tenth",
                times["ours"], within(15), style="factor",
            )  # fmt: skip
        run.note(f"{name}, worst ticks")
        games = [_parts(run, larger, name) for _ in range(run.sizes.slow_rounds)]
        for case, part in games[0].items():
            ticks = np.min([each[case].ticks for each in games], axis=0).tolist()
            worst.append(Row(
                f"The worst tick of {count:,} agents", _WORST_METHOD, name, case, max(ticks),
                "median", statistics.median(ticks), within(3), style="factor",
            ))  # fmt: skip
            waits.append(Row("The longest wait for a path", _WAIT_METHOD, name, case, part.wait))
    yield from worst + waits


def _steering(run: Run, levels: dict[str, ChaseLevel], kernels: str) -> dict[str, float]:
    with contextlib.ExitStack() as stack:
        games = {
            key: stack.enter_context(Game(each.scene, kernels=kernels))
            for key, each in levels.items()
        }
        chases = {key: Chase(levels[key], game, key == "components") for key, game in games.items()}
        ticks = {key: repeated(each.tick, run.sizes.agent_ticks) for key, each in chases.items()}
        times = run.medians(ticks, once_a_round=True)
        del chases["components"]
        for chase in chases.values():
            _check(chase)
    return times


def _check(chase: Chase) -> None:
    """Agents that stood still, or went through walls, would be cheap."""
    game, places = chase.game, chase.places()
    gone = np.linalg.norm(places - chase.level.starts, axis=1)
    could = min(SPEED * game.tick / game.rate, chase.level.reach)
    check(np.median(gone) > could / 4, game.kernels, "their speed", "how far the agents went")
    is_clear = chase.level.clearances(places).min() > _CLEARANCE
    check(is_clear, game.kernels, "the walls", "where an agent can go")


def _parts(run: Run, level: ChaseLevel, kernels: str) -> dict[str, _Part]:
    with Game(level.scene, kernels=kernels) as game:
        chase, navigation = Chase(level, game), main_scene_of(game).navigation
        agents, rows = [obj.agent for obj in chase.chasers], navigation.agents.rows
        chase.tick()  # It builds the surface.
        parts = {"a moving target": _part(run, chase, _each_once(lambda: rows.has_route))}
        goals = level.open_places(len(agents), seed=12).tolist()
        errands = {"all sent to one goal": [min(goals, key=sum)] * len(goals)}
        for case, sent_to in (errands | {"each sent to its own": goals}).items():
            for agent, goal in zip(agents, sent_to, strict=True):
                agent.target = goal
            parts[case] = _part(run, chase, _each_once(lambda: rows.planned == rows.target))
        (before,), door = navigation.meshes(), game.objects[level.walls[0].name]
        door.location.xy = 0, 0
        return parts | {
            "a door closes": _part(run, chase, lambda: before not in navigation.meshes())
        }


def _each_once(are_served: Callable[[], Bools]) -> Callable[[], bool]:
    """A test of whether every agent has been served at some time."""
    served = are_served().copy()
    return lambda: bool(np.logical_or(served, are_served(), out=served).all())


def _part(run: Run, chase: Chase, is_done: Callable[[], bool]) -> _Part:
    """Play until the work is done, and some more: work that is only put off must count too."""
    ticks: list[float] = []

    def tick() -> None:
        started = own_time()
        chase.tick()
        ticks.append(own_time() - started)

    tick()
    while not is_done():
        check(len(ticks) < _MOST_TICKS, chase.game.kernels, "the level", "whether there is a way")
        tick()
    wait = len(ticks) / chase.game.rate
    for _ in range(3 * run.sizes.agent_ticks):
        tick()
    return _Part(ticks, wait)
