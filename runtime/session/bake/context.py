"""The context that all the builders of one baked scene share."""

from typing import Any

import numpy as np

from ...blend.convert.temporary_ids import TemporaryIds
from .curves import CurveWriter
from .originals import Originals
from .samples import Samples, Track
from .timing import Timing


class BakeContext:
    def __init__(
        self, samples: Samples, originals: Originals, temp_ids: TemporaryIds, scene: Any
    ) -> None:
        self.samples, self.report, self.originals = samples, samples.report, originals
        self.temp_ids, self.scene = temp_ids, scene
        self.timing = Timing(samples.first_frame, samples.ticks_per_frame, samples.last_tick)
        self.curves = CurveWriter(temp_ids.own, self.timing)
        self.moves = samples.moves_by_track()
        self.objects: list[Any] = []  # To be linked to the scene.

    def first_shown_tick(self, track: Track) -> int:
        """The first tick of a track that a frame shows, or one past the end if there is none."""
        ticks = self.timing.ticks[np.searchsorted(self.timing.ticks, track.first_tick) :]
        return int(ticks[0]) if len(ticks) else self.samples.last_tick + 1
