"""Vectors and quaternions as tuples, which Numba keeps in registers."""

from numba import njit

from ...maths import rotations, vectors
from ..spatial import Vector3

Quaternion = tuple[float, float, float, float]

dot, cross = njit(cache=True)(vectors.dot), njit(cache=True)(vectors.cross)
quaternion_product = njit(cache=True, forceinline=True)(rotations.quaternion_product)


@njit(cache=True)
def scaled(a: Vector3, factor: float) -> Vector3:
    return a[0] * factor, a[1] * factor, a[2] * factor


@njit(cache=True)
def plus_scaled(a: Vector3, factor: float, b: Vector3) -> Vector3:
    return a[0] + factor * b[0], a[1] + factor * b[1], a[2] + factor * b[2]
