"""Particles' rotations. Vectors are (3, N), and quaternions (4, N) with W first."""

from typing import Any

import numpy as np

from ..arrays import Floats
from ..maths.rotations import quaternion_product, quaternions_of
from ..maths.vectors import cross, dot
from .behaviour import ORIENTATIONS, SPIN_AXES, Behaviour

_AXES = np.eye(3)[:, :, None]
_CONJUGATE = np.array((1.0, -1.0, -1.0, -1.0))[:, None]


def unit(vectors: Any) -> Floats:
    """Normalised, or zero."""
    return np.asarray(vectors / (np.sqrt(np.square(vectors).sum(axis=0)) + 1e-30))


def product(left: Any, right: Any) -> Floats:
    return np.array(quaternion_product(left, right))


def turn(arcs: Any) -> Floats:
    """The rotations by those axes times angles."""
    half = 0.5 * np.sqrt(dot(arcs, arcs))
    return np.concatenate((np.cos(half)[None], arcs * (np.sin(half) / (2.0 * half + 1e-30))))


def arc_of(rotations: Floats) -> Floats:
    """The reverse of `turn`."""
    sine = np.sqrt(dot(rotations[1:], rotations[1:]))
    return np.asarray(rotations[1:] * (2.0 * np.arctan2(sine, rotations[0]) / (sine + 1e-30)))


def rotations_of(matrices: Floats) -> Floats:
    """The rotations of (N, 3 or 4, 3 or 4) matrices, without their scale or mirroring."""
    axes = unit(matrices[:, :3, :3].transpose(1, 0, 2)).transpose(1, 0, 2)
    return quaternions_of(axes * np.sign(np.linalg.det(axes))[:, None, None]).T


def first_rotations(
    like: Behaviour, worlds: Floats, normal: Any, tangent: Any, velocity: Any, randoms: Floats
) -> Floats:
    """The rotations at birth, which point X along each one's orientation axis."""
    count, emitter = len(worlds), rotations_of(worlds)
    inverse, rotations = emitter * _CONJUGATE, np.zeros((4, count))
    rotations[0] = 1.0
    for number in filter(None, set(like.orientation.tolist())):
        mode = ORIENTATIONS[int(number)]
        if mode == "VEL":
            own = _pointing(velocity)
        elif mode.startswith("GLOB"):
            own = _pointing(_AXES["XYZ".index(mode[-1])])
        elif mode == "NOR_TAN":
            across = cross(tangent, normal)
            frames = np.array((normal, cross(across, normal), across)).transpose(2, 1, 0)
            own = rotations_of(frames)
        else:
            axis = normal if mode == "NOR" else worlds[:, :3, "XYZ".index(mode[-1])].T
            local = product(product(inverse, (0.0 * axis[0], *axis)), emitter)[1:]
            own = product(emitter, _pointing(local))
        np.copyto(rotations, own, where=like.orientation == number)
    if like.orientation_random.any():
        away = product(rotations * _CONJUGATE, unit(randoms[:4] - 0.5))
        arcs = arc_of(away * np.copysign(1.0, away[0]))
        rotations = product(rotations, turn(arcs * like.orientation_random))
    return product(rotations, turn(_AXES[0] * (like.phase + like.phase_random * randoms[4])))


def spin_axes(kinds: Floats, velocity: Any, randoms: Any = 0.0) -> Floats:
    """The unit axes that those choices of `SPIN_AXES` mean."""
    axes = np.zeros((3, len(kinds)))
    for number in filter(None, set(kinds.tolist())):
        kind, axis = SPIN_AXES[int(number)], velocity
        if kind == "RAND":
            axis = randoms - 0.5
        elif kind.startswith("GLOBAL"):
            axis = _AXES["XYZ".index(kind[-1])]
        elif kind != "VELOCITY":
            axis = cross(velocity, _AXES[2])
            axis = axis if kind == "HORIZONTAL" else cross(axis, velocity)
        np.copyto(axes, unit(np.array(axis)), where=kinds == number)
    return axes


def _pointing(directions: Any) -> Floats:
    """The rotations that point X that way, with Z as near to up as it can be."""
    x, y, z = directions
    level = np.hypot(x, y)
    # Straight up or down, Blender leaves Y where it is.
    yaw = np.where(level > 1e-7 * np.abs(z), np.arctan2(y, x), 0.0)
    return product(turn(_AXES[2] * yaw), turn(_AXES[1] * np.arctan2(-z, level)))
