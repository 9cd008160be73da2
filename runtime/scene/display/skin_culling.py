"""Culling skins. A pose can move a skin's box any distance in a tick, so no result is reused."""

from collections.abc import Sequence

import numpy as np

from ...core.arrays import Bools, Floats, Ints
from ...core.spatial import View
from ..systems.skins import Skins
from .interpolation import Interpolator

# A box is that of the tick's end, and the pose that is drawn is a little older. So it is enlarged.
_PADDING = 1.5


class SkinCulling:
    """Tests skins against the views, and asks for as few poses as it can."""

    def __init__(self, skins: Skins, interpolator: Interpolator) -> None:
        self._skins, self._interpolator = skins, interpolator

    def kept(self, views: Sequence[View], slots: Ints, exact: bool) -> Bools:
        """Which of those skins may be in view. One without bounds always may."""
        kept = ~self._skins.is_bounded[slots]
        if not (views and len(slots)):
            return kept
        frusta = np.array([view.planes() for view in views])
        planes = self._in_spaces_of(slots, frusta)
        if not exact:  # Most that are in view have their origin there.
            kept |= planes[..., 3].min(axis=2).max(axis=1) >= 0.0
        if len(rows := np.flatnonzero(~kept)):  # Most of the others cannot reach it in any pose.
            around = self._in_spaces_of(self._skins.armatures[slots[rows]], frusta)
            gaps = -around[..., 3] / (np.linalg.norm(around[..., :3], axis=3) + 1e-30)
            rows = rows[~(gaps.max(axis=2).min(axis=1) > self._skins.radii(slots[rows]))]
        if len(rows):
            bounds = self._skins.bounds(slots[rows])
            kept[rows] = _touches(planes[rows], bounds, 1.0 if exact else _PADDING)
        return kept

    def _in_spaces_of(self, slots: Ints, frusta: Floats) -> Floats:
        """(N, V, 6, 4): the planes of V views, in the spaces of those objects as they are drawn."""
        return frusta @ self._interpolator.matrices(slots).transpose(0, 2, 1)[:, None]


def _touches(planes: Floats, bounds: Floats, factor: float) -> Bools:
    """Which boxes (N, 2, 3), scaled by that factor, reach into one of their views (N, V, 6, 4)."""
    centres, halves = bounds.mean(axis=1), factor / 2 * (bounds[:, 1] - bounds[:, 0])
    normals = planes[..., :3]
    reach = normals * centres[:, None, None] + np.abs(normals) * halves[:, None, None]
    return np.asarray((~(reach.sum(axis=3) + planes[..., 3] < 0.0)).all(axis=2).any(axis=1))
