"""A mixer: one object's layers, and the values that they start from and leave behind."""

import math
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..kernels import Kernels
from ..time.clock import Clock
from .layers import apply_layer
from .track import Blending, Track

_ONLY_ROW = np.zeros(1, np.intp)


class Layer(NamedTuple):
    track: Track
    cells: Ints  # Where the track's keys are in the mixer.
    numbers: Floats  # As `layers.py` lays them out. Its playback keeps them up to date.
    blend_from: Floats  # Empty unless it blends in.


class Mixer:
    """Mixes a row of cells. A player has one for the pose, and one for everything else."""

    def __init__(self, kernels: Kernels, clock: Clock, rest: Floats) -> None:
        self._kernels, self._clock = kernels, clock
        self.layers: dict[int, Layer] = {}  # Lowest first.
        self.overrides: dict[int, float] = {}
        self._rest = rest.copy()  # What a layer of less than full weight is blended with.
        self._retained = rest.copy()  # What a cell that no layer animates keeps.

    def extend(self, rest: list[float]) -> None:
        self._rest, self._retained = np.append(self._rest, rest), np.append(self._retained, rest)

    def set_rest(self, cells: Ints, values: Floats) -> None:
        self._rest[cells] = self._retained[cells] = values

    def put(self, number: int, layer: Layer) -> None:
        self.layers = dict(sorted((self.layers | {number: layer}).items()))

    def retain(self, cells: Ints, values: Floats) -> None:
        self._retained[cells] = values

    def remove(self, numbers: Iterable[int]) -> Ints:
        """Remove layers. Their cells keep their values, but for those added to. Returns these."""
        if not (leaving := {n: self.layers[n] for n in numbers if n in self.layers}):
            return _ONLY_ROW[:0]
        kept = self.covered(leaving.values())
        self._retained[kept] = self.mix(lambda _, layer: not _adds(layer))[kept]
        self.layers = {
            number: each for number, each in self.layers.items() if number not in leaving
        }
        return np.flatnonzero(self.covered(filter(_adds, leaving.values()), with_additive=True))

    def covered(self, layers: Iterable[Layer], with_additive: bool = False) -> Bools:
        """The cells that any of those layers animates."""
        covered = np.zeros(len(self._rest), bool)
        for layer in layers:
            covered[layer.cells] |= with_additive or not _adds(layer)
        return covered

    def base(self) -> Floats:
        """The values under the lowest layer."""
        return np.where(self.covered(self.layers.values()), self._rest, self._retained)

    def mix(self, counts: Callable[[int, Layer], bool] = lambda number, layer: True) -> Floats:
        """The values that those layers give now, without the overrides."""
        values = self.base()[None]
        for number, layer in self.layers.items():
            if counts(number, layer):
                self._apply(layer, values)
        return np.asarray(values[0])

    def magnitudes(self) -> Floats:
        """For each cell of a pose, a size that these layers never exceed, however they play."""
        found = np.abs(self.base())
        for layer in self.layers.values():
            track = layer.track
            own = track.magnitudes() if track.magnitudes else np.full(len(layer.cells), np.inf)
            own = np.maximum(own, np.abs(layer.blend_from)) if len(layer.blend_from) else own
            under = found[layer.cells]
            if track.blending is Blending.MIX:
                found[layer.cells] = np.maximum(under, own)
            else:  # A scale may be multiplied, and anything else is added.
                found[layer.cells] = under + own + np.abs(track.defaults)
                scales = np.maximum(under, 1.0) * np.maximum(own, 1.0)
                if track.blending is Blending.ADD:
                    found[layer.cells[track.scales]] = scales[track.scales]
        return found

    def neutral_values(self, up_to: float = math.inf) -> Floats:
        """The values that a layer with that number would have to give for nothing to change."""
        return self.overridden(self.mix(lambda number, _: number <= up_to))

    def overridden(self, values: Floats) -> Floats:
        values[list(self.overrides)] = list(self.overrides.values())
        return values

    def _apply(self, layer: Layer, values: Floats) -> None:
        (track, cells, numbers, start), tick = layer, self._clock.animated_tick
        kernels, rows = self._kernels, _ONLY_ROW
        apply_layer(kernels, track, values, rows, cells, numbers[None], tick, lambda _: start)


def _adds(layer: Layer) -> bool:
    return layer.track.blending is Blending.ADD
