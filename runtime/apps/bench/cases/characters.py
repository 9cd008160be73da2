"""Crowds of rigged characters and of constrained objects, beside Blender playing placed copies."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from .. import templates
from ..agreement import check_crowds
from ..crowds import Answer, BlenderCrowd, GameCrowd
from ..rows import Row, faster, within
from ..run import Run
from ..templates import Template
from ..timing import Timed, repeated, seconds_of

_PEER = "frame_set"
_OWN = (
    "A character has 40 bones, a smooth skin of 2,000 vertices with up to four weights each, and "
    "one bone child. Its two actions have Bezier keys on every bone's location, rotation and scale."
)
_BOTH = (
    "Each copy has its own speed, and loops two layers, the upper at a weight of 0.4. Ours are "
    "spawned from a hidden template. Blender's are placed, with two NLA tracks each, and it is "
    "timed on Scene.frame_set to the next frame, skins included. Each side has a file to itself."
)
_SHOWN = (
    "Shown, ours also includes the blend, the culling with all in view, and the depsgraph update. "
    "Nothing is drawn."
)
_METHOD = (
    f"{_OWN} {_BOTH} Ours is the mean of several of these: game.step() at one frame a tick, "
    f"world_matrices(), and a ray that hits one character. Blender casts no ray. {_SHOWN}"
)
_FILE_METHOD = (
    f"{_BOTH} Ours is game.step() and world_matrices(). {_SHOWN} The answers are compared with the "
    "upper layer at full weight, since NLA does not blend quaternions along the shorter arc."
)
_SPAWN_METHOD = (
    "One at a time, a character as above is spawned, placed and given its two layers. Its tick is "
    "game.step() and world_matrices(), which also pay for all that are already alive. So its own "
    "cost is the spawn, plus whatever its tick takes longer than the next, which has no spawn. "
    "Each figure is the median of the spawns around that one, in several games."
)
_PLACED_METHOD = (
    "game.step() and world_matrices(), with copies that were spawned, and with as many that were "
    "in the scene before play. Rigs are the character above with four control bones: with IK on "
    "both arms, or with a Stretch To whose influence has a driver, which only Blender can pose. "
    "Cubes share one moving target, and only Blender solves their Stretch To. Each side has a file "
    "to itself. Blender's frame_set plays placed copies, as above."
)

_Build = Callable[[], Template]


class _Result(NamedTuple):
    """What one game of a crowd took for a tick, and its state at the end."""

    kernels: str
    seconds: float
    answer: Answer


def measure(run: Run) -> Iterator[Row]:
    for rows in _own, _from_file, _spawns, _spawned_over_placed:
        yield from rows(run)


def _own(run: Run) -> Iterator[Row]:
    count, many, build = run.sizes.characters, run.sizes.many_characters, templates.character
    for name in run.back_ends:
        run.note(f"{count:,} characters, {name}")
        shown = _play(run, build, count, name, casts=True, shown=True)
        hidden = _play(run, build, count, name, casts=True)
        more = _play(run, build, many, name, casts=True)
        theirs = _blender(run, build, count, [hidden, shown])
        _blender(run, build, many, [more], is_timed=False)
        row = partial(Row, f"A tick with {count:,} spawned characters", _METHOD, name)
        yield row("not shown", hidden.seconds, _PEER, theirs, faster(20 if name == "numba" else 6))
        yield row("shown", shown.seconds, _PEER, theirs, faster(2))
        case, peer = f"{many:,} of them, not shown", f"{count:,} of them"
        yield row(case, more.seconds, peer, hidden.seconds, within(6), style="factor")


def _from_file(run: Run) -> Iterator[Row]:
    if run.character is None:
        return
    build, count = run.character, run.sizes.file_characters
    template = build()
    lower, upper = (action.name for action in template.actions)
    title = f"A tick with {count:,} spawned copies of {template.objects[0].name}"
    method = f'The file\'s character plays "{lower}" and "{upper}". {_FILE_METHOD}'
    for name in run.back_ends:
        run.note(f"the file's character, {name}")
        ours = _play(run, build, count, name, shown=True)
        theirs, target = _blender(run, build, count, [ours]), faster(5 if name == "numba" else 3)
        yield Row(title, method, name, "shown", ours.seconds, _PEER, theirs, target)


def _spawns(run: Run) -> Iterator[Row]:
    early, late = run.sizes.early_spawn, run.sizes.late_spawn
    reach = early // 2
    for name in run.back_ends:
        run.note(f"spawns, {name}")
        games = [_spawn_times(name, late + reach) for _ in range(run.sizes.slow_rounds)]
        spawn, its_tick, next_tick = np.transpose(games)
        row = partial(Row, f"Spawn number {late:,}", _SPAWN_METHOD, name, style="factor")
        for case, costs, target in (
            ("its own cost", spawn + np.maximum(0.0, its_tick - next_tick), within(1.5)),
            ("with its whole tick", spawn + its_tick, None),
        ):
            first, last = (np.median(costs[n - 1 - reach : n + reach]) for n in (early, late))
            yield row(case, float(last), f"number {early:,}", float(first), target)


def _spawn_times(kernels: str, count: int) -> list[list[float]]:
    """For each spawn, the seconds for itself, for its tick and for the next tick."""
    with GameCrowd(templates.character(), count, kernels) as crowd:
        calls = Timed(crowd.spawn), Timed(crowd.tick), Timed(crowd.tick)
        return [[seconds_of(call) for call in calls] for _ in range(count)]


def _spawned_over_placed(run: Run) -> Iterator[Row]:
    rigs, cubes = run.sizes.characters, run.sizes.constrained
    for what, build, count in (
        ("rigs with IK", templates.character_with_ik, rigs),
        ("rigs with a driver", templates.character_with_driver, rigs),
        ("Track To cubes", templates.cube, cubes),
        ("Stretch To cubes", partial(templates.cube, "STRETCH_TO"), cubes),
    ):
        run.note(case := f"{count:,} {what}")
        pairs = [
            [_play(run, build, count, name, placed=placed) for placed in (False, True)]
            for name in run.back_ends
        ]
        theirs = _blender(run, build, count, [result for pair in pairs for result in pair])
        for spawned, placed in pairs:
            row = partial(Row, "Spawned over placed", _PLACED_METHOD, spawned.kernels, case)
            yield row(spawned.seconds, "placed", placed.seconds, within(1.5), style="factor")
            yield row(spawned.seconds, _PEER, theirs)


def _play(
    run: Run,
    build: _Build,
    count: int,
    kernels: str,
    *,
    placed: bool = False,
    shown: bool = False,
    casts: bool = False,
) -> _Result:
    with GameCrowd(build(), count, kernels, placed, shown, casts) as crowd:
        crowd.spawn(0 if placed else count)
        times = run.medians({kernels: repeated(crowd.tick, run.sizes.crowd_ticks)})
        return _Result(kernels, times[kernels], crowd.answer())


def _blender(
    run: Run, build: _Build, count: int, results: list[_Result], is_timed: bool = True
) -> float | None:
    """Check the results against Blender, and return the seconds that it takes for a tick."""
    crowd = BlenderCrowd(build(), count)
    seconds = run.medians({_PEER: Timed(crowd.tick)})[_PEER] if is_timed else None
    for result in results:
        check_crowds(result.answer, crowd.answer(result.answer), result.kernels)
    return seconds
