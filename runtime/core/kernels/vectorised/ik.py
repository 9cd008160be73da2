"""IK, an iteration at a time for all the chains that have not yet settled."""

import numpy as np

from ...arrays import Floats
from ...maths.joints import chain_arms, chain_axes, cross_matrices, turns, twist, twists
from ...maths.vectors import lengths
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


def solve_chains(joints: Joints, chains: Chains) -> None:
    kinds, bones, degrees, weights, limits = joints[:5]
    settled, has_limits = np.array(SETTLED)[degrees], np.isfinite(limits).any()
    swings = np.flatnonzero(kinds == SWING).tolist()
    # The hinges that twist too.
    elbows = [(bone, kinds[bone]) for bone in bones[degrees == TWIST] if kinds[bone] != BALL]
    # LAPACK raises an error for NaN, which is refused later, where a pose is used.
    totals = sum(array.sum(axis=tuple(range(1, array.ndim))) for array in chains)
    chains.bases[~np.isfinite(totals)] = np.nan
    rows = np.flatnonzero(np.isfinite(totals))
    moving = Chains(*(array[rows] for array in chains))
    for iteration in range(joints.iterations):
        if not len(rows):
            return
        bases, values = moving.bases, moving.values
        # In its first iteration, Blender takes a hinge to have no twist.
        rates, errors = _linearised(joints, moving, elbows if iteration else [])
        rates = rates[:, bones, degrees] * np.sqrt(weights)[:, None]
        moves = np.zeros(values.shape)
        if has_limits:
            room = limits - values[:, bones, degrees, None]
            steps, forced, stopped = _limited_steps(rates, errors, weights, room)
            moves[:, bones, degrees] = steps + forced
        else:
            moves[:, bones, degrees] = steps = _steps(rates, errors, weights)
        values += moves
        for bone, axis in elbows:
            bases[:, bone] = turns(moves[:, bone, :3] * np.eye(3)[axis]) @ bases[:, bone]
            moves[:, bone, axis] = 0.0
        bases[:] = bases @ turns(moves[..., :3])
        for bone in swings:
            twist(bases[:, bone], -twists(bases[:, bone]))
        if iteration + 1 < FEWEST_ITERATIONS:
            continue
        goes_on = (np.abs(steps) >= settled).any(axis=1)
        if has_limits:
            goes_on |= stopped >= SETTLED[0]
        if not goes_on.all():
            chains.bases[rows], chains.values[rows] = bases, values
            rows, moving = rows[goes_on], Chains(*(array[goes_on] for array in moving))
    chains.bases[rows], chains.values[rows] = moving.bases, moving.values


def _linearised(
    joints: Joints, chains: Chains, elbows: list[tuple[int, int]]
) -> tuple[Floats, Floats]:
    """How each degree of freedom moves the tip, (N, S, 4, T), and how the tip should move, (N, T).

    T is 3 for the position, or 6 with the rotation.
    """
    rests, bases, gaps, values, goals = chains
    axes = chain_axes(rests, bases)
    arms = chain_arms(axes, gaps, values[..., LENGTH])
    errors = goals[..., 3] - arms[:, 0]
    errors *= (joints.longest_move / np.maximum(lengths(errors), joints.longest_move))[:, None]
    pivots = axes.swapaxes(2, 3).copy()
    for bone, axis in elbows:
        pivots[:, bone, axis] = np.einsum("nij,nj->ni", axes[:, bone], bases[:, bone, axis])
    rates = np.concatenate((pivots @ cross_matrices(arms), axes[:, :, None, :, 1]), axis=2)
    if not joints.goal_weights[1]:
        return rates, errors
    spins = np.concatenate((pivots, np.zeros_like(pivots[:, :, :1])), axis=2)
    turn = 0.5 * np.einsum(
        "naij,nja->ni", cross_matrices(axes[:, -1].swapaxes(1, 2)), goals[..., :3]
    )
    shares = np.repeat(joints.goal_weights, 3)
    return np.concatenate((rates, spins), axis=3) * shares, np.hstack((errors, turn)) * shares


def _steps(rates: Floats, errors: Floats, weights: Floats) -> Floats:
    """(N, D): a damped step for each singular vector of the (N, D, T) rates, summed."""
    # Twice as fast as an SVD. The singular values are measured afresh, so small ones are precise.
    left = np.linalg.eigh(rates.swapaxes(1, 2) @ rates)[1]
    right = rates @ left  # The right singular vectors, times their singular values.
    squares = np.einsum("ndt,ndt->nt", right, right)
    right *= ((squares > SMALLEST_SINGULAR_VALUE**2) / (squares + 1e-100))[:, None]
    # How far all the joints move the tip apart, for each unit that they move it together.
    excess = np.einsum("nd,ndt->nt", _sizes(rates), np.abs(right))
    if errors.shape[1] > 3:
        excess /= _sizes(left.swapaxes(1, 2))
    parts = right * (errors[:, None] @ left)
    largest = _largest(np.abs(parts) * np.sqrt(weights)[:, None]) * np.maximum(excess, 1.0)
    damping = LARGEST_STEP / np.maximum(largest, LARGEST_STEP)
    shares = np.minimum(damping[:, None], weights[:, None])
    steps = STEP_SHARE * np.einsum("ndt,ndt->nd", parts, shares)
    if np.abs(steps).max() > LARGEST_STEP:
        largest = _largest(np.abs(steps))[:, None]
        steps *= np.where(largest > LARGEST_STEP, LARGEST_STEP / (LARGEST_STEP + largest), 1.0)
    return np.asarray(steps)


def _limited_steps(
    rates: Floats, errors: Floats, weights: Floats, room: Floats
) -> tuple[Floats, Floats, Floats]:
    """Stop one degree after another at its limit, nearest first, and step again without it.

    Gives the steps of the others, the moves of the stopped ones, and the longest of those moves.
    """
    steps, forced = np.zeros((2, *rates.shape[:2]))
    is_stopped, rows = np.zeros(steps.shape, bool), np.arange(len(steps))
    while len(rows):
        steps[rows] = _steps(rates[rows], errors[rows], weights)
        allowed = np.clip(steps, room[..., 0], room[..., 1])
        distances = np.where((allowed != steps) & ~is_stopped, np.abs(allowed), np.inf)
        stops = distances < AT_LIMIT
        distances[stops] = np.inf
        stops[rows, distances[rows].argmin(axis=1)] |= np.isfinite(distances[rows]).any(axis=1)
        errors = errors - np.einsum("ndt,nd->nt", rates, allowed * stops)
        rates[stops], forced[stops] = 0.0, allowed[stops]
        is_stopped |= stops
        rows = np.flatnonzero(stops.any(axis=1))
    return steps, forced, _largest(np.abs(forced))


def _sizes(vectors: Floats) -> Floats:
    """The length of the position's part of each vector, plus that of the rotation's."""
    parts = vectors.reshape(*vectors.shape[:2], -1, 3)
    return np.asarray(np.einsum("ndp->nd", np.sqrt(np.einsum("ndpi,ndpi->ndp", parts, parts))))


def _largest(values: Floats) -> Floats:
    """The maximum along the second axis. NumPy is far slower along a short inner one."""
    return np.asarray(values.swapaxes(0, 1).copy().max(axis=0))
