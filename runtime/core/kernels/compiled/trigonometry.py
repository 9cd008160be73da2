"""Sine, cosine and arctangent to within a few units in the last place, for inlining.

The C library's are calls that branch, and were most of the cost of composing a rotation.
"""

import math

import numpy as np
from numba import njit

# A quarter turn in two parts, the first short enough that any multiple of it below _FAR is exact.
_QUARTER_HIGH = float(np.float32(math.pi / 2))
_QUARTER_LOW = (math.pi / 2 - _QUARTER_HIGH) + math.cos(math.pi / 2)
_FAR = 1e6
# Taylor's series in the square of the angle; enough for an eighth of a turn.
_SINE = tuple((-1) ** n / math.factorial(2 * n + 1) for n in range(9))
_COSINE = tuple((-1) ** n / math.factorial(2 * n) for n in range(9))
_STEPS = 32
_ARCTANGENTS = np.arctan(np.arange(_STEPS + 1) / _STEPS)


@njit(cache=True, forceinline=True, fastmath={"contract"})
def _polynomial(terms: tuple[float, ...], x: float) -> float:
    """Evaluate by Estrin's scheme, whose products do not wait for one another as Horner's do."""
    a, b, c, d, e, f, g, h, i = terms
    x2 = x * x
    x4 = x2 * x2
    return (a + b * x) + (c + d * x) * x2 + ((e + f * x) + (g + h * x) * x2 + i * x4) * x4


@njit(cache=True, forceinline=True, fastmath={"contract"})
def sine_and_cosine(angle: float) -> tuple[float, float]:
    if not abs(angle) < _FAR:
        return math.sin(angle), math.cos(angle)
    quarters = np.rint(angle * (2.0 / math.pi))
    rest = (angle - quarters * _QUARTER_HIGH) - quarters * _QUARTER_LOW
    square, quadrant = rest * rest, int(quarters)
    sine, cosine = rest * _polynomial(_SINE, square), _polynomial(_COSINE, square)
    # Arithmetic, not branches: the quadrant cannot be predicted.
    odd, sign = float(quadrant & 1), 1.0 - float(quadrant & 2)
    even = 1.0 - odd
    return sign * (even * sine + odd * cosine), sign * (even * cosine - odd * sine)


@njit(cache=True, forceinline=True, error_model="numpy", fastmath={"contract"})
def arctangent(y: float, x: float) -> float:
    """`atan2`, from the nearest tabled angle and a short series for what is left."""
    low, high = min(abs(x), abs(y)), max(abs(x), abs(y))
    if not 0.0 < abs(x) + abs(y) < math.inf:
        return math.atan2(y, x)
    step = np.rint(_STEPS * low / high)
    rest = (_STEPS * low - step * high) / (_STEPS * high + step * low)
    square = rest * rest
    series = 1.0 - square * (1 / 3 - square * (1 / 5 - square * (1 / 7 - square * (1 / 9))))
    angle = _ARCTANGENTS[np.uint32(step)] + rest * series
    angle = math.pi / 2 - angle if abs(y) > abs(x) else angle
    return math.copysign(math.pi - angle if x < 0.0 else angle, y)
