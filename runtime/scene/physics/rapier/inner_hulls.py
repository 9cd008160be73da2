"""Inner hulls: a second collider inside a body, on which its many-sided faces can stand.

Of such a face Rapier uses four neighbouring corners. A coin would be held by a sliver of its rim,
and swing through the floor.
"""

import numpy as np

from ....core.arrays import Floats, Ints
from .faces import normals_and_areas

_MOST_FACES = 6
# Of the way to the rim. Farther is steadier, until this hull meets the ground as the body rolls.
_ROUND_REACH, _HULL_REACH = 0.7, 0.98
_SQUARE = np.array([(1.0, 0.0), (0.0, 1.0), (-1.0, 0.0), (0.0, -1.0)])


def inner_hull_of_round(half_height: float, radius: float, is_cone: bool) -> Floats:
    """The corners of the inner hull of a cylinder or a cone that stands on Y."""
    base = np.insert(_SQUARE * radius * _ROUND_REACH, 1, -half_height, axis=1)
    return np.concatenate((base, np.zeros((1, 3)) if is_cone else -base))


def inner_hull_of_convex(vertices: Floats, triangles: Ints) -> Floats | None:
    """The corners of the inner hull of a convex hull, if it needs one."""
    normals, areas = normals_and_areas(vertices, triangles)
    faces = np.unique(normals.round(3) + 0.0, axis=0, return_inverse=True)[1].ravel()
    sizes = np.bincount(faces, areas) * (np.bincount(faces) > 2)
    largest = [each for each in np.argsort(-sizes, kind="stable")[:_MOST_FACES] if sizes[each]]
    squares = [_square_in(vertices[np.unique(triangles[faces == each])]) for each in largest]
    return np.concatenate((*squares, vertices.mean(axis=0, keepdims=True))) if squares else None


def _square_in(face: Floats) -> Floats:
    middle = face.mean(axis=0)
    spokes = face - middle
    across = np.linalg.eigh(spokes.T @ spokes)[1][:, 1:]
    corners: Floats = middle + _HULL_REACH * spokes[(spokes @ across @ _SQUARE.T).argmax(axis=0)]
    return corners
