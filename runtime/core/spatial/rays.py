"""Checking the rays that a caller gives, and putting them in the form that the kernels take."""

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Bools, Floats
from ..errors import InvalidValueError
from ..kernels.spatial import Rays
from ..maths.vectors import dot

# Outside this range a squared length has lost digits or overflowed, so it is rescaled first.
SMALLEST_SQUARE, LARGEST_SQUARE = 1e-200, 1e200
# With their answers, about 2.5 GB. An 8K image has 33 million pixels, and takes two batches.
MOST_RAYS = 20_000_000


def checked_ray(origin: ArrayLike, direction: ArrayLike, max_distance: ArrayLike) -> list[float]:
    """Origin, unit direction and greatest distance, as seven numbers."""
    start, heading = _numbers(origin, "origin"), _numbers(direction, "direction")
    for name, vector in (("origin", start), ("direction", heading)):
        if vector.shape != (3,):
            raise InvalidValueError(f"A ray's {name} must be 3 numbers, not shape {vector.shape}")
    if _numbers(max_distance, "distance").ndim:
        raise InvalidValueError("A ray's distance must be one number")
    origins, directions, limits = checked_rays(start, heading, max_distance)
    return [*origins[0].tolist(), *directions[0].tolist(), limits.item()]


def checked_rays(origins: ArrayLike, directions: ArrayLike, max_distance: ArrayLike) -> Rays:
    """Arrays of origins (N, 3), unit directions (N, 3) and greatest distances (N,)."""
    starts, headings = _vectors(origins, "origin"), _vectors(directions, "direction")
    limits = _numbers(max_distance, "distance")
    try:
        (count,) = np.broadcast_shapes(starts.shape[:-1], headings.shape[:-1], limits.shape, (1,))
    except ValueError:
        raise InvalidValueError(
            f"Rays need as many origins, directions and distances, or one for all, "
            f"not shapes {starts.shape}, {headings.shape} and {limits.shape}"
        ) from None
    if count > MOST_RAYS:
        raise InvalidValueError(
            f"A batch of {count:,} rays is over the limit of {MOST_RAYS:,}: cast it in parts"
        )
    _require_finite(starts, "origin")
    _require_finite(headings, "direction")
    _require(limits >= 0.0, limits, "distance must be zero or more")
    return (
        _spread(starts, (count, 3)),
        _spread(_normalised(headings), (count, 3)),
        _spread(limits, (count,)),
    )


def _spread(values: Floats, shape: tuple[int, ...]) -> Floats:
    """Broadcast to a plain array: Numba would compile again for a read-only or strided one."""
    is_plain = values.shape == shape and values.base is None and values.flags.carray
    return values if is_plain else np.broadcast_to(values, shape).copy()


def _numbers(values: ArrayLike, name: str) -> Floats:
    try:
        return np.asarray(values, np.float64)
    except (TypeError, ValueError, OverflowError):
        raise InvalidValueError(f"A ray's {name} must be made of numbers, in even rows") from None


def _vectors(values: ArrayLike, name: str) -> Floats:
    vectors = _numbers(values, name)
    if vectors.shape == (0,):
        return vectors.reshape(0, 3)
    if vectors.ndim > 2 or vectors.shape[-1:] != (3,):
        raise InvalidValueError(f"Ray {name}s must have shape (N, 3) or (3,), not {vectors.shape}")
    return vectors


def _require_finite(vectors: Floats, name: str) -> None:
    if not np.isfinite(vectors).all():
        _require(np.isfinite(vectors).all(-1), vectors, f"{name} must be finite")


def _require(good: Bools | np.bool_, values: Floats, rule: str) -> None:
    if good.all():
        return
    if not good.ndim:
        raise InvalidValueError(f"A ray's {rule}, not {values.tolist()}")
    row = int(good.argmin())
    raise InvalidValueError(f"The ray in row {row}: its {rule}, not {values[row].tolist()}")


def _normalised(vectors: Floats) -> Floats:
    squares = _squared_lengths(vectors)
    ordinary = (squares > SMALLEST_SQUARE) & (squares < LARGEST_SQUARE)
    if not ordinary.all():
        largest = np.abs(vectors).max(-1)
        _require(largest > 0.0, vectors, "direction must have a length")
        vectors = vectors / np.where(ordinary, 1.0, largest)[..., None]
        squares = _squared_lengths(vectors)
    return vectors / np.sqrt(squares)[..., None]


def _squared_lengths(vectors: Floats) -> Floats:
    with np.errstate(over="ignore", under="ignore"):
        return np.asarray(dot(vectors.T, vectors.T))
