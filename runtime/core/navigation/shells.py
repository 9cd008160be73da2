"""A mesh as navigation takes it in: without fine detail, and knowing which parts have an inside."""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Floats32, Ints
from .planar import NEXT, connected

_BOX_TRIANGLES = 12
_MANY_TRIANGLES = 500  # With fewer, there is little to gain from leaving out detail.


class Shells(NamedTuple):
    vertices: Floats
    triangles: Ints
    shell: Ints  # By triangle: the closed, outward-facing part that it is of, or -1.
    boxes: Floats  # (S, 2, 3): of those parts.


def shells_of(vertices: Floats | Floats32, triangles: Ints, detail: Floats) -> Shells:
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
    normals = (normals * np.linalg.norm(normals, axis=1, keepdims=True)).repeat(3, axis=0)
    rows = np.flatnonzero(is_corner[ids[starts]])
    owners, normals = ids[starts[rows]], normals[rows]
    offsets = (normals * (cells[starts[rows]] - cells[owners])).sum(axis=1, keepdims=True)
    terms = normals[:, :, None] * np.concatenate((normals, offsets), axis=1)[:, None]
    corners, owners = np.unique(owners, return_inverse=True)
    sums = np.stack([np.bincount(owners, each) for each in terms.reshape(-1, 12).T], axis=1)
    squares, pulls = np.split(sums.reshape(-1, 3, 4), [3], axis=2)
    damping = (1e-9 * np.trace(squares, axis1=1, axis2=2) + 1e-30)[:, None, None] * np.eye(3)
    vertices = vertices.copy()
    vertices[corners] += np.linalg.solve(squares + damping, pulls)[..., 0].clip(-0.6, 0.6) * detail
    return vertices, ids[triangles]


def _clustered(vertices: Floats, triangles: Ints, detail: Floats) -> tuple[Floats, Ints]:
    """Rossignac and Borrel's vertex clustering. A large triangle keeps its corners."""
    cells, count = vertices / detail, len(vertices)
    is_large = abs(cells[triangles] - cells[triangles[:, NEXT]]).max(axis=(1, 2)) > 2
    own = np.full(count, -2.0)
    own[triangles] = -1
    own[triangles[is_large]] = triangles[is_large]
    ids = _same_rows(np.column_stack((np.floor(cells), own)))
    sums = np.column_stack([np.bincount(ids, each, count) for each in vertices.T])
    return sums / np.maximum(np.bincount(ids, minlength=count), 1)[:, None], ids[triangles]
