"""What a tick costs when little moves, beside one in which everything does."""

import functools
from collections.abc import Iterator

from ....game import Game, main_scene_of
from ..layouts import scattered
from ..motion import Motion, motion_in
from ..rows import Row, under
from ..run import Run
from ..scenes import add_spheres, new_file
from ..timing import Timed

_TARGETS = {1: {"numba": 10, "numpy": 25}, 0: {"numba": 1, "numpy": 2}}
_METHOD = (
    "Objects with no parents, the same random ones moving in each tick: one array write of their "
    "locations, as animation makes it, and game.step(). With the refit, the BVH is then brought "
    "up to date, as by the first query."
)


def measure(run: Run) -> Iterator[Row]:
    scene, layout = new_file(), scattered(run.sizes.many)
    add_spheres(scene, layout)
    title = f"Few of {run.sizes.many:,} objects moving"
    with run.games(scene) as games:
        for name, game in games.items():
            motions = {percent: motion_in(game, layout, percent) for percent in (100, 1)}
            for motion in motions.values():
                motion.check(name)
            for refits in (False, True):
                times = run.medians(
                    {
                        percent: Timed(functools.partial(_tick, game, motions.get(percent), refits))
                        for percent in (100, *_TARGETS)
                    }
                )
                for percent, targets in _TARGETS.items():
                    case = f"{percent}%{', with the refit' if refits else ''}"
                    yield Row(
                        title, _METHOD, name, case, times[percent], "all moving", times[100],
                        under(targets[name]), style="share",
                    )  # fmt: skip


def _tick(game: Game, motion: Motion | None, refits: bool) -> None:
    if motion:
        motion.write()
    game.step()
    if refits:
        main_scene_of(game).bvh.index()
