"""Proof that Numba can compile and run here: it imports in some Blenders where it cannot."""

import numpy as np
from numba import njit

from ...arrays import Floats


@njit(cache=True)
def _first(values: Floats) -> float:
    return float(values[0])


def run() -> None:
    if _first(np.ones(1)) != 1.0:
        raise ArithmeticError("compiled code gave a wrong result")
