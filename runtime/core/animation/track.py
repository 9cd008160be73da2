"""Tracks: what a clip gives a set of keys, and how that is laid over the values below it."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import Any

import numpy as np

from ..arrays import Floats, Ints
from ..kernels import Kernels
from ..maths.rotations import quaternion_product

Sampler = Callable[[Floats], Floats]  # For N frames, (N, K).


class Blending(Enum):
    """What a layer's weight does."""

    MIX = auto()  # Fades from the values below to the track's.
    ADD = auto()  # Scales the track's difference from the defaults, which is added to those below.
    ADD_BELOW = auto()  # Scales the difference of the values below, which is added to the track's.


@dataclass(frozen=True, eq=False)
class Track:
    """K keys. An int key is a transform column, or in a pose a cell; any other is opaque."""

    keys: list[Any]
    sample: Sampler | None  # A blend has `parts` instead.
    quaternions: Ints  # (Q, 4) indices into `keys`, as are the next two.
    steps: Ints  # Booleans and enums, which cannot be blended.
    scales: Ints
    defaults: Floats  # What adds nothing.
    blending: Blending = Blending.MIX
    # Each is sampled by its phase, from 0 to 1, and comes with where its keys are among these.
    parts: tuple[tuple[Sampler, Ints], ...] = ()
    # Of a pose: for each key, a size that its value never exceeds.
    magnitudes: Callable[[], Floats] | None = None

    @cached_property
    def cells(self) -> Ints:
        """The keys of a pose, as an array."""
        return np.array(self.keys, np.intp)

    @cached_property
    def key_set(self) -> frozenset[Any]:
        return frozenset(self.keys)

    def sample_parts(
        self, kernels: Kernels, phases: Floats, positions: Floats, under: Floats
    ) -> Floats:
        """Blend the two parts on either side of each position. `under` fills in what one lacks."""
        first, pair = positions.astype(np.intp), (under.copy(), under.copy())
        for side, values in enumerate(pair):
            for number in np.unique(first[positions > first] + 1 if side else first).tolist():
                (sample, places), rows = self.parts[number], np.flatnonzero(first + side == number)
                values[rows[:, None], places] = sample(phases[rows])
        rows, cells = np.arange(len(under)), np.arange(len(self.keys))
        self.mix(kernels, pair[0], rows, cells, pair[1], positions - first)
        return pair[0]

    def mix(
        self,
        kernels: Kernels,
        values: Floats,
        rows: Ints,
        cells: Ints,
        over: Floats,
        amounts: Floats,
    ) -> None:
        """Fade those cells to `over`. Quaternions are left for Blender, or `compose`, to scale."""
        if len(self.steps):
            at = rows[:, None], cells[self.steps]
            nearer = np.where(amounts[:, None] >= 0.5, over[:, self.steps], values[at])
            values[at] = over[:, self.steps] = nearer
        kernels.poses.blend(values, rows, cells, over, amounts, self.quaternions)

    def added(self, under: Floats, over: Floats, amounts: Floats) -> Floats:
        """The sums, as an NLA strip set to Combine has them, or for ADD_BELOW as BGE had."""
        amounts, is_above = amounts[:, None], self.blending is Blending.ADD
        base, extra = (under, over) if is_above else (over, under)
        sums = base + amounts * (extra - self.defaults)
        sums[:, self.steps] = np.where(is_above & (amounts < 0.5), under, over)[:, self.steps]
        if is_above:
            factors = over[:, self.scales]
            signs = np.where(amounts < 0.5, 1.0, factors)
            factors = np.copysign(np.abs(factors) ** amounts, signs)
            sums[:, self.scales] = under[:, self.scales] * factors
        if len(self.quaternions):
            left, right = (_unit(each[:, self.quaternions]) for each in (base, extra))
            right *= np.copysign(1.0, right[0])
            sine = np.sqrt((right[1:] ** 2).sum(axis=0))
            half = np.arctan2(sine, right[0]) * amounts
            axis = right[1:] * (np.sin(half) / np.where(sine > 0.0, sine, 1.0))
            product = quaternion_product(left, (np.cos(half), *axis))
            sums[:, self.quaternions] = np.stack(product, axis=2)
        return sums


def _unit(quaternions: Floats) -> Floats:
    """(4, N, Q) from (N, Q, 4)."""
    lengths = np.sqrt((quaternions**2).sum(axis=2))
    return np.asarray(quaternions.transpose(2, 0, 1) / np.where(lengths > 0.0, lengths, 1.0))
