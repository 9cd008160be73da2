"""The skinning kernels in Numba; `SkinKernels` says what each does."""

import numpy as np
from numba import njit

from ...arrays import Floats, Floats32, Ints
from ..skins import Influences

# Characters that are skinned side by side, one in each SIMD lane.
_FEWEST_LANES, _MOST_LANES = 16, 64


def blend_linear(influences: Influences, matrices: Floats32, points: Floats32) -> Floats32:
    rows = influences.starts, influences.bones, influences.weights
    posed = np.empty((len(matrices), *points.shape[1:]), np.float32)
    if len(points) > 1 or len(matrices) < _FEWEST_LANES:
        _blend_linear(*rows, matrices, points, posed)
        return posed
    for start in range(0, len(matrices), _MOST_LANES):
        some = slice(start, start + _MOST_LANES)
        _blend_in_lanes(*rows, matrices[some].transpose(1, 2, 3, 0).copy(), points[0], posed[some])
    return posed


def blend_dual(
    influences: Influences, matrices: Floats32, rotations: Floats32, points: Floats32
) -> Floats32:
    rows = influences.starts, influences.bones, influences.weights
    posed = np.empty((len(matrices), *points.shape[1:]), np.float32)
    _blend_dual(*rows, matrices, rotations, points, posed)
    return posed


@njit(cache=True, forceinline=True)
def _moved(m: Floats32, n: int, bone: int, x: float, y: float, z: float) -> tuple[float, ...]:
    return (
        m[n, bone, 0, 0] * x + m[n, bone, 0, 1] * y + m[n, bone, 0, 2] * z + m[n, bone, 0, 3],
        m[n, bone, 1, 0] * x + m[n, bone, 1, 1] * y + m[n, bone, 1, 2] * z + m[n, bone, 1, 3],
        m[n, bone, 2, 0] * x + m[n, bone, 2, 1] * y + m[n, bone, 2, 2] * z + m[n, bone, 2, 3],
    )


@njit(cache=True)
def _blend_linear(
    starts: Ints, bones: Ints, weights: Floats32, matrices: Floats32, points: Floats32,
    posed: Floats32,
) -> None:  # fmt: skip
    for n in range(len(posed)):
        own = points[n % len(points)]
        for v in range(len(own)):
            x = y = z = np.float32(0.0)
            for k in range(starts[v], starts[v + 1]):
                a, b, c = _moved(matrices, n, bones[k], own[v, 0], own[v, 1], own[v, 2])
                x, y, z = x + weights[k] * a, y + weights[k] * b, z + weights[k] * c
            posed[n, v, 0], posed[n, v, 1], posed[n, v, 2] = x, y, z


@njit(cache=True, fastmath={"contract"})
def _blend_in_lanes(
    starts: Ints, bones: Ints, weights: Floats32, m: Floats32, points: Floats32, posed: Floats32
) -> None:
    """`m` is (U, 3, 4, N), and all have the same `points`."""
    count = m.shape[3]
    sums = np.empty((3, count), np.float32)
    for v in range(len(points)):
        sums[:] = 0.0
        for k in range(starts[v], starts[v + 1]):
            w, b = weights[k], bones[k]
            x, y, z = w * points[v, 0], w * points[v, 1], w * points[v, 2]
            for a in range(3):
                for n in range(count):
                    turned = m[b, a, 0, n] * x + m[b, a, 1, n] * y + m[b, a, 2, n] * z
                    sums[a, n] += turned + m[b, a, 3, n] * w
        for n in range(count):
            posed[n, v, 0], posed[n, v, 1], posed[n, v, 2] = sums[0, n], sums[1, n], sums[2, n]


@njit(cache=True, error_model="numpy")
def _blend_dual(
    starts: Ints, bones: Ints, weights: Floats32, matrices: Floats32, rotations: Floats32,
    points: Floats32, posed: Floats32,
) -> None:  # fmt: skip
    for n in range(len(posed)):
        own, q = points[n % len(points)], rotations[n]
        for v in range(len(own)):
            w = x = y = z = dw = dx = dy = dz = np.float32(0.0)
            for k in range(starts[v], starts[v + 1]):
                bone = bones[k]
                s, t, u, r = q[bone, 0], q[bone, 1], q[bone, 2], q[bone, 3]
                weight = -weights[k] if s * w + t * x + u * y + r * z < 0.0 else weights[k]
                s, t, u, r = weight * s, weight * t, weight * u, weight * r
                w, x, y, z = w + s, x + t, y + u, z + r
                a, b, c = _moved(matrices, n, bone, own[v, 0], own[v, 1], own[v, 2])
                dw, dx = dw - a * t - b * u - c * r, dx + a * s + b * r - c * u
                dy, dz = dy - a * r + b * s + c * t, dz + a * u - b * t + c * s
            square = w * w + x * x + y * y + z * z
            posed[n, v, 0] = (dx * w - dw * x - dy * z + dz * y) / square
            posed[n, v, 1] = (dy * w - dw * y - dz * x + dx * z) / square
            posed[n, v, 2] = (dz * w - dw * z - dx * y + dy * x) / square


@njit(cache=True)
def posed_bounds(poses: Floats, bones: Ints, boxes: Floats, to_mesh: Floats) -> Floats:
    bounds = np.empty((len(poses), 2, 3))
    for n in range(len(poses)):
        own = boxes[n % len(boxes)]
        for axis in range(3):
            a, b, c = to_mesh[n, axis, 0], to_mesh[n, axis, 1], to_mesh[n, axis, 2]
            low, high = np.inf, -np.inf
            for u in range(len(bones)):
                pose, box = poses[n, bones[u]], own[u]
                x = a * pose[0, 0] + b * pose[1, 0] + c * pose[2, 0]
                y = a * pose[0, 1] + b * pose[1, 1] + c * pose[2, 1]
                z = a * pose[0, 2] + b * pose[1, 2] + c * pose[2, 2]
                centre = a * pose[0, 3] + b * pose[1, 3] + c * pose[2, 3]
                centre += x * box[0, 3] + y * box[1, 3] + z * box[2, 3]
                reach = 0.0
                for side in range(3):
                    reach += abs(x * box[0, side] + y * box[1, side] + z * box[2, side])
                low, high = min(low, centre - reach), max(high, centre + reach)
            bounds[n, 0, axis] = low + to_mesh[n, axis, 3]
            bounds[n, 1, axis] = high + to_mesh[n, axis, 3]
    return bounds
