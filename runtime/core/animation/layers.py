"""Layers as rows of numbers, and applying a layer to any number of objects at once."""

from collections.abc import Callable

import numpy as np

from ..arrays import Floats, Ints
from ..kernels import Kernels
from .playhead import Playhead, frames_at
from .track import Blending, Track

# The numbers of a layer are those of its playhead, and then these. POSITION is that of a blend.
WEIGHT, START_TICK, BLEND_TICKS, POSITION, LAYER_WIDTH = (
    len(Playhead._fields) + each for each in range(5)
)
_LOW, _HIGH = Playhead._fields.index("low"), Playhead._fields.index("high")


def apply_layer(
    kernels: Kernels,
    track: Track,
    values: Floats,
    rows: Ints,
    cells: Ints,
    layers: Floats,
    tick: int,
    blend_from: Callable[[Ints], Floats],
) -> None:
    """Lay a track over those cells of those rows, each of which has its row of `layers`.

    `blend_from` gives the values at their start for those, among the rows, that are blending in.
    """
    frames, weights = frames_at(layers[:, :WEIGHT].T, tick), layers[:, WEIGHT].copy()
    if track.sample:
        over = track.sample(frames)
    else:
        phases = (frames - layers[:, _LOW]) / (layers[:, _HIGH] - layers[:, _LOW])
        under = values[rows[:, None], cells]
        if track.blending is not Blending.MIX:
            under[:] = track.defaults
        over = track.sample_parts(kernels, phases, layers[:, POSITION], under)
    if track.blending is Blending.MIX:
        track.mix(kernels, values, rows, cells, over, weights)
    else:
        values[rows[:, None], cells] = track.added(values[rows[:, None], cells], over, weights)
    elapsed = np.maximum(0.0, tick - layers[:, START_TICK])
    if len(fading := np.flatnonzero(elapsed < layers[:, BLEND_TICKS] - 1e-9)):
        at, shares = (rows[fading, None], cells), elapsed[fading] / layers[fading, BLEND_TICKS]
        goals, values[at] = values[at], blend_from(fading)
        track.mix(kernels, values, rows[fading], cells, goals, shares)
