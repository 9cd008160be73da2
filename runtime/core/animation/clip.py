"""Clips: an action, or an object's whole animation, bound to what it animates."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..arrays import Bools, Floats, Ints
from .curve_table import CurveTable


@dataclass(frozen=True, eq=False)
class Clip:
    """Curves and the keys they animate. An int key is a transform column; any other is opaque."""

    name: str
    keys: list[Any]
    curves: Ints  # The curve of each of the first keys.
    sampler: Callable[[float], Floats] | None  # Gives the rest, which only Blender can evaluate.
    frame_range: tuple[float, float]
    columns: dict[int, int]  # The curve of each column, or -1 if it is sampled.
    quaternions: Ints  # (Q, 4) indices into `keys`.
    steps: Bools  # Booleans and enums, which cannot be blended.

    def sample(self, curve_table: CurveTable, frame: float) -> Floats:
        values = curve_table.evaluate(self.curves, np.full(len(self.curves), frame))
        return np.concatenate((values, self.sampler(frame))) if self.sampler else values

    def blend(self, under: Floats, over: Floats, amount: float) -> Floats:
        """Blend two samples. Quaternions take the shorter arc; Blender normalises them on use."""
        if len(self.quaternions):
            over, rows = over.copy(), self.quaternions
            over[rows[(under[rows] * over[rows]).sum(axis=1) < 0.0]] *= -1.0
        nearer = over if amount >= 0.5 else under
        return np.where(self.steps, nearer, under + amount * (over - under))
