"""From how Blender stores numbers to how they were meant."""

from typing import Any

import numpy as np


def as_typed(number: float) -> float:
    """The shortest decimal that is the same in single precision: 0.1, not 0.10000000149."""
    return float(str(np.float32(number)))


def as_bits(flags: Any) -> int:
    return sum(is_on << bit for bit, is_on in enumerate(flags))
