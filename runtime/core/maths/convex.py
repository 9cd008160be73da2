"""Where a ray enters a convex shape. One that starts inside does not enter it.

A shape is centred on the origin and stands on Z. `size` is its half extents.
"""

import math
from collections.abc import Sequence

import numpy as np

from ..arrays import Floats
from .scalar_rotation import Triple
from .vectors import dot

Entry = tuple[float, Triple]  # The distance, and the outward normal at any length.
_Span = tuple[float, float, Triple]  # Where a line enters and leaves, and the normal at the first.
_ALL: _Span = -math.inf, math.inf, (0.0, 0.0, 0.0)
_NONE: _Span = math.inf, -math.inf, (0.0, 0.0, 0.0)


def enter_primitive(kind: str, size: Triple, origin: Triple, direction: Triple) -> Entry | None:
    radius, height = size[0], size[2]
    if kind == "BOX":
        return _entry([_slab(origin, direction, axis, size[axis]) for axis in range(3)])
    if kind == "SPHERE":
        return _entry([_quadric(origin, direction, 0.0, 1.0, radius)])
    if kind == "CONE":
        slope = radius / (2.0 * height)
        side = _quadric(origin, direction, height, -slope * slope, 0.0)
        return _entry([side, _slab(origin, direction, 2, height)])
    height -= radius if kind == "CAPSULE" else 0.0
    tube = _common(
        [_quadric(origin, direction, 0.0, 0.0, radius), _slab(origin, direction, 2, height)]
    )
    ends = (-height, height) if kind == "CAPSULE" else ()
    spans = [tube, *(_quadric(origin, direction, each, 1.0, radius) for each in ends)]
    return _entry([min((each for each in spans if each[0] <= each[1]), default=_NONE)])


def enter_planes(planes: Floats, origin: Triple, direction: Triple) -> Entry | None:
    """For the inside of planes (N, 4): each an outward normal, and its distance from the origin."""
    rates, gaps = planes[:, :3] @ direction, planes[:, 3] - planes[:, :3] @ origin
    if (gaps[rates == 0.0] < 0.0).any():
        return None
    times = gaps / np.where(rates == 0.0, 1.0, rates)
    first = int(np.where(rates < 0.0, times, -np.inf).argmax())
    x, y, z = planes[first, :3].tolist()
    return _entry([(times.item(first), times[rates > 0.0].min(initial=np.inf), (x, y, z))])


def _entry(spans: Sequence[_Span]) -> Entry | None:
    first, last, normal = _common(spans)
    return (first, normal) if 0.0 <= first <= last else None


def _common(spans: Sequence[_Span]) -> _Span:
    first, _, normal = max(spans)
    return first, min(each[1] for each in spans), normal


def _slab(origin: Triple, direction: Triple, axis: int, half: float) -> _Span:
    start, rate = origin[axis], direction[axis]
    if not rate:
        return _ALL if abs(start) <= half else _NONE
    side = -math.copysign(1.0, rate)
    normal = side * (axis == 0), side * (axis == 1), side * (axis == 2)
    return (side * half - start) / rate, (-side * half - start) / rate, normal


def _quadric(origin: Triple, direction: Triple, top: float, weight: float, radius: float) -> _Span:
    """For x² + y² + weight (z - top)² <= radius²: a ball, a tube, or a double cone's lower half."""
    (x, y, z), (u, v, w) = origin, direction
    z -= top
    a = dot(direction, (u, v, weight * w))
    b = dot(direction, (x, y, weight * z))
    c = x * x + y * y + weight * z * z - radius * radius
    if abs(a) < 1e-18:
        if not weight:
            return _ALL if c <= 0.0 else _NONE
        a = -1e-18  # Along the side of a cone.
    if (square := b * b - a * c) < 0.0 and a > 0.0:
        return _NONE
    far = -(b + math.copysign(math.sqrt(max(square, 0.0)), b))
    first, last = sorted((far / a, c / far if far else 0.0))
    if a < 0.0:  # Steeper than the cone's side, so it crosses both halves.
        first, last = (last, math.inf) if w < 0.0 else (-math.inf, first)
    normal = x + u * first, y + v * first, weight * (z + w * first)
    return first, last, normal if any(normal) else (0.0, 0.0, 1.0)
