"""Followers, one row at a time."""

import math
from typing import Any

import numpy as np
from numba import njit

from ...arrays import Bools, Floats, Ints
from ...maths.channels import (
    AXIS_ANGLE,
    AXIS_ANGLE_MODE,
    DELTA_LOCATION,
    EULER,
    EULER_AXES,
    LOCATION,
    QUATERNION,
    QUATERNION_MODE,
)
from ..follow import SETTLED, Step
from ..spatial import Vector3
from ..transforms import NodeArrays
from .trigonometry import arctangent, sine_and_cosine
from .vectors import Quaternion, cross, dot, quaternion_product, scaled


def goal_points(matrices: Floats, index: Ints, points: Floats) -> Floats:
    goals = np.empty((len(index), 3))
    _goal_points(matrices, index, points, goals)
    return goals


def goal_rotations(matrices: Floats, index: Ints, offsets: Floats, flat: Floats) -> Floats:
    goals = flat.copy()
    _goal_rotations(matrices, index, offsets, goals)
    return goals


def goal_scales(matrices: Floats, index: Ints, offsets: Floats) -> Floats:
    goals = np.empty((len(index), 3))
    _goal_scales(matrices, index, offsets, goals)
    return goals


def smooth_vectors(
    nodes: NodeArrays, slots: Ints, column: int, goals: Floats, axes: Bools, step: Step
) -> bool:
    return _smooth_vectors(
        nodes.channels, nodes.local, nodes.parent, nodes.flags, nodes.scheduled, nodes.recompose,
        slots, column, goals, axes, *step,
    )  # fmt: skip


def smooth_rotations(nodes: NodeArrays, slots: Ints, goals: Floats, step: Step) -> bool:
    return _smooth_rotations(
        nodes.channels, nodes.rotation_mode, nodes.scheduled, nodes.recompose, slots, goals, *step
    )


@njit(cache=True)
def _goal_points(matrices: Floats, index: Ints, points: Floats, goals: Floats) -> None:
    for row in range(len(index)):
        at = np.uint32(index[row])
        point = points[row, 0, 0], points[row, 0, 1], points[row, 0, 2]
        for axis in range(3):
            weights = matrices[at, axis, 0], matrices[at, axis, 1], matrices[at, axis, 2]
            goals[row, axis] = dot(weights, point) + matrices[at, axis, 3] + points[row, 1, axis]


@njit(cache=True, error_model="numpy")
def _goal_rotations(matrices: Floats, index: Ints, offsets: Floats, goals: Floats) -> None:
    for row in range(len(index)):
        at = np.uint32(index[row])
        x, y = _column(matrices, at, offsets, row, 0), _column(matrices, at, offsets, row, 1)
        normal = cross(x, y)
        if not (dot(x, x) > 0.0 and dot(normal, normal) > 0.0):
            continue
        sign = -1.0 if dot(normal, _column(matrices, at, offsets, row, 2)) < 0.0 else 1.0
        x = scaled(x, sign / math.sqrt(dot(x, x)))
        z = scaled(normal, sign / math.sqrt(dot(normal, normal)))
        y = cross(z, x)
        # Each is the quaternion times one of its components. The longest loses least precision.
        trace = x[0] + y[1] + z[2]
        if trace >= max(x[0], y[1], z[2]):
            best = 1.0 + trace, y[2] - z[1], z[0] - x[2], x[1] - y[0]
        elif x[0] >= max(y[1], z[2]):
            best = y[2] - z[1], 1.0 + 2.0 * x[0] - trace, y[0] + x[1], z[0] + x[2]
        elif y[1] >= z[2]:
            best = z[0] - x[2], y[0] + x[1], 1.0 + 2.0 * y[1] - trace, z[1] + y[2]
        else:
            best = x[1] - y[0], z[0] + x[2], z[1] + y[2], 1.0 + 2.0 * z[2] - trace
        scale = 1.0 / math.sqrt(best[0] ** 2 + best[1] ** 2 + best[2] ** 2 + best[3] ** 2)
        for part in range(4):
            goals[row, part] = best[part] * (-scale if best[0] < 0.0 else scale)


@njit(cache=True)
def _goal_scales(matrices: Floats, index: Ints, offsets: Floats, goals: Floats) -> None:
    for row in range(len(index)):
        for axis in range(3):
            column = _column(matrices, np.uint32(index[row]), offsets, row, axis)
            goals[row, axis] = math.sqrt(dot(column, column))


@njit(cache=True)
def _smooth_vectors(
    channels: Floats, local: Floats, parent: Ints, flags: Ints, scheduled: Any, recompose: Any,
    slots: Ints, column: int, goals: Floats,
    axes: Bools, responses: Floats, before: Floats, after: Floats,
) -> bool:  # fmt: skip
    any_moved = False
    for row in range(len(slots)):
        slot, moved = np.uint32(slots[row]), False
        # A root's location is its matrix's last column, so its rotation need not be composed again.
        is_direct = column == LOCATION and parent[slot] < 0 and flags[slot] == 0
        for axis in range(3):
            gap, velocity = before[row, axis] - goals[row, axis], before[row, 3 + axis]
            gap, after[row, 3 + axis] = _respond(gap, velocity, responses, row)
            after[row, axis] = value = goals[row, axis] + gap
            cell = np.uint32(column + axis)
            if axes[row, axis] and channels[slot, cell] != value:
                channels[slot, cell], moved = value, True
                if is_direct:
                    local[slot, axis, 3] = value + channels[slot, DELTA_LOCATION + axis]
        if moved:
            scheduled[slot] = any_moved = True
            recompose[slot] |= not is_direct
    return any_moved


@njit(cache=True, error_model="numpy")
def _smooth_rotations(
    channels: Floats, modes: Ints, scheduled: Any, recompose: Any,
    slots: Ints, goals: Floats, responses: Floats, before: Floats, after: Floats,
) -> bool:  # fmt: skip
    # Three loops, since one would be a chain too long for the processor to overlap rows.
    for row in range(len(slots)):
        inverse = goals[row, 0], -goals[row, 1], -goals[row, 2], -goals[row, 3]
        gap = _logarithm(quaternion_product(_quaternion(before, row), inverse))
        for axis in range(3):
            after[row, axis], after[row, 4 + axis] = _respond(
                gap[axis], before[row, 4 + axis], responses, row
            )
    for row in range(len(slots)):
        rotation = _exponential((after[row, 0], after[row, 1], after[row, 2]))
        after[row, 0], after[row, 1], after[row, 2], after[row, 3] = quaternion_product(
            rotation, _quaternion(goals, row)
        )
    any_moved = False
    for row in range(len(slots)):
        slot = np.uint32(slots[row])
        if _store(channels, slot, modes[slot], _quaternion(after, row)):
            scheduled[slot] = recompose[slot] = any_moved = True
    return any_moved


@njit(cache=True, forceinline=True)
def _quaternion(rows: Floats, row: int) -> Quaternion:
    return rows[row, 0], rows[row, 1], rows[row, 2], rows[row, 3]


@njit(cache=True, forceinline=True)
def _respond(gap: float, velocity: float, responses: Floats, row: int) -> tuple[float, float]:
    left = responses[row, 0] * gap + responses[row, 1] * velocity
    velocity = responses[row, 2] * gap + responses[row, 3] * velocity
    return 0.0 if abs(left) < SETTLED else left, 0.0 if abs(velocity) < SETTLED else velocity


@njit(cache=True, forceinline=True, error_model="numpy")
def _store(channels: Floats, slot: Any, mode: int, rotation: Quaternion) -> bool:
    w, x, y, z = rotation
    if mode == QUATERNION_MODE:
        column, count, agreement = QUATERNION, 4, 0.0
        for part in range(4):
            agreement += rotation[part] * channels[slot, QUATERNION + part]
        wanted = (-w, -x, -y, -z) if agreement < 0.0 else rotation
    elif mode == AXIS_ANGLE_MODE:
        column, sine = AXIS_ANGLE, math.sqrt(x * x + y * y + z * z)
        count, wanted = 4 if sine else 1, (2.0 * arctangent(sine, w), x / sine, y / sine, z / sine)
    else:
        near = channels[slot, EULER], channels[slot, EULER + 1], channels[slot, EULER + 2]
        column, count, wanted = EULER, 3, _nearest_euler(rotation, mode, near)
    differs = False
    for part in range(count):
        differs |= abs(channels[slot, column + part] - wanted[part]) > SETTLED
    for part in range(count if differs else 0):
        channels[slot, column + part] = wanted[part]
    return differs


@njit(cache=True, forceinline=True, error_model="numpy")
def _nearest_euler(rotation: Quaternion, mode: int, near: Vector3) -> Quaternion:
    """The Euler angles nearest to `near`, by half sums (Bernardes and Viollet, 2022)."""
    i, j, k = EULER_AXES[mode, 0], EULER_AXES[mode, 1], EULER_AXES[mode, 2]
    parity = EULER_AXES[mode, 3]
    w = rotation[0]
    x, y, z = parity * rotation[1 + i], parity * rotation[1 + j], parity * rotation[1 + k]
    rising = math.sqrt((w + y) ** 2 + (z - x) ** 2)
    falling = math.sqrt((w - y) ** 2 + (z + x) ** 2)
    half_sum, half_difference = arctangent(z + x, w - y), arctangent(z - x, w + y)
    if falling < 1e-9:  # Gimbal lock: the last angle stays as it is.
        half_sum = parity * near[k] - half_difference
    elif rising < 1e-9:
        half_difference = parity * near[k] - half_sum
    middle = parity * (2.0 * arctangent(rising, falling) - 0.5 * math.pi)
    first, last = parity * (half_sum - half_difference), parity * (half_sum + half_difference)
    a, b, c = _wrap(first - near[i]), _wrap(middle - near[j]), _wrap(last - near[k])
    d, e, f = _wrap(a + math.pi), _wrap(math.pi - middle - near[j]), _wrap(c + math.pi)
    if abs(d) + abs(e) + abs(f) < abs(a) + abs(b) + abs(c):
        a, b, c = d, e, f
    return (
        near[0] + (a if i == 0 else b if j == 0 else c),
        near[1] + (a if i == 1 else b if j == 1 else c),
        near[2] + (a if i == 2 else b if j == 2 else c),
        0.0,
    )


@njit(cache=True, forceinline=True)
def _wrap(angle: float) -> float:
    return angle - math.tau * float(np.rint(angle * (1.0 / math.tau)))


@njit(cache=True, forceinline=True, error_model="numpy")
def _logarithm(rotation: Quaternion) -> Vector3:
    vector = rotation[1], rotation[2], rotation[3]
    sine = math.sqrt(dot(vector, vector))
    ratio = arctangent(sine, abs(rotation[0])) / sine if sine else 1.0
    return scaled(vector, math.copysign(2.0 * ratio, rotation[0]))


@njit(cache=True, forceinline=True, error_model="numpy")
def _exponential(arc: Vector3) -> Quaternion:
    half = 0.5 * math.sqrt(dot(arc, arc))
    sine, cosine = sine_and_cosine(half)
    x, y, z = scaled(arc, 0.5 * sine / half if half else 0.5)
    return cosine, x, y, z


@njit(cache=True, forceinline=True)
def _column(matrices: Floats, at: Any, offsets: Floats, row: int, column: int) -> Vector3:
    axis = offsets[row, 0, column], offsets[row, 1, column], offsets[row, 2, column]
    return (
        dot((matrices[at, 0, 0], matrices[at, 0, 1], matrices[at, 0, 2]), axis),
        dot((matrices[at, 1, 0], matrices[at, 1, 1], matrices[at, 1, 2]), axis),
        dot((matrices[at, 2, 0], matrices[at, 2, 1], matrices[at, 2, 2]), axis),
    )
