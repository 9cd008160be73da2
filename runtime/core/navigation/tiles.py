"""The walkable surface in tiles, so that a change costs only those that it is in."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..kernels import Kernels
from . import planar
from .arrangement import Frame, Triangulate
from .erosion import eroded
from .floors import find_floors
from .linking import linked
from .mesh import NavMesh
from .planar import NEXT
from .size import AgentSize
from .steps import Steps
from .stitching import Sheet, fitted, halved, mended, seamed

Box = tuple[float, float, float, float]  # The lowest x and y, then the highest.

# The triangles that a tile takes in. Large tiles are quicker in all. Where the level changes they
# are cut smaller, so that little is made again, and each step of that fits into a tick.
_TRIANGLES, _CHANGING_TRIANGLES = 400, 28
_FEW_TRIANGLES, _FEW_CHANGES = 16, 8
# In radii: no tile is cut that is narrower, and none with any detail is wider, as it has 32 bits.
_NARROWEST, _WIDEST = 6.0, 4000.0
_TOLERANCE = 1 / 2000  # In radii: points that are nearer are one.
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


class _Tile(NamedTuple):
    sheet: Sheet
    seams: Ints  # Its edges that lie on its box.


_NOTHING = np.empty((0, 3, 3))
_EMPTY = _Tile(Sheet(_NOTHING, np.empty(0, np.int64)), np.empty(0, np.int64))


class Tiles:
    def __init__(
        self, size: AgentSize, is_marked: bool, triangulate: Triangulate, kernels: Kernels
    ) -> None:
        self._size, self.is_marked = size, is_marked
        self._triangulate, self._kernels = triangulate, kernels
        self._margin, self._tolerance = _MARGIN * size.radius, size.radius * _TOLERANCE
        # Together they cover the plane, so that what is added later is in one.
        self._tiles: dict[Box, _Tile] = {(-math.inf, -math.inf, math.inf, math.inf): _EMPTY}
        self._fitted = dict(self._tiles)  # Each with its seams split as its neighbours' are.
        self._changed: Floats = np.empty((4, 0))

    def build(self, solids: list[Solid], changed: Iterable[Box]) -> Steps[NavMesh]:
        """The mesh, with what is near those boxes made again."""
        tiles, self._changed = list(self._tiles), self._widened(np.reshape([*changed], (-1, 4)).T)
        outdated = planar.overlapping(np.array(tiles).T, self._changed)[0]
        before = set(tiles)
        yield 50 + len(tiles) / 2
        extents = np.reshape([each.box for each in solids], (-1, 4)).T
        yield len(solids) / 2
        for box in (tiles[each] for each in np.unique(outdated).tolist()):
            wide = self._widened(np.array(box))
            before.remove(box)
            self._fitted.pop(box, None)
            near = [solids[each] for each in np.flatnonzero(planar.meet(extents, wide)).tolist()]
            rows = [(each, planar.meet(each.boxes, wide)) for each in near]
            corners = np.concatenate([_NOTHING, *(each.corners[kept] for each, kept in rows)])
            kinds = np.concatenate([_EMPTY.seams, *(each.kinds[kept] for each, kept in rows)])
            yield 20 + 10 * len(near)
            yield from self._divide(box, corners, kinds, self._tiles.pop(box).sheet.corners)
        step = self._size.step + 2 * self._tolerance
        yield from self._fit(before, step)
        sheets, seams = map(list, zip(*self._fitted.values(), strict=True))
        whole = yield from seamed(sheets, seams, step)
        return (yield from linked(*whole, self._kernels))

    def _fit(self, unchanged: set[Box], step: float) -> Steps[None]:
        """Fit the new tiles and their neighbours to each other."""
        keys, boxes = list(self._tiles), np.array(list(self._tiles)).T
        is_new = np.array([each not in unchanged for each in keys])
        for index in np.unique(planar.overlapping(boxes, boxes[:, is_new])[0]).tolist():
            box, tile = keys[index], self._tiles[keys[index]]
            if len(tile.seams):
                near = np.flatnonzero(planar.meet(boxes, box)).tolist()
                others = [
                    _seam_triangles(self._tiles[keys[each]]) for each in near if each != index
                ]
                beside = np.concatenate([_NOTHING, *others])
                beside = beside[planar.meet(planar.boxes_of(planar.flat(beside[:, :2])), box)]
                tile = _with_seams((yield from fitted(*tile, beside, step)), box)
                yield 100 + len(tile.sheet.corners) / 4 + 20 * len(near)
            self._fitted[box] = tile

    def _widened(self, boxes: Floats) -> Floats:
        return np.concatenate((boxes[:2] - self._margin, boxes[2:] + self._margin))

    def _divide(self, box: Box, corners: Floats, kinds: Ints, before: Floats) -> Steps[None]:
        """Make a box into tiles, of those solid triangles. `before` is the surface that it had."""
        changed = self._changed[:, planar.meet(self._changed, box)]
        if not (len(corners) and changed.size):
            self._tiles[box] = yield from self._tile(box, before if len(corners) else _NOTHING)
            return
        boxes = planar.boxes_of(planar.flat(corners))
        extent = self._widened(np.array(_round(boxes)))
        low, high = np.maximum(extent[:2], box[:2]), np.minimum(extent[2:], box[2:])
        yield 100 + len(corners) / 5
        is_local = len(before) and changed.shape[1] <= _FEW_CHANGES
        if not (found := self._cut(low, high, boxes, changed if is_local else None)):
            surface = yield from self._surface(low, high, corners, kinds)
            self._tiles[box] = yield from self._tile(box, surface)
            return
        axis, cut = found
        for side, kept in zip((axis + 2, axis), halved(before, axis, cut), strict=True):
            x, y, u, v = (cut if index == side else each for index, each in enumerate(box))
            is_near = planar.meet(boxes, self._widened(np.array((x, y, u, v))))
            yield 100 + len(before) / 5
            yield from self._divide((x, y, u, v), corners[is_near], kinds[is_near], kept)

    def _cut(
        self, low: Floats, high: Floats, boxes: Floats, changed: Floats | None
    ) -> tuple[int, float] | None:
        """The axis and the place at which to halve a tile, unless it is small enough."""
        axis = int((high - low).argmax())
        width = (high - low)[axis] / self._size.radius
        # What spans the tile would be in both halves.
        inside = ((boxes[axis] > low[axis]) | (boxes[axis + 2] < high[axis])).sum()
        most = _TRIANGLES if changed is None else _CHANGING_TRIANGLES
        if inside <= (_FEW_TRIANGLES if width > _WIDEST else most) or width < _NARROWEST:
            return None
        if changed is not None:  # Beside the change, if that spares much.
            extent = np.array(_round(changed)) + self._size.radius * np.array((-1, -1, 1, 1))
            spared = np.concatenate((extent[:2] - low, high - extent[2:])) / np.tile(high - low, 2)
            side = int(spared.argmax())
            if 0.2 < spared[side] < 1 and (high - low)[side % 2] > _NARROWEST * self._size.radius:
                return side % 2, float(extent[side])
        quarter = (high - low)[axis] / 4
        middle = np.median(boxes[axis] + boxes[axis + 2]) / 2
        # Off any line that the level is likely to be built along.
        middle = np.clip(middle, low[axis] + quarter, high[axis] - quarter) + 0.0137 * quarter
        return axis, float(middle)

    def _surface(self, low: Floats, high: Floats, corners: Floats, kinds: Ints) -> Steps[Floats]:
        size, centre, half = self._size, (low + high) / 2, complex(*(high - low) / 2)
        tolerance = max(self._tolerance, 3e-7 * abs(half))
        inner = Frame(half, tolerance, self._triangulate)
        outer = inner._replace(half=half + self._margin * (1 + 1j))
        if min(half.real, half.imag) < tolerance:
            return _NOTHING
        floors = yield from find_floors(corners - (*centre, 0), kinds, size, outer, self.is_marked)
        if floors is None or not len(floors.patches.cell):
            return _NOTHING
        storeys = yield from eroded(floors, size, outer, inner, keeps_rims=self.is_marked)
        triangles = np.concatenate([each.triangles() for each in storeys])
        planes = np.concatenate([each.planes for each in storeys])
        found = planar.lifted(triangles, planar.heights_on(planes, triangles))
        found[..., :2] += centre
        _snap(found, (*low, *high), 2 * tolerance)
        yield 200 + 2 * len(found)
        return found

    def _tile(self, box: Box, corners: Floats) -> Steps[_Tile]:
        if not len(corners):
            return _EMPTY
        # Along its sides too, so that both tiles at a seam mostly have the very same points.
        corners = corners.copy()
        points, unit = corners[..., :2], 2.0 ** math.ceil(math.log2(self._tolerance))
        is_seam = (abs(np.tile(points, 2) - box) < 2 * self._tolerance).any(axis=2)
        points[is_seam] = (points[is_seam] / unit).round() * unit
        _snap(corners, box, 2 * self._tolerance + unit)
        yield 50 + len(corners) / 5
        sheet = yield from mended(corners, self._size.step, self._tolerance)
        return _with_seams(sheet, box)


def _with_seams(sheet: Sheet, box: Box) -> _Tile:
    is_on = np.tile(sheet.corners[..., :2], 2) == box
    return _Tile(sheet, np.flatnonzero((is_on & is_on[:, NEXT]).any(axis=2)))


def _seam_triangles(tile: _Tile) -> Floats:
    """For each seam its triangle, starting with that edge."""
    after = planar.following(tile.seams)
    corners = np.stack((tile.seams, after, planar.following(after)), axis=1)
    return tile.sheet.corners.reshape(-1, 3).take(corners, 0)


def _snap(corners: Floats, box: Iterable[float], tolerance: float) -> None:
    """Put what is nearly on the sides of a box exactly on them, so that tiles meet."""
    for side, value in enumerate(box):
        column = corners[..., side % 2]
        column[abs(column - value) < tolerance] = value


def _round(boxes: Floats) -> Box:
    (x, y), (u, v) = (
        boxes[:2].min(1, initial=math.inf).tolist(),
        boxes[2:].max(1, initial=-math.inf).tolist(),
    )
    return x, y, u, v


def is_mostly_flush(corners: Floats) -> bool:
    """Whether many triangles lie in few planes. Tiles join those, which makes paths far quicker."""
    if len(corners) < _TRIANGLES:
        return False
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    slopes = planar.flat(normals)[normals[:, 2] != 0] / normals[normals[:, 2] != 0, 2]
    return 4 * len(np.unique(slopes.round(3))) < len(corners)


def has_floor(solid: Solid, size: AgentSize) -> bool:
    """Whether it has ample gentle slope to stand on, which is quicker to tell than where."""
    corners = solid.corners
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    is_gentle = abs(normals[:, 2]) >= math.cos(size.slope) * np.linalg.norm(normals, axis=1)
    return bool(abs(normals[is_gentle, 2]).sum() > 100 * size.radius**2)
