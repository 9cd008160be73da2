"""The walkable surface in tiles, so that a change costs only those that it is in."""

import math
from collections.abc import Generator, Iterable
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..kernels import Kernels
from . import planar
from .arrangement import Frame, Triangulate
from .erosion import eroded
from .floors import MARKED, find_floors
from .mesh import NavMesh
from .size import AgentSize
from .stitching import stitch

Box = tuple[float, float, float, float]  # The lowest x and y, then the highest.

# The triangles that a tile takes in. Large tiles are quicker in all. Where the level changes they
# are made small, so that each step of building one fits into a tick.
_TRIANGLES, _SLICED_TRIANGLES = 400, 48
_FEW_TRIANGLES = 16
# In radii: no tile is cut that is narrower, and none with any detail is wider, as it has 32 bits.
_NARROWEST, _WIDEST = 6.0, 4000.0
_MARGIN = 1.25  # In radii: how far outside a tile things matter to it.


class Solid(NamedTuple):
    """An object's triangles, in world space."""

    corners: Floats  # (N, 3, 3).
    kinds: Ints  # SHEET, SHELL or MARKED.
    boxes: Floats  # (4, N).
    box: Box

    @classmethod
    def of(cls, corners: Floats, kinds: Ints) -> "Solid":
        boxes = planar.boxes_of(planar.flat(corners))
        return cls(corners, kinds, boxes, _round(boxes))


class Tiles:
    def __init__(
        self, size: AgentSize, is_marked: bool, triangulate: Triangulate, kernels: Kernels
    ) -> None:
        self._size, self.is_marked = size, is_marked
        self._triangulate, self._kernels = triangulate, kernels
        self._margin = _MARGIN * size.radius
        # Together they cover the plane, so that what is added later is in one.
        self._tiles: dict[Box, Floats] = {(-math.inf, -math.inf, math.inf, math.inf): _NOTHING}
        self._most_triangles = _TRIANGLES

    def build(
        self, solids: list[Solid], changed: Iterable[Box], is_sliced: bool
    ) -> Generator[None, None, NavMesh]:
        """The mesh, with the tiles that meet those boxes made again. Yields between steps."""
        self._most_triangles = _SLICED_TRIANGLES if is_sliced else _TRIANGLES
        tiles, boxes = list(self._tiles), np.array([*changed]).reshape(-1, 4).T
        outdated = planar.overlapping(self._widened(np.array(tiles).T), boxes)[0]
        extents = np.array([each.box for each in solids]).reshape(-1, 4).T
        for box in (tiles[each] for each in np.unique(outdated).tolist()):
            yield
            del self._tiles[box]
            wide = self._widened(np.array(box))
            near = [solids[each] for each in np.flatnonzero(planar.meet(extents, wide)).tolist()]
            rows = [planar.meet(each.boxes, wide) for each in near]
            corners = [each.corners[kept] for each, kept in zip(near, rows, strict=True)]
            kinds = [each.kinds[kept] for each, kept in zip(near, rows, strict=True)]
            yield from self._divide(
                box,
                np.concatenate([_NOTHING, *corners]),
                np.concatenate([np.empty(0, int), *kinds]),
            )
        yield
        tolerance = self._size.radius / 400
        corners_of_all = np.concatenate(list(self._tiles.values()))
        return (yield from stitch(corners_of_all, self._size.step, tolerance, self._kernels))

    def _widened(self, boxes: Floats) -> Floats:
        return np.concatenate((boxes[:2] - self._margin, boxes[2:] + self._margin))

    def _divide(self, box: Box, corners: Floats, kinds: Ints) -> Generator[None, None, None]:
        if not len(corners):
            self._tiles[box] = _NOTHING
            return
        boxes = planar.boxes_of(planar.flat(corners))
        extent = self._widened(np.array(_round(boxes)))
        low, high = np.maximum(extent[:2], box[:2]), np.minimum(extent[2:], box[2:])
        axis = int((high - low).argmax())
        width = (high - low)[axis] / self._size.radius
        # What spans the tile would be in both halves.
        inside = ((boxes[axis] > low[axis]) | (boxes[axis + 2] < high[axis])).sum()
        most = _FEW_TRIANGLES if width > _WIDEST else self._most_triangles
        if inside <= most or width < _NARROWEST:
            self._tiles[box] = yield from self._surface(low, high, corners, kinds)
            return
        quarter = (high - low)[axis] / 4
        middle = np.median(boxes[axis] + boxes[axis + 2]) / 2
        cut = float(np.clip(middle, low[axis] + quarter, high[axis] - quarter))
        for side in (axis + 2, axis):
            x, y, u, v = (cut if index == side else each for index, each in enumerate(box))
            is_near = planar.meet(boxes, self._widened(np.array((x, y, u, v))))
            yield from self._divide((x, y, u, v), corners[is_near], kinds[is_near])

    def _surface(
        self, low: Floats, high: Floats, corners: Floats, kinds: Ints
    ) -> Generator[None, None, Floats]:
        size, centre, half = self._size, (low + high) / 2, complex(*(high - low) / 2)
        tolerance = max(size.radius / 2000, 3e-7 * abs(half))
        inner = Frame(half, tolerance, self._triangulate)
        outer = inner._replace(half=half + self._margin * (1 + 1j))
        local = corners - (*centre, 0.0)
        yield
        is_marked = self.is_marked
        if is_marked and not (kinds == MARKED).any():
            return _NOTHING
        floors = yield from find_floors(local, kinds, size, outer, is_marked)
        if floors is None or not len(floors.patches.cell) or min(half.real, half.imag) < tolerance:
            return _NOTHING
        yield
        patches = yield from eroded(floors, size, outer, inner, keeps_rims=is_marked)
        triangles = patches.triangles()
        found = planar.lifted(triangles, planar.heights_on(patches.planes, triangles))
        points = found[..., :2]
        points += centre
        for side in (low, high):  # Exactly, so that tiles meet.
            np.copyto(points, side, where=abs(points - side) < 2 * tolerance)
        return found[planar.doubled_areas(planar.flat(found)) > 0]


_NOTHING = np.empty((0, 3, 3))


def _round(boxes: Floats) -> Box:
    (x, y), (u, v) = (
        boxes[:2].min(1, initial=math.inf).tolist(),
        boxes[2:].max(1, initial=-math.inf).tolist(),
    )
    return x, y, u, v
