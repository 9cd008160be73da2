"""Clocks that drivers read in place of their scene's frame, so that scenes can be shared."""

import re
from typing import Any

import numpy as np

from ...blend.convert.parts import animated_parts
from ...blend.convert.temporary_ids import TemporaryIds
from ..copies.temporary_scenes import split_frame

_FRAME = re.compile(r"\bframe\b")
# Blender copies an object at each write to it, and then evaluates all that read it, idle or not.
_PER_EMPTY = 16


class DriverClocks:
    """Frames in custom properties of empties. A driver's variable `frame` hides Blender's own."""

    def __init__(self, temp_ids: TemporaryIds, like: Any) -> None:
        self._temp_ids = temp_ids
        self._remap = np.float32(like.render.frame_map_old / like.render.frame_map_new)
        self._empties: list[Any] = []
        self._free: list[int] = []

    def add(self) -> int:
        if not self._free:
            first = len(self._empties) * _PER_EMPTY
            self._free = list(reversed(range(first, first + _PER_EMPTY)))
            self._empties.append(self._temp_ids.empty("Playgraph Clocks"))
            self._empties[-1]["frames"] = [0.0] * _PER_EMPTY
        return self._free.pop()

    def remove(self, clock: int) -> None:
        self._free.append(clock)

    def connect(self, driver: Any, clock: int) -> None:
        variable = driver.variables.new()
        variable.name, (target,) = "frame", variable.targets
        target.id = self._empties[clock // _PER_EMPTY]
        target.data_path = f'["frames"][{clock % _PER_EMPTY}]'

    def set(self, clocks: list[int], frames: list[float]) -> None:
        # Rounded as a scene rounds its own.
        times = np.array([sum(split_frame(each)) for each in frames], np.float32) * self._remap
        arrays = {at: self._empties[at]["frames"] for at in {c // _PER_EMPTY for c in clocks}}
        for clock, time in zip(clocks, times.tolist(), strict=True):
            arrays[clock // _PER_EMPTY][clock % _PER_EMPTY] = time
        for at in arrays:
            self._empties[at].update_tag()


def frame_drivers(block: Any) -> list[Any]:
    """The drivers that a clock can serve. Python has other ways to the frame than its name."""
    parts = animated_parts(block).values()
    drivers = (curve.driver for part in parts for curve in part.animation_data.drivers)
    return [
        each
        for each in drivers
        if each.type == "SCRIPTED" and each.is_simple_expression
        if _FRAME.search(each.expression) and "frame" not in each.variables
    ]
