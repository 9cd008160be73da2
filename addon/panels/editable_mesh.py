"""A navigation mesh as a Blender mesh, with each flat area in as few faces as can cover it.

A rounded corner is a fan of slivers, which would fold over as soon as a vertex is moved. Blender's
Limited Dissolve can loop for ever on those, so the faces are joined here.
"""

from typing import Any

import bpy
import numpy as np

from ...runtime.core.arrays import Floats, Ints

_WELD = 1e-3  # In metres.
_FLAT, _STRAIGHT = 1e-4, 1e-5  # In radians.

Edge = tuple[int, int]
Loop = dict[int, int]  # Each vertex of a face, with the next one.


def editable_mesh(name: str, corners: Floats) -> Any:
    """The mesh of those triangles, (N, 3, 3)."""
    points, triangles = _welded(corners)
    faces = [_in_order(each) for each in _joined(points, triangles)]
    is_used = np.zeros(len(points), bool)
    for face in faces:
        is_used[face[_is_corner(points[face])]] = True
    numbers = is_used.cumsum() - 1
    kept = [numbers[face[is_used[face]]].tolist() for face in faces]
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(points[is_used].tolist(), [], [each for each in kept if len(each) > 2])
    return mesh


def _welded(corners: Floats) -> tuple[Floats, Ints]:
    """The vertices, and each triangle's. Corners that meet are already the same from above."""
    points, triangles = np.unique(corners.reshape(-1, 3), axis=0, return_inverse=True)
    is_new = (abs(np.diff(points, axis=0, prepend=np.inf)) > (0, 0, _WELD)).any(axis=1)
    return points[is_new], (is_new.cumsum() - 1)[triangles].reshape(-1, 3)


def _joined(points: Floats, triangles: Ints) -> list[Loop]:
    """Dissolve the flat edges, as long as no face gets a hole."""
    loops = [{a: b, b: c, c: a} for a, b, c in triangles.tolist()]
    owners = {edge: number for number, loop in enumerate(loops) for edge in loop.items()}
    edges, count = _flat_edges(points, triangles, owners), -1
    while count != len(edges):  # Dissolving one can free another.
        count = len(edges)
        for edge in edges:
            if edge in owners:
                _dissolve(edge, loops, owners)
        edges = [each for each in edges if each in owners]
    return list(filter(None, loops))


def _flat_edges(points: Floats, triangles: Ints, owners: dict[Edge, int]) -> list[Edge]:
    """In such an order that those which must stay are short, and run from rim to rim."""
    sides = np.diff(points[triangles], axis=1)
    normals = _unit(np.cross(sides[:, 0], sides[:, 1]))
    shared = [(a, b, n, owners[b, a]) for (a, b), n in owners.items() if a < b and (b, a) in owners]
    rows = np.array(shared, np.intp).reshape(-1, 4)
    edges = rows[np.linalg.norm(normals[rows[:, 2]] - normals[rows[:, 3]], axis=1) < _FLAT, :2]
    lengths = np.linalg.norm(points[edges[:, 0]] - points[edges[:, 1]], axis=1)
    ends_on_rim = np.isin(edges, [a for a, b in owners if (b, a) not in owners]).sum(axis=1)
    return [(a, b) for a, b in edges[np.lexsort((-lengths, ends_on_rim))].tolist()]


def _dissolve(edge: Edge, loops: list[Loop], owners: dict[Edge, int]) -> None:
    """Join the faces on either side of an edge, if their border is in one piece."""
    least, most = sorted((owners[edge], owners[edge[::-1]]), key=lambda each: len(loops[each]))
    small, large = loops[least], loops[most]
    border = [(a, b) for a, b in small.items() if large.get(b) == a]
    if sum(vertex in large for vertex in small) == len(border) + 1:
        for a, b in border:
            del small[a], large[b], owners[a, b], owners[b, a]
        large |= small
        owners |= dict.fromkeys(small.items(), most)
        small.clear()


def _in_order(loop: Loop) -> Ints:
    face = [next(iter(loop))]
    while len(face) < len(loop):
        face.append(loop[face[-1]])
    return np.array(face)


def _is_corner(outline: Floats) -> Any:
    ways = _unit(np.roll(outline, -1, axis=0) - outline)
    return np.linalg.norm(ways - np.roll(ways, 1, axis=0), axis=1) > _STRAIGHT


def _unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))
