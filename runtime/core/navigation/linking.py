"""Making a navigation mesh, with all that searches need, of triangles that know their twins."""

import math

import numpy as np

from ..arrays import Floats, Ints, read_only
from ..kernels import Kernels
from ..kernels.paths import Surface
from . import planar
from .mesh import CHUNK, NavMesh
from .planar import NEXT, PREVIOUS, Points
from .steps import Steps

_BATCH = 2048  # Triangles in a step of making a mesh.


def linked(corners: Floats, twins: Ints, kernels: Kernels) -> Steps[NavMesh]:
    """The mesh of triangles whose edges have those twins."""
    points, count = planar.flat(corners), len(corners)
    edges = np.flatnonzero(twins > np.arange(3 * count))
    others = twins[edges]
    yield 20 + count / 30
    islands = yield from planar.connecting(count, edges // 3, others // 3)
    starts = np.concatenate((edges, others))
    ends = planar.following(np.concatenate((others, edges)))
    yield 20 + count / 30
    vertices = yield from planar.connecting(3 * count, starts, ends)
    angles, planes, boxes = np.empty((count, 3)), np.empty((count, 3)), np.empty((2, 3, count))
    for rows in (slice(each, each + _BATCH) for each in range(0, count, _BATCH)):
        own, columns = points[rows], corners[rows].transpose(1, 2, 0).copy()
        angles[rows] = abs(np.angle((own[:, PREVIOUS] - own) * (own[:, NEXT] - own).conj()))
        planes[rows] = planar.planes_of(own, corners[rows, :, 2])
        boxes[:, :, rows] = columns.min(axis=0), columns.max(axis=0)
        yield 50 + len(own) / 6
    is_turn = np.zeros(3 * count, bool)
    rim = vertices[twins < 0]
    is_turn[rim] = np.bincount(vertices, angles.ravel(), 3 * count)[rim] > math.pi + 1e-12
    largest_fan = int(np.bincount(vertices).max(initial=0))
    yield 20 + count / 40
    arrays = *np.ascontiguousarray(corners.reshape(-1, 3).T), twins, vertices, is_turn
    surface, centres = (
        Surface(*map(kernels.paths.vector, arrays)),
        (points[:, 0] + points[:, 1] + points[:, 2]) / 3,
    )
    yield 20 + count / 40
    chunks = yield from _chunks(centres)
    boxes = boxes.take(chunks, 2)
    chunk_boxes = np.array((boxes[0].min(axis=2), boxes[1].max(axis=2)))
    return NavMesh(
        read_only(corners), read_only(twins.reshape(-1, 3) // 3), islands, points, centres, planes,
        kernels.paths, surface, largest_fan, chunks, chunk_boxes, np.concatenate(boxes[:, :2]),
    )  # fmt: skip


def _chunks(centres: Points) -> Steps[Ints]:
    """Sort-tile-recursive packing: strips along x, each in order of y. The last is padded."""
    count = len(centres)
    order, per_strip = np.argsort(centres.real), CHUNK * max(math.isqrt(count // CHUNK), 1)
    yield 20 + count / 25
    for strip in np.split(order, range(per_strip, count, per_strip)):
        strip[:] = strip[np.argsort(centres.imag[strip])]
        yield 5 + len(strip) / 25
    return np.concatenate((order, order[-1:].repeat(-count % CHUNK))).reshape(-1, CHUNK)
