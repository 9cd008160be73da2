"""One run of the benchmark: its back ends, its sizes and what every case does with them."""

import contextlib
import dataclasses
import importlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from ...core.errors import PlaygraphError
from ...core.kernels import load_kernels
from ...core.warm_up import pending_steps
from ...game import Game
from .rows import Row
from .sizes import Sizes
from .templates import Template
from .timing import Key, Timed, medians


class Run:
    def __init__(
        self,
        wanted: Sequence[str],
        sizes: Sizes,
        note: Callable[[str], None],
        character: Callable[[], Template] | None = None,
    ) -> None:
        self.sizes = sizes
        self.character = character  # Opens the user's own, if there is one.
        self.note = note  # Says what is being done.
        self._unavailable: dict[str, str] = {}
        for name in wanted:
            try:
                for step in pending_steps(load_kernels(name)):
                    step()
            except PlaygraphError as error:
                self._unavailable[name] = str(error)
        self.back_ends = [name for name in wanted if name not in self._unavailable]

    def rows(self, case: str) -> list[Row]:
        """Measure a case. This replaces the open file."""
        missing = [
            Row(case.capitalize(), "", name, skipped=why) for name, why in self._unavailable.items()
        ]
        if not self.back_ends:
            return missing
        return [*importlib.import_module(f".cases.{case}", __package__).measure(self), *missing]

    def medians(
        self, contenders: Mapping[Key, Timed], slow: bool = False, once_a_round: bool = False
    ) -> dict[Key, float]:
        rounds = self.sizes.slow_rounds if slow else self.sizes.rounds
        return medians(contenders, rounds, 0.0 if once_a_round else self.sizes.turn_seconds)

    @contextlib.contextmanager
    def games(self, scene: Any, rate: float | None = None) -> Iterator[dict[str, Game]]:
        """A game of the scene for each back end."""
        with contextlib.ExitStack() as stack:
            yield {
                name: stack.enter_context(Game(scene, rate, kernels=name))
                for name in self.back_ends
            }


def beside(row: Row, peer: str, times: Mapping[Any, float]) -> Row:
    """The row with that peer's time; a peer that has none is not installed."""
    skipped = "" if peer in times else f'{peer} is not installed: pip install "playgraph[bench]"'
    return dataclasses.replace(row, peer=peer, theirs=times.get(peer), skipped=skipped)
