"""Vectors. The products go by components, each a number or an array; Numba compiles them too."""

from typing import Any

import numpy as np

from ..arrays import Floats


def dot(a: Any, b: Any) -> Any:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def cross(a: Any, b: Any) -> tuple[Any, Any, Any]:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


def lengths(vectors: Floats) -> Floats:
    """(N,) from (N, K)."""
    return np.asarray(np.sqrt(np.einsum("ni,ni->n", vectors, vectors)))
