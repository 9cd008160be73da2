"""What the parts that build one baked scene have in common."""

from typing import Any

import numpy as np

from ...blend.convert.temporary_ids import TemporaryIds
from .curves import Curves
from .originals import Originals
from .take import Take, Track
from .timing import Timing


class BakeContext:
    def __init__(
        self, take: Take, originals: Originals, temp_ids: TemporaryIds, scene: Any
    ) -> None:
        self.take, self.originals, self.temp_ids, self.scene = take, originals, temp_ids, scene
        self.timing = Timing(take.first_frame, take.ticks_per_frame, take.last_tick)
        self.curves = Curves(temp_ids.own, self.timing)
        self.moves = take.moves_by_track()
        self.objects: list[Any] = []  # To be linked to the scene.

    def first_shown_tick(self, track: Track) -> int:
        """The first, from its start on, that a frame shows. Beyond the take if there is none."""
        place = np.searchsorted(self.timing.ticks, track.first_tick)
        ticks = self.timing.ticks
        return int(ticks[place]) if place < len(ticks) else self.take.last_tick + 1
