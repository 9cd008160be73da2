"""Responses: how a follower closes a gap. Each is exact at every tick, whatever the tick rate."""

import functools
import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from ..errors import InvalidValueError
from ..graph.slow import kept_share
from . import expression

# A follower keeps one gap for each tick of its duration.
MAX_DURATION = 60.0
# Beyond this a spring is as stiff or as damped as can be told, and its squares could overflow.
_EXTREME = 1e9
# A response that overshoots this many gaps is a mistake, and could overflow in a chain.
_MAX_OVERSHOOT = 1e6


class Response(NamedTuple):
    """A linear filter that takes a gap and its velocity from one tick to the next."""

    matrix: tuple[float, float, float, float]  # See `kernels.follow`.
    # For a curve or an expression: the share of a gap left 2, 3, ... ticks after it opens.
    later: Floats | None = None


def lag(half_life: float, dt: float) -> Response:
    return Response((float(kept_share(np.array(half_life), dt)), 0.0, 0.0, 0.0))


def spring(frequency: float, damping: float, dt: float) -> Response:
    """The closed form of a damped oscillator."""
    rate, damping = math.tau * min(frequency, _EXTREME), min(damping, _EXTREME)
    root = math.sqrt(abs(damping * damping - 1.0))
    if damping > 1.0 and rate:
        # Written so that neither a huge damping nor one close to 1 cancels.
        slow, spread = math.exp(-rate * dt / (damping + root)), 2.0 * rate * root
        sine = -slow * math.expm1(-spread * dt) / spread
        cosine = slow - 0.5 * spread * sine
    else:
        decay, angle = math.exp(-damping * rate * dt), rate * root * dt
        sine = decay * dt * (math.sin(angle) / angle if angle else 1.0)
        cosine = decay * math.cos(angle)
    drag = damping * rate * sine
    return Response((cosine + drag, sine, -rate * rate * sine, cosine - drag))


def from_curve(progress: Callable[[Floats], Floats], duration: float, dt: float) -> Response:
    """The response whose `progress` gives the share of a sudden gap that is closed at each time.

    After `duration` all of it is. A target that keeps moving opens a small gap each tick, and each
    of those closes in this way.
    """
    times = np.arange(max(1, math.ceil(duration / dt - 1e-9)), dtype=np.float64)
    times *= dt
    left = np.append(1.0 - progress(times)[1:], np.zeros(2))
    if not np.abs(left).max() < _MAX_OVERSHOOT:
        raise InvalidValueError(f"it must stay within {_MAX_OVERSHOOT:g}, where 1 is the whole gap")
    # The velocity's place carries what earlier gaps add in, and the measured gap out.
    return Response((float(left[0]), 1.0, 1.0, 0.0), left[1:])


@functools.lru_cache(maxsize=64)
def from_expression(text: str, duration: float, dt: float) -> Response:
    return from_curve(lambda times: expression.evaluate(text, times), duration, dt)
