"""Blender's constrained Delaunay triangulation, with arrays in and out."""

from itertools import chain

import numpy as np
from mathutils.geometry import delaunay_2d_cdt

from ...core.arrays import Ints
from ...core.navigation.planar import Points

_ALL_TRIANGLES = 0


def triangulate(
    points: Points, segments: Ints, tolerance: float, is_traced: bool
) -> tuple[Points, Ints, Ints]:
    given = points.view(np.float64).reshape(-1, 2).tolist()
    found, edges, faces, _, origins, _ = delaunay_2d_cdt(
        given, segments.tolist(), [], _ALL_TRIANGLES, tolerance, is_traced
    )
    corners = np.fromiter(chain.from_iterable(faces), np.int64).reshape(-1, 3)
    traces = [(*edges[row], each) for row, its in enumerate(origins) if its for each in its]
    return (
        np.array([complex(each.x, each.y) for each in found]),
        corners,
        np.array(traces, np.int64).reshape(-1, 3),
    )
