"""The edges of a collision shape in its own space, as the ends of lines: (2 * N, 3)."""

from typing import Any

import numpy as np

from ...runtime.core.arrays import Floats, Floats32
from ...runtime.scene.physics.rapier import Shape

_SEGMENTS = 24  # Of a circle. A multiple of four, so that the lines along a side meet it.
_FLAT = 1.0 - 1e-5  # The cosine between two triangles of one face of a hull.
_ANGLES = np.linspace(0.0, 2 * np.pi, _SEGMENTS + 1).repeat(2)[1:-1]
_ROUND_Z = np.column_stack((np.cos(_ANGLES), np.sin(_ANGLES), np.zeros_like(_ANGLES)))
_ROUND_X, _ROUND_Y = _ROUND_Z[:, (2, 0, 1)], _ROUND_Z[:, (0, 2, 1)]  # Their upper half is first.
_QUARTERS = slice(None, None, _SEGMENTS // 2)
_ALONG_X = np.array([(x, y, z) for y in (-1, 1) for z in (-1, 1) for x in (-1, 1)])
_CUBE = np.concatenate([np.roll(_ALONG_X, axis, axis=1) for axis in range(3)])


def outline_of(shape: Shape) -> Floats32:
    kind, size = shape.desc.kind, shape.desc.size
    if kind == "cuboid":
        parts = [_CUBE * size]
    elif kind == "ball":
        parts = [size[0] * each for each in (_ROUND_X, _ROUND_Y, _ROUND_Z)]
    elif kind == "capsule_z":
        up, radius = np.array((0.0, 0.0, size[0])), size[1]
        caps = np.repeat((up, -up), _SEGMENTS, axis=0)
        parts = _tube(radius * _ROUND_Z - up, radius * _ROUND_Z + up)
        parts += [radius * each + caps for each in (_ROUND_X, _ROUND_Y)]
    elif kind.endswith(("cylinder", "cone")):
        parts = _round(kind.endswith("cone"), *size)
    elif kind == "convex_hull":
        parts = [_creases(*map(np.asarray, shape.hull()))]
    else:
        points, triangles = size
        parts = [points[np.column_stack(np.divmod(np.unique(_edges(triangles)), 2**32)).ravel()]]
    return np.concatenate(parts, dtype=np.float32)


def _round(is_cone: bool, half_height: float, radius: float, margin: float = 0.0) -> list[Any]:
    """A cylinder or cone. With a margin its side and flat ends do not meet, and each has a rim."""
    up, bottom = np.array((0.0, 1.0, 0.0)), radius * _ROUND_Y
    lean = np.arctan2(radius * is_cone, 2.0 * half_height)
    outward = margin * (np.cos(lean) * _ROUND_Y + np.sin(lean) * up)
    rims = [(bottom - half_height * up, -up), (bottom * (not is_cone) + half_height * up, up)]
    ends = [rim + margin * way for rim, way in rims[: 2 - is_cone] if margin]
    return _tube(*(rim + outward for rim, _ in rims)) + ends


def _tube(bottom: Floats, top: Floats) -> list[Any]:
    return [bottom, top, np.hstack((bottom[_QUARTERS], top[_QUARTERS])).reshape(-1, 3)]


def _edges(triangles: Any) -> Any:
    """Three edges for each triangle, each as one number that is the same from either end."""
    first, second = triangles.astype(np.int64), np.roll(triangles, 1, axis=1).astype(np.int64)
    return (np.minimum(first, second) << 32 | np.maximum(first, second)).ravel()


def _creases(points: Any, triangles: Any) -> Any:
    """The edges of a hull, without those that only cut a face into triangles."""
    corners, edges = points[triangles].astype(np.float64), _edges(triangles)
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    normals /= np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-30)
    order = np.argsort(edges)
    edges, normals = edges[order], normals[order // 3]
    is_flat = (edges[1:] == edges[:-1]) & ((normals[1:] * normals[:-1]).sum(axis=1) > _FLAT)
    kept = np.setdiff1d(edges, edges[1:][is_flat])
    return points[np.column_stack(np.divmod(kept, 2**32)).ravel()]
