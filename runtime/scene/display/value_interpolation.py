"""Animated values part of the way through a tick, so that a pose keeps up with the matrices."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ...blend.convert.parts import Part
from ...core.arrays import Floats
from ..entities.value_writer import Sample, ValueWriter
from .interpolation import JUMP_RATIO

# Less than an angle that wraps round, or than a quaternion that changes its sign.
SHORTEST_VALUE_JUMP = 0.5


class BlendedWriter:
    def __init__(self, own_part: Callable[[Part], Any]) -> None:
        self._writer = ValueWriter(own_part)
        self._before: Sample | None = None
        self._stride: Floats | float = np.inf
        self._is_stepped = np.empty(0, bool)

    def store_previous(self, sample: Sample) -> None:
        """Keep the values from before a tick."""
        if (before := self._comparable(sample)) is None:
            self._stride = np.inf
            kinds = (getattr(key, "kind", float) for key in sample.keys)
            self._is_stepped = np.array([kind is not float for kind in kinds], bool)
        else:
            self._stride = np.abs(sample.numbers - before)
        self._before = sample

    def write(self, sample: Sample, blend: float) -> None:
        if blend < 1.0 and (before := self._comparable(sample)) is not None:
            steps = np.where(self._is_stepped, 0.0, sample.numbers - before)
            if (np.abs(steps) <= np.maximum(JUMP_RATIO * self._stride, SHORTEST_VALUE_JUMP)).all():
                sample = Sample(sample.keys, sample.numbers - (1.0 - blend) * steps)
        self._writer.write(sample)

    def restore(self) -> None:
        self._writer.restore()
        self.forget_previous()

    def forget_previous(self) -> None:
        self._before = None

    def _comparable(self, sample: Sample) -> Floats | None:
        before = self._before
        if before and before.keys is sample.keys and len(before.numbers) == len(sample.numbers):
            return before.numbers
        return None
