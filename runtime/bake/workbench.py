"""What the parts that build one baked scene have in common."""

from typing import Any

import numpy as np

from ..convert.scratch import Scratch
from .curves import Curves
from .originals import Originals
from .take import Take, Track
from .timing import Timing


class Workbench:
    def __init__(self, take: Take, originals: Originals, scratch: Scratch, scene: Any) -> None:
        self.take, self.originals, self.scratch, self.scene = take, originals, scratch, scene
        self.timing = Timing(take.first_frame, take.ticks_per_frame, take.last_tick)
        self.curves = Curves(scratch.own, self.timing)
        self.moves = take.moves_by_track()
        self.objects: list[Any] = []  # To be linked to the scene.

    def first_shown_tick(self, track: Track) -> int:
        """The first, from its start on, that a frame shows. Beyond the take if there is none."""
        place = np.searchsorted(self.timing.ticks, track.first_tick)
        ticks = self.timing.ticks
        return int(ticks[place]) if place < len(ticks) else self.take.last_tick + 1
