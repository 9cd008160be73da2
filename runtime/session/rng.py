"""A game's random numbers, which all follow from its seed."""

import contextlib
import random
from collections.abc import Iterator
from typing import Any

import numpy as np
from mathutils import noise


class Rng:
    """A context in which `random` and `numpy.random` draw from the game's own streams."""

    def __init__(self, seed: int) -> None:
        self.seed = seed
        self.bge_stream = self.stream("bge")
        self._inactive: tuple[Any, Any] | None = None  # The streams that are not in use.
        self._depth = 0

    def stream(self, name: str) -> random.Random:
        return random.Random(f"{self.seed} {name}")

    def __enter__(self) -> None:
        self._depth += 1
        if self._depth == 1:
            self._swap()

    def __exit__(self, *_: object) -> None:
        self._depth -= 1
        if self._depth == 0:
            self._swap()

    @contextlib.contextmanager
    def unseeded(self) -> Iterator[None]:
        """Leave the game's streams alone, for code that runs once a frame and so never replays."""
        own, self.bge_stream = self.bge_stream, random.Random()
        self._depth += 1
        try:
            yield
        finally:
            self._depth -= 1
            self.bge_stream = own

    def _swap(self) -> None:
        if self._inactive is None:
            self._inactive = self.stream("random").getstate(), np.random.MT19937(self.seed)
            noise.seed_set(self.seed % (2**31 - 1) + 1)  # Zero would mean the time of day.
        state, generator = self._inactive
        self._inactive = random.getstate(), np.random.get_bit_generator()  # type: ignore[attr-defined]
        random.setstate(state)
        np.random.set_bit_generator(generator)  # type: ignore[attr-defined]
