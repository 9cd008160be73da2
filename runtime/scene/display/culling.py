"""Frustum culling: which objects are in view, or may be before the next cull."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from ...core.arrays import Bools, Floats, grown
from ...core.spatial import SpatialIndex, View

# A cull needs the BVH refitted, which costs more than the writes that it saves in one frame. So it
# is made with a margin for this many frames of motion, and with a view that is this much wider.
_FRAMES_OF_MARGIN = 8
_WIDER = 0.3
_MOST_MARGIN = 0.03  # Of the depth of the view. With more, there would be little left to cull.
# A result that is still valid may keep far too much, as after zooming in.
_MOST_FRAMES = 60


class Culling:
    def __init__(self, index: Callable[[], SpatialIndex]) -> None:
        self._index = index
        self._kept: Bools = np.empty(0, bool)
        self._planes: list[Floats] = []  # Of the last cull, for each view.
        self._eyes: list[Floats] = []
        self._travel, self._age = 0.0, 0

    def exact(self, views: Sequence[View], capacity: int) -> Bools:
        self._planes = []
        return self._cull([view.planes() for view in views], capacity)

    def kept(self, views: Sequence[View], unbounded: Bools, reach: float, travel: float) -> Bools:
        """By slot, what may be in view. The last three arguments come from the `Interpolator`."""
        self._age += 1
        eyes, self._eyes = self._eyes, [view.eye for view in views]
        if self._age >= _MOST_FRAMES or not self._is_valid(views, reach + travel - self._travel):
            steps = (math.dist(*pair) for pair in zip(eyes, self._eyes, strict=False))
            wanted = _FRAMES_OF_MARGIN * (reach + max(steps, default=0.0))
            self._planes = [_with_margin(view, wanted, reach) for view in views]
            self._kept = self._cull(self._planes, len(unbounded))
            self._travel, self._age = travel, 0
        elif len(self._kept) < len(unbounded):
            self._kept = grown(self._kept, len(unbounded))
        self._kept |= unbounded
        return self._kept

    def invalidate(self) -> None:
        self._planes = []

    def _is_valid(self, views: Sequence[View], moved: float) -> bool:
        return len(views) == len(self._planes) and all(
            (view.corners() @ planes[:, :3].T + planes[:, 3]).min() >= moved
            for view, planes in zip(views, self._planes, strict=True)
        )

    def _cull(self, frusta: list[Floats], capacity: int) -> Bools:
        kept = np.zeros(capacity, bool)
        for planes in frusta:
            kept[self._index().cull(planes)] = True
        return kept


def _with_margin(view: View, wanted: float, needed: float) -> Floats:
    """The planes of a wider view, moved outwards."""
    left, right, bottom, top = view.window
    across, up = _WIDER / 2 * (right - left), _WIDER / 2 * (top - bottom)
    wider = replace(
        view,
        window=(left - across, right + across, bottom - up, top + up),
        near=view.near - _WIDER * abs(view.near),
        far=view.far + _WIDER * abs(view.far),
    )
    margin = max(min(wanted, _MOST_MARGIN * (view.far - view.near)), needed, 1e-3)
    # A power of two, so that it seldom changes and static objects are seldom written again.
    planes = wider.planes()
    planes[:, 3] += 2.0 ** math.ceil(math.log2(margin))
    return planes
