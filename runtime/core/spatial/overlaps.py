"""Overlap queries. The BVH is the broad phase, and `oriented_boxes` the narrow phase."""

import math
from collections.abc import Iterator

import numpy as np

from ..arrays import Bools, Floats, Floats32, Ints
from ..errors import InvalidValueError
from ..kernels.spatial import OBJECT, WIDTH
from . import oriented_boxes
from .index import SpatialIndex
from .oriented_boxes import Boxes
from .query_filter import QueryFilter
from .view import View

# As a list of objects, about 300 MB. Some 3,000 objects in one place come to as many.
MOST_PAIRS = 5_000_000
# Pairs that are looked at in one go. More would hide NumPy's call cost better, but leave the cache.
_CHUNK = 4096
_CUBE_NORMALS = np.concatenate((np.eye(3), -np.eye(3)))
_SLACK = 1e-8  # The BVH must not lose what the narrow phase would find to be just touching.


def in_sphere(
    index: SpatialIndex, centre: Floats, radius: float, query_filter: QueryFilter
) -> Ints:
    ids = index.cull(_planes(_CUBE_NORMALS, np.full(6, radius), centre), query_filter)
    is_in = np.zeros(len(ids), bool)
    if index.has_deferred:  # What is wholly inside needs no exact bounds.
        centres, halves, _ = index.loose_boxes(ids, centre)
        is_in = np.linalg.norm(np.abs(centres) + np.abs(halves).sum(axis=1), axis=1) <= radius
    is_in[~is_in] = oriented_boxes.distances(index.boxes(ids[~is_in], centre)) <= radius
    return ids[is_in]


def not_culled(index: SpatialIndex, planes: Floats, query_filter: QueryFilter) -> Ints:
    """The ids that `cull` gives, with deferred objects judged by their exact bounds."""
    ids = index.cull(planes, query_filter)
    if not index.has_deferred:
        return ids
    rows = np.flatnonzero(_is_behind(index.loose_boxes(ids), planes, -1.0))
    return np.delete(ids, rows[_is_behind(index.boxes(ids[rows]), planes, 1.0)])


def in_box(index: SpatialIndex, world: Floats, bounds: Floats, query_filter: QueryFilter) -> Ints:
    origin = world[:3, 3]
    box = Boxes.placed(world[None], bounds[None], origin)
    normals = np.concatenate((np.eye(3), np.cross(box.axes[0], np.roll(box.axes[0], 1, axis=0))))
    normals = np.concatenate((normals, -normals))
    heights = np.abs(normals @ box.halves[0].T).sum(axis=1) - normals @ box.centres[0]
    ids = index.cull(_planes(normals, heights, origin), query_filter)
    return ids[oriented_boxes.boxes_overlap(index.boxes(ids, origin), box)]


def in_cone(
    index: SpatialIndex,
    apex: Floats,
    axis: Floats,
    half_angle: float,
    length: float,
    query_filter: QueryFilter,
) -> Ints:
    """The ids in a cone. `axis` is a unit vector, and `half_angle` at most a right angle."""
    across = np.cross(axis, np.eye(3)[np.abs(axis).argmin()])
    across /= np.linalg.norm(across)
    sides = np.array([across, np.cross(axis, across)])
    sides = math.sin(half_angle) * axis + math.cos(half_angle) * np.concatenate((sides, -sides))
    normals = np.concatenate((sides, _CUBE_NORMALS))
    ids = index.cull(_planes(normals, np.repeat((0.0, length), (4, 6)), apex), query_filter)
    return ids[oriented_boxes.overlap_cone(index.boxes(ids, apex), axis, half_angle, length)]


def in_view(index: SpatialIndex, view: View, query_filter: QueryFilter) -> Ints:
    """The ids in a frustum. Unlike culling, this leaves out a large box that passes by a corner."""
    planes = view.planes()
    ids = index.cull(planes, query_filter)
    boxes = index.boxes(ids, view.eye)
    return ids[oriented_boxes.overlap_frustum(boxes, view.corners() - view.eye, planes[:, :3])]


def nearest(
    index: SpatialIndex, point: Floats, count: int, limit: float, query_filter: QueryFilter
) -> tuple[Ints, Floats]:
    """Ids and distances, nearest first and then by id. It looks in ever larger spheres."""
    low, high = index.extent()
    if not (count and (low <= high).all()):
        return np.empty(0, np.int64), np.empty(0)
    outside = float(np.linalg.norm(point - point.clip(low, high)))
    limit = min(limit, float(np.linalg.norm(np.maximum(point - low, high - point))))
    # Small enough if the objects are evenly spread along a line, a plane or a volume.
    step = math.dist(low, high) * count / max(count, index.objects.id_limit) * 4 + 1e-30
    while True:
        radius = min(outside + step, limit)
        ids, gaps = _near(index, point, radius, query_filter)
        if len(ids) >= count and (last := np.partition(gaps, count - 1)[count - 1]) > radius:
            radius = min(float(last), limit)  # There are that many within this distance.
            ids, gaps = _near(index, point, radius, query_filter)
        if len(ids) >= count or radius >= limit:
            order = np.argsort(gaps, kind="stable")[:count]
            order = order[gaps[order] <= limit]
            return ids[order], gaps[order]
        step *= 4


def pairs(index: SpatialIndex, query_filter: QueryFilter) -> Ints:
    """(N, 2): the ids whose boxes overlap, sorted, with the lower id first."""
    tree, found, count = index.objects, [np.empty((0, 2), np.int64)], 0
    for slots in _slot_pairs(tree.nodes, tree.first_leaf):
        ids = tree.occupants[slots, OBJECT].astype(np.int64)
        found.append(ids[index.passes(ids, query_filter).all(axis=1)])
        if (count := count + len(found[-1])) > MOST_PAIRS:
            raise InvalidValueError(
                f"Over {MOST_PAIRS:,} pairs of objects are close enough to overlap, which is the "
                "limit: narrow them down with mask or prop"
            )
    close = np.sort(np.concatenate(found), axis=1)
    touching = np.zeros(len(close), bool)
    for start in range(0, len(close), _CHUNK):
        ones, others = close[start : start + _CHUNK].T
        touching[start : start + _CHUNK] = oriented_boxes.boxes_overlap(
            index.boxes(ones), index.boxes(others)
        )
    close = close[touching]
    return close[np.lexsort(close.T[::-1])]


def _slot_pairs(nodes: Floats32, first_leaf: int) -> Iterator[Ints]:
    """The pairs of slots whose boxes overlap: the tree is walked against itself."""
    lanes = np.arange(WIDTH)
    waiting: list[Ints] = [np.zeros((1, 2), np.int64)]
    while waiting:
        if len(both := waiting.pop()) > _CHUNK:
            waiting += np.array_split(both, 2)
            continue
        one, other = (nodes.take(side, 0).transpose(1, 2, 0).copy() for side in both.T)
        on_axes = (one[:3, :, None] <= other[3:, None]) & (other[:3, None] <= one[3:, :, None])
        meet = on_axes.all(0)
        is_leaf = both[0, 0] >= first_leaf
        # Of a node with itself, each pair of lanes once; and an item is no pair with itself.
        meet &= (lanes[:, None] + is_leaf <= lanes)[:, :, None] | (both[:, 0] != both[:, 1])
        *lane_pairs, rows = np.nonzero(meet)
        children = WIDTH * both[rows] + np.column_stack(lane_pairs)
        if is_leaf:
            yield children - WIDTH * first_leaf
        elif len(rows):
            waiting.append(children + 1)


def _near(
    index: SpatialIndex, point: Floats, radius: float, query_filter: QueryFilter
) -> tuple[Ints, Floats]:
    """All that is within `radius`, and some that is not, with their distances."""
    ids = index.cull(_planes(_CUBE_NORMALS, np.full(6, radius), point), query_filter)
    return ids, oriented_boxes.distances(index.boxes(ids, point))


def _is_behind(boxes: Boxes, planes: Floats, side: float) -> Bools:
    """Whether each box is wholly behind one of the planes; with a `side` of -1, even partly."""
    reach = np.abs(boxes.halves @ planes[:, :3].T).sum(axis=1)
    return np.asarray((boxes.centres @ planes[:, :3].T + planes[:, 3] + side * reach < 0.0).any(1))


def _planes(normals: Floats, heights: Floats, origin: Floats) -> Floats:
    """Planes for `cull`. Inside is where `normal . (x - origin) + height >= 0`."""
    shift = normals @ origin
    return np.column_stack((normals, heights - shift + _SLACK * (np.abs(heights) + np.abs(shift))))
