"""Axis-aligned boxes, as arrays of their six sides."""

import numpy as np

from ..arrays import Floats, Floats32


def areas(sides: Floats32) -> Floats:
    """Half the surface of boxes (6, ...), and zero for an empty one."""
    x, y, z = np.maximum(sides[3:] - sides[:3], 0.0).astype(np.float64)
    halves: Floats = x * (y + z) + y * z
    return halves
