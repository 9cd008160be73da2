"""How a particle system's particles start and move. Time is in frames of the scene."""

from typing import Any, NamedTuple

import numpy as np

from ..arrays import Floats

INTEGRATORS = "EULER", "VERLET", "MIDPOINT", "RK4"
ORIENTATIONS = "NONE", "VEL", "GLOB_X", "GLOB_Y", "GLOB_Z", "NOR", "NOR_TAN", "OB_X", "OB_Y", "OB_Z"
SPIN_AXES = (
    "NONE", "GLOBAL_X", "GLOBAL_Y", "GLOBAL_Z", "RAND", "VELOCITY", "HORIZONTAL", "VERTICAL",
)  # fmt: skip
FIRST_TURNING = SPIN_AXES.index("VELOCITY")  # From this axis on, particles turn with their path.


class Behaviour(NamedTuple):
    """One system's numbers, or for each of them an array with an entry for each particle."""

    lifetime: Any
    lifetime_random: Any
    size: Any
    size_random: Any
    normal_speed: Any
    tangent_speed: Any
    random_speed: Any
    x_speed: Any  # Along the emitter's own axes.
    y_speed: Any
    z_speed: Any
    inherited_speed: Any  # The share of the emitter's velocity.
    gravity: Any  # Its weight, times the square of the seconds in a frame.
    drag: Any  # This and the next are divided by the mass.
    brownian: Any
    has_size_mass: Any  # The mass is multiplied by the size.
    damping: Any
    integrator: Any
    step: Any  # Of the integrator. It is 0 if that would give one parabola.
    orientation: Any
    orientation_random: Any
    phase: Any
    phase_random: Any
    spin_axis: Any
    spin: Any
    is_carried: Any  # It has no physics, and stays on its emitter.


def uniform(keys: Any, first: Any, count: int) -> Floats:
    """(count, N) numbers from 0 to 1: those from the `first` of the sequence of each key.

    A particle's numbers follow from its key alone, so they are the same at any tick rate.
    """
    return np.asarray(mixed(keys, first + np.arange(count)[:, None]) * 2.0**-64)


def mixed(keys: Any, numbers: Any) -> Any:
    """New uint64 keys: SplitMix64, of Steele, Lea and Flood, at those places in each sequence."""
    z = keys + numbers.astype(np.uint64) * _GOLDEN
    z ^= z >> _SHIFTS[0]
    z *= _FACTORS[0]
    z ^= z >> _SHIFTS[1]
    z *= _FACTORS[1]
    return z ^ (z >> _SHIFTS[2])


_GOLDEN, *_FACTORS = map(np.uint64, (0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB))
_SHIFTS = tuple(map(np.uint64, (30, 27, 31)))
