"""IK, one chain at a time."""

import math
from typing import NamedTuple

import numpy as np
from numba import njit
from numba.extending import register_jitable

from ...arrays import Bools, Floats
from ..ik import (
    AT_LIMIT,
    BALL,
    FEWEST_ITERATIONS,
    LARGEST_STEP,
    LENGTH,
    SETTLED,
    SMALLEST_SINGULAR_VALUE,
    STEP_SHARE,
    SWING,
    TWIST,
    Chains,
    Joints,
)
from ..spatial import Vector3
from .trigonometry import arctangent, sine_and_cosine
from .vectors import cross, dot, plus_scaled, scaled

Axes = tuple[Vector3, Vector3, Vector3]  # The columns of a matrix.

# Jacobi's method converges quadratically: a sweep that starts this near to square ends the work.
_NEARLY_SQUARE = 1e-4
_MOST_SWEEPS = 30
_NO_LENGTH = 1e-14  # What rounding leaves of a singular value of 0.
_ZERO, _IDENTITY = (0.0, 0.0, 0.0), ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0))

# Inlined calls count no references to the arrays, which would take a third of the time.
_inlined = register_jitable(forceinline=True, error_model="numpy")


class _Work(NamedTuple):
    """One chain's arrays. T is 3 for the tip's position, or 6 with its rotation."""

    pivots: Floats  # (S, 3, 4): what each joint turns about, and then where it is.
    rates: Floats  # (T, D): how each degree of freedom moves the tip.
    errors: Floats  # (T,): how the tip should move.
    left: Floats  # (T, T): the left singular vectors of the rates, by row.
    right: Floats  # (T, D): the right ones, times their singular values.
    sizes: Floats  # (D,).
    steps: Floats  # (D,).
    is_stopped: Bools  # (D,): by its limit.
    moves: Floats  # (S, 4).


def solve_chains(joints: Joints, chains: Chains) -> None:
    size, count = len(joints.kinds), len(joints.bones)
    width = 6 if joints.goal_weights[1] else 3
    work = _Work(
        np.empty((size, 3, 4)), np.empty((width, count)), np.empty(width),
        np.empty((width, width)), np.empty((width, count)), np.empty(count), np.empty(count),
        np.empty(count, bool), np.zeros((size, 4)),
    )  # fmt: skip
    _solve(joints, chains, work)


@njit(cache=True, error_model="numpy")
def _solve(joints: Joints, chains: Chains, work: _Work) -> None:
    for row in range(len(chains.goals)):
        for i in range(len(work.left)):
            for j in range(len(work.left)):
                work.left[i, j] = i == j
        for iteration in range(joints.iterations):
            _linearise(joints, chains, row, iteration, work)
            goes_on = _limited_step(joints, chains.values, row, work) >= SETTLED[0]
            for j in range(len(work.steps)):
                bone, degree = joints.bones[j], joints.degrees[j]
                chains.values[row, bone, degree] += work.moves[bone, degree]
                goes_on |= abs(work.steps[j]) >= SETTLED[degree]
            for bone in range(len(joints.kinds)):
                move = work.moves[bone, 0], work.moves[bone, 1], work.moves[bone, 2]
                basis = _moved(joints.kinds[bone], _axes(chains.bases[row], bone), move)
                for i in range(3):
                    for j in range(3):
                        chains.bases[row, bone, i, j] = basis[j][i]
            if not goes_on and iteration + 1 >= FEWEST_ITERATIONS:
                break


@_inlined
def _linearise(joints: Joints, chains: Chains, row: int, iteration: int, work: _Work) -> None:
    """Work out the rates and the errors."""
    axes, tip = _IDENTITY, _ZERO
    for bone in range(len(joints.kinds)):
        rest = _product(axes, _axes(chains.rests[row], bone))
        axes = _product(rest, _axes(chains.bases[row], bone))
        # In its first iteration, Blender takes a hinge to have no twist.
        is_hinge = iteration > 0 and joints.kinds[bone] != BALL and joints.kinds[bone] != SWING
        x, _, z = rest if is_hinge else axes
        for i in range(3):
            work.pivots[bone, i, 0], work.pivots[bone, i, 1] = x[i], axes[1][i]
            work.pivots[bone, i, 2], work.pivots[bone, i, 3] = z[i], tip[i]
        along = chains.gaps[row, bone, 1] + chains.values[row, bone, LENGTH]
        span = chains.gaps[row, bone, 0], along, chains.gaps[row, bone, 2]
        tip = plus_scaled(tip, 1.0, _applied(axes, span))
    (of_position, of_rotation), longest = joints.goal_weights, joints.longest_move
    error, turn = plus_scaled(_column(chains.goals, row, 3), -1.0, tip), _ZERO
    error = scaled(error, longest / max(math.sqrt(dot(error, error)), longest))
    for i in range(3):
        turn = plus_scaled(turn, 0.5, cross(axes[i], _column(chains.goals, row, i)))
    for i in range(len(work.errors)):
        work.errors[i] = of_position * error[i] if i < 3 else of_rotation * turn[i - 3]
    for j in range(len(joints.bones)):
        bone, degree = joints.bones[j], joints.degrees[j]
        spin = _column(work.pivots, bone, TWIST if degree == LENGTH else degree)
        spin = scaled(spin, math.sqrt(joints.weights[j]))
        arm = plus_scaled(tip, -1.0, _column(work.pivots, bone, 3))
        rate, spin = (spin, _ZERO) if degree == LENGTH else (cross(spin, arm), spin)
        for i in range(len(work.errors)):
            work.rates[i, j] = of_position * rate[i] if i < 3 else of_rotation * spin[i - 3]


@_inlined
def _limited_step(joints: Joints, values: Floats, row: int, work: _Work) -> float:
    """Stop one degree after another at its limit, nearest first, and step again without it.

    Returns the longest move of a stopped one.
    """
    for j in range(len(work.steps)):
        work.is_stopped[j] = False
    longest, has_stopped = 0.0, True
    while has_stopped:
        _decompose(work.rates, work.left, work.right)
        _step(joints.weights, work)
        has_stopped, nearest, least = False, -1, math.inf
        for j in range(len(work.steps)):
            bone, degree, step = joints.bones[j], joints.degrees[j], work.steps[j]
            if work.is_stopped[j]:
                continue
            low = joints.limits[j, 0] - values[row, bone, degree]
            high = joints.limits[j, 1] - values[row, bone, degree]
            move = work.moves[bone, degree] = min(max(step, low), high)
            if abs(move - step) > 0.0 and abs(move) < AT_LIMIT:
                has_stopped = _stop(work, j, move)
            elif abs(move - step) > 0.0 and abs(move) < least:
                nearest, least = j, abs(move)
        if nearest >= 0:
            move = work.moves[joints.bones[nearest], joints.degrees[nearest]]
            has_stopped, longest = _stop(work, nearest, move), max(longest, least)
    return longest


@_inlined
def _stop(work: _Work, j: int, move: float) -> bool:
    for i in range(len(work.errors)):
        work.errors[i] -= work.rates[i, j] * move
        work.rates[i, j] = 0.0
    work.is_stopped[j] = True
    return True


@_inlined
def _decompose(rates: Floats, left: Floats, right: Floats) -> None:
    """The SVD by one-sided Jacobi rotations, which start from the last `left` as it is near."""
    width, count = rates.shape
    for a in range(width):
        for j in range(count):
            right[a, j] = 0.0
            for i in range(width):
                right[a, j] += left[a, i] * rates[i, j]
    for _ in range(_MOST_SWEEPS):
        is_square = True
        for a in range(width):
            for b in range(a):
                aa, ab, bb = 0.0, 0.0, 0.0
                for j in range(count):
                    aa += right[a, j] * right[a, j]
                    ab += right[a, j] * right[b, j]
                    bb += right[b, j] * right[b, j]
                if ab == 0.0 or min(aa, bb) < _NO_LENGTH**2:
                    continue
                is_square &= ab * ab < _NEARLY_SQUARE**2 * aa * bb
                half = 0.5 * (bb - aa)
                tangent = ab / (half + math.copysign(math.sqrt(half * half + ab * ab), half))
                cosine = 1.0 / math.sqrt(1.0 + tangent * tangent)
                _rotate(left, a, b, cosine, tangent)
                _rotate(right, a, b, cosine, tangent)
        if is_square:
            return


@_inlined
def _rotate(rows: Floats, a: int, b: int, cosine: float, tangent: float) -> None:
    for j in range(rows.shape[1]):
        first, second = rows[a, j], rows[b, j]
        rows[a, j] = cosine * (first - tangent * second)
        rows[b, j] = cosine * (second + tangent * first)


@_inlined
def _step(weights: Floats, work: _Work) -> None:
    """A damped step for each singular vector, summed."""
    steps, right = work.steps, work.right
    for j in range(len(steps)):
        steps[j], work.sizes[j] = 0.0, _size(work.rates, j)
    for a in range(len(right)):
        square, excess, largest, wanted = 0.0, 0.0, 0.0, 0.0
        for j in range(len(steps)):
            square += right[a, j] * right[a, j]
            excess += abs(right[a, j]) * work.sizes[j]
            largest = max(largest, abs(right[a, j]) * math.sqrt(weights[j]))
        if not square > SMALLEST_SINGULAR_VALUE**2:
            continue
        for i in range(len(right)):
            wanted += work.left[a, i] * work.errors[i] / square
        # How far all the joints move the tip apart, for each unit that they move it together.
        excess /= square * _size(work.left.T, a)
        damping = LARGEST_STEP / max(largest * abs(wanted) * max(excess, 1.0), LARGEST_STEP)
        for j in range(len(steps)):
            steps[j] += STEP_SHARE * min(damping, weights[j]) * wanted * right[a, j]
    largest = 0.0
    for j in range(len(steps)):
        largest = max(largest, abs(steps[j]))
    if largest > LARGEST_STEP:
        for j in range(len(steps)):
            steps[j] *= LARGEST_STEP / (LARGEST_STEP + largest)


@_inlined
def _size(vectors: Floats, j: int) -> float:
    """The length of the position's part of a column, plus that of the rotation's."""
    size = 0.0
    for i in range(0, len(vectors), 3):
        size += math.sqrt(vectors[i, j] ** 2 + vectors[i + 1, j] ** 2 + vectors[i + 2, j] ** 2)
    return size


@_inlined
def _moved(kind: int, basis: Axes, move: Vector3) -> Axes:
    if kind != BALL and kind != SWING:
        return _twisted(_product(_turn((move[0], 0.0, move[2])), basis), move[TWIST])
    x, y, z = basis = _product(basis, _turn(move))
    if kind == BALL:
        return basis
    return _twisted(basis, -2.0 * arctangent(z[0] - x[2], x[0] + y[1] + z[2] + 1.0))


@_inlined
def _turn(vector: Vector3) -> Axes:
    """The rotation by an axis times an angle, by Rodrigues' formula."""
    angle = math.sqrt(dot(vector, vector)) + 1e-100
    x, y, z = axis = scaled(vector, 1.0 / angle)
    sine, cosine = sine_and_cosine(angle)
    return (
        plus_scaled((cosine, sine * z, -sine * y), x * (1.0 - cosine), axis),
        plus_scaled((-sine * z, cosine, sine * x), y * (1.0 - cosine), axis),
        plus_scaled((sine * y, -sine * x, cosine), z * (1.0 - cosine), axis),
    )


@_inlined
def _twisted(basis: Axes, angle: float) -> Axes:
    (x, y, z), (sine, cosine) = basis, sine_and_cosine(angle)
    return plus_scaled(scaled(x, cosine), -sine, z), y, plus_scaled(scaled(z, cosine), sine, x)


@_inlined
def _applied(axes: Axes, vector: Vector3) -> Vector3:
    partial = plus_scaled(scaled(axes[0], vector[0]), vector[1], axes[1])
    return plus_scaled(partial, vector[2], axes[2])


@_inlined
def _product(left: Axes, right: Axes) -> Axes:
    return _applied(left, right[0]), _applied(left, right[1]), _applied(left, right[2])


@_inlined
def _axes(matrices: Floats, index: int) -> Axes:
    return _column(matrices, index, 0), _column(matrices, index, 1), _column(matrices, index, 2)


@_inlined
def _column(matrices: Floats, index: int, column: int) -> Vector3:
    return matrices[index, 0, column], matrices[index, 1, column], matrices[index, 2, column]
