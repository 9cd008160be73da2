"""A mesh as navigation takes it in: without fine detail, and knowing which parts have an inside."""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Floats32, Ints, grouped
from .arrangement import Triangulate, straightened
from .planar import NEXT, connected

_SMOOTH = 0.25  # Of the detail: how far from a plane a surface can be in one large cell.
_BOX_TRIANGLES = 12
_REGION_TRIANGLES, _REGION_EDGES = 32, 400  # The fewest in a flat region, and the most round it.
_MANY_TRIANGLES = 500  # With fewer, there is little to gain from leaving out detail.


class Shells(NamedTuple):
    vertices: Floats
    triangles: Ints
    shell: Ints  # By triangle: the closed, outward-facing part that it is of, or -1.
    boxes: Floats  # (S, 2, 3): of those parts.


def shells_of(
    vertices: Floats | Floats32, triangles: Ints, detail: Floats, triangulate: Triangulate
) -> Shells:
    """Vertices of small triangles that are nearer than `detail`, by axis, become one."""
    triangles = triangles[np.isfinite(vertices.sum(axis=1))[triangles].all(axis=1)]
    ids = _same_rows(vertices := np.nan_to_num(vertices.astype(np.float64)))
    triangles = _proper(ids[triangles])
    count, starts, ends = len(vertices), triangles.ravel(), triangles[:, NEXT].ravel()
    parts = connected(count, starts, ends)
    is_open = ~np.isin(starts * count + ends, ends * count + starts)
    part = parts[triangles[:, 0]]
    a, b, c = (vertices[triangles] - vertices[part, None]).transpose(1, 0, 2)
    is_shell = np.bincount(part, (a * np.cross(b, c)).sum(axis=1), count) > 0
    is_shell[parts[starts[is_open]]] = False
    numbers = np.where(is_shell, is_shell.cumsum() - 1, -1)
    boxes = np.full((is_shell.sum(), 2, 3), np.inf)
    inside = np.flatnonzero(is_shell[parts])
    np.minimum.at(boxes, numbers[parts[inside]], vertices[inside, None] * ((1,), (-1,)))
    shell = numbers[part]
    if len(triangles) > _REGION_TRIANGLES:
        triangles, sources = _undivided(vertices, triangles, triangulate)
        shell = shell[sources]
    for simplified, least in ((_unbevelled, _BOX_TRIANGLES), (_clustered, _MANY_TRIANGLES)):
        if len(triangles) > least:
            vertices, merged = simplified(vertices, triangles, detail)
            is_kept = (merged != merged[:, NEXT]).all(axis=1)
            triangles, shell = merged[is_kept], shell[is_kept]
    return Shells(vertices, triangles, shell, boxes * ((1,), (-1,)))


def _same_rows(rows: Floats) -> Ints:
    """For each row, one of those that are equal to it: the same for all of them."""
    order = np.lexsort(rows.T)
    is_first = np.ones(len(rows), bool)
    is_first[1:] = (rows[order[1:]] != rows[order[:-1]]).any(axis=1)
    ids = np.empty(len(rows), np.int64)
    ids[order] = order[is_first][is_first.cumsum() - 1]
    return ids


def _proper(triangles: Ints) -> Ints:
    return triangles[(triangles != triangles[:, NEXT]).all(axis=1)]  # type: ignore[no-any-return]


def _undivided(vertices: Floats, triangles: Ints, triangulate: Triangulate) -> tuple[Ints, Ints]:
    """Each flat region in as few triangles as its rim needs, and a triangle that each replaces."""
    count, starts, ends = len(vertices), triangles.ravel(), triangles[:, NEXT].ravel()
    a, b, c = vertices[triangles].transpose(1, 0, 2)
    normals = np.cross(b - a, c - a)
    normals /= np.linalg.norm(normals, axis=1, keepdims=True) + 1e-300
    order = np.argsort(keys := starts * count + ends)
    places = np.minimum(keys[order].searchsorted(backwards := ends * count + starts), len(keys) - 1)
    twins = order[places]
    is_inner = (keys[twins] == backwards) & (
        (normals.repeat(3, 0) * normals[twins // 3]).sum(1) > 1 - 1e-7
    )
    regions = connected(len(triangles), np.flatnonzero(is_inner) // 3, twins[is_inner] // 3)
    is_large = np.bincount(regions)[regions] > _REGION_TRIANGLES
    found, sources = [triangles[~is_large]], [np.flatnonzero(~is_large)]
    for rows in grouped(np.flatnonzero(is_large), regions[is_large]) if is_large.any() else ():
        edges = np.stack((triangles[rows], triangles[rows][:, NEXT]), axis=2)
        rim = edges[~is_inner.reshape(-1, 3)[rows]]
        fewer = _filled(vertices, triangles[rows], rim, normals[rows[0]], triangulate)
        found.append(fewer)
        sources.append(np.full(len(fewer), rows[0]))
    return np.concatenate(found), np.concatenate(sources)


def _filled(
    vertices: Floats, triangles: Ints, rim: Ints, normal: Floats, triangulate: Triangulate
) -> Ints:
    """The inside of a rim, or else the triangles as they are."""
    local = vertices[triangles.ravel()] - (origin := vertices[triangles[0, 0]])
    tolerance = 2e-6 * abs(local).max()
    if abs(local @ normal).max() > 10 * tolerance or not len(rim):
        return triangles
    along = np.cross(normal, np.eye(3)[abs(normal).argmin()])
    axes = (along + 1j * np.cross(normal, along)) / np.linalg.norm(along)
    used, rim = np.unique(rim.ravel(), return_inverse=True)
    points = (vertices[used] - origin) @ axes
    rim = straightened(points, rim.reshape(-1, 2), tolerance)
    if not 2 < len(rim) < min(len(triangles) / 2, _REGION_EDGES):
        return triangles
    kept, ids = np.unique(rim.ravel(), return_inverse=True)
    made, cells, _ = triangulate(points[kept], ids.reshape(-1, 2), tolerance, False)
    starts, ends = points[rim.T][:, None] - made[cells].mean(axis=1)[:, None]
    is_inside = np.angle(ends * starts.conj()).sum(axis=1) > np.pi  # By its winding number.
    return used[kept[abs(made[:, None] - points[kept]).argmin(axis=1)]][cells[is_inside]]  # type: ignore[no-any-return]


def _unbevelled(vertices: Floats, triangles: Ints, detail: Floats) -> tuple[Floats, Ints]:
    """A bevelled corner becomes the point at which its faces would meet: Garland and Heckbert."""
    cells, count = vertices / detail, len(vertices)
    starts, ends = triangles.ravel(), triangles[:, NEXT].ravel()
    is_short = abs(cells[starts] - cells[ends]).max(axis=1) < 0.3
    ids = connected(count, starts[is_short], ends[is_short])
    links = np.unique((ids[starts] * count + ids[ends])[ids[starts] != ids[ends]]) // count
    # The two sides of a board are no bevel, nor is the end of a rod, nor a finely divided surface.
    is_corner = (np.bincount(ids, minlength=count) > 2) & (np.bincount(links, minlength=count) > 2)
    is_corner[ids[abs(cells - cells[ids]).max(axis=1) > 0.6]] = False
    if not is_corner.any():
        return vertices, triangles
    ids = np.where(is_corner[ids], ids, np.arange(count))
    a, b, c = cells[triangles].transpose(1, 0, 2)
    normals = np.cross(b - a, c - a)
    is_face = (ids[triangles] != ids[triangles[:, NEXT]]).all(axis=1, keepdims=True)
    normals *= is_face / (np.linalg.norm(normals, axis=1, keepdims=True) + 1e-300)
    normals = normals.repeat(3, axis=0)
    rows = np.flatnonzero(is_corner[ids[starts]])
    owners, normals = ids[starts[rows]], normals[rows]
    offsets = (normals * (cells[starts[rows]] - cells[owners])).sum(axis=1, keepdims=True)
    terms = normals[:, :, None] * np.concatenate((normals, offsets), axis=1)[:, None]
    corners, owners = np.unique(owners, return_inverse=True)
    sums = _summed(owners, terms.reshape(-1, 12), len(corners))
    squares, pulls = np.split(sums.reshape(-1, 3, 4), [3], axis=2)
    damping = (1e-6 * np.trace(squares, axis1=1, axis2=2) + 1e-30)[:, None, None] * np.eye(3)
    vertices = vertices.copy()
    vertices[corners] += np.linalg.solve(squares + damping, pulls)[..., 0].clip(-0.6, 0.6) * detail
    return vertices, ids[triangles]


def _clustered(vertices: Floats, triangles: Ints, detail: Floats) -> tuple[Floats, Ints]:
    """Rossignac and Borrel's vertex clustering, in larger cells where the surface is smooth.

    A triangle that is larger than the cells keeps its corners.
    """
    cells, count = vertices / detail, len(vertices)
    starts, ends = triangles.ravel(), triangles[:, NEXT].ravel()
    longest = np.zeros(count)
    lengths = abs(cells[starts] - cells[ends]).max(axis=1).reshape(-1, 3).max(axis=1).repeat(3)
    order = np.argsort(lengths)
    longest[starts[order]] = lengths[order]
    a, b, c = cells[triangles].transpose(1, 0, 2)
    normals = _summed(starts, np.cross(b - a, c - a).repeat(3, axis=0), count)
    normals /= np.linalg.norm(normals, axis=1, keepdims=True) + 1e-300
    is_rim = np.zeros(count, bool)
    is_rim[starts[~np.isin(starts * count + ends, ends * count + starts)]] = True
    ids, is_left, places = np.arange(count), longest > 0, cells.copy()
    for size in 4, 2, 1:
        rows = np.flatnonzero(is_left & (longest <= 2) & (~is_rim | (size == 1)))
        groups = rows[_same_rows(np.floor(cells[rows] / size))]
        members = np.bincount(groups, minlength=count)[groups, None]
        means = _summed(groups, cells[rows], count)[groups] / members
        is_off = abs(((cells[rows] - means) * normals[rows]).sum(axis=1)) > _SMOOTH
        is_off |= (normals[rows] * normals[groups]).sum(axis=1) < 0.8
        is_taken = (np.bincount(groups, is_off, count)[groups] == 0) | (size == 1)
        rows = rows[is_taken]
        ids[rows], places[rows], is_left[rows] = groups[is_taken], means[is_taken], False
    return places * detail, ids[triangles]


def _summed(groups: Ints, rows: Floats, count: int) -> Floats:
    return np.column_stack([np.bincount(groups, each, count) for each in rows.T])
