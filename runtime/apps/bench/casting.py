"""Casting a workload's rays at a game, with answers in the form that `check_hits` takes."""

import itertools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ...core.arrays import Floats, Ints
from ...game import Game
from ...scene.queries.hits import Hits
from .scenes import number_of, numbers_by_row
from .timing import Timed


def cast_batch(game: Game, rays: tuple[Floats, Floats], threads: int | None = 1) -> Hits:
    return game.ray_cast_many(*rays, threads=threads)


def batch_answers(game: Game, hits: Hits) -> tuple[Ints, Floats]:
    return np.where(hits.hit, numbers_by_row(game)[hits.object_index], -1), hits.distance


def single_answers(game: Game, pairs: Sequence[Any]) -> tuple[list[int], list[float]]:
    hits = [game.ray_cast(*pair) for pair in pairs]
    numbers = [number_of(hit.object if hit else None) for hit in hits]
    return numbers, [hit.distance if hit else np.inf for hit in hits]


def as_pairs(rays: tuple[Floats, Floats]) -> list[tuple[Any, Any]]:
    return list(zip(rays[0].tolist(), rays[1].tolist(), strict=True))


def one_by_one(cast: Callable[[Any, Any], Any], pairs: Sequence[Any], count: int) -> Timed:
    """Time single rays. A call casts the next `count`: the same again would find a warm cache."""
    count = min(count, len(pairs))
    starts = range(0, len(pairs) - count + 1, count)
    batches = itertools.cycle([pairs[start : start + count] for start in starts])

    def call() -> None:
        for origin, direction in next(batches):
            cast(origin, direction)

    return Timed(call, items=count)
